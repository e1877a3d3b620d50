/* A scene, worked out for one frame so that any thread can paint any span of it. Coordinates are
 * the turned canvas's. Each function that takes `out` only writes it, from left to right. */
#pragma once

#include "render/kernels.h"
#include "render/scene.h"

#include <glib.h>

struct span {
    int x, y, count;
};

/* Rows of ordinary memory, one for each step that may be under way at once. */
enum scratch_row {
    ROW_CONVERT,
    ROW_SCENE,
    ROW_SLIDE,
    ROW_SPRITE,
    ROW_OLD,
    ROW_NEW,
    ROW_HAZE,
    ROW_DEPTH,
    ROW_COUNT,
};

/* What one thread paints with. */
struct brush {
    const struct kernels *kernels;
    uint32_t *rows[ROW_COUNT];
    int row_length;
    /* For passage.c: the rows of the old slide that are in view. */
    uint32_t *ring;
    size_t ring_size;
};

/* What lasts for one frame. */
struct painting {
    const struct scene *scene;
    GPtrArray *memory;
};

void *painting_allocate(const struct painting *painting, size_t count, size_t size);

/* The part of `span` that lies in `rect`; its count may be 0. */
static inline struct span span_within(struct span span, struct rect rect) {
    int start = CLAMP(rect.x, span.x, span.x + span.count);
    int end = CLAMP(rect.x + rect.width, start, span.x + span.count);
    bool crosses = span.y >= rect.y && span.y < rect.y + rect.height;
    return (struct span){start, span.y, crosses ? end - start : 0};
}

static inline const uint32_t *pixels_at(const struct image *image, int x, int y) {
    return (const void *)image_at(image, x, y);
}

/* The processor fetches ahead along a row by itself, but not down a strip such as a turned ticker.
 */
static inline void prefetch_narrow(const void *row, int count, ptrdiff_t stride) {
    enum { WIDEST = 256, ROWS_DOWN = 6, CACHE_LINE = 64 };
    for (int byte = 0; count <= WIDEST && byte < (4 * count) + CACHE_LINE; byte += CACHE_LINE)
        prefetch_ahead(row, (ROWS_DOWN * stride) + byte);
}

typedef void span_painter(const void *data, struct brush *brush, struct span span, uint32_t *out);

/* warp.c: an image seen through haze, parallax and zoom. */
struct warp_source {
    const struct image *colour, *haze, *depth;
    struct rect area, source_rect; /* as in struct picture */
    int overhang;                  /* how far beyond the image it is drawn */
    double haze_share;
    struct effects effects;
    double seconds, zoom_progress;
};

/* The tables of one turned axis, by position along it. */
struct warp_tables {
    int32_t *source;
    int16_t *start, *wave[2], *cross;
    int16_t parallax;
};

struct warp {
    struct warp_source source;
    struct rect rect;
    struct warp_tables axes[2];
    int crossed; /* the axis that the product of the `cross` tables moves */
    int16_t *skip;
    uint8_t *white;
};

void warp_prepare(struct warp *warp, const struct painting *painting,
                  const struct warp_source *source, struct rect rect);
void warp_paint(const struct warp *warp, struct brush *brush, struct span span, uint32_t *out);

/* overlays.c. `slide` is NULL for the show's own overlays. */
struct overlay_stack {
    struct overlay_painter *items;
    size_t count;
};

struct rect overlay_bounds(const struct scene *scene, const struct scene_slide *slide,
                           const struct scene_overlay *overlay);
bool overlay_is_moving(const struct scene_slide *slide, const struct scene_overlay *overlay);
struct overlay_stack overlays_prepare(const struct painting *painting,
                                      const struct scene_slide *slide, struct rect region);
/* The part of `span` from the first pixel that an overlay touches to the last. */
struct span overlays_extent(const struct overlay_stack *stack, struct span span);
/* Paints `ground` with the overlays on it. Only what they touch goes by way of `staging`. */
void overlays_paint(const struct overlay_stack *stack, span_painter *ground, const void *data,
                    struct brush *brush, uint32_t *staging, struct span span, uint32_t *out);

/* slide.c */
struct slide_painter {
    const struct picture *picture;
    struct rect shown;
    struct warp warp; /* its `rect` is empty if nothing moves */
    struct overlay_stack overlays;
};

/* The part of the picture that the effects move. */
struct rect slide_moving_area(const struct scene_slide *slide, const struct view *view);
void slide_prepare(struct slide_painter *painter, const struct painting *painting,
                   const struct scene_slide *slide, struct rect region);
span_painter slide_paint;
/* The picture's own pixels if they need no work, else `scratch` once it is painted. */
const uint32_t *slide_pixels(const struct slide_painter *painter, struct brush *brush,
                             struct span span, uint32_t *scratch);
