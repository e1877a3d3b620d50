/* Keeps the slide that is up, with its clip and its pages, in step with the player. */
#pragma once

#include "player/player.h"
#include "stage/context.h"

/* `loaded` may be NULL. */
void slide_timing_follow(struct loaded_slide *loaded, struct player *player,
                         const struct stage_context *context);
