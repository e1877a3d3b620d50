/* The benchmarks' scenes. With FIRST_RELEASE defined they build against that release's renderer. */
#pragma once

#include "render/fixtures.h"

enum drawer { COMPOSITOR, LLVMPIPE, CAIRO };

struct scenario {
    const char *name;
    double target; /* for the median, in copies */
    enum haze_preset preset;
    bool parallax, third, zoom, ticker, title, changes, large, wall, zone, layers, grain;
    enum transition_type type;
    int rotation, threads;
    const char *cpu;
    enum drawer drawer;
};

/* Ends with one that has no name. */
extern const struct scenario scenarios[];

/* NULL if there is none. */
const struct scenario *scenario_named(const char *name);

struct bench {
    const struct scenario *scenario;
    struct renderer *renderer;
    struct picture pictures[2];
    struct sprite title, ticker;
    struct scene_overlay overlays[2];
    struct transition_plan *plan;
#ifndef FIRST_RELEASE
    struct scene_layer layers[2];
#endif
    struct scene scene;
    struct image buffers[2], still;
    const struct artwork *artwork;
};

/* The artwork must outlast the bench. */
typedef const struct artwork *artwork_source(int width, int height);

artwork_source generated_artwork;

/* Fills in all but the scenario and the renderer. */
void bench_prepare(struct bench *bench, artwork_source *source);
void bench_finish(struct bench *bench);

/* The frames of a round: a whole transition, or else a sample of the drift. */
int bench_frame_count(const struct bench *bench);
/* Sets the scene to that frame, and returns the buffer whose turn it is. */
struct frame bench_seek(struct bench *bench, int index);
