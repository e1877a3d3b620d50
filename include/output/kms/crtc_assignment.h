/* Shares a card's CRTCs out among the connectors that want one. */
#pragma once

#include "output/kms/properties.h"

struct crtc_request {
    const drmModeConnector *connector;
    bool is_wanted;                         /* false if it is to stay dark */
    bool is_playing;                        /* it has an output now */
    uint32_t possible_crtcs, current_crtcs; /* masks of indices */
    int crtc_index;                         /* the answer; -1 if it gets none */
};

void crtcs_assign(struct crtc_request *requests, int request_count, int crtc_count);
