/* A module apart from the video one, since libavfilter brings thirty more libraries with it. */
#pragma once

#include <libavutil/frame.h>
#include <stdbool.h>

struct deinterlacer;

/* One frame comes out for each that goes in, one late. Their `pts` are in microseconds. */
struct deinterlace_calls {
    /* For frames of the size and format of `model`. NULL if it fails. */
    struct deinterlacer *(*create)(const AVFrame *model);
    void (*destroy)(struct deinterlacer *deinterlacer);
    /* Empties `frame`. NULL lets the last frame out. */
    void (*put)(struct deinterlacer *deinterlacer, AVFrame *frame);
    bool (*take)(struct deinterlacer *deinterlacer, AVFrame *frame);
};

extern const struct deinterlace_calls deinterlace_calls;
