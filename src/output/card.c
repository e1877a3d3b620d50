/* A card from opening to closing, and its events. */
#include "base/alarm.h"
#include "base/problem.h"
#include "output/kms.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

static void on_flip(int fd, unsigned sequence, unsigned seconds, unsigned microseconds,
                    unsigned crtc, void *data) {
    const struct card *card = data;
    for (guint i = 0; i < card->heads->len; i++) {
        struct head *head = card->heads->pdata[i];
        if (head->crtc == crtc)
            scanout_flipped(head, (seconds * USEC_PER_SEC) + microseconds);
    }
}

void card_read_events(struct card *card) {
    drmEventContext context = {.version = 3, .page_flip_handler2 = on_flip};
    if (drmHandleEvent(card->fd, &context) < 0 && errno != EAGAIN && errno != EINTR) {
        card->lost = true;
        sd_event_source_set_enabled(card->events, SD_EVENT_OFF);
        alarm_set(card->review, 0);
    }
}

static int on_readable(sd_event_source *source, int fd, uint32_t events, void *card) {
    card_read_events(card);
    return 0;
}

static int on_flip_timer(sd_event_source *source, uint64_t now, void *card) {
    /* Whether the other head is late is not known until its event has been looked for. */
    card_read_events(card);
    flips_send(card);
    return 0;
}

static void on_idle(void *data) {
    struct card *card = data;
    if (card->wants_review)
        alarm_set(card->review, 0);
}

static void free_crtc(void *crtc) {
    drmModeFreeCrtc(crtc);
}

static GPtrArray *save_crtcs(int fd) {
    GPtrArray *saved = g_ptr_array_new_with_free_func(free_crtc);
    g_autoptr(drmModeRes) resources = drmModeGetResources(fd);
    for (int i = 0; resources && i < resources->count_crtcs; i++)
        g_ptr_array_add(saved, drmModeGetCrtc(fd, resources->crtcs[i]));
    return saved;
}

static enum card_result examine(int fd, const char *path, GError **error) {
    uint64_t has_dumb_buffers = 0;
    if (!drmIsKMS(fd) || drmGetCap(fd, DRM_CAP_DUMB_BUFFER, &has_dumb_buffers) < 0 ||
        !has_dumb_buffers)
        return CARD_NOT_KMS;
    /* Without privilege, only opening it again after the other program has gone makes us master. */
    if (drmIsMaster(fd) || drmSetMaster(fd) == 0)
        return CARD_OPENED;
    g_set_error(error, SWELTER_ERROR, 0,
                "another program, such as a desktop or a boot splash, is using %s", path);
    return CARD_UNAVAILABLE;
}

enum card_result card_open(struct card **card, const char *path,
                           const struct output_context *context, sd_event_source *review,
                           GError **error) {
    int fd = open(path, O_RDWR | O_CLOEXEC | O_NONBLOCK);
    if (fd < 0) {
        g_set_error(error, SWELTER_ERROR, 0, "cannot open %s: %s%s", path, g_strerror(errno),
                    errno == EACCES ? "; this user needs to be in the group video" : "");
        return CARD_UNAVAILABLE;
    }
    enum card_result result = examine(fd, path, error);
    if (result != CARD_OPENED) {
        close(fd);
        return result;
    }
    drmSetClientCap(fd, DRM_CLIENT_CAP_UNIVERSAL_PLANES, 1);
    *card = g_new(struct card, 1);
    **card = (struct card){.path = g_strdup(path),
                           .fd = fd,
                           .atomic = drmSetClientCap(fd, DRM_CLIENT_CAP_ATOMIC, 1) == 0,
                           .context = context,
                           .review = review,
                           .saved_crtcs = save_crtcs(fd),
                           .heads = g_ptr_array_new(),
                           .refusals = g_array_new(FALSE, FALSE, sizeof(struct refusal))};
    (*card)->flip_timer = alarm_create(context->loop, on_flip_timer, *card);
    (*card)->committer = committer_create(context->loop, on_idle, *card, error);
    if (!(*card)->committer) {
        g_clear_pointer(card, card_destroy);
        return CARD_UNAVAILABLE;
    }
    (*card)->lost =
        sd_event_add_io(context->loop, &(*card)->events, fd, EPOLLIN, on_readable, *card) < 0;
    return CARD_OPENED;
}

void card_update(struct card *card, bool probe) {
    card->must_probe = card->must_probe || probe;
    card->wants_review = !committer_is_idle(card->committer);
    if (card->lost || card->wants_review)
        return;
    g_autoptr(drmModeRes) resources = drmModeGetResources(card->fd);
    if (!resources) {
        card->lost = true;
        return;
    }
    committer_pause(card->committer, true);
    connectors_update(card, resources, card->must_probe);
    committer_pause(card->committer, false);
    card->must_probe = false;
}

bool card_release(struct card *card) {
    while (card->heads->len > 0)
        head_remove(card->heads->pdata[0], true);
    card->wants_review = !committer_is_idle(card->committer);
    return !card->wants_review;
}

void card_destroy(struct card *card) {
    committer_destroy(card->committer);
    sd_event_source_disable_unref(card->flip_timer);
    sd_event_source_disable_unref(card->events);
    close(card->fd);
    g_ptr_array_unref(card->saved_crtcs);
    g_ptr_array_unref(card->heads);
    g_array_unref(card->refusals);
    g_free(card->path);
    g_free(card);
}
