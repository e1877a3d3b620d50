#include "player/play_order.h"

#include "base/random.h"

void play_order_init(struct play_order *play_order, uint64_t shuffle_seed) {
    *play_order = (struct play_order){.shuffle_seed = shuffle_seed};
    health_init(&play_order->health);
}

static void forget_orders(struct play_order *play_order) {
    for (size_t i = 0; i < G_N_ELEMENTS(play_order->orders); i++)
        g_clear_pointer(&play_order->orders[i].entries, g_ptr_array_unref);
}

void play_order_finish(struct play_order *play_order) {
    forget_orders(play_order);
    health_finish(&play_order->health);
    g_clear_pointer(&play_order->playlist, playlist_unref);
}

void play_order_set_playlist(struct play_order *play_order, struct playlist *playlist) {
    forget_orders(play_order);
    health_set_playlist(&play_order->health, playlist);
    /* Other settings may mend a slide whose files are the same. */
    if (play_order->playlist && play_order->playlist->show != playlist->show)
        health_retry_all(&play_order->health);
    playlist_ref(playlist);
    g_clear_pointer(&play_order->playlist, playlist_unref);
    play_order->playlist = playlist;
}

/* A shuffle is a sort by a hash of the name and the pass. Files that come and go in mid-pass then
 * leave the others in their places, so each still plays once. */
static uint64_t shuffle_key(const struct entry *entry, uint64_t seed) {
    for (const char *at = entry->name; *at; at++)
        seed = (seed ^ (unsigned char)*at) * UINT64_C(0x100000001b3);
    return random_next(&seed);
}

static uint64_t pass_seed(const struct play_order *play_order, int64_t pass) {
    const struct playlist *playlist = play_order->playlist;
    uint64_t seed = playlist->show->sync ? 0 : play_order->shuffle_seed;
    /* Two zones of one folder should not show the same picture side by side. */
    if (playlist->zone)
        seed = random_mix(seed, g_str_hash(playlist->zone->name));
    return random_mix(seed, (uint64_t)pass);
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

static GPtrArray *arrange(const struct play_order *play_order, enum loop loop, int64_t pass) {
    const struct playlist *playlist = play_order->playlist;
    size_t end = loop == LOOP_SLIDES ? playlist->slide_count : playlist->count;
    GPtrArray *entries = g_ptr_array_new();
    for (size_t i = loop == LOOP_SLIDES ? 0 : playlist->slide_count; i < end; i++) {
        if (!playlist->entries[i].spec->hidden)
            g_ptr_array_add(entries, &playlist->entries[i]);
    }
    /* Two slides can only take turns. */
    if (playlist->shuffle && entries->len > 2)
        shuffle(entries, pass_seed(play_order, pass), pass_seed(play_order, pass - 1));
    return entries;
}

const GPtrArray *play_order_entries(struct play_order *play_order, enum loop loop, int64_t pass) {
    if (!play_order->playlist->shuffle)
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

static usec governing_clip_length(const struct play_order *play_order, const struct entry *entry) {
    /* In sync, a length must not depend on whether this box could open the file. */
    if (entry->spec->own_duration || play_order->playlist->show->sync)
        return 0;
    return health_clip_length(&play_order->health, entry);
}

bool play_order_follows_clip(const struct play_order *play_order, const struct entry *entry) {
    return governing_clip_length(play_order, entry) > 0;
}

usec play_order_length(const struct play_order *play_order, const struct entry *entry) {
    usec clip_length = governing_clip_length(play_order, entry);
    return clip_length > 0 ? clip_length : entry->spec->duration;
}
