/* KMS: cards, and a head for each of their connected connectors. */
#pragma once

#include "output/display.h"

#include <xf86drm.h>
#include <xf86drmMode.h>

G_DEFINE_AUTOPTR_CLEANUP_FUNC(drmModeRes, drmModeFreeResources)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(drmModeConnector, drmModeFreeConnector)

struct card {
    char *path;
    int fd;
    bool atomic;
    bool lost; /* it has gone, or another program has it */
    const struct audience *audience;
    sd_event_source *events;
    sd_event_source *review; /* the backend's timer, to set when the card needs looking at */
    GPtrArray *heads;
    GArray *refusals; /* modes that could not be set since the last probe */
};

struct refusal {
    uint32_t connector;
    drmModeModeInfo mode;
};

enum card_result { CARD_OPENED, CARD_NOT_KMS, CARD_UNAVAILABLE };

/* card.c */
enum card_result card_open(struct card **card, const char *path, const struct audience *audience,
                           sd_event_source *review, GError **error);
/* Adds and removes heads. `probe` asks the connectors afresh, which can block and flicker. */
void card_update(struct card *card, bool probe);
void card_read_events(struct card *card);
void card_destroy(struct card *card);

/* head.c */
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

struct head {
    struct display display;
    struct card *card;
    uint32_t connector, crtc, plane;
    drmModeModeInfo mode;
    struct dumb_buffer {
        uint32_t handle, id;
        uint64_t size;
    } dumbs[2];
    uint32_t plane_properties[PLANE_PROPERTIES];
    drmModeCrtc *saved;
    bool atomic, lit, flipping, refused;
    int failed_modesets;
};

struct head_plan {
    const drmModeConnector *connector;
    uint32_t crtc;
    int crtc_index;
    const drmModeModeInfo *mode;
    struct mode larger_mode;
};

struct head *head_create(struct card *card, const struct head_plan *plan, GError **error);
/* With `restore`, what was on the connector before comes back. */
void head_destroy(struct head *head, bool restore);

/* commit.c: these return 0 or a negative errno. */
void commit_find_properties(struct head *head);
int commit_modeset(struct head *head, uint32_t framebuffer);
int commit_flip(struct head *head, uint32_t framebuffer);

/* modes.c */
struct mode mode_from_drm(const drmModeModeInfo *mode);
/* NULL if there is none. `larger` is set if the default passes over the panel's own mode. */
const drmModeModeInfo *modes_choose(const drmModeConnector *connector, struct mode wanted,
                                    const GArray *refusals, struct mode *larger);

/* properties.c. Returns the property's id, or 0. `value` may be NULL. */
uint32_t property_find(int fd, uint32_t object, uint32_t type, const char *name, uint64_t *value);
/* The caller frees it. */
char *connector_name(const drmModeConnector *connector);
int connector_rotation(int fd, const drmModeConnector *connector);
