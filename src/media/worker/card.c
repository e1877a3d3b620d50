#include "media/worker/card.h"

#include "base/random.h"
#include "media/worker/canvas.h"
#include "media/worker/qr.h"
#include "media/worker/text.h"

#include <math.h>

#define DRIPS 96

static const struct look {
    uint32_t ground, accent, title, body;
    const char *font;
    double size; /* of the title, as a share of the shorter side */
} looks[] = {
    [CARD_NOTICE] = {0xff1c1f26, 0xfff28c38, 0xfffaf3e8, 0xffb4b9c4, "Inter, sans-serif Semi-Bold",
                     0.09},
    [CARD_PROBLEM] = {0xff1c1f26, 0xffd9534a, 0xfffaf3e8, 0xffb4b9c4, "Inter, sans-serif Semi-Bold",
                      0.075},
    [CARD_ALERT] = {0xffb3121b, 0xffffffff, 0xffffffff, 0xffffffff, "Inter, sans-serif Bold", 0.26},
};

/* The edge of a melt, along the top. */
static void draw_drips(cairo_t *cairo, const struct view *view, double unit) {
    uint64_t seed = 5;
    int length = 5;
    for (int i = 0; i < DRIPS; i++) {
        int left = i * view->width / DRIPS, right = (i + 1) * view->width / DRIPS;
        length += random_between(&seed, -2, 2);
        length = CLAMP(length, 2, 11);
        cairo_rectangle(cairo, left, 0, right - left, round(length * unit * 0.007));
    }
    cairo_fill(cairo);
}

static void draw_border(cairo_t *cairo, const struct view *view, double unit) {
    double inset = round(0.03 * unit);
    cairo_set_line_width(cairo, 2 * ceil(0.004 * unit));
    cairo_rectangle(cairo, inset, inset, view->width - (2 * inset), view->height - (2 * inset));
    cairo_stroke(cairo);
}

/* Beside the words, or on an upright screen above them. `rest` is what it leaves for those. */
static bool draw_qr(cairo_t *cairo, const char *text, const struct load_context *context,
                    struct rect *rest, GError **error) {
    const struct view *view = &context->view;
    bool is_upright = view->height > view->width;
    int unit = MIN(view->width, view->height), longer = MAX(view->width, view->height);
    struct artwork code = {0};
    scoped_image image = {0};
    struct room room = {.width = MIN(0.56 * unit, 0.36 * longer)};
    if (!qr_make(&code, text, &(struct overlay_spec){0}, context, room, error))
        return false;
    bool drawn = canvas_create(&image, code.width, code.height, 4, 0, error) &&
                 code.draw(&code, (struct rect){0, 0, code.width, code.height}, &image, error);
    code.destroy(code.data);
    if (!drawn)
        return false;
    int along = longer / (is_upright ? 6 : 12), across = (unit - code.width) / 2;
    int end = along + code.width;
    cairo_surface_t *surface = canvas_surface(&image, CAIRO_FORMAT_ARGB32);
    cairo_set_source_surface(cairo, surface, is_upright ? across : along,
                             is_upright ? along : across);
    cairo_paint(cairo);
    cairo_surface_finish(surface);
    cairo_surface_destroy(surface);
    *rest = is_upright ? (struct rect){0, end, unit, longer - end - (along / 2)}
                       : (struct rect){end, 0, longer - end, unit};
    return true;
}

static bool draw_card(cairo_t *cairo, const struct job *job, GError **error) {
    const struct load_context *context = &job->request.picture.context;
    const struct view *view = &context->view;
    const struct look *look = &looks[job->request.style];
    const char *body_text = attachments_text(&job->received, TEXT_MORE);
    double unit = MIN(view->width, view->height);
    canvas_set_colour(cairo, look->ground);
    cairo_paint(cairo);
    canvas_set_colour(cairo, look->accent);
    (job->request.style == CARD_ALERT ? draw_border : draw_drips)(cairo, view, unit);

    struct rect rest = view_canvas(view);
    const char *qr = attachments_text(&job->received, TEXT_EXPANDED);
    if (qr && !draw_qr(cairo, qr, context, &rest, error))
        return false;
    struct text_frame frame = {rest.x + (0.08 * unit), 0, rest.width - (0.16 * unit), 0.5};
    double room = (rest.height - (0.18 * unit)) * (body_text ? 0.45 : 1);
    g_autoptr(PangoLayout) title =
        text_create(attachments_text(&job->received, TEXT_MAIN), look->font, context);
    g_autoptr(PangoLayout) body =
        text_create(body_text ? body_text : "", "Inter, sans-serif", context);
    text_fit(title, look->size * unit, frame.width, room, true);
    text_fit(body, (qr ? 0.05 : 0.04) * unit, frame.width, room, false);
    double below = body_text ? (0.035 * unit) + text_extent(body).height : 0;
    frame.y = rest.y + ((rest.height - text_extent(title).height - below) / 2);
    canvas_set_colour(cairo, look->title);
    text_draw(cairo, title, frame, false);
    frame.y += text_extent(title).height + (0.035 * unit);
    canvas_set_colour(cairo, look->body);
    text_draw(cairo, body, frame, false);
    return true;
}

bool card_make(struct job *job, GError **error) {
    const struct load_context *context = &job->request.picture.context;
    struct picture *picture = &job->answer.picture;
    struct rect region = context->region;
    struct rect area = picture->area = picture->loaded_rect = view_turn(&context->view, region);
    picture->source_rect = (struct rect){0, 0, area.width, area.height};
    scoped_image upright = {0};
    bool turned = context->view.rotation != 0;
    if (!canvas_create(&picture->colour, area.width, area.height, 4, 0, error) ||
        (turned && !canvas_create(&upright, region.width, region.height, 4, 0, error)))
        return false;
    g_autoptr(cairo_t) cairo =
        canvas_cairo(turned ? &upright : &picture->colour, region.x, region.y);
    if (!draw_card(cairo, job, error))
        return false;
    if (turned)
        canvas_turn(&upright, &picture->colour, context->view.rotation);
    return true;
}
