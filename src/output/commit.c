/* Puts a framebuffer on screen, by atomic commit or by the legacy calls. */
#include "output/kms.h"

#define CONTENT_TYPE_GRAPHICS 1

/* The card keeps these from whichever program had it last. Each is set where it exists. */
static const struct setting {
    uint32_t object_type;
    const char *name;
    uint64_t value;
} settings[] = {
    /* Our pixels have no more, and 12 bits need half as much again of the cable. */
    {DRM_MODE_OBJECT_CONNECTOR, "max bpc", 8},
    {DRM_MODE_OBJECT_CONNECTOR, "Colorspace", 0},
    {DRM_MODE_OBJECT_CONNECTOR, "HDR_OUTPUT_METADATA", 0},
    /* It asks a television not to filter the picture. */
    {DRM_MODE_OBJECT_CONNECTOR, "content type", CONTENT_TYPE_GRAPHICS},
    {DRM_MODE_OBJECT_CONNECTOR, "link-status", DRM_MODE_LINK_STATUS_GOOD},
    {DRM_MODE_OBJECT_CRTC, "DEGAMMA_LUT", 0},
    {DRM_MODE_OBJECT_CRTC, "CTM", 0},
    {DRM_MODE_OBJECT_CRTC, "GAMMA_LUT", 0},
    /* The console turns its plane for a panel mounted upside down, and we turn the pixels. */
    {DRM_MODE_OBJECT_PLANE, "rotation", DRM_MODE_ROTATE_0},
};

void commit_find_properties(struct head *head) {
    static const char *const names[PLANE_PROPERTIES] = {"FB_ID",  "CRTC_ID", "SRC_X",  "SRC_Y",
                                                        "SRC_W",  "SRC_H",   "CRTC_X", "CRTC_Y",
                                                        "CRTC_W", "CRTC_H"};
    int fd = head->card->fd;
    head->atomic = head->card->atomic && head->plane;
    for (int i = 0; head->atomic && i < PLANE_PROPERTIES; i++) {
        head->plane_properties[i] =
            property_find(fd, head->plane, DRM_MODE_OBJECT_PLANE, names[i], NULL);
        head->atomic = head->plane_properties[i] != 0;
    }
    if (head->atomic)
        head->damage_property =
            property_find(fd, head->plane, DRM_MODE_OBJECT_PLANE, "FB_DAMAGE_CLIPS", NULL);
}

static uint32_t object_of(const struct head *head, const struct setting *setting) {
    if (setting->object_type == DRM_MODE_OBJECT_CONNECTOR)
        return head->connector;
    return setting->object_type == DRM_MODE_OBJECT_CRTC ? head->crtc : head->plane;
}

/* The property's id, or 0 if it is absent or already right. */
static uint32_t property_to_change(const struct head *head, const struct setting *setting) {
    uint64_t value = 0;
    uint32_t id = property_find(head->card->fd, object_of(head, setting), setting->object_type,
                                setting->name, &value);
    return value == setting->value ? 0 : id;
}

static void add_named(drmModeAtomicReq *request, int fd, uint32_t object, uint32_t type,
                      const char *name, uint64_t value) {
    uint32_t id = property_find(fd, object, type, name, NULL);
    if (id)
        drmModeAtomicAddProperty(request, object, id, value);
}

/* With a `mode` of 0 the CRTC goes off. The console may have left other connectors on it. */
static void add_crtc(drmModeAtomicReq *request, int fd, uint32_t crtc, uint32_t mode,
                     uint32_t connector) {
    add_named(request, fd, crtc, DRM_MODE_OBJECT_CRTC, "MODE_ID", mode);
    add_named(request, fd, crtc, DRM_MODE_OBJECT_CRTC, "ACTIVE", mode != 0);
    g_autoptr(drmModeRes) resources = drmModeGetResources(fd);
    for (int i = 0; resources && i < resources->count_connectors; i++) {
        uint32_t each = resources->connectors[i];
        uint64_t current = 0;
        uint32_t id = property_find(fd, each, DRM_MODE_OBJECT_CONNECTOR, "CRTC_ID", &current);
        if (each == connector || current == crtc)
            drmModeAtomicAddProperty(request, each, id, each == connector ? crtc : 0);
    }
}

int commit_atomic_modeset(const struct head *head, uint32_t framebuffer) {
    int fd = head->card->fd;
    uint32_t blob = 0;
    int result = drmModeCreatePropertyBlob(fd, &head->mode, sizeof head->mode, &blob);
    if (result < 0)
        return result;
    uint64_t width = head->mode.hdisplay, height = head->mode.vdisplay;
    const uint64_t values[PLANE_PROPERTIES] = {
        [PLANE_FB] = framebuffer,     [PLANE_CRTC] = head->crtc, [PLANE_SRC_W] = width << 16,
        [PLANE_SRC_H] = height << 16, [PLANE_W] = width,         [PLANE_H] = height,
    };
    drmModeAtomicReq *request = drmModeAtomicAlloc();
    for (int i = 0; i < PLANE_PROPERTIES; i++)
        drmModeAtomicAddProperty(request, head->plane, head->plane_properties[i], values[i]);
    add_crtc(request, fd, head->crtc, blob, head->connector);
    for (size_t i = 0; i < G_N_ELEMENTS(settings); i++) {
        uint32_t id = property_to_change(head, &settings[i]);
        if (id)
            drmModeAtomicAddProperty(request, object_of(head, &settings[i]), id, settings[i].value);
    }
    result = drmModeAtomicCommit(fd, request, DRM_MODE_ATOMIC_ALLOW_MODESET, NULL);
    drmModeAtomicFree(request);
    drmModeDestroyPropertyBlob(fd, blob);
    return result;
}

/* For drivers that have a gamma table but no property for it. */
static void reset_legacy_gamma(const struct head *head) {
    int fd = head->card->fd;
    g_autoptr(drmModeCrtc) crtc = drmModeGetCrtc(fd, head->crtc);
    if (!crtc || crtc->gamma_size < 2 ||
        property_find(fd, head->crtc, DRM_MODE_OBJECT_CRTC, "GAMMA_LUT", NULL))
        return;
    uint16_t *ramp = g_new(uint16_t, crtc->gamma_size);
    for (int i = 0; i < crtc->gamma_size; i++)
        ramp[i] = (uint16_t)((int64_t)i * UINT16_MAX / (crtc->gamma_size - 1));
    drmModeCrtcSetGamma(fd, head->crtc, crtc->gamma_size, ramp, ramp, ramp);
    g_free(ramp);
}

int commit_legacy_modeset(const struct head *head, uint32_t framebuffer) {
    int fd = head->card->fd;
    /* A setting that is refused must not cost the picture. */
    for (size_t i = 0; i < G_N_ELEMENTS(settings); i++) {
        const struct setting *setting = &settings[i];
        uint32_t id = property_to_change(head, setting);
        if (id)
            drmModeObjectSetProperty(fd, object_of(head, setting), setting->object_type, id,
                                     setting->value);
    }
    uint32_t connector = head->connector;
    drmModeModeInfo mode = head->mode;
    int result = drmModeSetCrtc(fd, head->crtc, framebuffer, 0, 0, &connector, 1, &mode);
    if (result == 0)
        reset_legacy_gamma(head);
    return result;
}

int commit_turn_off_crtc(const struct card *card, uint32_t crtc) {
    return drmModeSetCrtc(card->fd, crtc, 0, 0, 0, NULL, 0, NULL);
}

/* The legacy call locks the whole card while it waits, which would stop the other heads' flips. */
int commit_turn_off(const struct head *head, bool atomic) {
    if (!atomic)
        return commit_turn_off_crtc(head->card, head->crtc);
    int fd = head->card->fd;
    drmModeAtomicReq *request = drmModeAtomicAlloc();
    drmModeAtomicAddProperty(request, head->plane, head->plane_properties[PLANE_FB], 0);
    drmModeAtomicAddProperty(request, head->plane, head->plane_properties[PLANE_CRTC], 0);
    add_crtc(request, fd, head->crtc, 0, 0);
    int result = drmModeAtomicCommit(fd, request, DRM_MODE_ATOMIC_ALLOW_MODESET, NULL);
    drmModeAtomicFree(request);
    return result == 0 ? 0 : commit_turn_off_crtc(head->card, head->crtc);
}

/* Returns the blob to destroy after the commit, or 0. With none, all of the frame is sent. */
static uint32_t add_damage(drmModeAtomicReq *request, const struct flip *flip) {
    const struct head *head = flip->head;
    struct rect damage = flip->damage;
    struct drm_mode_rect clip = {.x1 = damage.x,
                                 .y1 = damage.y,
                                 .x2 = damage.x + damage.width,
                                 .y2 = damage.y + damage.height};
    uint32_t blob = 0;
    if (!head->damage_property ||
        drmModeCreatePropertyBlob(head->card->fd, &clip, sizeof clip, &blob) < 0)
        return 0;
    drmModeAtomicAddProperty(request, head->plane, head->damage_property, blob);
    return blob;
}

static int atomic_flips(const struct flip *flips, int count) {
    struct card *card = flips->head->card;
    uint32_t *blobs = g_new(uint32_t, count);
    drmModeAtomicReq *request = drmModeAtomicAlloc();
    for (int i = 0; i < count; i++) {
        const struct head *head = flips[i].head;
        drmModeAtomicAddProperty(request, head->plane, head->plane_properties[PLANE_FB],
                                 flips[i].framebuffer);
        blobs[i] = add_damage(request, &flips[i]);
    }
    int result = drmModeAtomicCommit(card->fd, request,
                                     DRM_MODE_ATOMIC_NONBLOCK | DRM_MODE_PAGE_FLIP_EVENT, card);
    drmModeAtomicFree(request);
    for (int i = 0; i < count; i++) {
        if (blobs[i])
            drmModeDestroyPropertyBlob(card->fd, blobs[i]);
    }
    g_free(blobs);
    return result;
}

void commit_flips(struct flip *flips, int count) {
    bool together = count > 1;
    for (int i = 0; i < count; i++)
        together = together && flips[i].atomic;
    if (together && atomic_flips(flips, count) == 0)
        return;
    /* A commit fails as a whole, so one by one is the way to keep a fault to its own head. */
    for (struct flip *flip = flips; flip < flips + count; flip++) {
        struct card *card = flip->head->card;
        flip->result = flip->atomic ? atomic_flips(flip, 1)
                                    : drmModePageFlip(card->fd, flip->head->crtc, flip->framebuffer,
                                                      DRM_MODE_PAGE_FLIP_EVENT, card);
    }
}
