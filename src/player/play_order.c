#include "player/play_order.h"

#include "base/random.h"
#include "player/shuffle.h"

void play_order_init(struct play_order *play_order, uint64_t shuffle_seed) {
    *play_order = (struct play_order){
        .shuffle_seed = shuffle_seed,
        .bookmarks = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free)};
    health_init(&play_order->health);
}

static void forget_orders(struct play_order *play_order) {
    for (size_t i = 0; i < G_N_ELEMENTS(play_order->orders); i++)
        g_clear_pointer(&play_order->orders[i].entries, g_ptr_array_unref);
}

void play_order_finish(struct play_order *play_order) {
    forget_orders(play_order);
    g_clear_pointer(&play_order->is_out, g_free);
    g_hash_table_unref(play_order->bookmarks);
    health_finish(&play_order->health);
    g_clear_pointer(&play_order->playlist, playlist_unref);
}

void play_order_set_playlist(struct play_order *play_order, struct playlist *playlist) {
    forget_orders(play_order);
    g_clear_pointer(&play_order->is_out, g_free);
    if (playlist->show->sync)
        g_hash_table_remove_all(play_order->bookmarks);
    health_set_playlist(&play_order->health, playlist);
    /* Other settings may mend a slide whose files are the same. */
    if (play_order->playlist && play_order->playlist->show != playlist->show)
        health_retry_all(&play_order->health);
    playlist_ref(playlist);
    g_clear_pointer(&play_order->playlist, playlist_unref);
    play_order->playlist = playlist;
}

bool play_order_can_play(const struct play_order *play_order, const struct entry *entry,
                         const struct moment *moment) {
    return moment_has_slide(moment, entry->spec) &&
           health_can_play(&play_order->health, entry, moment->now);
}

bool play_order_has_playable(const struct play_order *play_order, enum loop loop,
                             const struct entry *other_than, const struct moment *moment) {
    const struct playlist *playlist = play_order->playlist;
    size_t end = loop == LOOP_SLIDES ? playlist->slide_count : playlist->count;
    for (size_t i = loop == LOOP_SLIDES ? 0 : playlist->slide_count; i < end; i++) {
        const struct entry *entry = &playlist->entries[i];
        if (entry != other_than && !entry->spec->hidden &&
            !(play_order->is_out && play_order->is_out[i - (size_t)entry->page]) &&
            play_order_can_play(play_order, entry, moment))
            return true;
    }
    return false;
}

void play_order_update(struct play_order *play_order, const struct moment *moment) {
    const struct playlist *playlist = play_order->playlist;
    for (guint k = 0; playlist->rotates && k < playlist->groups->len; k++) {
        const struct group *group = &g_array_index(playlist->groups, struct group, k);
        for (size_t i = group->first; group->rotation.take && i < group->first + group->count;
             i++) {
            const struct entry *entry = &playlist->entries[i];
            /* In sync, a turn must not depend on whether this box could open a file. */
            bool is_out = playlist->show->sync ? !moment_has_slide(moment, entry->spec)
                                               : !play_order_can_play(play_order, entry, moment);
            if (!play_order->is_out)
                play_order->is_out = g_new0(bool, playlist->count);
            if (is_out != play_order->is_out[i])
                forget_orders(play_order);
            play_order->is_out[i] = is_out;
        }
    }
}

static struct rotation_context context_of(const struct play_order *play_order) {
    const struct playlist *playlist = play_order->playlist;
    uint64_t seed = playlist->show->sync ? 0 : play_order->shuffle_seed;
    /* Two zones of one folder should not show the same picture side by side. */
    if (playlist->zone)
        seed = random_mix(seed, g_str_hash(playlist->zone->name));
    return (struct rotation_context){playlist, play_order->is_out, seed, play_order->bookmarks};
}

void play_order_note_played(struct play_order *play_order, const struct cue *cue) {
    struct rotation_context context = context_of(play_order);
    if (context.playlist->rotates && !context.playlist->show->sync)
        rotation_note_played(&context, cue->entry, cue->pass);
}

static bool is_in_loop(const struct playlist *playlist, const struct group *group, enum loop loop) {
    return (group->first < playlist->slide_count) == (loop == LOOP_SLIDES);
}

usec play_order_time_before(const struct play_order *play_order, enum loop loop, int64_t pass,
                            entry_length *length, const void *data) {
    struct rotation_context context = context_of(play_order);
    const GArray *groups = context.playlist->groups;
    usec time = 0;
    for (guint i = 0; i < groups->len; i++) {
        const struct group *group = &g_array_index(groups, struct group, i);
        if (is_in_loop(context.playlist, group, loop))
            time += rotation_time_before(&context, group, pass, length, data);
    }
    return time;
}

static GPtrArray *arrange(const struct play_order *play_order, enum loop loop, int64_t pass) {
    struct rotation_context context = context_of(play_order);
    const GArray *groups = context.playlist->groups;
    GPtrArray *entries = g_ptr_array_new();
    for (guint i = 0; i < groups->len; i++) {
        const struct group *group = &g_array_index(groups, struct group, i);
        if (is_in_loop(context.playlist, group, loop))
            rotation_add_pass(&context, group, pass, entries);
    }
    if (context.playlist->shuffle)
        shuffle_entries((const struct entry **)entries->pdata, entries->len, context.seed, pass);
    return entries;
}

const GPtrArray *play_order_entries(struct play_order *play_order, enum loop loop, int64_t pass) {
    if (!play_order->playlist->shuffle && !play_order->playlist->rotates)
        pass = loop;
    struct pass_order *order = &play_order->orders[pass & 1];
    if (!order->entries || order->loop != loop || order->pass != pass) {
        g_clear_pointer(&order->entries, g_ptr_array_unref);
        *order = (struct pass_order){loop, pass, arrange(play_order, loop, pass)};
    }
    return order->entries;
}

enum loop play_order_loop_of(const struct play_order *play_order, const struct entry *entry) {
    const struct playlist *playlist = play_order->playlist;
    return (size_t)(entry - playlist->entries) < playlist->slide_count ? LOOP_SLIDES
                                                                       : LOOP_FALLBACK;
}

bool play_order_has(const struct play_order *play_order, enum loop loop,
                    const struct entry *entry) {
    const struct playlist *playlist = play_order->playlist;
    bool is_own = (uintptr_t)entry - (uintptr_t)playlist->entries < playlist->count * sizeof *entry;
    return is_own && !entry->spec->hidden && play_order_loop_of(play_order, entry) == loop;
}

static usec governing_clip_length(const struct play_order *play_order, const struct entry *entry) {
    if (entry->spec->own_duration)
        return 0;
    /* In sync, a length must not depend on what this box has played so far. */
    return play_order->playlist->show->sync ? entry->clip_length
                                            : health_clip_length(&play_order->health, entry);
}

bool play_order_follows_clip(const struct play_order *play_order, const struct entry *entry) {
    return governing_clip_length(play_order, entry) > 0;
}

usec play_order_length(const struct play_order *play_order, const struct entry *entry) {
    usec clip_length = governing_clip_length(play_order, entry);
    usec length = clip_length > 0 ? clip_length : entry->spec->duration;
    usec pages_length =
        play_order->playlist->show->sync ? 0 : health_pages_length(&play_order->health, entry);
    return MAX(length, pages_length);
}
