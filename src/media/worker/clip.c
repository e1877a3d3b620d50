#include "media/worker/clip.h"

#include "media/worker/painter.h"
#include "media/worker/read_faults.h"
#include "media/worker/unused_memory.h"

#include <errno.h>
#include <poll.h>
#include <sys/socket.h>

static struct worker_painter painter;
static struct image ring, slot;

bool clip_begin(struct job *job, GError **error) {
    const struct picture_request *request = &job->request.picture;
    struct image *maps[MAP_KIND_COUNT] = {[MAP_OCCLUSION] = &painter.occlusion};
    if (!worker_painter_init(&painter, request, error) ||
        !worker_painter_load_maps(&painter, maps, error))
        return false;
    const struct image *layout = &job->request.image;
    slot = image_layout(layout->width, layout->height, layout->pixel_size, layout->pad);
    struct rect size = view_turn(&request->context.view, painter.composition.fitting.scaling.crop);
    if (painter.source->motion == MOTION_STILL || size.width != slot.width ||
        size.height != slot.height)
        return refuse_as(error, ERROR_PASSING, "the file changed while it was being opened");
    ring.size = CLIP_SLOTS * slot.size;
    if (!image_map(&ring, job->received.files[0], true))
        return refuse_as(error, ERROR_PASSING, "%s", g_strerror(errno));
    return true;
}

/* While the ring is full, which gains the time of another slot without its memory. The loop's start
 * needs that most. A fault will come again with the order. */
static void decode_ahead(struct source *source, usec time) {
    if (poll(&(struct pollfd){.fd = WORKER_SOCKET, .events = POLLIN}, 1, 0) == 0)
        source->kind->go_to(source, time % source->length, false, NULL);
}

void clip_serve(void) {
    struct source *source = painter.source;
    struct frame_order order;
    struct frame_report report = {0};
    unused_memory_release();
    while (!report.failure[0] && recv(WORKER_SOCKET, &order, sizeof order, 0) == sizeof order) {
        usec time = order.jump ? order.time : MAX(order.time, report.end);
        usec lap = time - (time % source->length);
        g_autoptr(GError) error = NULL;
        image_borrow(&slot, (uint8_t *)ring.mapping + ((size_t)order.slot * slot.size));
        bool drawn = source->kind->go_to(source, time - lap, order.hurry, &error) &&
                     worker_painter_draw(&painter, &slot, &error);
        if (!read_faults_check(drawn, &error))
            g_strlcpy(report.failure, error->message, sizeof report.failure);
        report.error_kind = error_kind_of(error);
        g_autofree char *notice = g_steal_pointer(&source->notice);
        g_strlcpy(report.notice, notice ? notice : "", sizeof report.notice);
        report.start = lap + MIN(source->start, time - lap);
        report.end = lap + MIN(source->end, source->length);
        send(WORKER_SOCKET, &report, sizeof report, MSG_NOSIGNAL);
        if (!report.failure[0] && order.hurry)
            decode_ahead(source, report.end);
    }
    /* Leaving with orders unread would reset the socket before the daemon has read why. */
    while (recv(WORKER_SOCKET, &order, sizeof order, 0) > 0)
        continue;
}
