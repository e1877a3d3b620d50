#include "player/neighbour.h"

/* Where in its pass to step on from. */
static int64_t find_place(const struct play_order *play_order, enum loop loop,
                          const GPtrArray *order, struct cue from, int step) {
    const struct playlist *playlist = play_order->playlist;
    if (from.entry && from.place < order->len && order->pdata[from.place] == from.entry)
        return from.place;
    guint place = 0;
    if (from.entry && g_ptr_array_find((GPtrArray *)order, from.entry, &place))
        return place;
    if (!playlist->rotates || playlist->shuffle || !play_order_has(play_order, loop, from.entry))
        return step > 0 ? -1 : (int64_t)order->len;
    /* It is not its turn, so it stands for its whole group. */
    const struct group *group = rotation_group_of(playlist, from.entry);
    const struct entry *edge = playlist->entries + group->first + (step > 0 ? group->count : 0);
    while (place < order->len && (const struct entry *)order->pdata[place] < edge)
        place++;
    return (int64_t)place - (step > 0);
}

struct cue neighbour_find(struct play_order *play_order, enum loop loop, struct cue from, int step,
                          const struct entry *other_than, const struct moment *moment) {
    play_order_update(play_order, moment);
    if (!play_order_has_playable(play_order, loop, other_than, moment))
        return (struct cue){0};
    struct cue cue = {.pass = from.pass};
    const GPtrArray *order = play_order_entries(play_order, loop, cue.pass);
    int64_t index = find_place(play_order, loop, order, from, step) + step;
    while (ABS(cue.pass - from.pass) <= MAX_PASSES_APART) {
        if (index < 0 || index >= order->len) {
            cue.pass += step;
            order = play_order_entries(play_order, loop, cue.pass);
            index = step > 0 ? 0 : (int64_t)order->len - 1;
            continue;
        }
        cue.entry = order->pdata[index];
        cue.length = play_order_can_play(play_order, cue.entry, moment)
                         ? play_order_length(play_order, cue.entry)
                         : 0;
        if (cue.length > 0 && cue.entry != other_than) {
            cue.place = (guint)index;
            cue.wait = rotation_is_occasional(play_order->playlist, cue.entry) ? cue.wait : 0;
            return cue;
        }
        cue.wait += cue.length;
        index += step;
    }
    return (struct cue){0};
}
