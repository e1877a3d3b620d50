/*
 * A painter is a picture, an overlay, a transition or the like, worked out for one frame so that
 * any thread can paint any span of it. Painters paint one another, and so form a tree.
 *
 * Each is made for a region, in the turned coordinates of its layer, and is asked for no span
 * outside that.
 */
#pragma once

#include "base/clock.h"
#include "base/image.h"
#include "base/view.h"
#include "render/kernels.h"

#include <glib.h>

struct span {
    int x, y, count;
};

struct scene;
struct scratch;
struct painter;

/* `out` is only written, from left to right. */
typedef void paint_function(const struct painter *painter, struct scratch *scratch,
                            struct span span, uint32_t *out);

/* The first member of each kind of painter. */
struct painter {
    paint_function *paint;
    /* Optional: the span's pixels if they already lie in a picture, else NULL. */
    const uint32_t *(*find)(const struct painter *painter, struct span span);
    ptrdiff_t stride; /* of that picture, for prefetching */
};

/* What the painters of one layer are made from. */
struct paint_context {
    const struct view *view;
    usec time;
    const struct scene *scene;
    int origin;          /* the layer's x on the scene's turned canvas */
    size_t *cache_count; /* of the rows that each thread keeps; see render/scratch.h */
    GPtrArray *memory;   /* freed after the frame */
};

static inline void *paint_allocate(const struct paint_context *context, size_t count, size_t size) {
    void *memory = g_malloc0_n(count, size);
    g_ptr_array_add(context->memory, memory);
    return memory;
}

static inline void painter_paint(const struct painter *painter, struct scratch *scratch,
                                 struct span span, uint32_t *out) {
    if (span.count > 0)
        painter->paint(painter, scratch, span, out);
}

static inline const uint32_t *painter_find(const struct painter *painter, struct span span) {
    return painter->find ? painter->find(painter, span) : NULL;
}

/* A picture's own pixels if they need no work, else `row` once it is painted. */
static inline const uint32_t *painter_pixels(const struct painter *painter, struct scratch *scratch,
                                             struct span span, uint32_t *row) {
    const uint32_t *found = painter_find(painter, span);
    if (found)
        return found;
    painter_paint(painter, scratch, span, row);
    return row;
}

/* The part of `span` from `start` to `end`. If there is none, its count is 0 and its `x` is the
 * nearer end of `span`. */
static inline struct span span_between(struct span span, int start, int end) {
    start = CLAMP(start, span.x, span.x + span.count);
    end = CLAMP(end, start, span.x + span.count);
    return (struct span){start, span.y, end - start};
}

static inline struct span span_within(struct span span, struct rect rect) {
    bool crosses = span.y >= rect.y && span.y < rect.y + rect.height;
    return span_between(span, rect.x, crosses ? rect.x + rect.width : rect.x);
}

/* What is left of `span` on either side of a part of it. */
static inline struct span span_before(struct span span, struct span part) {
    return (struct span){span.x, span.y, part.x - span.x};
}

static inline struct span span_after(struct span span, struct span part) {
    int end = part.x + part.count;
    return (struct span){end, span.y, span.x + span.count - end};
}

static inline const uint32_t *pixels_at(const struct image *image, int x, int y) {
    return (const void *)image_at(image, x, y);
}

/* `weight` 256ths of the way from `a` to `b`, up to the whole way. */
static inline uint32_t pixel_mix(uint32_t a, uint32_t b, uint32_t weight) {
    const uint32_t mask = 0x00ff00ff, half = 0x00800080;
    uint32_t even = ((a & mask) * (256 - weight)) + ((b & mask) * weight) + half;
    uint32_t odd = ((a >> 8 & mask) * (256 - weight)) + ((b >> 8 & mask) * weight) + half;
    return (even >> 8 & mask) | (odd & ~mask);
}

/* The processor fetches ahead along a row by itself, but not down a strip such as a turned ticker.
 */
static inline void prefetch_narrow(const void *row, int count, ptrdiff_t stride) {
    enum { WIDEST = 256, ROWS_DOWN = 6, CACHE_LINE = 64 };
    for (int byte = 0; count <= WIDEST && byte < (4 * count) + CACHE_LINE; byte += CACHE_LINE)
        prefetch_ahead(row, (ROWS_DOWN * stride) + byte);
}
