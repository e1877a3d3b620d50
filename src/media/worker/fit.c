#include "media/worker/fit.h"

#include <math.h>

/* The cropped part of a very long picture is still found by scaling all of it. */
#define MAX_SIDE 4e6

static int side(double length) {
    return (int)lround(CLAMP(length, 1, MAX_SIDE));
}

static struct rect centred(double width, double height, int within_width, int within_height) {
    return (struct rect){(within_width - side(width)) / 2, (within_height - side(height)) / 2,
                         side(width), side(height)};
}

static struct rect whole_picture(const struct source *source, enum fit fit, int width, int height) {
    double across = width / source->width, down = height / source->height;
    if (fit != FIT_STRETCH)
        across = down = fit == FIT_NONE    ? 1
                        : fit == FIT_COVER ? MAX(across, down)
                                           : MIN(across, down);
    return centred(source->width * across, source->height * down, width, height);
}

struct scaling scaling_to_cover(const struct source *source, int width, int height) {
    struct rect whole = whole_picture(source, FIT_COVER, width, height);
    return (struct scaling){whole.width, whole.height, {-whole.x, -whole.y, width, height}};
}

struct scaling scaling_within(const struct source *source, int longer_side) {
    struct rect whole = whole_picture(source, FIT_CONTAIN, longer_side, longer_side);
    return (struct scaling){whole.width, whole.height, {0, 0, whole.width, whole.height}};
}

static int slide_to(int start, int size, int within, double centre) {
    return size > within ? CLAMP(start - (int)lround((centre - 0.5) * size), within - size, 0)
                         : start;
}

struct extent {
    int start, size;
};

/* One axis, on the finer grid of a zoom. The grid depends on the whole wall, so that tiles agree.
 */
static void oversample_axis(struct extent whole, struct extent area, struct extent loaded_rect,
                            double oversample, struct extent *source_rect, struct extent *crop,
                            int *scaled) {
    source_rect->size = (int)(area.size * oversample);
    double ratio = (double)source_rect->size / area.size;
    int first = (int)floor((loaded_rect.start - area.start) * ratio);
    int end = MIN(source_rect->size,
                  (int)ceil((loaded_rect.start + loaded_rect.size - area.start) * ratio));
    int cut = (int)lround((area.start - whole.start) * ratio);
    source_rect->start = -first;
    *crop = (struct extent){cut + first, end - first};
    *scaled = MAX((int)lround(whole.size * ratio), cut + source_rect->size);
}

struct fitting fitting_for(const struct source *source, const struct picture_request *request,
                           struct point centre, double oversample) {
    const struct view *view = &request->context.view;
    struct rect whole = whole_picture(source, request->fit, view->width, view->height);
    whole.x = slide_to(whole.x, whole.width, view->width, centre.x);
    whole.y = slide_to(whole.y, whole.height, view->height, centre.y);
    struct rect area = rect_intersect(whole, view_canvas(view));
    struct rect loaded_rect = rect_intersect(area, request->context.region);
    struct fitting fitting = {.whole = whole, .area = area};
    if (rect_is_empty(loaded_rect))
        return fitting;
    struct extent source_rect[2], crop[2];
    oversample_axis((struct extent){whole.x, whole.width}, (struct extent){area.x, area.width},
                    (struct extent){loaded_rect.x, loaded_rect.width}, oversample, &source_rect[0],
                    &crop[0], &fitting.scaling.width);
    oversample_axis((struct extent){whole.y, whole.height}, (struct extent){area.y, area.height},
                    (struct extent){loaded_rect.y, loaded_rect.height}, oversample, &source_rect[1],
                    &crop[1], &fitting.scaling.height);
    fitting.loaded_rect = loaded_rect;
    fitting.source_rect = (struct rect){source_rect[0].start, source_rect[1].start,
                                        source_rect[0].size, source_rect[1].size};
    fitting.scaling.crop = (struct rect){crop[0].start, crop[1].start, crop[0].size, crop[1].size};
    return fitting;
}
