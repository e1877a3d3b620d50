/* Paints the slide of a scene, or the transition between its two. */
#pragma once

#include "render/painter.h"
#include "render/transition.h"

struct passage {
    struct slide_painter slide, old;
    bool changing;
    struct transition_pose pose;
};

/* One thread's way down one piece of the frame. */
struct passage_walk {
    const struct passage *passage;
    struct rect piece;
    int min_shift, max_shift; /* of the columns that cross the piece */
    int ring_rows;
    int next_row;              /* of the old slide: the first that has not been painted */
    const uint32_t **old_rows; /* from row piece.y - max_shift on; NULL outside the canvas */
};

void passage_prepare(struct passage *passage, const struct painting *painting, struct rect region);
/* Whether pieces side by side share the work better than pieces one above another. */
bool passage_prefers_strips(const struct passage *passage);

void passage_walk_init(struct passage_walk *walk, const struct passage *passage,
                       struct brush *brush, struct rect piece);
void passage_walk_finish(struct passage_walk *walk);
/* Before each row, in order. */
void passage_walk_to(struct passage_walk *walk, struct brush *brush, int y);
/* Its data is a walk. */
span_painter passage_paint;
