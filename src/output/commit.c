/* Puts a framebuffer on screen, by atomic commit or by the legacy calls. */
#include "base/log.h"
#include "output/kms.h"

#include <errno.h>

void commit_find_properties(struct head *head) {
    static const char *const names[PLANE_PROPERTIES] = {"FB_ID",  "CRTC_ID", "SRC_X",  "SRC_Y",
                                                        "SRC_W",  "SRC_H",   "CRTC_X", "CRTC_Y",
                                                        "CRTC_W", "CRTC_H"};
    head->atomic = head->card->atomic && head->plane;
    for (int i = 0; head->atomic && i < PLANE_PROPERTIES; i++) {
        head->plane_properties[i] =
            property_find(head->card->fd, head->plane, DRM_MODE_OBJECT_PLANE, names[i], NULL);
        head->atomic = head->plane_properties[i] != 0;
    }
}

static void add_named(drmModeAtomicReq *request, int fd, uint32_t object, uint32_t type,
                      const char *name, uint64_t value) {
    uint32_t id = property_find(fd, object, type, name, NULL);
    if (id)
        drmModeAtomicAddProperty(request, object, id, value);
}

/* The console may have left another connector on our CRTC. */
static void route_connectors(drmModeAtomicReq *request, const struct head *head) {
    int fd = head->card->fd;
    g_autoptr(drmModeRes) resources = drmModeGetResources(fd);
    for (int i = 0; resources && i < resources->count_connectors; i++) {
        uint32_t connector = resources->connectors[i];
        uint64_t crtc = 0;
        uint32_t id = property_find(fd, connector, DRM_MODE_OBJECT_CONNECTOR, "CRTC_ID", &crtc);
        if (connector == head->connector || crtc == head->crtc)
            drmModeAtomicAddProperty(request, connector, id,
                                     connector == head->connector ? head->crtc : 0);
    }
    add_named(request, fd, head->connector, DRM_MODE_OBJECT_CONNECTOR, "link-status",
              DRM_MODE_LINK_STATUS_GOOD);
}

static int atomic_modeset(const struct head *head, uint32_t framebuffer) {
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
    /* The console turns its plane for a panel that is mounted upside down, and we turn the pixels.
     */
    add_named(request, fd, head->plane, DRM_MODE_OBJECT_PLANE, "rotation", DRM_MODE_ROTATE_0);
    add_named(request, fd, head->crtc, DRM_MODE_OBJECT_CRTC, "MODE_ID", blob);
    add_named(request, fd, head->crtc, DRM_MODE_OBJECT_CRTC, "ACTIVE", 1);
    route_connectors(request, head);
    result = drmModeAtomicCommit(fd, request, DRM_MODE_ATOMIC_ALLOW_MODESET, NULL);
    drmModeAtomicFree(request);
    drmModeDestroyPropertyBlob(fd, blob);
    return result;
}

int commit_modeset(struct head *head, uint32_t framebuffer) {
    int refusal = head->atomic ? atomic_modeset(head, framebuffer) : -ENOTSUP;
    if (refusal == 0)
        return 0;
    int result = drmModeSetCrtc(head->card->fd, head->crtc, framebuffer, 0, 0, &head->connector, 1,
                                &head->mode);
    if (result == 0 && head->atomic) {
        log_info("%s: atomic mode setting was refused (%s); using the legacy calls",
                 head->display.output.name, g_strerror(-refusal));
        head->atomic = false;
    }
    return result;
}

int commit_flip(struct head *head, uint32_t framebuffer) {
    struct card *card = head->card;
    if (!head->atomic)
        return drmModePageFlip(card->fd, head->crtc, framebuffer, DRM_MODE_PAGE_FLIP_EVENT, card);
    drmModeAtomicReq *request = drmModeAtomicAlloc();
    drmModeAtomicAddProperty(request, head->plane, head->plane_properties[PLANE_FB], framebuffer);
    int result = drmModeAtomicCommit(card->fd, request,
                                     DRM_MODE_ATOMIC_NONBLOCK | DRM_MODE_PAGE_FLIP_EVENT, card);
    drmModeAtomicFree(request);
    return result;
}
