#include "media/worker/painter.h"

#include "media/worker/backdrop.h"
#include "media/worker/canvas.h"
#include "media/worker/read_faults.h"
#include "media/worker/source_open.h"

#include <math.h>

/* Depth estimators round their output's sides to a multiple of 14 or 32. */
#define SHAPE_TOLERANCE 0.03

static uint8_t channel_of(uint32_t pixel, enum channel channel) {
    static const int shifts[] = {
        [CHANNEL_RED] = 16, [CHANNEL_GREEN] = 8, [CHANNEL_BLUE] = 0, [CHANNEL_ALPHA] = 24};
    if (channel != CHANNEL_GREY)
        return (uint8_t)(pixel >> shifts[channel]);
    return (uint8_t)(((54 * (pixel >> 16 & 0xff)) + (183 * (pixel >> 8 & 0xff)) +
                      (19 * (pixel & 0xff)) + 128) >>
                     8);
}

static void extract(const struct image *drawn, const struct map_spec *spec, struct image *map) {
    for (int y = 0; y < map->height; y++) {
        const uint32_t *from = (const void *)image_at(drawn, 0, y);
        uint8_t *to = image_at(map, 0, y);
        for (int x = 0; x < map->width; x++)
            to[x] = channel_of(from[x], spec->channel) ^ (spec->invert ? 0xff : 0);
    }
}

static bool draw_map(const struct painter *painter, const char *path, struct image *drawn,
                     GError **error) {
    const struct load_context *context = &painter->request->context;
    g_autoptr(Source) map = source_open(
        &(struct source_request){.path = path, .is_data = true, .context = context}, error);
    if (!map)
        return false;
    const struct source *picture = painter->source;
    if (fabs(log((map->width / map->height) / (picture->width / picture->height))) >
        SHAPE_TOLERANCE)
        source_warn(
            context,
            "the map %s is %.0fx%.0f, another shape than its picture's %.0fx%.0f, and is stretched",
            path, map->width, map->height, picture->width, picture->height);
    struct rect size = view_turn(&context->view, painter->fitting.scaling.crop);
    image_finish(drawn);
    return canvas_create(drawn, size.width, size.height, 4, 0, error) &&
           source_draw(map, painter->fitting.scaling, context->view.rotation, drawn, error);
}

bool painter_load_maps(const struct painter *painter, struct image *maps[MAP_KIND_COUNT],
                       GError **error) {
    scoped_image drawn = {0};
    const char *drawn_path = NULL;
    /* A fault so far is the picture's, and must not be put down to a map. */
    if (!read_faults_check(true, error))
        return false;
    for (int kind = 0; kind < MAP_KIND_COUNT; kind++) {
        const struct map_spec *spec = &painter->request->maps[kind];
        if (!spec->path || !maps[kind])
            continue;
        if (g_strcmp0(drawn_path, spec->path) != 0 &&
            !read_faults_check(draw_map(painter, spec->path, &drawn, error), error)) {
            g_prefix_error(error, "%s: ", spec->path);
            return false;
        }
        drawn_path = spec->path;
        if (!canvas_create(maps[kind], drawn.width, drawn.height, 1, 0, error))
            return false;
        extract(&drawn, spec, maps[kind]);
    }
    return true;
}

bool painter_init(struct painter *painter, const struct picture_request *request, GError **error) {
    const struct load_context *context = &request->context;
    *painter = (struct painter){.request = request};
    painter->source = source_open(
        &(struct source_request){.path = request->path, .page = request->page, .context = context},
        error);
    if (!painter->source)
        return false;
    painter->fitting = fitting_for(painter->source, request);
    bool hidden =
        painter->source->opaque && rect_equal(painter->fitting.area, view_canvas(&context->view));
    return !request->blur_background || hidden ||
           backdrop_create(&painter->blurred, painter->source, &context->view, error);
}

void painter_finish(struct painter *painter) {
    source_destroy(painter->source);
    image_finish(&painter->blurred);
    image_finish(&painter->occlusion);
}

static void lay_background_under(const struct painter *painter, const struct image *colour) {
    const struct view *view = &painter->request->context.view;
    if (painter->blurred.pixels) {
        backdrop_lay_under(&painter->blurred, view, view_turn(view, painter->fitting.loaded_rect),
                           colour);
        return;
    }
    g_autoptr(cairo_t) cairo = canvas_cairo(colour, 0, 0);
    canvas_set_colour(cairo, 0xff000000 | painter->request->background);
    cairo_set_operator(cairo, CAIRO_OPERATOR_DEST_OVER);
    cairo_paint(cairo);
}

bool painter_draw(struct painter *painter, struct image *colour, GError **error) {
    if (!source_draw(painter->source, painter->fitting.scaling,
                     painter->request->context.view.rotation, colour, error))
        return false;
    if (!painter->source->opaque)
        lay_background_under(painter, colour);
    for (int y = 0; y < painter->occlusion.height; y++) {
        const uint8_t *map = image_at(&painter->occlusion, 0, y);
        uint8_t *row = image_at(colour, 0, y);
        for (int x = 0; x < colour->width; x++)
            row[(4 * x) + 3] = map[x];
    }
    image_extend_edges(colour);
    return true;
}
