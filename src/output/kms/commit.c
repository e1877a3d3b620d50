#include "output/kms/commit.h"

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

bool commit_find_properties(struct pipeline *pipeline) {
    static const char *const names[PLANE_PROPERTIES] = {"FB_ID",  "CRTC_ID", "SRC_X",  "SRC_Y",
                                                        "SRC_W",  "SRC_H",   "CRTC_X", "CRTC_Y",
                                                        "CRTC_W", "CRTC_H"};
    if (!pipeline->plane)
        return false;
    for (int i = 0; i < PLANE_PROPERTIES; i++) {
        pipeline->plane_properties[i] =
            property_find(pipeline->fd, pipeline->plane, DRM_MODE_OBJECT_PLANE, names[i], NULL);
        if (!pipeline->plane_properties[i])
            return false;
    }
    pipeline->damage_property = property_find(pipeline->fd, pipeline->plane, DRM_MODE_OBJECT_PLANE,
                                              "FB_DAMAGE_CLIPS", NULL);
    return true;
}

static uint32_t object_of(const struct pipeline *pipeline, const struct setting *setting) {
    if (setting->object_type == DRM_MODE_OBJECT_CONNECTOR)
        return pipeline->connector;
    return setting->object_type == DRM_MODE_OBJECT_CRTC ? pipeline->crtc : pipeline->plane;
}

/* The property's id, or 0 if it is absent or already right. */
static uint32_t property_to_change(const struct pipeline *pipeline, const struct setting *setting) {
    uint64_t value = 0;
    uint32_t id = property_find(pipeline->fd, object_of(pipeline, setting), setting->object_type,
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

int commit_atomic_modeset(const struct pipeline *pipeline, uint32_t framebuffer) {
    int fd = pipeline->fd;
    uint32_t blob = 0;
    int result = drmModeCreatePropertyBlob(fd, &pipeline->mode, sizeof pipeline->mode, &blob);
    if (result < 0)
        return result;
    uint64_t width = pipeline->mode.hdisplay, height = pipeline->mode.vdisplay;
    const uint64_t values[PLANE_PROPERTIES] = {
        [PLANE_FB] = framebuffer,    [PLANE_CRTC] = pipeline->crtc,
        [PLANE_SRC_W] = width << 16, [PLANE_SRC_H] = height << 16,
        [PLANE_W] = width,           [PLANE_H] = height,
    };
    drmModeAtomicReq *request = drmModeAtomicAlloc();
    for (int i = 0; i < PLANE_PROPERTIES; i++)
        drmModeAtomicAddProperty(request, pipeline->plane, pipeline->plane_properties[i],
                                 values[i]);
    add_crtc(request, fd, pipeline->crtc, blob, pipeline->connector);
    for (size_t i = 0; i < G_N_ELEMENTS(settings); i++) {
        uint32_t id = property_to_change(pipeline, &settings[i]);
        if (id)
            drmModeAtomicAddProperty(request, object_of(pipeline, &settings[i]), id,
                                     settings[i].value);
    }
    result = drmModeAtomicCommit(fd, request, DRM_MODE_ATOMIC_ALLOW_MODESET, NULL);
    drmModeAtomicFree(request);
    drmModeDestroyPropertyBlob(fd, blob);
    return result;
}

/* For drivers that have a gamma table but no property for it. */
static void reset_legacy_gamma(const struct pipeline *pipeline) {
    int fd = pipeline->fd;
    g_autoptr(drmModeCrtc) crtc = drmModeGetCrtc(fd, pipeline->crtc);
    if (!crtc || crtc->gamma_size < 2 ||
        property_find(fd, pipeline->crtc, DRM_MODE_OBJECT_CRTC, "GAMMA_LUT", NULL))
        return;
    uint16_t *ramp = g_new(uint16_t, crtc->gamma_size);
    for (int i = 0; i < crtc->gamma_size; i++)
        ramp[i] = (uint16_t)((int64_t)i * UINT16_MAX / (crtc->gamma_size - 1));
    drmModeCrtcSetGamma(fd, pipeline->crtc, crtc->gamma_size, ramp, ramp, ramp);
    g_free(ramp);
}

int commit_legacy_modeset(const struct pipeline *pipeline, uint32_t framebuffer) {
    int fd = pipeline->fd;
    /* A setting that is refused must not cost the picture. */
    for (size_t i = 0; i < G_N_ELEMENTS(settings); i++) {
        const struct setting *setting = &settings[i];
        uint32_t id = property_to_change(pipeline, setting);
        if (id)
            drmModeObjectSetProperty(fd, object_of(pipeline, setting), setting->object_type, id,
                                     setting->value);
    }
    uint32_t connector = pipeline->connector;
    drmModeModeInfo mode = pipeline->mode;
    int result = drmModeSetCrtc(fd, pipeline->crtc, framebuffer, 0, 0, &connector, 1, &mode);
    if (result == 0)
        reset_legacy_gamma(pipeline);
    return result;
}

int commit_turn_off_crtc(int fd, uint32_t crtc) {
    return drmModeSetCrtc(fd, crtc, 0, 0, 0, NULL, 0, NULL);
}

/* The legacy call locks the whole card while it waits, which would stop the other displays' flips.
 */
int commit_turn_off(const struct pipeline *pipeline, bool atomic) {
    if (!atomic)
        return commit_turn_off_crtc(pipeline->fd, pipeline->crtc);
    int fd = pipeline->fd;
    drmModeAtomicReq *request = drmModeAtomicAlloc();
    drmModeAtomicAddProperty(request, pipeline->plane, pipeline->plane_properties[PLANE_FB], 0);
    drmModeAtomicAddProperty(request, pipeline->plane, pipeline->plane_properties[PLANE_CRTC], 0);
    add_crtc(request, fd, pipeline->crtc, 0, 0);
    int result = drmModeAtomicCommit(fd, request, DRM_MODE_ATOMIC_ALLOW_MODESET, NULL);
    drmModeAtomicFree(request);
    return result == 0 ? 0 : commit_turn_off_crtc(pipeline->fd, pipeline->crtc);
}

void commit_restore(const struct pipeline *pipeline, const drmModeCrtc *saved) {
    if (!saved || !saved->mode_valid || !saved->buffer_id)
        return;
    uint32_t connector = pipeline->connector;
    drmModeModeInfo mode = saved->mode;
    drmModeSetCrtc(pipeline->fd, pipeline->crtc, saved->buffer_id, saved->x, saved->y, &connector,
                   1, &mode);
}

/* Returns the blob to destroy after the commit, or 0. With none, all of the frame is sent. */
static uint32_t add_damage(drmModeAtomicReq *request, const struct flip *flip) {
    const struct pipeline *pipeline = flip->pipeline;
    struct rect damage = flip->damage;
    struct drm_mode_rect clip = {.x1 = damage.x,
                                 .y1 = damage.y,
                                 .x2 = damage.x + damage.width,
                                 .y2 = damage.y + damage.height};
    uint32_t blob = 0;
    if (!pipeline->damage_property ||
        drmModeCreatePropertyBlob(pipeline->fd, &clip, sizeof clip, &blob) < 0)
        return 0;
    drmModeAtomicAddProperty(request, pipeline->plane, pipeline->damage_property, blob);
    return blob;
}

static int atomic_flips(const struct flip *flips, int count, void *event_data) {
    int fd = flips->pipeline->fd;
    uint32_t *blobs = g_new(uint32_t, count);
    drmModeAtomicReq *request = drmModeAtomicAlloc();
    for (int i = 0; i < count; i++) {
        const struct pipeline *pipeline = flips[i].pipeline;
        drmModeAtomicAddProperty(request, pipeline->plane, pipeline->plane_properties[PLANE_FB],
                                 flips[i].framebuffer);
        blobs[i] = add_damage(request, &flips[i]);
    }
    int result = drmModeAtomicCommit(
        fd, request, DRM_MODE_ATOMIC_NONBLOCK | DRM_MODE_PAGE_FLIP_EVENT, event_data);
    drmModeAtomicFree(request);
    for (int i = 0; i < count; i++) {
        if (blobs[i])
            drmModeDestroyPropertyBlob(fd, blobs[i]);
    }
    g_free(blobs);
    return result;
}

void commit_flips(struct flip *flips, int count, void *event_data) {
    bool together = count > 1;
    for (int i = 0; i < count; i++)
        together = together && flips[i].atomic;
    if (together && atomic_flips(flips, count, event_data) == 0)
        return;
    /* A commit fails as a whole, so one by one is the way to keep a fault to its own display. */
    for (struct flip *flip = flips; flip < flips + count; flip++) {
        flip->result =
            flip->atomic ? atomic_flips(flip, 1, event_data)
                         : drmModePageFlip(flip->pipeline->fd, flip->pipeline->crtc,
                                           flip->framebuffer, DRM_MODE_PAGE_FLIP_EVENT, event_data);
    }
}
