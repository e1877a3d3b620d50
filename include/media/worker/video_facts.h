/* What a clip costs to decode. Plain numbers, so that code without FFmpeg can read them. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

struct video_facts {
    int width, height; /* as stored, before any turn or pixel aspect */
    double rate;       /* frames a second, on average; 0 if it is not known */
    char codec[24];    /* FFmpeg's name, such as "hevc" */
    int depth;         /* bits of a sample */
    int64_t bit_rate;  /* of the whole file */
    int threads;       /* that decode it */
    bool is_hdr;
    bool is_converted; /* its colours go through a colour map, as those of HDR do */
    bool is_interlaced;
};
