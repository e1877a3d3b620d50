#include "render/sample_margin.h"

#include "base/picture.h"
#include "render/waves.h"

#include <math.h>
#include <sys/param.h>

/* The far neighbour of a bilinear sample, and the rounding of its position. */
#define SAMPLE_MARGIN 2

int sample_margin_of_haze(const struct haze *haze, double share, const struct view *view) {
    struct waves waves = waves_of(haze);
    double pixels = MAX(waves_max_offset(&waves, AXIS_U) * view->width,
                        waves_max_offset(&waves, AXIS_V) * view->height);
    return (int)ceil(MIN(share * pixels, MAX_DISPLACEMENT));
}

static int sample_margin_of_parallax(const struct parallax *parallax, const struct view *view) {
    double pixels = parallax->strength * 0.5 * MAX(view->width, view->height);
    return (int)ceil(MIN(pixels, MAX_DISPLACEMENT));
}

/* A zoom looks toward some point of the canvas, by this share of the way there. */
static struct rect grow_for_zoom(struct rect rect, const struct view *view, double share) {
    int left = (int)ceil(rect.x * share);
    int top = (int)ceil(rect.y * share);
    int right = (int)ceil((view->width - rect.x - rect.width) * share);
    int bottom = (int)ceil((view->height - rect.y - rect.height) * share);
    return (struct rect){rect.x - left, rect.y - top, rect.width + left + right,
                         rect.height + top + bottom};
}

struct sample_margin sample_margin_of_picture(const struct effects *effects,
                                              const struct view *view, struct rect drawn) {
    const struct zoom *zoom = &effects->zoom;
    double closest = zoom->enabled ? MAX(zoom->from, zoom->to) : 1;
    int moved = sample_margin_of_haze(&effects->haze, 1, view) +
                sample_margin_of_parallax(&effects->parallax, view);
    if (moved == 0 && !zoom->enabled)
        return (struct sample_margin){drawn, 0, 1};
    double widest = (PICTURE_MAX_ROW - (5 * MAX_DISPLACEMENT)) / MAX(view->width, view->height);
    double oversample = MAX(1, MIN(closest, widest));
    struct rect region =
        rect_grow(grow_for_zoom(drawn, view, 1 - (1 / closest)), moved + SAMPLE_MARGIN);
    return (struct sample_margin){
        rect_intersect(region, view_canvas(view)),
        (int)ceil(MIN(moved * oversample, 2 * MAX_DISPLACEMENT)) + SAMPLE_MARGIN, oversample};
}

/* A shimmering sprite is drawn beyond its edges, and each of those pixels may look outward too. */
int sample_margin_of_sprite(const struct haze *haze, double share, const struct view *view) {
    return (2 * sample_margin_of_haze(haze, share, view)) + (2 * SAMPLE_MARGIN);
}
