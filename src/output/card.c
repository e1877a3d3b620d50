/* Keeps a card's heads in step with its connectors. */
#include "base/alarm.h"
#include "base/log.h"
#include "base/problem.h"
#include "output/kms.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

static void on_flip(int fd, unsigned sequence, unsigned seconds, unsigned microseconds,
                    unsigned crtc, void *data) {
    const struct card *card = data;
    for (guint i = 0; i < card->heads->len; i++) {
        struct head *head = card->heads->pdata[i];
        if (head->crtc == crtc && head->flipping) {
            head->flipping = false;
            display_flipped(&head->display, (seconds * USEC_PER_SEC) + microseconds);
        }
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

enum card_result card_open(struct card **card, const char *path, const struct audience *audience,
                           sd_event_source *review, GError **error) {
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
                           .audience = audience,
                           .review = review,
                           .heads = g_ptr_array_new(),
                           .refusals = g_array_new(FALSE, FALSE, sizeof(struct refusal))};
    (*card)->lost =
        sd_event_add_io(audience->loop, &(*card)->events, fd, EPOLLIN, on_readable, *card) < 0;
    return CARD_OPENED;
}

void card_destroy(struct card *card) {
    while (card->heads->len > 0)
        head_destroy(card->heads->pdata[0], true);
    sd_event_source_disable_unref(card->events);
    close(card->fd);
    g_ptr_array_unref(card->heads);
    g_array_unref(card->refusals);
    g_free(card->path);
    g_free(card);
}

/* By its connector or its CRTC, whose ids never coincide. */
static struct head *head_using(const struct card *card, uint32_t object) {
    for (guint i = 0; i < card->heads->len; i++) {
        struct head *head = card->heads->pdata[i];
        if (head->connector == object || head->crtc == object)
            return head;
    }
    return NULL;
}

/* Keeping the CRTC that the connector has lets the picture take over without a blink. */
static bool choose_crtc(const struct card *card, const drmModeRes *resources,
                        struct head_plan *plan) {
    drmModeEncoder *encoder = drmModeGetEncoder(card->fd, plan->connector->encoder_id);
    uint32_t current = encoder ? encoder->crtc_id : 0;
    drmModeFreeEncoder(encoder);
    uint32_t possible = drmModeConnectorGetPossibleCrtcs(card->fd, plan->connector);
    for (int i = 0; i < resources->count_crtcs; i++) {
        uint32_t crtc = resources->crtcs[i];
        if (possible >> i & 1 && !head_using(card, crtc) && (!plan->crtc || crtc == current)) {
            plan->crtc = crtc;
            plan->crtc_index = i;
        }
    }
    return plan->crtc != 0;
}

static void refuse_mode(struct card *card, uint32_t connector, const drmModeModeInfo *mode) {
    struct refusal refusal = {connector, *mode};
    g_array_append_val(card->refusals, refusal);
}

static bool has_same_timing(const drmModeModeInfo *a, const drmModeModeInfo *b) {
    return memcmp(a, b, offsetof(drmModeModeInfo, type)) == 0;
}

static void retrain_bad_link(struct head *head) {
    uint64_t link = DRM_MODE_LINK_STATUS_GOOD;
    property_find(head->card->fd, head->connector, DRM_MODE_OBJECT_CONNECTOR, "link-status", &link);
    if (link == DRM_MODE_LINK_STATUS_BAD) {
        log_warning("%s: the link has failed; setting the mode again", head->display.output.name);
        head->lit = false;
        display_redraw(&head->display);
    }
}

static void update_connector(struct card *card, const drmModeRes *resources,
                             const drmModeConnector *connector) {
    const struct audience *audience = card->audience;
    g_autofree char *name = connector_name(connector);
    struct head *head = head_using(card, connector->connector_id);
    struct mode wanted = audience->listener->wanted_mode(audience->data, name);
    struct head_plan plan = {.connector = connector};
    if (connector->connection != DRM_MODE_DISCONNECTED)
        plan.mode = modes_choose(connector, wanted, card->refusals, &plan.larger_mode);
    /* A television that we sent to sleep may look unplugged, and wakes only to a signal. */
    if (head && !plan.mode && !head->display.output.powered)
        return;
    if (head && plan.mode && has_same_timing(plan.mode, &head->mode)) {
        head->display.output.larger_mode = plan.larger_mode;
        retrain_bad_link(head);
        return;
    }
    if (head && !plan.mode)
        log_info("%s: unplugged", name);
    if (head)
        head_destroy(head, false);
    if (!plan.mode)
        return;
    if (wanted.width &&
        (wanted.width != plan.mode->hdisplay || wanted.height != plan.mode->vdisplay))
        log_warning("%s does not offer %dx%d; `swelter outputs` lists its modes", name,
                    wanted.width, wanted.height);
    g_autoptr(GError) error = NULL;
    if (!choose_crtc(card, resources, &plan)) {
        log_warning("%s: the card cannot drive one more display", name);
    } else if (!head_create(card, &plan, &error)) {
        log_warning("%s: %s", name, error->message);
        refuse_mode(card, connector->connector_id, plan.mode);
        alarm_set(card->review, 0);
    }
}

static bool has_connector(const drmModeRes *resources, uint32_t connector) {
    for (int i = 0; i < resources->count_connectors; i++) {
        if (resources->connectors[i] == connector)
            return true;
    }
    return false;
}

void card_update(struct card *card, bool probe) {
    g_autoptr(drmModeRes) resources = drmModeGetResources(card->fd);
    card->lost = card->lost || !resources;
    if (card->lost || !resources)
        return;
    if (probe)
        g_array_set_size(card->refusals, 0);
    for (guint i = card->heads->len; i > 0; i--) {
        struct head *head = card->heads->pdata[i - 1];
        if (head->refused)
            refuse_mode(card, head->connector, &head->mode);
        /* A hub's connectors go when it does. */
        if (head->refused || !has_connector(resources, head->connector))
            head_destroy(head, false);
    }
    for (int i = 0; i < resources->count_connectors; i++) {
        g_autoptr(drmModeConnector) connector =
            (probe ? drmModeGetConnector : drmModeGetConnectorCurrent)(card->fd,
                                                                       resources->connectors[i]);
        if (connector)
            update_connector(card, resources, connector);
    }
}
