/* Carries out a player's cues: puts each slide up once it is loaded, and runs the transition into
 * it. While there is none to show, the fallback or a card stands in. */
#pragma once

#include "stage/arrangement.h"
#include "stage/slide_loads.h"

/* The way to the zones of slides, which only a screen's own slides have. */
struct slide_zone_hooks {
    /* Gets the zones of a slide that is due ready. Returns since when the slide may go up, or
     * USEC_NEVER for not yet. */
    usec (*prepare)(void *data, const struct cue *cue);
    /* Gives `slide` its layers. */
    void (*arrange)(void *data, const struct entry *entry, usec time, struct scene_slide *slide,
                    usec *wake);
    void *data;
};

struct slideshow_setup {
    struct view view;
    struct playlist *playlist;
    bool has_card; /* if not, it is empty when nothing can play */
    bool has_zones;
    const char *config_problem, *storage_problem; /* for the card; may be NULL */
};

enum slideshow_mode {
    SLIDESHOW_RESTING,   /* it holds no pixels */
    SLIDESHOW_PREPARING, /* it has its current slide ready, and no more */
    SLIDESHOW_COVERED,   /* it waits under an alert, so that no slide counts as played unseen */
    SLIDESHOW_PLAYING,
};

/* Its user gives `player` its commands, reads the fields down to `serial`, and changes nothing. */
struct slideshow {
    struct player player;
    struct slide_loads loads;
    struct loaded_slide *slide, *old;
    uint64_t serial; /* of the showing of `slide` */

    struct stage_context *context;
    const struct slide_zone_hooks *zones;
    enum slideshow_mode mode;
    unsigned variables_serial;
    struct transition_plan *transition; /* from `old` to `slide` */
    usec transition_delay;              /* after the slide began */
    struct arrangement arranged_slide, arranged_old;

    bool has_card, has_zones;
    char *config_problem, *storage_problem;
    struct failure card_failure;
    usec searching_since; /* since when a slide has been awaited with none up, or USEC_NEVER */
    usec stand_in_at;     /* when the fallback or a card is to go up for it */
};

/* `zones` and `clip_users` (see stage/slide_loads.h) may be NULL. */
void slideshow_init(struct slideshow *slideshow, struct stage_context *context,
                    const struct slideshow_setup *setup, const struct slide_zone_hooks *zones,
                    struct clip_users *clip_users);
void slideshow_finish(struct slideshow *slideshow);
/* What is up stays up until its replacement is ready. */
void slideshow_configure(struct slideshow *slideshow, const struct slideshow_setup *setup);
void slideshow_retry(struct slideshow *slideshow);

void slideshow_update(struct slideshow *slideshow, enum slideshow_mode mode);

/* Whether it knows what to show, which may be nothing. */
bool slideshow_is_ready(const struct slideshow *slideshow);
bool slideshow_is_visible(const struct slideshow *slideshow);
/* Sets the layer's view, slides and transition. False if there is nothing to show. */
bool slideshow_arrange(struct slideshow *slideshow, usec time, struct scene_layer *layer,
                       usec *wake);

/* Adds to an array of struct stage_problem. */
void slideshow_list_problems(const struct slideshow *slideshow, GArray *problems);
