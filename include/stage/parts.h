/* The insides of a stage, shared by the files of this folder. */
#pragma once

#include "render/transition.h"
#include "stage/loader.h"
#include "stage/stage.h"
#include "stage/typesetter.h"

/* What a scene borrows for one sheet. */
struct arrangement {
    struct picture picture;
    GArray *overlays;
};

struct stage {
    struct stage_options options;
    struct player player;
    struct moment moment;
    struct pointer pointer;

    struct view view;
    struct rect drawn; /* the tile, and what can fall through it */
    const struct overlay_list *overlay_specs;
    uint64_t overlays_stamp;
    char *config_problem;

    struct sheet *slide, *old;
    struct transition_plan *transition; /* from `old` to `slide` */
    struct loader slide_loader;
    usec ready_at; /* when the loader's sheet was first seen; USEC_NEVER before that */

    struct sheet *overlays;
    struct loader overlay_loader;

    bool alerting;
    struct sheet_order alert_order; /* its card stands by while it has a slide */
    struct sheet *alert;
    struct loader alert_loader;

    struct typesetter typesetter;
    usec text_wake;
    uint64_t showing_serial;
    bool composed; /* a slide has been shown in this view */
    struct arrangement arranged_slide, arranged_old, arranged_overlays;
};

/* stage.c */
struct placeholder_values stage_values(const struct stage *stage, const char *slide);
struct sheet_order stage_order_for(const struct stage *stage, struct playlist *playlist,
                                   const struct entry *entry);
bool stage_can_draw(const struct stage *stage, const struct sheet *sheet);
void stage_begin_showing(struct stage *stage);
usec stage_epoch(const struct stage *stage);

/* slides.c */
void slides_update(struct stage *stage);
void slides_end_transition(struct stage *stage);

/* notice.c: the card for when nothing can play. The caller frees its strings. */
struct card notice_card(const struct stage *stage);

/* problems.c */
void problems_report_layers(struct stage *stage, struct sheet *sheet);

/* compose.c: the slides and their transition, without what lies above them. */
void compose_slides(struct stage *stage, usec time, struct scene *scene, usec *wake);
