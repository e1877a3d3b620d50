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

bool framing_read_depth(struct source *map, const struct map_spec *spec, struct image *small,
                        GError **error) {
    scoped_image drawn = {0};
    return map_draw(map, thumbnail_of(map), 0, &drawn, error) &&
           map_extract(&drawn, spec, 0, small, error);
}

/* The middle of the crop goes where the eye goes, as far as that keeps the most of the subject. */
static bool choose_crop(struct source *source, const struct view *view, const struct image *depth,
                        struct point *centre, GError **error) {
    const struct subject subject = depth ? subject_find(depth) : (struct subject){0};
    struct scaling cover = scaling_to_cover(source, view->width, view->height);
    const double shown[] = {(double)view->width / cover.width, (double)view->height / cover.height};
    double *middle[] = {&centre->x, &centre->y};
    if (source->kind->find_interest && source->motion == MOTION_STILL) {
        scoped_image small = {0};
        if (!map_draw(source, thumbnail_of(source), 0, &small, error))
            return false;
        source->kind->find_interest(&small, shown, centre);
    }
    for (int axis = 0; subject.stands_out && axis < 2; axis++) {
        double first = subject.start[axis] - HEADROOM + (shown[axis] / 2);
        double last = subject.end[axis] + HEADROOM - (shown[axis] / 2);
        /* Of a subject that is too tall, the top is its head, if that is in the picture. */
        if (first < last && axis == 1 && subject.start[axis] > 0.02)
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

/* The same on every tile of a wall. */
static struct subject subject_in_view(const struct image *depth, const struct fitting *fitting) {
    struct rect whole = fitting->whole, area = fitting->area;
    double across = (double)depth->width / whole.width, down = (double)depth->height / whole.height;
    struct rect seen = {(int)((area.x - whole.x) * across), (int)((area.y - whole.y) * down),
                        (int)ceil(area.width * across), (int)ceil(area.height * down)};
    struct image part =
        canvas_part(depth, rect_intersect(seen, (struct rect){0, 0, depth->width, depth->height}));
    return subject_find(&part);
}

static void frame_subject(const struct picture_request *request, const struct subject *subject,
                          struct rect area, struct framing *framing) {
    framing->subject_x = (subject->start[0] + subject->end[0]) / 2;
    /* Toward its top, which a push must not cut off. */
    framing->subject_y =
        subject->stands_out ? ((4 * subject->start[1]) + subject->end[1]) / 5 : 0.5;
    if (request->parallax.auto_focus)
        framing->focus = subject->depth;
    if (!request->parallax.auto_strength)
        return;
    /* The strength is a share of the screen, which a picture between bars does not fill. */
    double filled = (double)area.width / request->context.view.width;
    double uncovered = subject->clutter * framing->strength / 2 / filled;
    double share = MIN(sqrt(filled), MAX_UNCOVERED / MAX(uncovered, 1e-9));
    framing->strength *= CLAMP(share, MIN_STRENGTH_SHARE, 1);
}

bool framing_choose(struct source *source, const struct picture_request *request,
                    const struct image *depth, bool moves, struct composition *composition,
                    GError **error) {
    const struct parallax *parallax = &request->parallax;
    struct fitting *fitting = &composition->fitting;
    struct framing *framing = &composition->framing;
    struct point centre = {0.5 + request->crop.right, 0.5 + request->crop.down};
    if (request->crop.is_auto && request->fit == FIT_COVER &&
        !choose_crop(source, &request->context.view, depth, &centre, error))
        return false;
    *fitting = fitting_for(source, request, centre, request->oversample);
    *framing = (struct framing){moves ? parallax->strength : 0, parallax->focus, 1, 0.5, 0.5};
    composition->subject =
        depth ? subject_in_view(depth, fitting) : (struct subject){.is_flat = true};
    if (framing->strength == 0)
        return true;
    if (!composition->subject.is_flat)
        frame_subject(request, &composition->subject, fitting->area, framing);
    if (parallax->overscan)
        framing->overscan = overscan_for(request, framing, fitting->area);
    *fitting = fitting_for(source, request, centre,
                           request->oversample * request->parallax_oversample * framing->overscan);
    return true;
}
