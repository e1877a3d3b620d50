#include "media/worker/framing.h"

#include "media/worker/canvas.h"
#include "media/worker/maps.h"

#include <math.h>

#define THUMBNAIL 256
/* Filled-in pixels pass unnoticed up to about this share of the picture. */
#define MAX_UNCOVERED 0.012
#define MIN_STRENGTH_SHARE 0.4
#define HEADROOM 0.07

static struct scaling thumbnail_of(const struct source *source) {
    return scaling_within(source, THUMBNAIL);
}

bool framing_find_subject(struct source *map, const struct map_spec *spec, struct subject *subject,
                          GError **error) {
    scoped_image drawn = {0};
    scoped_image small = {0};
    if (!map_draw(map, thumbnail_of(map), 0, &drawn, error) ||
        !map_extract(&drawn, spec, 0, &small, error))
        return false;
    *subject = subject_find(&small);
    return true;
}

/* The middle of the crop goes where the eye goes, as far as that keeps the most of the subject. */
static bool choose_crop(struct source *source, const struct view *view,
                        const struct subject *subject, struct point *centre, GError **error) {
    struct scaling cover = scaling_to_cover(source, view->width, view->height);
    const double shown[] = {(double)view->width / cover.width, (double)view->height / cover.height};
    double *middle[] = {&centre->x, &centre->y};
    if (source->kind->find_interest && source->motion == MOTION_STILL) {
        scoped_image small = {0};
        if (!map_draw(source, thumbnail_of(source), 0, &small, error))
            return false;
        source->kind->find_interest(&small, shown, centre);
    }
    for (int axis = 0; subject && subject->stands_out && axis < 2; axis++) {
        double first = subject->start[axis] - HEADROOM + (shown[axis] / 2);
        double last = subject->end[axis] + HEADROOM - (shown[axis] / 2);
        /* Of a subject that is too tall, the top is its head, if that is in the picture. */
        if (first < last && axis == 1 && subject->start[axis] > 0.02)
            last = first;
        *middle[axis] = first < last ? CLAMP(*middle[axis], first, last) : (first + last) / 2;
    }
    return true;
}

static double overscan_for(const struct picture_request *request, const struct framing *framing,
                           struct rect area) {
    const struct view *view = &request->context.view;
    const struct parallax parallax = {.strength = framing->strength};
    double furthest = MAX(framing->focus, 1 - framing->focus);
    double across = (parallax_travel(&parallax, view->width) * furthest) + request->haze_margin[0];
    double down = (parallax_travel(&parallax, view->height) * furthest) + request->haze_margin[1];
    return MIN(MAX_OVERSCAN, 1 + (2 * MAX((across + 1) / area.width, (down + 1) / area.height)));
}

static void frame_subject(const struct picture_request *request, const struct subject *subject,
                          const struct fitting *fitting, struct framing *framing) {
    struct rect whole = fitting->whole, area = fitting->area;
    double x = whole.x + (whole.width * (subject->start[0] + subject->end[0]) / 2);
    double y = whole.y + (whole.height * ((2 * subject->start[1]) + subject->end[1]) / 3);
    framing->subject_x = CLAMP((x - area.x) / area.width, 0, 1);
    framing->subject_y = CLAMP((y - area.y) / area.height, 0, 1);
    if (request->parallax.auto_focus)
        framing->focus = subject->depth;
    if (!request->parallax.auto_strength)
        return;
    /* The strength is a share of the screen, which a picture between bars does not fill. */
    double filled = (double)area.width / request->context.view.width;
    double uncovered =
        subject->clutter * framing->strength / 2 * request->context.view.width / whole.width;
    double share = MIN(sqrt(filled), MAX_UNCOVERED / MAX(uncovered, 1e-9));
    framing->strength *= CLAMP(share, MIN_STRENGTH_SHARE, 1);
}

bool framing_choose(struct source *source, const struct picture_request *request,
                    const struct subject *subject, bool moves, struct framing *framing,
                    struct fitting *fitting, GError **error) {
    const struct parallax *parallax = &request->parallax;
    struct point centre = {0.5 + request->crop.right, 0.5 + request->crop.down};
    if (request->crop.is_auto && request->fit == FIT_COVER &&
        !choose_crop(source, &request->context.view, subject, &centre, error))
        return false;
    *fitting = fitting_for(source, request, centre, request->oversample);
    *framing = (struct framing){moves ? parallax->strength : 0, parallax->focus, 1, 0.5, 0.5};
    if (framing->strength == 0)
        return true;
    if (subject)
        frame_subject(request, subject, fitting, framing);
    if (parallax->overscan)
        framing->overscan = overscan_for(request, framing, fitting->area);
    *fitting = fitting_for(source, request, centre,
                           request->oversample * request->parallax_oversample * framing->overscan);
    return true;
}
