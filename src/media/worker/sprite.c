#include "media/worker/sprite.h"

#include "media/worker/canvas.h"
#include "media/worker/lettering.h"
#include "media/worker/qr.h"
#include "media/worker/source_open.h"
#include "media/worker/table_artwork.h"

#include <math.h>
#include <string.h>

#define MAX_SIDE 1e6
/* cairo's surfaces end at 32767 pixels, and a ticker may be longer. */
#define WIDEST_STRIP 16384

/* A picture, scaled, of which the artwork is the middle. */
struct scaled_file {
    struct source *source;
    int width, height;
    double radius;
};

static void round_corners(const struct artwork *artwork, double radius, struct rect crop,
                          const struct image *out) {
    g_autoptr(cairo_t) cairo = canvas_cairo(out, crop.x, crop.y);
    double right = artwork->width - radius, bottom = artwork->height - radius;
    cairo_arc(cairo, right, bottom, radius, 0, M_PI / 2);
    cairo_arc(cairo, radius, bottom, radius, M_PI / 2, M_PI);
    cairo_arc(cairo, radius, radius, radius, M_PI, 3 * M_PI / 2);
    cairo_arc(cairo, right, radius, radius, 3 * M_PI / 2, 2 * M_PI);
    cairo_set_operator(cairo, CAIRO_OPERATOR_DEST_IN);
    cairo_fill(cairo);
}

static bool draw_file(const struct artwork *artwork, struct rect crop, struct image *out,
                      GError **error) {
    const struct scaled_file *file = artwork->data;
    struct scaling scaling = {file->width, file->height, crop};
    scaling.crop.x += (file->width - artwork->width) / 2;
    scaling.crop.y += (file->height - artwork->height) / 2;
    if (!source_draw(file->source, scaling, 0, out, error))
        return false;
    if (file->radius > 0)
        round_corners(artwork, file->radius, crop, out);
    return true;
}

static void destroy_file(void *data) {
    g_autofree struct scaled_file *file = data;
    source_destroy(file->source);
}

static int side(double length) {
    return (int)lround(CLAMP(length, 1, MAX_SIDE));
}

static struct scaled_file scale_file(struct source *source, enum fit fit, struct room room,
                                     double natural_scale) {
    double across = room.width / source->width, down = room.height / source->height;
    if (across == 0 || down == 0)
        across = down = across + down > 0 ? across + down : natural_scale;
    else if (fit == FIT_NONE)
        across = down = natural_scale;
    else if (fit != FIT_STRETCH)
        across = down = fit == FIT_COVER ? MAX(across, down) : MIN(across, down);
    return (struct scaled_file){.source = source,
                                .width = side(source->width * across),
                                .height = side(source->height * down)};
}

static bool open_file(struct artwork *artwork, struct job *job, struct room room, GError **error) {
    const struct load_context *context = &job->request.picture.context;
    struct source *source = source_open(
        &(struct source_request){.path = job->request.overlay.source, .context = context}, error);
    if (!source)
        return false;
    if (source->motion != MOTION_STILL)
        source_warn(context, "an overlay shows only its first frame");
    attachments_set_text(&job->sent, TEXT_LIVE, source->live_text);
    const struct overlay_spec *overlay = &job->request.overlay;
    double scale = view_scale(&context->view);
    struct scaled_file file = scale_file(source, overlay->fit, room, scale);
    bool is_cropped = room.width > 0 && room.height > 0 && overlay->fit != FIT_STRETCH;
    int width = is_cropped ? MIN(file.width, side(room.width)) : file.width;
    int height = is_cropped ? MIN(file.height, side(room.height)) : file.height;
    int shorter = MIN(width, height);
    file.radius = MIN(length_resolve(overlay->radius, shorter, scale), shorter / 2.0);
    *artwork = (struct artwork){.width = width,
                                .height = height,
                                .draw = draw_file,
                                .data = g_memdup2(&file, sizeof file),
                                .destroy = destroy_file};
    artwork->gap = artwork->height / 2;
    return true;
}

/* Along one axis. */
struct anchor_position {
    double at, anchor;
    double room; /* the most that fits about it inside the margins */
};

static struct anchor_position find_anchor(struct length given, double anchor, double whole,
                                          double margin, double scale) {
    double at = given.unit ? length_resolve(given, whole, scale)
                           : margin + (anchor * (whole - (2 * margin)));
    double before = anchor > 0 ? (at - margin) / anchor : whole;
    double after = anchor < 1 ? (whole - margin - at) / (1 - anchor) : whole;
    return (struct anchor_position){at, anchor, MAX(MIN(before, after), whole / 5)};
}

static int start_of(struct anchor_position position, double size) {
    return (int)floor(position.at - (position.anchor * size) + 0.5);
}

static bool make_artwork(struct artwork *artwork, struct job *job, struct room room,
                         GError **error) {
    const struct overlay_spec *overlay = &job->request.overlay;
    const struct load_context *context = &job->request.picture.context;
    if (overlay_has_file(overlay))
        return open_file(artwork, job, room, error);
    if (overlay->kind == OVERLAY_TABLE)
        return table_artwork_make(artwork, job, room, error);
    if (strstr(overlay->source, "${"))
        attachments_set_text(&job->sent, TEXT_LIVE, overlay->source);
    const char *text = attachments_text(&job->received, TEXT_EXPANDED);
    artwork_maker *make = overlay->kind == OVERLAY_QR ? qr_make : lettering_make;
    return !text[strspn(text, " \t\r\n")] || make(artwork, text, overlay, context, room, error);
}

static bool rasterise(struct sprite *sprite, const struct artwork *artwork, struct rect placed,
                      struct rect wanted, const struct load_context *context, GError **error) {
    scoped_image upright = {0};
    if (rect_is_empty(wanted))
        return true;
    if (!canvas_create(&upright, wanted.width, wanted.height, 4, 0, error))
        return false;
    for (int x = 0; x < wanted.width; x += WIDEST_STRIP) {
        struct rect strip = {x, 0, MIN(WIDEST_STRIP, wanted.width - x), wanted.height};
        struct image part = canvas_part(&upright, strip);
        strip.x += wanted.x - placed.x;
        strip.y += wanted.y - placed.y;
        if (!artwork->draw(artwork, strip, &part, error))
            return false;
    }
    struct rect ink = canvas_ink(&upright);
    if (rect_is_empty(ink))
        return true;
    struct image inked = canvas_part(&upright, ink);
    sprite->area = view_turn(
        &context->view, (struct rect){wanted.x + ink.x, wanted.y + ink.y, ink.width, ink.height});
    if (!canvas_create(&sprite->image, sprite->area.width, sprite->area.height, 4, context->pad,
                       error))
        return false;
    canvas_turn(&inked, &sprite->image, context->view.rotation);
    return true;
}

bool sprite_make(struct job *job, GError **error) {
    const struct overlay_spec *overlay = &job->request.overlay;
    const struct load_context *context = &job->request.picture.context;
    const struct view *view = &context->view;
    const struct placement *placement = &overlay->placement;
    struct sprite *sprite = &job->answer.sprite;
    double scale = view_scale(view);
    double margin = length_resolve(placement->margin, MIN(view->width, view->height), scale);
    struct anchor_position across =
        find_anchor(placement->x, placement->anchor_x, view->width, margin, scale);
    struct anchor_position down =
        find_anchor(placement->y, placement->anchor_y, view->height, margin, scale);
    struct room room = {length_resolve(placement->width, view->width, scale),
                        length_resolve(placement->height, view->height, scale), across.room,
                        down.room};
    struct artwork artwork = {0};
    if (!make_artwork(&artwork, job, room, error))
        return false;
    if (artwork.width == 0)
        return true;

    struct rect placed = {start_of(across, artwork.width), start_of(down, artwork.height),
                          artwork.width, artwork.height};
    struct rect box = placed;
    struct rect wanted = rect_grow(placed, artwork.bleed);
    if (overlay->scroll > 0) {
        /* A text's width is its window. A picture's is its own, and it crosses the whole screen. */
        bool has_window = overlay->kind == OVERLAY_TEXT && room.width > 0;
        box.width = has_window ? (int)lround(room.width) : view->width;
        box.x = has_window ? start_of(across, box.width) : 0;
        placed.x = artwork.reversed ? box.x + box.width - placed.width : box.x;
        wanted = rect_grow(placed, artwork.bleed);
        sprite->period = wanted.width + MAX(2, artwork.gap);
        sprite->reversed = artwork.reversed;
        sprite->band = artwork.band;
    } else {
        wanted = rect_intersect(wanted, context->region);
    }
    sprite->box = view_turn(view, box);
    bool drawn = rasterise(sprite, &artwork, placed, wanted, context, error);
    artwork.destroy(artwork.data);
    return drawn;
}
