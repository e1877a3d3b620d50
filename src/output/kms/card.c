#include "output/kms/card.h"

#include "base/log.h"
#include "base/problem.h"
#include "output/kms/connector.h"
#include "output/kms/crtc_assignment.h"
#include "output/kms/heads.h"
#include "output/kms/modes.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/sysmacros.h>
#include <unistd.h>

struct kms_card {
    char *path;
    int fd;
    const struct output_context *context;
    void (*changed)(void *data);
    void *data;
    bool has_gone;
    bool was_put_off, must_probe; /* an update or a release waits until the committer is idle */
    struct committer *committer;
    struct heads *heads;
    GPtrArray *saved_crtcs; /* as they were found, by index */
    GArray *refusals;       /* since the last probe */
};

/* What becomes of one connector in an update. */
struct head_plan {
    drmModeConnector *connector;
    struct head *head; /* the one that it has now, if any */
    struct mode wanted, larger_mode;
    const drmModeModeInfo *mode; /* NULL if it is to stay dark */
    bool is_asleep;              /* it keeps its mode and its CRTC, though it looks unplugged */
    int crtc_index;              /* -1 if it gets none */
    uint32_t crtc;
};

static void refuse_mode(struct kms_card *card, uint32_t connector, const drmModeModeInfo *mode) {
    struct refusal refusal = {.connector = connector, .mode = *mode};
    g_array_append_val(card->refusals, refusal);
}

static bool has_connector(const drmModeRes *resources, uint32_t connector) {
    for (int i = 0; i < resources->count_connectors; i++) {
        if (resources->connectors[i] == connector)
            return true;
    }
    return false;
}

static void remove_dead_heads(struct kms_card *card, const drmModeRes *resources) {
    for (size_t i = heads_count(card->heads); i > 0; i--) {
        struct head *head = heads_at(card->heads, i - 1);
        const struct pipeline *pipeline = head_pipeline(head);
        if (head_is_refused(head))
            refuse_mode(card, pipeline->connector, &pipeline->mode);
        /* A hub's connectors go when it does. */
        if (head_is_refused(head) || !has_connector(resources, pipeline->connector))
            head_remove(head, false);
    }
}

static uint32_t current_crtcs(const struct kms_card *card, const drmModeRes *resources,
                              const struct head_plan *plan) {
    drmModeEncoder *encoder = drmModeGetEncoder(card->fd, plan->connector->encoder_id);
    uint32_t current = encoder ? encoder->crtc_id : 0;
    drmModeFreeEncoder(encoder);
    if (plan->head)
        current = head_pipeline(plan->head)->crtc;
    for (int i = 0; i < resources->count_crtcs; i++) {
        if (resources->crtcs[i] == current)
            return 1U << i;
    }
    return 0;
}

static struct head_plan plan_for(const struct kms_card *card, drmModeConnector *connector) {
    const struct output_context *context = card->context;
    g_autofree char *name = connector_name(connector);
    struct head_plan plan = {
        .connector = connector,
        .head = heads_find(card->heads, connector->connector_id),
        .wanted = context->listener->wanted_mode(context->data, name),
    };
    if (connector->connection != DRM_MODE_DISCONNECTED)
        plan.mode = modes_choose(connector, plan.wanted, card->refusals, &plan.larger_mode);
    /* A television that we sent to sleep may look unplugged, and wakes only to a signal. */
    plan.is_asleep = plan.head && !plan.mode && !head_output(plan.head)->powered;
    if (plan.is_asleep) {
        plan.mode = &head_pipeline(plan.head)->mode;
        plan.larger_mode = head_output(plan.head)->larger_mode;
    }
    return plan;
}

static void choose_crtcs(const struct kms_card *card, const drmModeRes *resources,
                         struct head_plan *plans, int count) {
    g_autofree struct crtc_request *requests = g_new(struct crtc_request, count);
    for (int i = 0; i < count; i++) {
        const struct head_plan *plan = &plans[i];
        uint32_t current = current_crtcs(card, resources, plan);
        requests[i] = (struct crtc_request){
            .connector = plan->connector,
            .is_wanted = plan->mode != NULL,
            .is_playing = plan->head != NULL,
            .possible_crtcs = plan->is_asleep
                                  ? current
                                  : drmModeConnectorGetPossibleCrtcs(card->fd, plan->connector),
            .current_crtcs = current,
        };
    }
    crtcs_assign(requests, count, resources->count_crtcs);
    for (int i = 0; i < count; i++) {
        plans[i].crtc_index = requests[i].crtc_index;
        plans[i].crtc = plans[i].crtc_index < 0 ? 0 : resources->crtcs[plans[i].crtc_index];
    }
}

static bool has_same_timing(const drmModeModeInfo *a, const drmModeModeInfo *b) {
    return memcmp(a, b, offsetof(drmModeModeInfo, type)) == 0;
}

static void retrain_bad_link(struct head *head) {
    uint64_t link = DRM_MODE_LINK_STATUS_GOOD;
    const struct pipeline *pipeline = head_pipeline(head);
    property_find(pipeline->fd, pipeline->connector, DRM_MODE_OBJECT_CONNECTOR, "link-status",
                  &link);
    if (link != DRM_MODE_LINK_STATUS_BAD)
        return;
    log_warning("%s: the link has failed; setting the mode again", head_output(head)->name);
    head_restart(head);
}

static void keep_or_remove_head(struct head_plan *plan) {
    struct head *head = plan->head;
    const struct pipeline *pipeline = head_pipeline(head);
    if (plan->mode && plan->crtc == pipeline->crtc &&
        has_same_timing(plan->mode, &pipeline->mode)) {
        head_output(head)->larger_mode = plan->larger_mode;
        retrain_bad_link(head);
        return;
    }
    if (!plan->mode)
        log_info("%s: unplugged", head_output(head)->name);
    else if (!plan->crtc)
        log_info("%s: giving way to a display that is connected", head_output(head)->name);
    head_remove(head, false);
    plan->head = NULL;
}

static void add_head(struct kms_card *card, const struct head_plan *plan) {
    g_autofree char *name = connector_name(plan->connector);
    if (!plan->crtc) {
        if (connector_is_certain(plan->connector))
            log_warning("%s: the card cannot drive one more display", name);
        return;
    }
    struct mode wanted = plan->wanted;
    if (wanted.width &&
        (wanted.width != plan->mode->hdisplay || wanted.height != plan->mode->vdisplay))
        log_warning("%s does not offer %dx%d; `swelter outputs` lists its modes", name,
                    wanted.width, wanted.height);
    const GPtrArray *saved = card->saved_crtcs;
    struct head_setup setup = {
        .connector = plan->connector,
        .mode = plan->mode,
        .larger_mode = plan->larger_mode,
        .crtc = plan->crtc,
        .crtc_index = plan->crtc_index,
        .saved = (guint)plan->crtc_index < saved->len ? saved->pdata[plan->crtc_index] : NULL,
    };
    g_autoptr(GError) error = NULL;
    if (heads_add(card->heads, &setup, &error))
        return;
    log_warning("%s: %s", name, error->message);
    refuse_mode(card, plan->connector->connector_id, plan->mode);
    card->changed(card->data);
}

struct unused_crtc {
    int fd;
    uint32_t id;
};

static void turn_off_unused(void *data) {
    const struct unused_crtc *crtc = data;
    commit_turn_off_crtc(crtc->fd, crtc->id);
}

/* One that the console left on may hold a connector or an encoder that a head needs, and a display
 * that is plugged in to it later would get no modeset. */
static void turn_off_unused_crtcs(struct kms_card *card, const drmModeRes *resources) {
    for (int i = 0; i < resources->count_crtcs; i++) {
        uint32_t id = resources->crtcs[i];
        g_autoptr(drmModeCrtc) crtc =
            heads_find(card->heads, id) ? NULL : drmModeGetCrtc(card->fd, id);
        if (!crtc || !crtc->mode_valid)
            continue;
        struct unused_crtc *unused = g_new(struct unused_crtc, 1);
        *unused = (struct unused_crtc){.fd = card->fd, .id = id};
        committer_add(card->committer, QUEUE_MODESETS,
                      (struct commit_job){.run = turn_off_unused, .done = g_free, .data = unused});
    }
}

static void announce_connector(const struct kms_card *card, const drmModeConnector *connector) {
    struct stat device;
    g_autofree char *name = connector_name(connector);
    if (fstat(card->fd, &device) == 0)
        card->context->listener->found_connector(card->context->data, minor(device.st_rdev),
                                                 connector->connector_id, name);
}

/* The committer must be idle and paused. */
static void update_heads(struct kms_card *card, const drmModeRes *resources, bool probe) {
    if (probe)
        g_array_set_size(card->refusals, 0);
    remove_dead_heads(card, resources);
    g_autofree struct head_plan *plans = g_new(struct head_plan, resources->count_connectors);
    int count = 0;
    for (int i = 0; i < resources->count_connectors; i++) {
        drmModeConnector *connector = (probe ? drmModeGetConnector : drmModeGetConnectorCurrent)(
            card->fd, resources->connectors[i]);
        if (connector)
            plans[count++] = plan_for(card, connector);
    }
    choose_crtcs(card, resources, plans, count);
    for (struct head_plan *plan = plans; plan < plans + count; plan++) {
        if (plan->head)
            keep_or_remove_head(plan);
    }
    for (struct head_plan *plan = plans; plan < plans + count; plan++) {
        announce_connector(card, plan->connector);
        if (plan->mode && !plan->head)
            add_head(card, plan);
        drmModeFreeConnector(plan->connector);
    }
    /* Where no mode of ours can be set, the console is better than a dark screen. */
    if (card->refusals->len == 0)
        turn_off_unused_crtcs(card, resources);
}

static void on_idle(void *data) {
    struct kms_card *card = data;
    if (card->was_put_off)
        card->changed(card->data);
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

static enum kms_card_result examine(int fd, const char *path, GError **error) {
    uint64_t has_dumb_buffers = 0;
    if (!drmIsKMS(fd) || drmGetCap(fd, DRM_CAP_DUMB_BUFFER, &has_dumb_buffers) < 0 ||
        !has_dumb_buffers)
        return KMS_CARD_NOT_KMS;
    /* Without privilege, only opening it again after the other program has gone makes us master. */
    if (drmIsMaster(fd) || drmSetMaster(fd) == 0)
        return KMS_CARD_OPENED;
    g_set_error(error, SWELTER_ERROR, 0,
                "another program, such as a desktop or a boot splash, is using %s", path);
    return KMS_CARD_UNAVAILABLE;
}

enum kms_card_result kms_card_open(struct kms_card **card, const struct kms_card_options *options,
                                   GError **error) {
    const char *path = options->path;
    int fd = open(path, O_RDWR | O_CLOEXEC | O_NONBLOCK);
    if (fd < 0) {
        g_set_error(error, SWELTER_ERROR, 0, "cannot open %s: %s%s", path, g_strerror(errno),
                    errno == EACCES ? "; this user needs to be in the group video" : "");
        return KMS_CARD_UNAVAILABLE;
    }
    enum kms_card_result result = examine(fd, path, error);
    if (result != KMS_CARD_OPENED) {
        close(fd);
        return result;
    }
    drmSetClientCap(fd, DRM_CLIENT_CAP_UNIVERSAL_PLANES, 1);
    bool atomic = drmSetClientCap(fd, DRM_CLIENT_CAP_ATOMIC, 1) == 0;
    struct kms_card *opened = g_new(struct kms_card, 1);
    *opened = (struct kms_card){.path = g_strdup(path),
                                .fd = fd,
                                .context = options->context,
                                .changed = options->changed,
                                .data = options->data,
                                .saved_crtcs = save_crtcs(fd),
                                .refusals = g_array_new(FALSE, FALSE, sizeof(struct refusal))};
    opened->committer = committer_create(options->context->loop, on_idle, opened, error);
    if (!opened->committer) {
        kms_card_destroy(opened);
        return KMS_CARD_UNAVAILABLE;
    }
    opened->heads = heads_create(&(struct heads_options){
        .context = options->context,
        .fd = fd,
        .atomic = atomic,
        .committer = opened->committer,
        .changed = options->changed,
        .data = options->data,
    });
    *card = opened;
    return KMS_CARD_OPENED;
}

void kms_card_update(struct kms_card *card, bool probe) {
    card->must_probe = card->must_probe || probe;
    card->was_put_off = !committer_is_idle(card->committer);
    if (kms_card_is_lost(card) || card->was_put_off)
        return;
    g_autoptr(drmModeRes) resources = drmModeGetResources(card->fd);
    if (!resources) {
        card->has_gone = true;
        return;
    }
    committer_pause(card->committer, true);
    update_heads(card, resources, card->must_probe);
    committer_pause(card->committer, false);
    card->must_probe = false;
}

bool kms_card_release(struct kms_card *card) {
    while (heads_count(card->heads) > 0)
        head_remove(heads_at(card->heads, 0), true);
    card->was_put_off = !committer_is_idle(card->committer);
    return !card->was_put_off;
}

bool kms_card_wait(struct kms_card *card, usec deadline) {
    return committer_drain(card->committer, deadline);
}

void kms_card_destroy(struct kms_card *card) {
    committer_destroy(card->committer);
    heads_destroy(card->heads);
    close(card->fd);
    g_ptr_array_unref(card->saved_crtcs);
    g_array_unref(card->refusals);
    g_free(card->path);
    g_free(card);
}

const char *kms_card_path(const struct kms_card *card) {
    return card->path;
}

void kms_card_set_gone(struct kms_card *card) {
    card->has_gone = true;
}

bool kms_card_is_lost(const struct kms_card *card) {
    return card->has_gone || heads_have_lost_card(card->heads);
}

bool kms_card_has_outputs(const struct kms_card *card) {
    return heads_count(card->heads) > 0;
}

bool kms_card_has_refusals(const struct kms_card *card) {
    return card->refusals->len > 0;
}

bool kms_card_describe(const char *path, FILE *stream) {
    int fd = open(path, O_RDWR | O_CLOEXEC);
    if (fd < 0) {
        (void)fprintf(stream, "%s: %s\n", path, g_strerror(errno));
        return false;
    }
    drmVersion *driver = drmGetVersion(fd);
    g_autoptr(drmModeRes) resources = drmIsKMS(fd) ? drmModeGetResources(fd) : NULL;
    (void)fprintf(stream, "%s (%s)%s\n", path, driver ? driver->name : "unknown driver",
                  resources ? "" : ": drives no display");
    drmFreeVersion(driver);
    for (int i = 0; resources && i < resources->count_connectors; i++) {
        g_autoptr(drmModeConnector) connector = drmModeGetConnector(fd, resources->connectors[i]);
        if (connector)
            connector_describe(fd, connector, stream);
    }
    close(fd);
    return resources != NULL;
}
