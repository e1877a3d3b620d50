/* Sees one player's loads through, so that none holds up another: tells the player how each went,
 * takes those that hang out of its way, tries failed slides again, and starts slow ones early. */
#pragma once

#include "player/player.h"
#include "stage/context.h"

/* The zones of one list that have a clip open. */
struct clip_users {
    unsigned count;
    unsigned leaving; /* of those; they stay only until the next layout is ready */
};

struct slide_loads {
    struct stage_context *context;
    struct player *player;
    struct loader loader;
    struct view view;
    struct rect drawn; /* the tile, and what can fall through it */
    usec retry_at;     /* no failed slide is due for a try before this */
    usec retries_rest_until;
    struct clip_users *clip_users; /* NULL for no limit */
    bool is_clip_user;
};

void slide_loads_init(struct slide_loads *loads, struct stage_context *context,
                      struct player *player, struct clip_users *clip_users);
void slide_loads_finish(struct slide_loads *loads);
/* After the player has been given its playlist. */
void slide_loads_configure(struct slide_loads *loads, const struct view *view);
void slide_loads_retry(struct slide_loads *loads);
/* The variables or the sources have changed. */
void slide_loads_reconsider(struct slide_loads *loads);

/* An update begins with slide_loads_review, and ends with slide_loads_sweep. */
void slide_loads_review(struct slide_loads *loads);
/* `up` is the slide that its user holds, or NULL. */
void slide_loads_sweep(struct slide_loads *loads, const struct loaded_slide *up);

enum fetched { FETCH_RUNNING, FETCH_READY, FETCH_FAILED };
struct load_key slide_loads_key(const struct slide_loads *loads, const struct cue *cue);
/* `urgent` is for a slide that would go up now. */
enum fetched slide_loads_fetch(struct slide_loads *loads, const struct cue *cue, bool urgent,
                               struct load **ready);
/* Under sync, a slide that loads more slowly than the one before it lasts has to start earlier. */
void slide_loads_look_ahead(struct slide_loads *loads);
void slide_loads_fail(struct slide_loads *loads, const struct entry *entry, enum error_kind kind,
                      const char *why);
/* The same for a clip that broke off at `place`. */
void slide_loads_fail_clip(struct slide_loads *loads, const struct entry *entry,
                           enum error_kind kind, const char *why, usec place);

/* A slide that is loaded and has missed its slot, or NULL. */
const struct entry *slide_loads_spare(struct slide_loads *loads, bool even_if_wanted);
/* The next slide if it is ready, still the loader's. */
struct loaded_slide *slide_loads_waiting(const struct slide_loads *loads);
