/* KMS: cards, and a head for each of their connected connectors. */
#pragma once

#include "output/committer.h"
#include "output/display.h"

#include <xf86drm.h>
#include <xf86drmMode.h>

G_DEFINE_AUTOPTR_CLEANUP_FUNC(drmModeRes, drmModeFreeResources)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(drmModeConnector, drmModeFreeConnector)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(drmModeCrtc, drmModeFreeCrtc)

struct card {
    char *path;
    int fd;
    bool atomic;
    bool lost; /* it has gone, or another program has it */
    const struct output_context *context;
    sd_event_source *events;
    sd_event_source *review;       /* the backend's timer, to set when the card needs looking at */
    bool wants_review, must_probe; /* an update was put off until the committer is idle */
    struct committer *committer;
    sd_event_source *flip_timer; /* ends a frame's wait for another head's */
    usec last_modeset;
    GPtrArray *saved_crtcs; /* as they were found, by index */
    GPtrArray *heads;
    GArray *refusals; /* modes that could not be set since the last probe */
};

struct refusal {
    uint32_t connector;
    drmModeModeInfo mode;
};

enum card_result { CARD_OPENED, CARD_NOT_KMS, CARD_UNAVAILABLE };

/* card.c */
enum card_result card_open(struct card **card, const char *path,
                           const struct output_context *context, sd_event_source *review,
                           GError **error);
/* Adds and removes heads, or sets the review timer later if the card is busy. `probe` asks the
 * connectors afresh, which can block and flicker. */
void card_update(struct card *card, bool probe);
void card_read_events(struct card *card);
/* Removes the heads and gives the console back. False until that is done and the card can be
 * destroyed without waiting, which sets the review timer. */
bool card_release(struct card *card);
void card_destroy(struct card *card);

/* connectors.c. The committer must be idle and paused. */
void connectors_update(struct card *card, const drmModeRes *resources, bool probe);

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
    uint32_t damage_property; /* 0 if the driver has no use for it */
    const drmModeCrtc *saved;

    /* The committer's threads read only what is above, which does not change. */
    bool atomic;
    bool lit; /* it shows our mode, so a flip will do */
    bool has_shown, refused, removed;
    bool must_turn_off, has_modeset_job;
    int failures; /* since a flip last completed */

    /* The frame on its way to the screen. */
    enum { FRAME_NONE, FRAME_READY, FRAME_IN_MODESET, FRAME_IN_FLIP } frame;
    uint32_t framebuffer;
    struct rect damage, last_change;
    bool waits_a_refresh;
    int flip_jobs;
    usec flip_sent_at;
};

struct head_plan {
    drmModeConnector *connector;
    struct head *head; /* the one that it has now, if any */
    struct mode wanted, larger_mode;
    const drmModeModeInfo *mode;            /* NULL if it is to stay dark */
    uint32_t possible_crtcs, current_crtcs; /* masks of indices */
    int crtc_index;                         /* -1 if it gets none */
    uint32_t crtc;
};

struct head *head_create(struct card *card, const struct head_plan *plan, GError **error);
/* The output goes at once, and the rest when the card allows. With `restore`, what was on the
 * connector before comes back; otherwise it goes off. */
void head_remove(struct head *head, bool restore);

/* assign.c */
/* False if there may well be no display on it, whatever its status says. */
bool connector_is_certain(const drmModeConnector *connector);
/* Sets each `crtc_index`. */
void assign_crtcs(struct head_plan *plans, int plan_count, int crtc_count);

/* scanout.c */
extern const struct display_calls scanout_calls;
/* The next frame turns the CRTC off and on. */
void scanout_restart(struct head *head);
void scanout_flip_sent(struct head *head, int result);
void scanout_flipped(struct head *head, usec at);

/* flips.c: sends the frames that are ready, but for those that wait for another head's. */
void flips_send(struct card *card);

/* commit.c. A result is 0 or a negative errno. All but the first can block, and so are for the
 * committer's threads. */
struct flip {
    struct head *head;
    uint32_t framebuffer;
    struct rect damage;
    bool atomic;
    int result;
};

void commit_find_properties(struct head *head);
int commit_atomic_modeset(const struct head *head, uint32_t framebuffer);
int commit_legacy_modeset(const struct head *head, uint32_t framebuffer);
int commit_turn_off(const struct head *head, bool atomic);
int commit_turn_off_crtc(const struct card *card, uint32_t crtc);
void commit_flips(struct flip *flips, int count);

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
