/* One connector: its plane and its buffers. */
#include "base/problem.h"
#include "output/kms.h"

#include <drm_fourcc.h>
#include <errno.h>
#include <sys/mman.h>

static const struct format {
    uint32_t fourcc, bits;
    enum pixel_format format;
} formats[] = {
    {DRM_FORMAT_XRGB8888, 32, PIXEL_XRGB8888}, {DRM_FORMAT_XBGR8888, 32, PIXEL_XBGR8888},
    {DRM_FORMAT_ARGB8888, 32, PIXEL_ARGB8888}, {DRM_FORMAT_RGB888, 24, PIXEL_RGB888},
    {DRM_FORMAT_BGR888, 24, PIXEL_BGR888},     {DRM_FORMAT_RGB565, 16, PIXEL_RGB565},
    {DRM_FORMAT_BGR565, 16, PIXEL_BGR565},
};

/* A driver that prefers 16 bits has a 16-bit panel, and would cut 32 down without dithering. */
static const struct format *choose_format(int fd, const drmModePlane *plane) {
    uint64_t depth = 0;
    drmGetCap(fd, DRM_CAP_DUMB_PREFERRED_DEPTH, &depth);
    const struct format *best = NULL;
    for (const struct format *format = formats; format < formats + G_N_ELEMENTS(formats);
         format++) {
        for (uint32_t i = 0; plane && i < plane->count_formats; i++) {
            if (plane->formats[i] == format->fourcc &&
                (!best || (depth == 16 && format->bits == 16 && best->bits > 16)))
                best = format;
        }
    }
    return best ? best : formats;
}

static bool plane_is_taken(const struct card *card, uint32_t plane) {
    for (guint i = 0; i < card->heads->len; i++) {
        if (((struct head *)card->heads->pdata[i])->plane == plane)
            return true;
    }
    return false;
}

/* Where primary planes could serve several CRTCs, the kernel pairs them in order. */
static drmModePlane *find_primary_plane(const struct card *card, int crtc_index) {
    drmModePlaneRes *planes = drmModeGetPlaneResources(card->fd);
    drmModePlane *found = NULL;
    int primaries = 0;
    for (uint32_t i = 0; planes && i < planes->count_planes; i++) {
        uint64_t type = DRM_PLANE_TYPE_OVERLAY;
        property_find(card->fd, planes->planes[i], DRM_MODE_OBJECT_PLANE, "type", &type);
        drmModePlane *plane =
            type == DRM_PLANE_TYPE_PRIMARY ? drmModeGetPlane(card->fd, planes->planes[i]) : NULL;
        bool is_its_own = plane && primaries++ == crtc_index;
        if (plane && plane->possible_crtcs >> crtc_index & 1 &&
            !plane_is_taken(card, plane->plane_id) && (!found || is_its_own)) {
            drmModeFreePlane(found);
            found = g_steal_pointer(&plane);
        }
        drmModeFreePlane(plane);
    }
    drmModeFreePlaneResources(planes);
    return found;
}

static bool create_buffer(struct head *head, int index, const struct format *format) {
    int fd = head->card->fd;
    struct dumb_buffer *dumb = &head->dumbs[index];
    uint32_t width = head->mode.hdisplay, height = head->mode.vdisplay, pitch = 0;
    uint64_t offset = 0;
    if (drmModeCreateDumbBuffer(fd, width, height, format->bits, 0, &dumb->handle, &pitch,
                                &dumb->size) < 0 ||
        drmModeAddFB2(fd, width, height, format->fourcc, (uint32_t[4]){dumb->handle},
                      (uint32_t[4]){pitch}, (uint32_t[4]){0}, &dumb->id, 0) < 0 ||
        drmModeMapDumbBuffer(fd, dumb->handle, &offset) < 0)
        return false;
    void *pixels =
        mmap(NULL, (size_t)dumb->size, PROT_READ | PROT_WRITE, MAP_SHARED, fd, (off_t)offset);
    if (pixels == MAP_FAILED)
        return false;
    head->display.buffers[index] =
        (struct frame){pixels, (int)width, (int)height, (ptrdiff_t)pitch, format->format, 0};
    return true;
}

static void free_buffers(const struct head *head) {
    int fd = head->card->fd;
    for (int i = 0; i < 2; i++) {
        if (head->display.buffers[i].pixels)
            munmap(head->display.buffers[i].pixels, (size_t)head->dumbs[i].size);
        if (head->dumbs[i].id)
            drmModeRmFB(fd, head->dumbs[i].id);
        if (head->dumbs[i].handle)
            drmModeDestroyDumbBuffer(fd, head->dumbs[i].handle);
    }
}

struct head *head_create(struct card *card, const struct head_plan *plan, GError **error) {
    drmModePlane *plane = find_primary_plane(card, plan->crtc_index);
    const struct format *format = choose_format(card->fd, plane);
    struct head *head = g_new(struct head, 1);
    *head = (struct head){.card = card,
                          .connector = plan->connector->connector_id,
                          .crtc = plan->crtc,
                          .plane = plane ? plane->plane_id : 0,
                          .mode = *plan->mode};
    if ((guint)plan->crtc_index < card->saved_crtcs->len)
        head->saved = card->saved_crtcs->pdata[plan->crtc_index];
    drmModeFreePlane(plane);
    if (!create_buffer(head, 0, format) || !create_buffer(head, 1, format)) {
        g_set_error(error, SWELTER_ERROR, 0, "cannot make buffers for %s: %s", plan->mode->name,
                    g_strerror(errno));
        free_buffers(head);
        g_free(head);
        return NULL;
    }
    commit_find_properties(head);
    head->display.buffer_count = 2;
    head->display.output =
        (struct output){.name = connector_name(plan->connector),
                        .mode = mode_from_drm(plan->mode),
                        .larger_mode = plan->larger_mode,
                        .panel_rotation = connector_rotation(card->fd, plan->connector)};
    g_ptr_array_add(card->heads, head);
    display_add(&head->display, &scanout_calls, card->context);
    return head;
}

/* Removing a framebuffer turns off only its plane, and a display that is plugged in to a running
 * CRTC gets no modeset. */
static void turn_off_and_free_buffers(void *data) {
    const struct head *head = data;
    if (head->has_shown)
        commit_turn_off(head, head->atomic);
    free_buffers(head);
}

static void restore_and_free_buffers(void *data) {
    const struct head *head = data;
    const drmModeCrtc *saved = head->saved;
    if (saved && saved->mode_valid && saved->buffer_id) {
        uint32_t connector = head->connector;
        drmModeModeInfo mode = saved->mode;
        drmModeSetCrtc(head->card->fd, head->crtc, saved->buffer_id, saved->x, saved->y, &connector,
                       1, &mode);
    }
    free_buffers(head);
}

void head_remove(struct head *head, bool restore) {
    head->removed = true;
    g_ptr_array_remove(head->card->heads, head);
    display_remove(&head->display);
    committer_add(
        head->card->committer, QUEUE_MODESETS,
        (struct commit_job){.run = restore ? restore_and_free_buffers : turn_off_and_free_buffers,
                            .done = g_free,
                            .data = head});
}
