/* Chooses among the modes that a display offers. */
#pragma once

#include "output/kms/properties.h"
#include "output/output.h"

/* A mode that could not be set. */
struct refusal {
    uint32_t connector;
    drmModeModeInfo mode;
};

struct mode mode_from_drm(const drmModeModeInfo *mode);
/* NULL if there is none. `larger` is set if the default passes over the panel's own mode. */
const drmModeModeInfo *modes_choose(const drmModeConnector *connector, struct mode wanted,
                                    const GArray *refusals, struct mode *larger);
