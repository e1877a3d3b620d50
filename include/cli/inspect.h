/* Opens everything that a show names, and notes what is wrong or would be drawn wrong. */
#pragma once

#include "media/load.h"
#include "player/player.h"

struct inspection {
    const char *config; /* as the user gave it */
    const struct show *show;
    struct view view;
    struct worker *worker;
    GPtrArray *problems;
    GHashTable *settable; /* the variables that the config or one of its bindings sets */
};

void inspection_init(struct inspection *inspection, const char *config, const struct show *show,
                     GPtrArray *problems);
void inspection_finish(struct inspection *inspection);

void inspect_folders(struct inspection *inspection, const struct slide_list *slides);
/* Tells the player of each failure and each clip's length. */
void inspect_slides(struct inspection *inspection, struct player *player,
                    const struct moment *moment);
void inspect_overlays(struct inspection *inspection, const struct overlay_list *overlays,
                      const struct playlist *playlist);
void inspect_input(struct inspection *inspection, const struct playlist *playlist);
