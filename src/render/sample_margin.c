#include "render/sample_margin.h"

#include "base/picture.h"
#include "render/kernels.h"
#include "render/waves.h"

#include <math.h>
#include <sys/param.h>

/* The far neighbour of a bilinear sample, and the rounding of its position. */
#define SAMPLE_MARGIN 2
/* On a screen whose shorter side is 1080. */
#define STEAM_BLUR 2

int sample_margin_of_haze(const struct haze *haze, double share, const struct view *view) {
    struct waves waves = waves_of(haze);
    double pixels = MAX(waves_max_offset(&waves, AXIS_U) * view->width,
                        waves_max_offset(&waves, AXIS_V) * view->height);
    return (int)ceil(MIN(share * pixels, MAX_DISPLACEMENT));
}

int sample_margin_of_parallax(const struct parallax *parallax, const struct view *view) {
    return (int)ceil(parallax_travel(parallax, MAX(view->width, view->height)));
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
        return (struct sample_margin){.region = drawn, .oversample = 1};
    const struct parallax *parallax = &effects->parallax;
    bool is_on = parallax->strength > 0;
    double finer = parallax_oversample(parallax, zoom->enabled);
    double overscan = is_on && parallax->overscan ? MAX_OVERSCAN : 1;
    double widest = (PICTURE_MAX_ROW - (5 * MAX_DISPLACEMENT)) / MAX(view->width, view->height);
    double oversample = MAX(1, MIN(closest, widest / (finer * overscan)));
    if (effects_push(effects) && !zoom->enabled)
        closest = PUSH_ZOOM;
    /* Pictures are drawn in whole blocks, and steam looks aside for its blur. */
    int beyond = (is_on && parallax->layers ? 2 * LAYER_BLOCK_WIDTH : WARP_BLOCK) +
                 (effects->haze.preset == HAZE_STEAM ? sample_margin_of_steam(view) : 0);
    struct rect region =
        grow_for_zoom(rect_grow(drawn, beyond), view, 1 - (1 / (closest * overscan)));
    struct waves waves = waves_of(&effects->haze);
    return (struct sample_margin){
        rect_intersect(rect_grow(region, moved + SAMPLE_MARGIN), view_canvas(view)),
        (int)ceil(MIN(moved * oversample * finer, 2 * MAX_DISPLACEMENT)) + SAMPLE_MARGIN,
        oversample,
        {MIN(waves_max_offset(&waves, AXIS_U) * view->width, MAX_DISPLACEMENT),
         MIN(waves_max_offset(&waves, AXIS_V) * view->height, MAX_DISPLACEMENT)}};
}

int sample_margin_of_steam(const struct view *view) {
    return 2 * (int)MIN(MAX(lround(STEAM_BLUR * view_scale(view)), 1), MAX_STEAM_MARGIN / 2);
}

/* A shimmering sprite is drawn beyond its edges, and each of those pixels may look outward too. */
int sample_margin_of_sprite(const struct haze *haze, double share, const struct view *view) {
    return (2 * sample_margin_of_haze(haze, share, view)) + (2 * SAMPLE_MARGIN);
}
