/* The insides of a stage, shared by the files of this folder. */
#pragma once

#include "render/transition.h"
#include "stage/loader.h"
#include "stage/part_updater.h"
#include "stage/stage.h"

/* What a scene borrows for one loaded slide. */
struct arrangement {
    struct picture picture;
    GArray *overlays;
};

struct alert_state {
    bool active;
    struct load_key key; /* its card stands by while it has a slide */
    struct loaded_slide *loaded;
    struct loader loader;
    struct failure slide_failure, card_failure;
};

struct stage {
    struct stage_options options;
    struct player player;
    struct moment moment;
    struct pointer pointer;

    struct view view;
    struct rect drawn; /* the tile, and what can fall through it */
    const struct overlay_list *overlay_specs;
    struct file_summary overlay_files;
    char *config_problem, *storage_problem;

    struct loaded_slide *slide, *old;
    struct transition_plan *transition; /* from `old` to `slide` */
    struct loader loader;
    struct failure card_failure;
    usec searching_since; /* since when a slide has been awaited with none up, or USEC_NEVER */
    usec stand_in_at;     /* when the fallback or a card is to go up for it */
    usec retry_at;        /* no failed slide is due for a try before this */
    usec retries_rest_until;

    struct loaded_slide *overlays, *next_overlays;
    struct alert_state alert;
    struct part_updater updater;
    usec wake; /* when stage_update has more to do */
    uint64_t showing_serial;
    usec whole_frame_until; /* the first frame waits for the overlays no longer than this */
    bool composed;          /* a slide has been shown in this view */
    struct arrangement arranged_slide, arranged_old, arranged_overlays;
    struct scene_layer layer;
};

/* stage.c */
struct placeholder_values stage_values(const struct stage *stage, const char *slide);
struct load_key stage_key_for(const struct stage *stage, struct playlist *playlist,
                              const struct entry *entry);
bool stage_can_draw(const struct stage *stage, const struct loaded_slide *loaded);
void stage_begin_showing(struct stage *stage);
usec stage_epoch(const struct stage *stage);
void stage_wake_by(struct stage *stage, usec time);

/* slides.c */
void slides_update(struct stage *stage);
void slides_end_transition(struct stage *stage);

/* loads.c. An update begins with loads_review, and ends with loads_finish_update. */
enum fetched { FETCH_RUNNING, FETCH_READY, FETCH_FAILED };
void loads_review(struct stage *stage);
struct load_key loads_key(const struct stage *stage, const struct cue *cue);
/* `urgent` is for a slide that would go up now. */
enum fetched loads_fetch(struct stage *stage, const struct cue *cue, bool urgent,
                         struct load **ready);
void loads_fail(struct stage *stage, const struct entry *entry, enum error_kind kind,
                const char *why);
/* A slide that is loaded and has missed its slot, or NULL. */
const struct entry *loads_spare(struct stage *stage, bool even_if_wanted);
void loads_finish_update(struct stage *stage);
/* The next slide's loaded slide if it is ready, still the loader's. */
struct loaded_slide *loads_waiting(const struct stage *stage);

/* card.c: a loaded slide of `card` to put up in place of `up`, or NULL if there is none better yet.
 */
struct loaded_slide *card_fetch(struct stage *stage, struct loader *loader, struct failure *failure,
                                const struct card_text *card, struct loaded_slide *up);

/* alert.c */
void alert_update(struct stage *stage);

/* notice.c: the card for when nothing can play. The caller frees its strings. */
struct card_text notice_card(const struct stage *stage);

/* problems.c */
struct stage_problem problems_of_card(const struct failure *failure);
void problems_report(struct stage *stage, struct stage_problem problem);
/* Those that nobody has been told of yet. */
void problems_report_parts(struct stage *stage, struct loaded_slide *loaded);

/* compose.c: the slides and their transition, without what lies above them. */
void compose_slides(struct stage *stage, usec time, struct scene *scene, usec *wake);
