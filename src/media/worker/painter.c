#include "media/worker/painter.h"

#include "media/worker/backdrop.h"
#include "media/worker/canvas.h"
#include "media/worker/copy_source.h"
#include "media/worker/maps.h"
#include "media/worker/read_faults.h"
#include "media/worker/request_files.h"
#include "media/worker/source_open.h"

#include <math.h>

/* Depth estimators round their output's sides to a multiple of 14 or 32. */
#define SHAPE_TOLERANCE 0.03

static struct source *open_map(const struct worker_painter *painter, const char *path,
                               bool is_layered, GError **error) {
    const struct load_context *context = &painter->request->context;
    struct source *map = source_open(
        &(struct source_request){
            .path = path, .is_data = true, .is_layered = is_layered, .context = context},
        error);
    const struct source *picture = painter->source;
    if (map && fabs(log((map->width / map->height) / (picture->width / picture->height))) >
                   SHAPE_TOLERANCE)
        source_warn(
            context,
            "the map %s is %.0fx%.0f, another shape than its picture's %.0fx%.0f, and is stretched",
            path, map->width, map->height, picture->width, picture->height);
    return map;
}

static bool check_map(const char *path, bool succeeded, GError **error) {
    if (read_faults_check(succeeded, error))
        return true;
    g_prefix_error(error, "%s: ", path);
    return false;
}

static bool draw_map(const struct worker_painter *painter, enum map_kind kind, struct image *drawn,
                     GError **error) {
    const struct picture_request *request = painter->request;
    const char *path = request->maps[kind].path;
    bool is_open = kind == MAP_DEPTH && painter->depth;
    g_autoptr(Source) opened = is_open ? NULL : open_map(painter, path, false, error);
    struct source *map = is_open ? painter->depth : opened;
    return check_map(path ? path : "its depth map",
                     map && map_draw(map, painter->composition.fitting.scaling,
                                     request->context.view.rotation, drawn, error),
                     error);
}

bool worker_painter_load_maps(const struct worker_painter *painter,
                              struct image *maps[MAP_KIND_COUNT], GError **error) {
    const struct picture_request *request = painter->request;
    scoped_image drawn = {0};
    const char *drawn_path = NULL;
    /* A fault so far is the picture's, and must not be put down to a map. */
    if (!read_faults_check(true, error))
        return false;
    for (int kind = 0; kind < MAP_KIND_COUNT; kind++) {
        const struct map_spec *spec = &request->maps[kind];
        bool exists = spec->is_auto ? painter->depth != NULL : spec->path != NULL;
        if (!exists || !maps[kind])
            continue;
        if ((!drawn.pixels || g_strcmp0(drawn_path, spec->path) != 0) &&
            !draw_map(painter, kind, &drawn, error))
            return false;
        drawn_path = spec->path;
        if (!map_extract(&drawn, spec, kind == MAP_DEPTH ? request->context.pad : 0, maps[kind],
                         error))
            return false;
    }
    if (!maps[MAP_HAZE] || maps[MAP_HAZE]->pixels || request->haze_areas.count == 0)
        return true;
    return map_of_areas(&request->haze_areas, painter->composition.fitting.scaling,
                        request->context.view.rotation, maps[MAP_HAZE], error);
}

static bool open_depth(struct worker_painter *painter, const char *path, GError **error) {
    const struct picture_request *request = painter->request;
    painter->depth = open_map(painter, path, request->parallax.layers, error);
    return check_map(path,
                     painter->depth && framing_read_depth(painter->depth, &request->maps[MAP_DEPTH],
                                                          &painter->small_depth, error),
                     error);
}

/* A cached map that is damaged counts as missing, and is made again. */
static bool study_depth(struct worker_painter *painter, GError **error) {
    const struct map_spec *spec = &painter->request->maps[MAP_DEPTH];
    const char *cached = request_files_cached();
    if (!read_faults_check(true, error) || (spec->path && !open_depth(painter, spec->path, error)))
        return false;
    if (spec->is_auto && !spec->path && source_may_be_photograph(painter->source)) {
        painter->lacks_depth = !cached || !open_depth(painter, cached, NULL);
        read_faults_clear();
    }
    if (painter->lacks_depth ||
        (spec->is_auto && painter->depth && subject_find(&painter->small_depth).is_flat))
        g_clear_pointer(&painter->depth, source_destroy);
    return true;
}

static bool compose(struct worker_painter *painter, GError **error) {
    const struct picture_request *request = painter->request;
    if (picture_request_studies_depth(request) && !study_depth(painter, error))
        return false;
    return framing_choose(painter->source, request, painter->depth ? &painter->small_depth : NULL,
                          painter->depth || !request->maps[MAP_DEPTH].is_auto,
                          &painter->composition, error);
}

static bool open_source(struct worker_painter *painter, GError **error) {
    const struct picture_request *request = painter->request;
    painter->source = request->copy == COPY_NEVER ? NULL : copy_source_open(request);
    if (painter->source) {
        if (!compose(painter, error))
            return false;
        painter->is_copy =
            copy_source_can_draw(painter->source, painter->composition.fitting.scaling);
        if (painter->is_copy)
            return true;
        worker_painter_finish(painter);
        *painter = (struct worker_painter){.request = request};
    }
    painter->source =
        source_open(&(struct source_request){.path = request->path,
                                             .page = request->page,
                                             .is_layered = request->parallax.layers &&
                                                           request->parallax.strength > 0,
                                             .uses_hardware = request->uses_hardware,
                                             .context = &request->context},
                    error);
    return painter->source && compose(painter, error);
}

bool worker_painter_init(struct worker_painter *painter, const struct picture_request *request,
                         GError **error) {
    const struct load_context *context = &request->context;
    *painter = (struct worker_painter){.request = request};
    if (!open_source(painter, error))
        return false;
    bool hidden = painter->source->opaque &&
                  rect_equal(painter->composition.fitting.area, view_canvas(&context->view));
    return !request->blur_background || hidden ||
           backdrop_create(&painter->blurred, painter->source, &context->view, error);
}

void worker_painter_finish(struct worker_painter *painter) {
    source_destroy(painter->source);
    source_destroy(painter->depth);
    image_finish(&painter->small_depth);
    image_finish(&painter->blurred);
    image_finish(&painter->occlusion);
}

static void lay_background_under(const struct worker_painter *painter, const struct image *colour) {
    const struct view *view = &painter->request->context.view;
    if (painter->blurred.pixels) {
        backdrop_lay_under(&painter->blurred, view,
                           view_turn(view, painter->composition.fitting.loaded_rect), colour);
        return;
    }
    g_autoptr(cairo_t) cairo = canvas_cairo(colour, 0, 0);
    canvas_set_colour(cairo, 0xff000000 | painter->request->background);
    cairo_set_operator(cairo, CAIRO_OPERATOR_DEST_OVER);
    cairo_paint(cairo);
}

bool worker_painter_draw(struct worker_painter *painter, struct image *colour, GError **error) {
    if (!source_draw(painter->source, painter->composition.fitting.scaling,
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
