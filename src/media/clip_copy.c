#include "media/clip_copy.h"

#include "base/random.h"
#include "media/call.h"

#include <math.h>

uint64_t clip_copy_shape(const struct picture_request *request) {
    const struct view *view = &request->context.view;
    struct rect region = rect_intersect(request->context.region, view_canvas(view));
    const double numbers[] = {view->width,
                              view->height,
                              region.x,
                              region.y,
                              region.width,
                              region.height,
                              request->fit,
                              request->crop.right,
                              request->crop.down,
                              request->oversample,
                              request->blur_background,
                              request->parallax.strength > 0,
                              request->maps[MAP_DEPTH].is_auto,
                              request->maps[MAP_DEPTH].path != NULL};
    uint64_t shape = 0;
    for (size_t i = 0; i < G_N_ELEMENTS(numbers); i++)
        shape = random_mix(shape, (uint64_t)llround(numbers[i] * 1e9));
    return shape;
}

char *clip_copy_begin(struct worker *worker, const struct picture_request *request, uint64_t room,
                      GError **error) {
    scoped_call call;
    call_init(&call, REQUEST_COPY_BEGIN, &request->context);
    call_set_picture(&call, request);
    call.request.copy_room = room;
    if (!worker_call(worker, worker, &call, error))
        return NULL;
    char *name = call_cache_name(&call, COPY_SUFFIX);
    if (!name)
        g_set_error(error, SWELTER_ERROR, ERROR_PASSING, "it could not be read to its end");
    return name;
}

bool clip_copy_continue(struct worker *worker, struct copy_piece *piece, GError **error) {
    scoped_call call;
    call_init(&call, REQUEST_COPY_STEP, NULL);
    if (!worker_call(worker, worker, &call, error))
        return false;
    double share = call.answer.copy_share;
    *piece = (struct copy_piece){.step = call.answer.copy_step,
                                 .share = share > 0 ? MIN(share, 1) : 0,
                                 .bytes = attachments_map_bytes(&call.received, 0)};
    if (!piece->bytes && (call.received.file_count > 0 || piece->step == COPY_WRITTEN))
        return refuse_as(error, ERROR_PASSING, "cannot take the decoder's answer");
    return true;
}
