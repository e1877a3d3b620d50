#include "player/timeline.h"

struct walk {
    struct play_order *play_order;
    enum loop loop;
    const struct moment *moment;
    int64_t pass;
    guint index, count;
    usec start; /* wall-clock time of the slot at `index` */
};

static const struct entry *entry_here(const struct walk *walk) {
    return play_order_entries(walk->play_order, walk->loop, walk->pass)->pdata[walk->index];
}

static usec length_here(const struct walk *walk) {
    const struct slide_spec *spec = entry_here(walk)->spec;
    return moment_is_in(walk->moment, spec->when) ? spec->duration : 0;
}

static bool can_play_here(const struct walk *walk) {
    return length_here(walk) > 0 &&
           health_can_play(&walk->play_order->health, entry_here(walk), walk->moment->now);
}

static void step_forward(struct walk *walk) {
    walk->start += length_here(walk);
    if (++walk->index == walk->count) {
        walk->index = 0;
        walk->pass++;
    }
}

static void step_back(struct walk *walk) {
    if (walk->index-- == 0) {
        walk->index = walk->count - 1;
        walk->pass--;
    }
    walk->start -= length_here(walk);
}

static usec to_monotonic(const struct moment *moment, usec wall) {
    return wall - (moment->wall - moment->now);
}

/* From `walk` on, the first slot that can play and is not `other_than`. Two passes reach every
 * entry, however they are shuffled. */
static struct cue search(struct walk walk, void (*step)(struct walk *),
                         const struct entry *other_than) {
    for (guint tried = 0; tried < 2 * walk.count; tried++, step(&walk)) {
        if (entry_here(&walk) != other_than && can_play_here(&walk)) {
            return (struct cue){.entry = entry_here(&walk),
                                .pass = walk.pass,
                                .start = to_monotonic(walk.moment, walk.start),
                                .length = length_here(&walk),
                                .in_phase = true};
        }
    }
    return (struct cue){0};
}

struct timeline_view timeline_look(struct play_order *play_order, enum loop loop,
                                   const struct moment *moment, usec at) {
    struct timeline_view view = {.slot_end = USEC_NEVER};
    struct walk walk = {.play_order = play_order, .loop = loop, .moment = moment};
    walk.count = play_order_entries(play_order, loop, 0)->len;
    usec loop_length = 0;
    for (; walk.index < walk.count; walk.index++)
        loop_length += length_here(&walk);
    if (loop_length == 0)
        return view;

    usec wall = MAX(0, at + (moment->wall - moment->now));
    walk.index = 0;
    walk.pass = wall / loop_length;
    walk.start = walk.pass * loop_length;
    while (walk.start + length_here(&walk) <= wall)
        step_forward(&walk);

    view.now = search(walk, step_back, NULL);
    if (view.now.length == loop_length) {
        /* A lone slide never starts again. */
        view.now.start = to_monotonic(moment, 0);
        return view;
    }
    step_forward(&walk);
    view.next = search(walk, step_forward, view.now.entry);
    view.slot_end = to_monotonic(moment, walk.start);
    return view;
}

usec timeline_time_without_zones(struct play_order *play_order, const struct cue *cue,
                                 const struct moment *moment) {
    struct walk walk = {.play_order = play_order,
                        .loop = play_order_loop_of(play_order, cue->entry),
                        .moment = moment,
                        .pass = cue->pass};
    walk.count = play_order_entries(play_order, walk.loop, walk.pass)->len;
    usec in_each_pass = 0, in_this_pass = 0;
    for (; walk.index < walk.count; walk.index++) {
        if (entry_here(&walk) == cue->entry)
            in_this_pass = in_each_pass;
        if (entry_here(&walk)->spec->zones != cue->entry->spec->zones)
            in_each_pass += length_here(&walk);
    }
    return (cue->pass * in_each_pass) + in_this_pass;
}
