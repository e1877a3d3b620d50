/* The kernel's side of a stand-in card. The device is a FIFO that carries its flip events, and each
 * buffer is a file. Its quirks:
 *
 *   connectors     their types, such as "Composite HDMI-A"; one HDMI-A by default
 *   crtcs          how many; one for each connector by default
 *   render_only, no_atomic, atomic_refuses, held, rgb565     switches
 *   padding        bytes added to the pitch
 *   widest         a wider mode cannot be set
 *   serial         a commit waits for the one before it on any CRTC, as on vc4
 *   semaphore      even a non-blocking commit's call waits for that, as on vc4 in Linux 5.10
 *   uploads        a display has memory of its own, to which only the damage is sent
 *   leftovers      the last master left HDR and colour correction on
 *   timeout        milliseconds of each of the kernel's waits for a stuck flip; 10 s by default
 *
 * These are for the first connector, and with "2" or "3" after the name for the others:
 *
 *   modes          "WxH@Hz ...", with i after an interlaced one and * after the preferred one; none
 *                  is unplugged
 *   unknown        its status is unknown
 *   possible       the mask of CRTCs that can drive it; all by default
 *   encoder        the number of the connector whose encoder it shares
 *   console        the number of the CRTC on which the console shows; by default the first free one
 *   bad_link       the link fails when this is switched on
 *   orientation    the value of "panel orientation"
 *   phase          microseconds by which its vblanks are later
 *   fail           the errno of every commit that gives it a picture
 *   busy           so many flips in all fail with EBUSY
 *   lose           so many flips in all are shown, but send no event
 *   stick          so many flips in all never complete, nor any after until the CRTC has been off
 */
#pragma once

#include "output/standin.h"

#include <xf86drm.h>
#include <xf86drmMode.h>

enum { MAX_OUTPUTS = 3, MAX_BUFFERS = 200, CONSOLE_BUFFER = MAX_BUFFERS };

/* An object's id is one of these plus its index. Each CRTC has one plane. */
enum { CONNECTOR = 10, CRTC = 20, PLANE = 30, ENCODER = 40 };

enum property {
    /* Planes. */
    FB_ID = 1,
    SRC_X,
    SRC_Y,
    SRC_W,
    SRC_H,
    CRTC_X,
    CRTC_Y,
    CRTC_W,
    CRTC_H,
    TYPE,
    FB_DAMAGE_CLIPS,
    /* Planes and connectors. */
    CRTC_ID,
    /* Connectors. */
    LINK_STATUS,
    ORIENTATION,
    MAX_BPC,
    CONTENT_TYPE,
    COLORSPACE,
    HDR_OUTPUT_METADATA,
    /* CRTCs. */
    MODE_ID,
    ACTIVE,
    GAMMA_LUT,
    DEGAMMA_LUT,
    CTM,
    PROPERTY_COUNT
};

struct state {
    uint64_t values[ENCODER][PROPERTY_COUNT]; /* by object */
    drmModeModeInfo modes[MAX_OUTPUTS];       /* by CRTC */
};

struct change {
    uint32_t object, property;
    uint64_t value;
};

struct buffer {
    uint32_t width, height, pitch, bits;
};

struct card {
    const char *name;
    int events; /* the FIFO */
    int connector_count, crtc_count;
    uint32_t connector_types[MAX_OUTPUTS];
    struct state state;
    struct flip {
        bool pending, stuck, sends_event;
        gint64 lands_at;
        struct drm_mode_rect damage;
        void *data;
    } flips[MAX_OUTPUTS];
    bool hung[MAX_OUTPUTS], link_was_bad[MAX_OUTPUTS];
    int busy[MAX_OUTPUTS], lost[MAX_OUTPUTS], stuck[MAX_OUTPUTS]; /* counts, by connector */
    uint32_t locked; /* the CRTCs that a commit holds while it waits for a stuck flip */
};

struct flip_event {
    gint64 at;
    uint32_t crtc;
    void *data;
};

extern struct buffer buffers[MAX_BUFFERS];

/* Everything here happens under one lock, which a `locked_card` holds until its scope ends. */
struct card *card_lock(int fd);
void card_unlock(struct card **card);
#define locked_card __attribute__((cleanup(card_unlock))) struct card *
/* Waits as a call does that needs the kernel's locks for those CRTCs. */
void card_wait_for_locks(struct card *card, uint32_t crtcs);
#define ALL_CRTCS UINT32_MAX

char *connector_quirk_text(const struct card *card, int connector, const char *name);
int connector_quirk(const struct card *card, int connector, const char *name);
uint32_t connector_type_id(const struct card *card, int connector);
uint32_t connector_possible_crtcs(const struct card *card, int connector);
uint32_t connector_encoder(const struct card *card, int connector);
/* 0 while it is off. */
gint64 crtc_last_vblank(const struct card *card, int crtc);

uint32_t blob_create(const void *data, size_t size);
void blob_destroy(uint32_t id);

/* Takes the flags of an atomic commit, and returns 0 or a negative errno. */
int card_commit(struct card *card, const GArray *changes, uint32_t flags, bool legacy, void *data);
