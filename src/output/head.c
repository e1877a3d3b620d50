/* One connector: its buffers, its flips and its power. */
#include "base/alarm.h"
#include "base/log.h"
#include "base/problem.h"
#include "output/kms.h"

#include <drm_fourcc.h>
#include <errno.h>
#include <poll.h>
#include <sys/mman.h>

/* After this many failures in a row, flips give way to a modeset, and a mode to the next best. */
#define PATIENCE 3
#define FLIP_WAIT_MS 200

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

static void note_failure(struct head *head, const char *action, int result) {
    struct card *card = head->card;
    log_warning("%s: cannot %s: %s", head->display.output.name, action, g_strerror(-result));
    card->lost = card->lost || result == -ENODEV || result == -EACCES || result == -EPERM;
    head->refused = !head->lit && ++head->failed_modesets >= PATIENCE;
    if (card->lost || head->refused)
        alarm_set(card->review, 0);
}

static enum presented present(struct display *display, int buffer, struct rect damage) {
    struct head *head = (struct head *)display;
    uint32_t framebuffer = head->dumbs[buffer].id;
    head->lit = head->lit && display->failures < PATIENCE;
    int result = head->lit ? commit_flip(head, framebuffer) : commit_modeset(head, framebuffer);
    if (result < 0) {
        note_failure(head, head->lit ? "flip" : "set the mode", result);
        return PRESENT_FAILED;
    }
    head->flipping = head->lit;
    head->lit = true;
    head->failed_modesets = 0;
    return head->flipping ? PRESENT_PENDING : PRESENT_SHOWN;
}

static void finish_flip(struct head *head) {
    while (head->flipping &&
           poll(&(struct pollfd){head->card->fd, POLLIN, 0}, 1, FLIP_WAIT_MS) > 0 &&
           !head->card->lost)
        card_read_events(head->card);
    head->flipping = false;
}

/* Turning the CRTC off works alike with and without atomic, and before the first frame too. */
static void set_power(struct display *display, bool on) {
    struct head *head = (struct head *)display;
    finish_flip(head);
    head->lit = false;
    int result = on ? 0 : drmModeSetCrtc(head->card->fd, head->crtc, 0, 0, 0, NULL, 0, NULL);
    if (result < 0)
        note_failure(head, "turn off", result);
}

static usec last_vblank(struct display *display) {
    const struct head *head = (struct head *)display;
    uint64_t sequence = 0, nanoseconds = 0;
    return drmCrtcGetSequence(head->card->fd, head->crtc, &sequence, &nanoseconds) == 0
               ? (usec)(nanoseconds / 1000)
               : 0;
}

static void flip_lost(struct display *display) {
    struct head *head = (struct head *)display;
    /* The event may only be waiting its turn on a loop that was held up. */
    card_read_events(head->card);
    if (!head->flipping)
        return;
    log_warning("%s: a flip never completed; setting the mode again", display->output.name);
    head->flipping = head->lit = false;
}

struct head *head_create(struct card *card, const struct head_plan *plan, GError **error) {
    static const struct display_calls calls = {present, set_power, last_vblank, flip_lost};
    drmModePlane *plane = find_primary_plane(card, plan->crtc_index);
    const struct format *format = choose_format(card->fd, plane);
    struct head *head = g_new(struct head, 1);
    *head = (struct head){.card = card,
                          .connector = plan->connector->connector_id,
                          .crtc = plan->crtc,
                          .plane = plane ? plane->plane_id : 0,
                          .mode = *plan->mode,
                          .saved = drmModeGetCrtc(card->fd, plan->crtc)};
    drmModeFreePlane(plane);
    if (!create_buffer(head, 0, format) || !create_buffer(head, 1, format)) {
        g_set_error(error, SWELTER_ERROR, 0, "cannot make buffers for %s: %s", plan->mode->name,
                    g_strerror(errno));
        head_destroy(head, false);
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
    display_add(&head->display, &calls, card->audience);
    return head;
}

void head_destroy(struct head *head, bool restore) {
    int fd = head->card->fd;
    const drmModeCrtc *saved = head->saved;
    finish_flip(head);
    if (g_ptr_array_remove(head->card->heads, head))
        display_remove(&head->display);
    if (restore && saved && saved->mode_valid && saved->buffer_id)
        drmModeSetCrtc(fd, head->crtc, saved->buffer_id, saved->x, saved->y, &head->connector, 1,
                       &head->saved->mode);
    for (int i = 0; i < 2; i++) {
        if (head->display.buffers[i].pixels)
            munmap(head->display.buffers[i].pixels, (size_t)head->dumbs[i].size);
        if (head->dumbs[i].id)
            drmModeRmFB(fd, head->dumbs[i].id);
        if (head->dumbs[i].handle)
            drmModeDestroyDumbBuffer(fd, head->dumbs[i].handle);
    }
    drmModeFreeCrtc(head->saved);
    g_free(head);
}
