/* Keeps a card's heads in step with its connectors. */
#include "base/alarm.h"
#include "base/log.h"
#include "output/kms.h"

#include <string.h>

/* By its connector or its CRTC, whose ids never coincide. */
static struct head *head_using(const struct card *card, uint32_t object) {
    for (guint i = 0; i < card->heads->len; i++) {
        struct head *head = card->heads->pdata[i];
        if (head->connector == object || head->crtc == object)
            return head;
    }
    return NULL;
}

static void refuse_mode(struct card *card, uint32_t connector, const drmModeModeInfo *mode) {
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

static void remove_dead_heads(struct card *card, const drmModeRes *resources) {
    for (guint i = card->heads->len; i > 0; i--) {
        struct head *head = card->heads->pdata[i - 1];
        if (head->refused)
            refuse_mode(card, head->connector, &head->mode);
        /* A hub's connectors go when it does. */
        if (head->refused || !has_connector(resources, head->connector))
            head_remove(head, false);
    }
}

static uint32_t current_crtcs(const struct card *card, const drmModeRes *resources,
                              const struct head_plan *plan) {
    drmModeEncoder *encoder = drmModeGetEncoder(card->fd, plan->connector->encoder_id);
    uint32_t current = encoder ? encoder->crtc_id : 0;
    drmModeFreeEncoder(encoder);
    if (plan->head)
        current = plan->head->crtc;
    for (int i = 0; i < resources->count_crtcs; i++) {
        if (resources->crtcs[i] == current)
            return 1U << i;
    }
    return 0;
}

static struct head_plan plan_for(const struct card *card, const drmModeRes *resources,
                                 drmModeConnector *connector) {
    const struct output_context *context = card->context;
    g_autofree char *name = connector_name(connector);
    struct head_plan plan = {
        .connector = connector,
        .head = head_using(card, connector->connector_id),
        .wanted = context->listener->wanted_mode(context->data, name),
        .possible_crtcs = drmModeConnectorGetPossibleCrtcs(card->fd, connector),
    };
    plan.current_crtcs = current_crtcs(card, resources, &plan);
    if (connector->connection != DRM_MODE_DISCONNECTED)
        plan.mode = modes_choose(connector, plan.wanted, card->refusals, &plan.larger_mode);
    /* A television that we sent to sleep may look unplugged, and wakes only to a signal. */
    if (plan.head && !plan.mode && !plan.head->display.output.powered) {
        plan.mode = &plan.head->mode;
        plan.larger_mode = plan.head->display.output.larger_mode;
        plan.possible_crtcs = plan.current_crtcs;
    }
    return plan;
}

static bool has_same_timing(const drmModeModeInfo *a, const drmModeModeInfo *b) {
    return memcmp(a, b, offsetof(drmModeModeInfo, type)) == 0;
}

static void retrain_bad_link(struct head *head) {
    uint64_t link = DRM_MODE_LINK_STATUS_GOOD;
    property_find(head->card->fd, head->connector, DRM_MODE_OBJECT_CONNECTOR, "link-status", &link);
    if (link != DRM_MODE_LINK_STATUS_BAD)
        return;
    log_warning("%s: the link has failed; setting the mode again", head->display.output.name);
    scanout_restart(head);
    display_redraw(&head->display);
}

static void keep_or_remove_head(struct head_plan *plan) {
    struct head *head = plan->head;
    if (plan->mode && plan->crtc == head->crtc && has_same_timing(plan->mode, &head->mode)) {
        head->display.output.larger_mode = plan->larger_mode;
        retrain_bad_link(head);
        return;
    }
    if (!plan->mode)
        log_info("%s: unplugged", head->display.output.name);
    else if (!plan->crtc)
        log_info("%s: giving way to a display that is connected", head->display.output.name);
    head_remove(head, false);
    plan->head = NULL;
}

static void add_head(struct card *card, const struct head_plan *plan) {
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
    g_autoptr(GError) error = NULL;
    if (head_create(card, plan, &error))
        return;
    log_warning("%s: %s", name, error->message);
    refuse_mode(card, plan->connector->connector_id, plan->mode);
    alarm_set(card->review, 0);
}

struct unused_crtc {
    const struct card *card;
    uint32_t id;
};

static void turn_off_unused(void *data) {
    const struct unused_crtc *crtc = data;
    commit_turn_off_crtc(crtc->card, crtc->id);
}

/* One that the console left on may hold a connector or an encoder that a head needs, and a display
 * that is plugged in to it later would get no modeset. */
static void turn_off_unused_crtcs(struct card *card, const drmModeRes *resources) {
    for (int i = 0; i < resources->count_crtcs; i++) {
        uint32_t id = resources->crtcs[i];
        g_autoptr(drmModeCrtc) crtc = head_using(card, id) ? NULL : drmModeGetCrtc(card->fd, id);
        if (!crtc || !crtc->mode_valid)
            continue;
        struct unused_crtc *unused = g_new(struct unused_crtc, 1);
        *unused = (struct unused_crtc){.card = card, .id = id};
        committer_add(card->committer, QUEUE_MODESETS,
                      (struct commit_job){.run = turn_off_unused, .done = g_free, .data = unused});
    }
}

void connectors_update(struct card *card, const drmModeRes *resources, bool probe) {
    if (probe)
        g_array_set_size(card->refusals, 0);
    remove_dead_heads(card, resources);
    g_autofree struct head_plan *plans = g_new(struct head_plan, resources->count_connectors);
    int count = 0;
    for (int i = 0; i < resources->count_connectors; i++) {
        drmModeConnector *connector = (probe ? drmModeGetConnector : drmModeGetConnectorCurrent)(
            card->fd, resources->connectors[i]);
        if (connector)
            plans[count++] = plan_for(card, resources, connector);
    }
    assign_crtcs(plans, count, resources->count_crtcs);
    for (struct head_plan *plan = plans; plan < plans + count; plan++) {
        plan->crtc = plan->crtc_index < 0 ? 0 : resources->crtcs[plan->crtc_index];
        if (plan->head)
            keep_or_remove_head(plan);
    }
    for (struct head_plan *plan = plans; plan < plans + count; plan++) {
        if (plan->mode && !plan->head)
            add_head(card, plan);
        drmModeFreeConnector(plan->connector);
    }
    /* Where no mode of ours can be set, the console is better than a dark screen. */
    if (card->refusals->len == 0)
        turn_off_unused_crtcs(card, resources);
}
