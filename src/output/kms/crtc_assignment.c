#include "output/kms/crtc_assignment.h"

#include "output/kms/connector.h"

/* A set of CRTCs is a 32-bit mask. */
#define MAX_CRTCS 32

struct assignment {
    int crtc_count;
    struct crtc_request *owners[MAX_CRTCS];
    uint32_t in_use; /* the CRTCs that some connector has now */
};

/* Lower is better. Among equals, a display that is playing keeps its place. */
static int rank_of(const struct crtc_request *request) {
    return (connector_is_certain(request->connector) ? 0 : 2) + (request->is_playing ? 0 : 1);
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

static bool take(struct assignment *assignment, struct crtc_request *request, int index) {
    assignment->owners[index] = request;
    request->crtc_index = index;
    return true;
}

/* Keeping the CRTC that the connector has lets the picture take over without a blink, and taking
 * an unused one disturbs no other display. */
static bool take_free(struct assignment *assignment, struct crtc_request *request) {
    const uint32_t choices[] = {request->current_crtcs, ~assignment->in_use, UINT32_MAX};
    for (size_t choice = 0; choice < G_N_ELEMENTS(choices); choice++) {
        for (int i = 0; i < assignment->crtc_count; i++) {
            if ((request->possible_crtcs & choices[choice]) >> i & 1 && !assignment->owners[i])
                return take(assignment, request, i);
        }
    }
    return false;
}

/* Takes a CRTC whose owner can move to another. `tried` keeps the search from going in circles. */
static bool take_by_moving(struct assignment *assignment, struct crtc_request *request,
                           uint32_t *tried) {
    for (int i = 0; i < assignment->crtc_count; i++) {
        if (!((request->possible_crtcs & ~*tried) >> i & 1))
            continue;
        *tried |= 1U << i;
        struct crtc_request *owner = assignment->owners[i];
        if (!owner || take_free(assignment, owner) || take_by_moving(assignment, owner, tried))
            return take(assignment, request, i);
    }
    return false;
}

void crtcs_assign(struct crtc_request *requests, int request_count, int crtc_count) {
    struct assignment assignment = {.crtc_count = MIN(crtc_count, MAX_CRTCS)};
    for (int i = 0; i < request_count; i++) {
        requests[i].crtc_index = -1;
        assignment.in_use |= requests[i].is_wanted ? requests[i].current_crtcs : 0;
    }
    for (int rank = 0; rank < 4; rank++) {
        for (struct crtc_request *request = requests; request < requests + request_count;
             request++) {
            if (!request->is_wanted || rank_of(request) != rank ||
                lacks_encoder(&assignment, request->connector))
                continue;
            uint32_t tried = 0;
            /* A move makes a display blink, which one that may not be there does not justify. */
            if (!take_free(&assignment, request) && connector_is_certain(request->connector))
                take_by_moving(&assignment, request, &tried);
        }
    }
}
