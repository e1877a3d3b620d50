/* The slots go round in order: one is on screen, some are ready, and the rest are on order. */
#include "media/clip.h"

#include "base/log.h"
#include "media/call.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <unistd.h>

/* Mirrors take turns, and so ask for times a little out of order. */
#define SMALL_STEP (500 * USEC_PER_MSEC)

struct clip {
    struct worker *worker;
    char *path;
    bool uses_hardware; /* as far as is known */
    struct image ring;  /* all the slots, as one mapping */
    struct image frame; /* borrowed from the ring */
    struct {
        usec start, end;
    } slots[CLIP_SLOTS];
    /* Counts of frames, which only grow. Those before `wanted_from` were ordered before a jump. */
    uint64_t shown, wanted_from, reported, ordered;
    bool has_frame;
    usec closed_at; /* when the worker's socket was found closed, or 0 */
    GError *failure;
};

/* The paths of clips whose worker has crashed or hung with a hardware decoder. */
static GHashTable *hardware_failures;
G_LOCK_DEFINE_STATIC(hardware_failures);

static bool has_failed_in_hardware(const char *path) {
    G_LOCK(hardware_failures);
    bool has_failed = hardware_failures && g_hash_table_contains(hardware_failures, path);
    G_UNLOCK(hardware_failures);
    return has_failed;
}

static void note_software(struct clip *clip, const char *reason, int length) {
    log_warning("%s: decoded in software, not in hardware (%.*s)", clip->path, length, reason);
    clip->uses_hardware = false;
}

/* A driver can take the worker with it. That is no fault of the file, which is tried again. */
static void blame_hardware(struct clip *clip) {
    if (!clip->failure || !clip->uses_hardware)
        return;
    note_software(clip, clip->failure->message, INT_MAX);
    if (clip->failure->code == ERROR_LASTING)
        clip->failure->code = ERROR_PASSING;
    G_LOCK(hardware_failures);
    if (!hardware_failures)
        hardware_failures = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_hash_table_add(hardware_failures, g_strdup(clip->path));
    G_UNLOCK(hardware_failures);
}

/* The event loop cannot wait to learn how the process ended, so a later call asks again. */
static void handle_closed_socket(struct clip *clip) {
    if (!clip->closed_at)
        clip->closed_at = clock_monotonic();
    if (worker_has_ended(clip->worker) || clock_monotonic() - clip->closed_at > WORKER_EXIT_TIME)
        worker_reap(clip->worker, 0, &clip->failure);
    blame_hardware(clip);
}

static void take_reports(struct clip *clip) {
    while (!clip->failure && clip->reported < clip->ordered) {
        struct frame_report report;
        ssize_t size = recv(worker_socket(clip->worker), &report, sizeof report, MSG_DONTWAIT);
        if (size < 0 && errno == EAGAIN) {
            worker_check_time(clip->worker, &clip->failure);
            blame_hardware(clip);
            return;
        }
        if (size != sizeof report) {
            handle_closed_socket(clip);
            return;
        }
        if (report.notice[0] && clip->uses_hardware)
            note_software(clip, report.notice, sizeof report.notice);
        if (report.failure[0]) {
            g_set_error(&clip->failure, SWELTER_ERROR, message_error_kind(report.error_kind),
                        "%.*s", (int)sizeof report.failure, report.failure);
        } else {
            clip->slots[clip->reported % CLIP_SLOTS].start = CLAMP(report.start, 0, USEC_NEVER / 2);
            clip->slots[clip->reported++ % CLIP_SLOTS].end = CLAMP(report.end, 0, USEC_NEVER / 2);
        }
        worker_expect(clip->worker, !clip->failure && clip->reported < clip->ordered);
    }
}

static void show_newest(struct clip *clip, usec time) {
    uint64_t newest = clip->shown;
    for (uint64_t next = clip->shown + 1; next < clip->reported; next++) {
        if (next > clip->wanted_from && clip->slots[next % CLIP_SLOTS].start > time)
            break;
        newest = next;
    }
    if (clip->reported == 0 || (clip->has_frame && newest == clip->shown))
        return;
    clip->shown = newest;
    clip->has_frame = true;
    image_borrow(&clip->frame,
                 (uint8_t *)clip->ring.mapping + (newest % CLIP_SLOTS * clip->frame.size));
}

static void follow(struct clip *clip, usec time, bool hurry) {
    usec slack = hurry ? SMALL_STEP : 0;
    if (clip->has_frame && clip->shown >= clip->wanted_from &&
        time + slack < clip->slots[clip->shown % CLIP_SLOTS].start)
        clip->wanted_from = clip->ordered;
    take_reports(clip);
    show_newest(clip, time);
    for (; !clip->failure && clip->ordered < clip->shown + CLIP_SLOTS; clip->ordered++) {
        struct frame_order order = {.slot = (int)(clip->ordered % CLIP_SLOTS),
                                    .time = time,
                                    .jump = clip->ordered == clip->wanted_from,
                                    .hurry = hurry};
        if (clip->reported == clip->ordered)
            worker_expect(clip->worker, true);
        /* A worker that has gone is noticed when its report is due. */
        if (send(worker_socket(clip->worker), &order, sizeof order, MSG_DONTWAIT | MSG_NOSIGNAL) <
                0 &&
            errno != EPIPE && errno != ECONNRESET)
            g_set_error(&clip->failure, SWELTER_ERROR, ERROR_PASSING,
                        "cannot reach the decoder: %s", g_strerror(errno));
    }
}

const struct image *clip_frame(struct clip *clip, usec time, usec *next_change) {
    follow(clip, time, true);
    usec end = clip->slots[clip->shown % CLIP_SLOTS].end;
    *next_change = clip_failure(clip)                ? USEC_NEVER
                   : clip->shown < clip->wanted_from ? time + 1
                                                     : MAX(end, time + 1);
    return &clip->frame;
}

void clip_wait(struct clip *clip, const struct worker *owner, usec time) {
    for (follow(clip, time, false); !clip->failure; follow(clip, time, false)) {
        size_t slot = (size_t)(clip->shown % CLIP_SLOTS);
        if (clip->has_frame && clip->slots[slot].start <= time && time < clip->slots[slot].end)
            return;
        if (worker_is_cancelled(owner))
            return;
        if (clip->closed_at) {
            worker_reap(clip->worker, WORKER_EXIT_TIME, &clip->failure);
            blame_hardware(clip);
        } else {
            worker_poll(clip->worker);
        }
    }
}

const char *clip_failure(struct clip *clip) {
    return clip->failure && clip->shown + 1 >= clip->reported ? clip->failure->message : NULL;
}

enum error_kind clip_failure_kind(struct clip *clip) {
    return error_kind_of(clip->failure);
}

usec clip_decoded_until(const struct clip *clip) {
    return clip->reported > 0 ? clip->slots[(clip->reported - 1) % CLIP_SLOTS].end : 0;
}

static bool make_ring(struct clip *clip, struct attachments *sent) {
    int fd = memfd_create("swelter-clip", MFD_CLOEXEC | MFD_ALLOW_SEALING);
    if (fd < 0)
        return false;
    sent->files[sent->file_count++] = fd;
    clip->ring.size = CLIP_SLOTS * clip->frame.size;
    return ftruncate(fd, (off_t)clip->ring.size) == 0 &&
           fcntl(fd, F_ADD_SEALS, F_SEAL_SHRINK | F_SEAL_GROW) == 0 &&
           image_map(&clip->ring, fd, false);
}

static bool start(struct clip *clip, struct worker *owner, const struct picture_request *request,
                  GError **error) {
    scoped_call call;
    call_init(&call, REQUEST_CLIP, &request->context);
    call_set_picture(&call, request);
    call.request.picture.uses_hardware = clip->uses_hardware;
    call.request.image = clip->frame;
    if (!make_ring(clip, &call.sent))
        return refuse_as(error, ERROR_PASSING, "no memory for the clip's frames: %s",
                         g_strerror(errno));
    if (worker_call(clip->worker, owner, &call, &clip->failure))
        clip_wait(clip, owner, 0);
    else if (!worker_is_cancelled(owner))
        blame_hardware(clip);
    if (clip->has_frame)
        return true;
    if (!clip->failure)
        return refuse_as(error, ERROR_PASSING, "cancelled");
    g_propagate_error(error, g_steal_pointer(&clip->failure));
    return false;
}

static struct clip *open_with(bool hardware, struct worker *owner,
                              const struct picture_request *request, struct image layout,
                              GError **error) {
    struct clip *clip = g_new(struct clip, 1);
    *clip = (struct clip){.worker = worker_create_for(owner),
                          .path = g_strdup(request->path),
                          .uses_hardware = hardware,
                          .frame = layout};
    if (!start(clip, owner, request, error))
        g_clear_pointer(&clip, clip_destroy);
    return clip;
}

struct clip *clip_open(struct worker *owner, const struct picture_request *request,
                       struct picture *first, GError **error) {
    struct image layout =
        image_layout(first->colour.width, first->colour.height, 4, first->colour.pad);
    image_finish(&first->colour);
    struct clip *clip = request->uses_hardware && !has_failed_in_hardware(request->path)
                            ? open_with(true, owner, request, layout, NULL)
                            : NULL;
    return clip ? clip : open_with(false, owner, request, layout, error);
}

void clip_destroy(struct clip *clip) {
    if (!clip)
        return;
    worker_destroy(clip->worker);
    image_finish(&clip->ring);
    g_clear_error(&clip->failure);
    g_free(clip->path);
    g_free(clip);
}
