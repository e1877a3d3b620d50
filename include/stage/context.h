/* What all the parts of one stage share: its options, its time, and when it next has work. */
#pragma once

#include "player/cue.h"
#include "player/pointer.h"
#include "render/compositor.h"
#include "stage/loader.h"
#include "stage/part_updater.h"
#include "stage/prepare_queue.h"
#include "stage/prober.h"
#include "stage/problem.h"

struct stage;

struct stage_options {
    struct tasks *tasks;
    struct renderer *renderer;
    struct prepare_queue *prepare_queue;
    usec epoch; /* when the drift and the show's tickers begin, unless it is synchronised */
    uint64_t shuffle_seed;
    bool offline; /* nothing is loaded ahead, and clips are waited for */
    /* Offline, slides that are over by `first_frame` are only probed. */
    struct prober *prober;
    usec first_frame;
    /* A load has ended, so stage_update has work. Called from tasks_dispatch; may be NULL. */
    void (*changed)(void *data, struct stage *stage);
    stage_problem_handler *problem; /* once for each new problem */
    void *data;
};

struct stage_context {
    struct stage *stage; /* only to pass to `changed` */
    struct stage_options options;
    struct moment moment;
    unsigned variables_serial; /* changes when the moment's variables do */
    struct pointer pointer;
    bool sync;
    usec wake;       /* when an update has more to do */
    usec next_event; /* the same, for slides and schedules alone */
};

void context_init(struct stage_context *context, struct stage *stage,
                  const struct stage_options *options, const struct moment *moment);
void context_finish(struct stage_context *context);

/* Begins an update. The time never goes back. */
void context_set_moment(struct stage_context *context, const struct moment *moment);
void context_wake_by(struct stage_context *context, usec time);
/* Wakes for it too. A time that is past is left out. */
void context_expect_event(struct stage_context *context, usec time);

void context_init_loader(struct stage_context *context, struct loader *loader);
struct part_updater context_make_updater(struct stage_context *context);
/* Runs the updater, and reports the parts that nobody has been told of yet. */
void context_update_parts(struct stage_context *context, struct part_updater *updater,
                          const struct updated_slides *slides);

void context_report(const struct stage_context *context, struct stage_problem problem);
struct placeholder_values context_values(const struct stage_context *context, const char *slide);
usec context_epoch(const struct stage_context *context);
/* Whether an offline stage is still on its way to its first frame. */
bool context_is_skipping(const struct stage_context *context);
/* One with no layers yet. */
struct scene context_scene(const struct stage_context *context, const struct view *view, usec time);
