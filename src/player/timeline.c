#include "player/timeline.h"

/* Enough for the usual length of a pass, where they differ. */
#define SAMPLE_PASSES 10000

struct walk {
    struct play_order *play_order;
    enum loop loop;
    const struct moment *moment;
    int64_t pass;
    guint index;
    usec start; /* wall-clock time of the slot at `index` */
};

static const GPtrArray *order_here(const struct walk *walk) {
    return play_order_entries(walk->play_order, walk->loop, walk->pass);
}

/* NULL in a pass that is empty, which counts as one slot of no length. */
static const struct entry *entry_here(const struct walk *walk) {
    const GPtrArray *order = order_here(walk);
    return order->len > 0 ? order->pdata[walk->index] : NULL;
}

static usec length_of(const void *data, const struct entry *entry) {
    const struct walk *walk = data;
    return entry && moment_has_slide(walk->moment, entry->spec)
               ? play_order_length(walk->play_order, entry)
               : 0;
}

static usec length_here(const struct walk *walk) {
    return length_of(walk, entry_here(walk));
}

static void step_forward(struct walk *walk) {
    walk->start += length_here(walk);
    if (++walk->index >= order_here(walk)->len) {
        walk->index = 0;
        walk->pass++;
    }
}

static void step_back(struct walk *walk) {
    if (walk->index == 0) {
        walk->pass--;
        walk->index = MAX(1, order_here(walk)->len);
    }
    walk->index--;
    walk->start -= length_here(walk);
}

static usec to_monotonic(const struct moment *moment, usec wall) {
    return wall - (moment->wall - moment->now);
}

/* Moves to the first slot that can play and is not `other_than`. */
static struct cue search(struct walk *walk, void (*step)(struct walk *),
                         const struct entry *other_than) {
    const struct moment *moment = walk->moment;
    int64_t first_pass = walk->pass;
    if (!play_order_has_playable(walk->play_order, walk->loop, other_than, moment))
        return (struct cue){0};
    for (; ABS(walk->pass - first_pass) <= MAX_PASSES_APART; step(walk)) {
        const struct entry *entry = entry_here(walk);
        if (entry && entry != other_than && play_order_can_play(walk->play_order, entry, moment)) {
            return (struct cue){.entry = entry,
                                .pass = walk->pass,
                                .start = to_monotonic(moment, walk->start),
                                .length = length_here(walk),
                                .in_phase = true};
        }
    }
    return (struct cue){0};
}

static usec start_of_pass(const struct walk *walk, int64_t pass) {
    return play_order_time_before(walk->play_order, walk->loop, pass, length_of, walk);
}

/* The last pass that starts by `wall`. The first guess is right unless the passes differ. */
static int64_t find_pass(const struct walk *walk, usec wall) {
    int64_t sample = walk->play_order->playlist->rotates ? SAMPLE_PASSES : 1;
    if (start_of_pass(walk, 1) > wall / SAMPLE_PASSES)
        sample = 1;
    usec usual = MAX(1, start_of_pass(walk, sample) / sample);
    int64_t low = wall / usual, high = low + 1;
    for (int64_t stride = 1; start_of_pass(walk, low) > wall; stride *= 2) {
        high = low;
        low = MAX(0, low - stride);
    }
    for (int64_t stride = 1; start_of_pass(walk, high) <= wall; stride *= 2) {
        low = high;
        high += stride;
    }
    while (high - low > 1) {
        int64_t middle = low + ((high - low) / 2);
        *(start_of_pass(walk, middle) <= wall ? &low : &high) = middle;
    }
    return low;
}

/* 0, 1, or 2 for more. */
static int count_scheduled(const struct walk *walk) {
    const struct playlist *playlist = walk->play_order->playlist;
    int count = 0;
    for (size_t i = 0; i < playlist->count && count < 2; i++) {
        const struct entry *entry = &playlist->entries[i];
        count += play_order_loop_of(walk->play_order, entry) == walk->loop &&
                 !entry->spec->hidden && length_of(walk, entry) > 0;
    }
    return count;
}

/* A slide that follows itself, while the others sit some passes out, does not start again. */
static void go_to_start_of_run(struct walk walk, struct cue *cue) {
    for (step_back(&walk); cue->pass - walk.pass <= MAX_PASSES_APART; step_back(&walk)) {
        if (entry_here(&walk) == cue->entry) {
            cue->start = to_monotonic(walk.moment, walk.start);
            cue->pass = walk.pass;
        } else if (length_here(&walk) > 0) {
            return;
        }
    }
}

struct timeline_view timeline_look(struct play_order *play_order, enum loop loop,
                                   const struct moment *moment, usec at) {
    struct timeline_view view = {.slot_end = USEC_NEVER};
    struct walk walk = {.play_order = play_order, .loop = loop, .moment = moment};
    play_order_update(play_order, moment);
    int scheduled = count_scheduled(&walk);
    if (scheduled == 0)
        return view;

    usec wall = MAX(0, at + (moment->wall - moment->now));
    walk.pass = find_pass(&walk, wall);
    walk.start = start_of_pass(&walk, walk.pass);
    while (walk.start + length_here(&walk) <= wall)
        step_forward(&walk);

    struct walk back = walk;
    view.now = search(&back, step_back, NULL);
    if (view.now.entry && scheduled == 1) {
        /* A lone slide never starts again. */
        view.now.start = to_monotonic(moment, 0);
        return view;
    }
    if (view.now.entry && play_order->playlist->rotates)
        go_to_start_of_run(back, &view.now);
    step_forward(&walk);
    view.slot_end = to_monotonic(moment, walk.start);
    view.next = search(&walk, step_forward, view.now.entry);
    return view;
}

struct other_zones {
    struct walk walk;
    const struct zone_list *zones;
};

static usec length_without_zones(const void *data, const struct entry *entry) {
    const struct other_zones *other = data;
    return entry->spec->zones != other->zones ? length_of(&other->walk, entry) : 0;
}

usec timeline_time_without_zones(struct play_order *play_order, const struct cue *cue,
                                 const struct moment *moment) {
    enum loop loop = play_order_loop_of(play_order, cue->entry);
    struct other_zones other = {{.play_order = play_order, .moment = moment},
                                cue->entry->spec->zones};
    usec time = play_order_time_before(play_order, loop, cue->pass, length_without_zones, &other);
    const GPtrArray *order = play_order_entries(play_order, loop, cue->pass);
    for (guint i = 0; i < order->len && order->pdata[i] != cue->entry; i++)
        time += length_without_zones(&other, order->pdata[i]);
    return time;
}
