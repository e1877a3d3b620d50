/* Opens everything that a show names, and notes what is wrong or would be drawn wrong. */
#pragma once

#include "media/load.h"
#include "player/player.h"
#include "show/show_files.h"

struct inspection {
    const char *config; /* as the user gave it */
    const struct show *show;
    bool every_file; /* as in struct check_options */
    /* What is being inspected. */
    const struct show_files *files;
    const struct screen_spec *screen;
    struct view view; /* of the screen, or of one of its zones */
    const struct moment *moment;

    struct worker *worker;
    GPtrArray *problems;
    GPtrArray *remarks;    /* lines to print after the playlists */
    GPtrArray *companions; /* as in struct file_source */
    bool knows_model;      /* it has been looked for */
    GHashTable *settable;  /* the variables that the config or one of its bindings sets */
};

void inspection_init(struct inspection *inspection, const char *config, const struct show *show,
                     GPtrArray *problems);
void inspection_finish(struct inspection *inspection);

/* Tells the player of each failure and each clip's length. */
void inspect_slides(struct inspection *inspection, struct player *player,
                    const struct moment *moment);
/* `slide` is NULL for those of a screen or a zone. Returns how long their tables' pages take. */
usec inspect_overlays(struct inspection *inspection, const struct slide_spec *slide,
                      const struct overlay_list *overlays);
void inspect_schedules(struct inspection *inspection);
void inspect_input(struct inspection *inspection);
/* What the screen's zones hide. The view is the screen's. */
void inspect_layout(struct inspection *inspection);
/* Its place on the view, which is the screen's, and its `tap`. */
void inspect_zone(struct inspection *inspection, const struct zone_spec *zone);
