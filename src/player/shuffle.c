#include "player/shuffle.h"

#include "base/random.h"

/* A shuffle is a sort by a hash of the name and the round. Files that come and go in mid-round then
 * leave the others in their places, so each still plays once. */
static uint64_t shuffle_key(const struct entry *entry, uint64_t seed) {
    for (const char *at = entry->name; *at; at++)
        seed = (seed ^ (unsigned char)*at) * UINT64_C(0x100000001b3);
    return random_next(&seed);
}

struct keyed {
    uint64_t key;
    const struct entry *entry;
};

static int compare_keys(const void *a, const void *b) {
    const struct keyed *first = a;
    const struct keyed *second = b;
    return (first->key > second->key) - (first->key < second->key);
}

void shuffle_entries(const struct entry **entries, size_t count, uint64_t seed, int64_t round) {
    /* Two slides can only take turns. */
    if (count <= 2)
        return;
    g_autoptr(GArray) sorted = g_array_sized_new(FALSE, FALSE, sizeof(struct keyed), (guint)count);
    uint64_t own_seed = random_mix(seed, (uint64_t)round);
    uint64_t previous_seed = random_mix(seed, (uint64_t)(round - 1));
    struct keyed previous_last = {0};
    for (size_t i = 0; i < count; i++) {
        struct keyed item = {shuffle_key(entries[i], own_seed), entries[i]};
        g_array_append_val(sorted, item);
        item.key = shuffle_key(item.entry, previous_seed);
        if (item.key >= previous_last.key)
            previous_last = item;
    }
    g_array_sort(sorted, compare_keys);
    for (size_t i = 0; i < count; i++)
        entries[i] = g_array_index(sorted, struct keyed, i).entry;
    /* No slide ends one round and opens the next. */
    if (entries[0] == previous_last.entry) {
        entries[0] = entries[1];
        entries[1] = previous_last.entry;
    }
}
