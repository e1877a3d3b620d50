#include "media/encode.h"

#include "media/call.h"

#include <errno.h>

static bool send_image(struct worker *worker, struct call *call, const struct image *image,
                       GError **error) {
    call->request.image = *image;
    if (!attachments_add_image(&call->sent, image))
        return refuse_as(error, ERROR_PASSING, "cannot hand over the frame: %s", g_strerror(errno));
    return worker_call(worker, worker, call, error);
}

GBytes *encode_png(struct worker *worker, const struct image *image, int rotation, int width,
                   GError **error) {
    scoped_call call;
    call_init(&call, REQUEST_PNG,
              &(struct load_context){.view.rotation = rotation, .region.width = width});
    if (!send_image(worker, &call, image, error))
        return NULL;
    GBytes *png = attachments_map_bytes(&call.received, 0);
    if (!png)
        g_set_error(error, SWELTER_ERROR, ERROR_PASSING, "the encoder gave no picture");
    return png;
}

bool encode_gif_begin(struct worker *worker, int fd, int width, int height, double fps,
                      GError **error) {
    scoped_call call;
    call_init(&call, REQUEST_GIF_BEGIN, NULL);
    call.request.image = image_layout(width, height, 4, 0);
    call.request.fps = fps;
    if (!attachments_add_file(&call.sent, fd))
        return refuse_as(error, ERROR_PASSING, "cannot hand over the file: %s", g_strerror(errno));
    return worker_call(worker, worker, &call, error);
}

bool encode_gif_add(struct worker *worker, const struct image *image, GError **error) {
    scoped_call call;
    call_init(&call, REQUEST_GIF_ADD, NULL);
    return send_image(worker, &call, image, error);
}

bool encode_gif_end(struct worker *worker, GError **error) {
    scoped_call call;
    call_init(&call, REQUEST_GIF_END, NULL);
    return worker_call(worker, worker, &call, error);
}
