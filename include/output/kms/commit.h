/* Puts a framebuffer on screen, by atomic commit or by the legacy calls. */
#pragma once

#include "base/rect.h"
#include "output/kms/properties.h"

enum plane_property {
    PLANE_FB,
    PLANE_CRTC,
    PLANE_SRC_X,
    PLANE_SRC_Y,
    PLANE_SRC_W,
    PLANE_SRC_H,
    PLANE_X,
    PLANE_Y,
    PLANE_W,
    PLANE_H,
    PLANE_PROPERTIES
};

/* The way from a framebuffer to one display. It does not change, so any thread may read it. */
struct pipeline {
    int fd; /* of the card */
    uint32_t connector, crtc, plane;
    drmModeModeInfo mode;
    uint32_t plane_properties[PLANE_PROPERTIES];
    uint32_t damage_property; /* 0 if the driver has no use for it */
};

/* Returns whether it has all that an atomic commit needs. */
bool commit_find_properties(struct pipeline *pipeline);

/* The rest can block, and so are for the committer's threads. A result is 0 or a negative errno. */

int commit_atomic_modeset(const struct pipeline *pipeline, uint32_t framebuffer);
int commit_legacy_modeset(const struct pipeline *pipeline, uint32_t framebuffer);
int commit_turn_off(const struct pipeline *pipeline, bool atomic);
int commit_turn_off_crtc(int fd, uint32_t crtc);
/* Brings back what the CRTC showed before, if anything. `saved` may be NULL. */
void commit_restore(const struct pipeline *pipeline, const drmModeCrtc *saved);

struct flip {
    const struct pipeline *pipeline;
    uint32_t framebuffer;
    struct rect damage;
    bool atomic;
    int result;
};

/* All are of one card. `event_data` comes back with their events. */
void commit_flips(struct flip *flips, int count, void *event_data);
