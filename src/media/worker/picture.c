#include "media/worker/picture.h"

#include "depth/cutout.h"
#include "depth/layers.h"
#include "media/worker/backdrop.h"
#include "media/worker/canvas.h"
#include "media/worker/clip_cost.h"
#include "media/worker/facts.h"
#include "media/worker/maps.h"
#include "media/worker/painter.h"
#include "media/worker/request_files.h"

#include <math.h>
#include <sys/resource.h>

/* The next slide has seconds to spare, and the frames being drawn now do not. */
#define BACKGROUND_NICENESS 10
#define MAX_FRINGE 6

static bool make_backdrop(const struct worker_painter *painter, struct picture *picture,
                          GError **error) {
    const struct load_context *context = &painter->request->context;
    if (!painter->blurred.pixels || painter->request->colour_only ||
        rect_equal(painter->composition.fitting.area, view_canvas(&context->view)))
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

static bool cut_out_subject(const struct worker_painter *painter, struct picture *picture,
                            GError **error) {
    const struct composition *composition = &painter->composition;
    scoped_grid small = cutout_find_levels(&painter->small_depth, &composition->subject);
    scoped_image levels = {0};
    if (!map_of_grid(&small, composition->fitting.scaling, painter->request->context.view.rotation,
                     &levels, error))
        return false;
    cutout_apply(&picture->colour, &picture->depth, &levels);
    image_extend_edges(&picture->colour);
    picture->occludes = true;
    return true;
}

/* What follows from the depth map, once the colour has been drawn. */
static bool add_depth(const struct worker_painter *painter, struct picture *picture,
                      GError **error) {
    const struct picture_request *request = painter->request;
    if (!picture->depth.pixels)
        return true;
    if (request->maps[MAP_DEPTH].is_auto && request->has_overlay_behind && !picture->occludes &&
        !painter->composition.subject.is_flat && painter->source->motion == MOTION_STILL) {
        if (!cut_out_subject(painter, picture, error))
            return false;
    }
    image_mirror_edges(&picture->depth);
    if (!request->parallax.layers || picture->framing.strength == 0 ||
        painter->source->motion != MOTION_STILL)
        return true;
    image_mirror_edges(&picture->colour);
    struct layer_motion motion = layer_motion_of(
        &(struct parallax){.strength = picture->framing.strength}, request->haze_margin,
        &request->context.view, request->oversample * request->parallax_oversample);
    /* A painted or measured outline is right to a pixel of the file, and an estimated one is not.
     */
    double enlarged = MAX(1, painter->composition.fitting.scaling.width / painter->source->width);
    motion.fringe =
        (int)MIN(MAX_FRINGE, lround(enlarged) + (request->maps[MAP_DEPTH].is_auto ? 2 : 0));
    if (!depth_layers_make(picture, &motion))
        return refuse(error, "out of memory");
    return true;
}

static bool make_colour(struct worker_painter *painter, struct picture *picture, GError **error) {
    const struct picture_request *request = painter->request;
    const struct load_context *context = &request->context;
    struct rect crop = painter->composition.fitting.scaling.crop;
    struct view grid = {
        .width = crop.width, .height = crop.height, .rotation = context->view.rotation};
    struct rect size = view_turn(&grid, view_canvas(&grid));
    struct image *maps[MAP_KIND_COUNT] = {
        request->colour_only && !painter->depth ? NULL : &picture->depth,
        request->colour_only ? NULL : &picture->haze, &painter->occlusion};
    if (context->pad > 0 &&
        image_layout(size.width, 1, 4, context->pad).stride / 4 > PICTURE_MAX_ROW)
        return refuse(error, "the wall is too wide for this slide's effects");
    if (!worker_painter_load_maps(painter, maps, error) ||
        !canvas_create(&picture->colour, size.width, size.height, 4, context->pad, error))
        return false;
    picture->loaded_rect = view_turn(&context->view, painter->composition.fitting.loaded_rect);
    picture->source_rect = view_turn(&grid, painter->composition.fitting.source_rect);
    picture->occludes = painter->occlusion.pixels != NULL;
    picture->hazy = canvas_ink(&picture->haze);
    picture->hazy.x += picture->loaded_rect.x;
    picture->hazy.y += picture->loaded_rect.y;
    return worker_painter_draw(painter, &picture->colour, error) &&
           add_depth(painter, picture, error);
}

bool picture_make(struct job *job, GError **error) {
    const struct picture_request *request = &job->request.picture;
    struct picture *picture = &job->answer.picture;
    if (!request->colour_only)
        setpriority(PRIO_PROCESS, 0, BACKGROUND_NICENESS);
    __attribute__((cleanup(worker_painter_finish))) struct worker_painter painter;
    if (!worker_painter_init(&painter, request, error))
        return false;
    picture->area = view_turn(&request->context.view, painter.composition.fitting.area);
    picture->background = request->background;
    picture->framing = painter.composition.framing;
    job->answer.lacks_depth = painter.lacks_depth;
    job->answer.motion = painter.source->motion;
    job->answer.length = painter.source->length;
    attachments_set_text(&job->sent, TEXT_LIVE, painter.source->live_text);
    facts_attach_photo(job, painter.source);
    if ((!rect_is_empty(painter.composition.fitting.loaded_rect) &&
         !make_colour(&painter, picture, error)) ||
        !make_backdrop(&painter, picture, error))
        return false;
    job->answer.copy_use = clip_cost_judge(&painter);
    if (job->answer.copy_use != COPY_UNWANTED)
        attachments_set_text(&job->sent, TEXT_NAME, request_files_cache_name());
    return true;
}
