/* pixman's regions, in terms of our rectangles. */
#pragma once

#include "base/rect.h"

#include <glib.h>
#include <pixman.h>

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(pixman_region32_t, pixman_region32_fini)

static inline struct rect rect_from_box(const pixman_box32_t *box) {
    return (struct rect){box->x1, box->y1, box->x2 - box->x1, box->y2 - box->y1};
}

static inline struct rect rect_move(struct rect rect, int x, int y) {
    return (struct rect){rect.x + x, rect.y + y, rect.width, rect.height};
}

/* The caller finishes the regions that these two return. */
static inline pixman_region32_t region_of(struct rect rect) {
    pixman_region32_t region;
    pixman_region32_init_rect(&region, rect.x, rect.y, MAX(0, rect.width), MAX(0, rect.height));
    return region;
}

static inline pixman_region32_t region_within(const pixman_region32_t *region, struct rect rect) {
    pixman_region32_t part = region_of(rect);
    pixman_region32_intersect(&part, &part, region);
    return part;
}

static inline void region_add(pixman_region32_t *region, struct rect rect) {
    if (!rect_is_empty(rect))
        pixman_region32_union_rect(region, region, rect.x, rect.y, rect.width, rect.height);
}

static inline void region_remove(pixman_region32_t *region, struct rect rect) {
    g_auto(pixman_region32_t) removed = region_of(rect);
    pixman_region32_subtract(region, region, &removed);
}

static inline struct rect region_bounds(const pixman_region32_t *region) {
    if (!pixman_region32_not_empty(region))
        return (struct rect){0};
    return rect_from_box(pixman_region32_extents(region));
}

static inline bool region_touches(const pixman_region32_t *region, struct rect rect) {
    pixman_box32_t box = {rect.x, rect.y, rect.x + rect.width, rect.y + rect.height};
    return !rect_is_empty(rect) &&
           pixman_region32_contains_rectangle(region, &box) != PIXMAN_REGION_OUT;
}
