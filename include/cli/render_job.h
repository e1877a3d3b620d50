#pragma once

#include "player/pointer.h"
#include "render/compositor.h"

#include <glib.h>

/* The options of `swelter render`, checked. */
struct render_job {
    const char *show_path, *out;
    const char *output, *zone, *slide, *cache; /* may be NULL */
    int width, height;                         /* 0: the default */
    usec at;
    int64_t frames; /* 0: one whole loop */
    double fps;
    bool has_pointer, has_clock;
    struct point pointer;
    usec clock;
    GHashTable *variables;
    struct renderer *renderer;
};

/* Problems go to standard error. */
bool render_job_run(const struct render_job *job);

/* How many frames begin within `length`. */
int64_t render_job_frames_in(const struct render_job *job, usec length);
