/* A slide's picture: fitted, laid over its background, turned, and with its maps. */
#include "media/worker/jobs.h"

#include <sys/resource.h>

/* The next slide has seconds to spare, and the frames being drawn now do not. */
#define BACKGROUND_NICENESS 10

bool painter_init(struct painter *painter, const struct picture_request *request, GError **error) {
    const struct load_context *context = &request->context;
    *painter = (struct painter){.request = request};
    painter->source =
        source_open(&(struct source_request){request->path, request->page, false, context}, error);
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

static bool make_backdrop(const struct painter *painter, struct picture *picture, GError **error) {
    const struct load_context *context = &painter->request->context;
    if (!painter->blurred.pixels || painter->request->colour_only ||
        rect_equal(painter->fitting.area, view_canvas(&context->view)))
        return true;
    struct rect area = picture->backdrop_area = view_turn(&context->view, context->region);
    if (!canvas_create(&picture->backdrop, area.width, area.height, 4, 0, error))
        return false;
    backdrop_lay_under(&painter->blurred, &context->view, area, &picture->backdrop);
    /* The top byte is the occlusion, and bars hide no overlay. */
    for (int y = 0; y < area.height; y++) {
        for (int x = 0; x < area.width; x++)
            image_at(&picture->backdrop, x, y)[3] = 0;
    }
    return true;
}

static bool make_colour(struct painter *painter, struct picture *picture, GError **error) {
    const struct picture_request *request = painter->request;
    const struct load_context *context = &request->context;
    struct rect crop = painter->fitting.scaling.crop;
    struct view grid = {crop.width, crop.height, {0}, context->view.rotation};
    struct rect size = view_turn(&grid, view_canvas(&grid));
    struct image *maps[MAP_KIND_COUNT] = {request->colour_only ? NULL : &picture->depth,
                                          request->colour_only ? NULL : &picture->haze,
                                          &painter->occlusion};
    if (context->pad > 0 &&
        image_layout(size.width, 1, 4, context->pad).stride / 4 > PICTURE_MAX_ROW)
        return refuse(error, "the wall is too wide for this slide's effects");
    if (!maps_load(painter, maps, error) ||
        !canvas_create(&picture->colour, size.width, size.height, 4, context->pad, error))
        return false;
    picture->loaded_rect = view_turn(&context->view, painter->fitting.loaded_rect);
    picture->source_rect = view_turn(&grid, painter->fitting.source_rect);
    picture->occludes = painter->occlusion.pixels != NULL;
    picture->hazy = canvas_ink(&picture->haze);
    picture->hazy.x += picture->loaded_rect.x;
    picture->hazy.y += picture->loaded_rect.y;
    return painter_draw(painter, &picture->colour, error);
}

bool picture_make(struct job *job, GError **error) {
    const struct picture_request *request = &job->request.picture;
    struct picture *picture = &job->answer.picture;
    if (!request->colour_only)
        setpriority(PRIO_PROCESS, 0, BACKGROUND_NICENESS);
    __attribute__((cleanup(painter_finish))) struct painter painter;
    if (!painter_init(&painter, request, error))
        return false;
    picture->area = view_turn(&request->context.view, painter.fitting.area);
    picture->background = request->background;
    job->answer.motion = painter.source->motion;
    job->answer.length = painter.source->length;
    attachments_set_text(&job->sent, TEXT_LIVE, painter.source->live_text);
    return (rect_is_empty(painter.fitting.loaded_rect) || make_colour(&painter, picture, error)) &&
           make_backdrop(&painter, picture, error);
}
