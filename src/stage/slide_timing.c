#include "stage/slide_timing.h"

/* The slide lasts for all of its tables' pages, or under sync they share its time. They stop
 * turning when that is up. */
static void time_pages(struct loaded_slide *loaded, struct player *player,
                       const struct stage_context *context) {
    const struct moment *moment = &context->moment;
    const struct entry *entry = player->current.entry;
    if (!loaded || !loaded->key.entry || !entry || entry == &player_card ||
        !g_str_equal(loaded->key.entry->name, entry->name))
        return;
    player_set_pages_length(player, entry, loaded_slide_pages_length(loaded, moment));
    player_update(player, moment);
    bool ends = player->upcoming.entry && player->upcoming.start != USEC_NEVER;
    loaded->turns_pages = true;
    loaded->pages_end = ends ? player->upcoming.start - player->current.start : USEC_NEVER;
    if (!player->request.entry)
        loaded->fixed_length = ends && context->sync ? player->current.length : USEC_NEVER;
}

/* A clip that sets its slide's length holds its last frame once the slide's time is up. */
static void time_clip(struct loaded_slide *loaded, const struct player *player) {
    const struct cue *current = &player->current;
    if (!loaded || !current->entry)
        return;
    loaded->began = current->start;
    loaded->clip_end = USEC_NEVER;
    if (player->upcoming.entry && player->upcoming.start != USEC_NEVER &&
        play_order_follows_clip(&player->play_order, current->entry)) {
        usec played = MAX(1, player->upcoming.start - current->start);
        loaded->clip_end = (played + current->length - 1) / current->length * current->length;
    }
}

void slide_timing_follow(struct loaded_slide *loaded, struct player *player,
                         const struct stage_context *context) {
    time_pages(loaded, player, context);
    time_clip(loaded, player);
}
