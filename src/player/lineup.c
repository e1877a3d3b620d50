#include "player/lineup.h"

#include "base/random.h"

void lineup_init(struct lineup *lineup, uint64_t shuffle_seed) {
    *lineup = (struct lineup){.shuffle_seed = shuffle_seed};
    health_init(&lineup->health);
}

static void forget_orders(struct lineup *lineup) {
    for (size_t i = 0; i < G_N_ELEMENTS(lineup->orders); i++)
        g_clear_pointer(&lineup->orders[i].entries, g_ptr_array_unref);
}

void lineup_finish(struct lineup *lineup) {
    forget_orders(lineup);
    health_finish(&lineup->health);
    g_clear_pointer(&lineup->playlist, playlist_unref);
}

void lineup_set_playlist(struct lineup *lineup, struct playlist *playlist) {
    forget_orders(lineup);
    health_set_playlist(&lineup->health, playlist);
    /* Other settings may mend a slide whose files are the same. */
    if (lineup->playlist && lineup->playlist->show != playlist->show)
        health_retry_all(&lineup->health);
    playlist_ref(playlist);
    g_clear_pointer(&lineup->playlist, playlist_unref);
    lineup->playlist = playlist;
}

/* A shuffle is a sort by a hash of the name and the pass. Files that come and go in mid-pass then
 * leave the others in their places, so each still plays once. */
static uint64_t shuffle_key(const struct entry *entry, uint64_t seed) {
    for (const char *at = entry->name; *at; at++)
        seed = (seed ^ (unsigned char)*at) * UINT64_C(0x100000001b3);
    return random_next(&seed);
}

static uint64_t pass_seed(const struct lineup *lineup, int64_t pass) {
    return random_mix(lineup->playlist->show->sync ? 0 : lineup->shuffle_seed, (uint64_t)pass);
}

struct keyed {
    uint64_t key;
    void *entry;
};

static int compare_keys(const void *a, const void *b) {
    const struct keyed *first = a;
    const struct keyed *second = b;
    return (first->key > second->key) - (first->key < second->key);
}

static void shuffle(GPtrArray *entries, uint64_t seed, uint64_t previous_seed) {
    g_autoptr(GArray) sorted = g_array_sized_new(FALSE, FALSE, sizeof(struct keyed), entries->len);
    struct keyed previous_last = {0};
    for (guint i = 0; i < entries->len; i++) {
        struct keyed item = {shuffle_key(entries->pdata[i], seed), entries->pdata[i]};
        g_array_append_val(sorted, item);
        item.key = shuffle_key(item.entry, previous_seed);
        if (item.key >= previous_last.key)
            previous_last = item;
    }
    g_array_sort(sorted, compare_keys);
    for (guint i = 0; i < entries->len; i++)
        entries->pdata[i] = g_array_index(sorted, struct keyed, i).entry;
    /* No slide ends one pass and opens the next. */
    if (entries->pdata[0] == previous_last.entry) {
        entries->pdata[0] = entries->pdata[1];
        entries->pdata[1] = previous_last.entry;
    }
}

static GPtrArray *arrange(const struct lineup *lineup, enum loop loop, int64_t pass) {
    const struct playlist *playlist = lineup->playlist;
    size_t end = loop == LOOP_SLIDES ? playlist->slide_count : playlist->count;
    GPtrArray *entries = g_ptr_array_new();
    for (size_t i = loop == LOOP_SLIDES ? 0 : playlist->slide_count; i < end; i++) {
        if (!playlist->entries[i].spec->hidden)
            g_ptr_array_add(entries, &playlist->entries[i]);
    }
    /* Two slides can only take turns. */
    if (playlist->show->shuffle && entries->len > 2)
        shuffle(entries, pass_seed(lineup, pass), pass_seed(lineup, pass - 1));
    return entries;
}

const GPtrArray *lineup_order(struct lineup *lineup, enum loop loop, int64_t pass) {
    if (!lineup->playlist->show->shuffle)
        pass = loop;
    struct order *order = &lineup->orders[pass & 1];
    if (!order->entries || order->loop != loop || order->pass != pass) {
        g_clear_pointer(&order->entries, g_ptr_array_unref);
        *order = (struct order){loop, pass, arrange(lineup, loop, pass)};
    }
    return order->entries;
}

enum loop lineup_loop_of(const struct lineup *lineup, const struct entry *entry) {
    const struct playlist *playlist = lineup->playlist;
    return (size_t)(entry - playlist->entries) < playlist->slide_count ? LOOP_SLIDES
                                                                       : LOOP_FALLBACK;
}

static usec governing_clip_length(const struct lineup *lineup, const struct entry *entry) {
    /* In sync, a length must not depend on whether this box could open the file. */
    if (entry->spec->own_duration || lineup->playlist->show->sync)
        return 0;
    return health_clip_length(&lineup->health, entry);
}

bool lineup_follows_clip(const struct lineup *lineup, const struct entry *entry) {
    return governing_clip_length(lineup, entry) > 0;
}

usec lineup_length(const struct lineup *lineup, const struct entry *entry) {
    usec clip_length = governing_clip_length(lineup, entry);
    return clip_length > 0 ? clip_length : entry->spec->duration;
}
