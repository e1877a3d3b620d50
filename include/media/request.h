/* What a worker is asked to draw, and what it tells of it. */
#pragma once

#include "base/picture.h"
#include "base/placeholder.h"
#include "show/spec.h"

/* What every request has. */
struct load_context {
    struct view view;
    struct rect region; /* only this part of the canvas is wanted, in viewer coordinates */
    int pad;
    struct placeholder_values values;
    /* If not NULL, gains a sentence (a string that the array frees) for each thing that would be
     * drawn wrong without a word. Looking for them takes time. */
    GPtrArray *warnings;
};

struct picture_request {
    struct load_context context;
    const char *path; /* NULL gives the background alone */
    int page;
    enum fit fit;
    uint32_t background;
    bool blur_background;
    double oversample;
    const struct map_spec *maps; /* MAP_KIND_COUNT of them */
    /* Live text changed: make only `colour`, with its occlusion. */
    bool colour_only;
};

enum motion { MOTION_STILL, MOTION_ANIMATION, MOTION_VIDEO };

struct picture_info {
    enum motion motion; /* for one that moves, see media/clip.h */
    usec length;        /* of one pass through a video or an animation */
    /* An SVG's text that has placeholders, joined; else NULL. The picture is stale when this
     * expands to something new. The caller frees it. */
    char *live_text;
};

enum card_style { CARD_NOTICE, CARD_PROBLEM, CARD_ALERT };
