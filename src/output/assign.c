/* Shares a card's CRTCs out among the connectors that want one. */
#include "output/kms.h"

/* A set of CRTCs is a 32-bit mask. */
#define MAX_CRTCS 32

struct assignment {
    int crtc_count;
    struct head_plan *owners[MAX_CRTCS];
    uint32_t in_use; /* the CRTCs that some connector has now */
};

/* Many composite outputs cannot sense a display, and some of those always say "connected". */
bool connector_is_certain(const drmModeConnector *connector) {
    return connector->connection != DRM_MODE_UNKNOWNCONNECTION &&
           connector->connector_type != DRM_MODE_CONNECTOR_Composite &&
           connector->connector_type != DRM_MODE_CONNECTOR_SVIDEO &&
           connector->connector_type != DRM_MODE_CONNECTOR_TV;
}

/* Lower is better. Among equals, a display that is playing keeps its place. */
static int rank_of(const struct head_plan *plan) {
    return (connector_is_certain(plan->connector) ? 0 : 2) + (plan->head ? 0 : 1);
}

static bool lacks_encoder(const struct assignment *assignment, const drmModeConnector *connector) {
    for (int i = 0; connector->count_encoders == 1 && i < assignment->crtc_count; i++) {
        const drmModeConnector *other =
            assignment->owners[i] ? assignment->owners[i]->connector : NULL;
        if (other && other->count_encoders == 1 && other->encoders[0] == connector->encoders[0])
            return true;
    }
    return false;
}

static bool take(struct assignment *assignment, struct head_plan *plan, int index) {
    assignment->owners[index] = plan;
    plan->crtc_index = index;
    return true;
}

/* Keeping the CRTC that the connector has lets the picture take over without a blink, and taking
 * an unused one disturbs no other display. */
static bool take_free(struct assignment *assignment, struct head_plan *plan) {
    const uint32_t choices[] = {plan->current_crtcs, ~assignment->in_use, UINT32_MAX};
    for (size_t choice = 0; choice < G_N_ELEMENTS(choices); choice++) {
        for (int i = 0; i < assignment->crtc_count; i++) {
            if ((plan->possible_crtcs & choices[choice]) >> i & 1 && !assignment->owners[i])
                return take(assignment, plan, i);
        }
    }
    return false;
}

/* Takes a CRTC whose owner can move to another. `tried` keeps the search from going in circles. */
static bool take_by_moving(struct assignment *assignment, struct head_plan *plan, uint32_t *tried) {
    for (int i = 0; i < assignment->crtc_count; i++) {
        if (!((plan->possible_crtcs & ~*tried) >> i & 1))
            continue;
        *tried |= 1U << i;
        struct head_plan *owner = assignment->owners[i];
        if (!owner || take_free(assignment, owner) || take_by_moving(assignment, owner, tried))
            return take(assignment, plan, i);
    }
    return false;
}

void assign_crtcs(struct head_plan *plans, int plan_count, int crtc_count) {
    struct assignment assignment = {.crtc_count = MIN(crtc_count, MAX_CRTCS)};
    for (int i = 0; i < plan_count; i++) {
        plans[i].crtc_index = -1;
        assignment.in_use |= plans[i].mode ? plans[i].current_crtcs : 0;
    }
    for (int rank = 0; rank < 4; rank++) {
        for (struct head_plan *plan = plans; plan < plans + plan_count; plan++) {
            if (!plan->mode || rank_of(plan) != rank || lacks_encoder(&assignment, plan->connector))
                continue;
            uint32_t tried = 0;
            /* A move makes a display blink, which one that may not be there does not justify. */
            if (!take_free(&assignment, plan) && connector_is_certain(plan->connector))
                take_by_moving(&assignment, plan, &tried);
        }
    }
}
