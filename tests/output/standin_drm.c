/* A card with one connector, CRTC and plane. The device is a FIFO that carries its flip events, and
 * each buffer is a file. One card at a time is driven. Its quirks:
 *
 *   modes          "WxH@Hz ...", with * after the preferred one; none is unplugged
 *   render_only, no_atomic, atomic_refuses, held, bad_link, rgb565     switches
 *   padding        bytes added to the pitch
 *   widest         a wider mode cannot be set
 *   busy, lose     so many flips in all fail with EBUSY, or never send their event
 *   orientation    the value of "panel orientation"
 */
#include "output/standin.h"

#include <drm_fourcc.h>
#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>
#include <xf86drm.h>
#include <xf86drmMode.h>

/* 32-bit systems give the offset in units, so that it fits a register. */
#ifdef SYS_mmap2
#define MMAP_CALL SYS_mmap2
#define MMAP_OFFSET_UNIT 4096
#else
#define MMAP_CALL SYS_mmap
#define MMAP_OFFSET_UNIT 1
#endif

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): one style of names here. */
enum { CONNECTOR = 101, CRTC, PLANE, PAGE = 4096, MOST_MODES = 8, MOST_BUFFERS = 200 };

/* A property's id is its place here. */
enum { FB_ID = 1, SRC_W = 5, TYPE = 11, MODE_ID, LINK_STATUS = 14, ORIENTATION, PROPERTIES };
static const char *const property_names[PROPERTIES] = {
    "",        "FB_ID",  "CRTC_ID",     "SRC_X",
    "SRC_Y",   "SRC_W",  "SRC_H",       "CRTC_X",
    "CRTC_Y",  "CRTC_W", "CRTC_H",      "type",
    "MODE_ID", "ACTIVE", "link-status", "panel orientation"};

static struct {
    uint32_t width, height, pitch, bits;
} buffers[MOST_BUFFERS];
static uint32_t buffer_count, pending;
static int refused_flips, lost_flips;
static drmModeModeInfo blob;
static gint64 period; /* 0 while the CRTC is off */
static void *flip_data;
static uint64_t request[PROPERTIES];

#define COPY(type, ...) g_memdup2((type[]){__VA_ARGS__}, sizeof((type[]){__VA_ARGS__}))

int drmIsKMS(int fd) {
    return !quirk(fd, "render_only");
}

int drmIsMaster(int fd) {
    return !quirk(fd, "held");
}

int drmGetCap(int fd, uint64_t capability, uint64_t *value) {
    *value = capability == DRM_CAP_DUMB_BUFFER;
    return 0;
}

int drmSetClientCap(int fd, uint64_t capability, uint64_t value) {
    return capability == DRM_CLIENT_CAP_ATOMIC && quirk(fd, "no_atomic") ? -1 : 0;
}

drmModeRes *drmModeGetResources(int fd) {
    return COPY(drmModeRes, {.count_crtcs = 1,
                             .crtcs = COPY(uint32_t, CRTC),
                             .count_connectors = 1,
                             .connectors = COPY(uint32_t, CONNECTOR)});
}

drmModeConnector *drmModeGetConnectorCurrent(int fd, uint32_t id) {
    g_autofree char *text = quirk_text(fd, "modes");
    drmModeModeInfo *modes = g_new0(drmModeModeInfo, MOST_MODES);
    int count = 0;
    for (char *at = text; *at; at += strspn(at, "* ")) {
        drmModeModeInfo *mode = &modes[count++];
        mode->htotal = mode->hdisplay = (uint16_t)g_ascii_strtoll(at, &at, 10);
        mode->vtotal = mode->vdisplay = (uint16_t)g_ascii_strtoll(at + 1, &at, 10);
        mode->vrefresh = (uint32_t)g_ascii_strtoll(at + 1, &at, 10);
        mode->clock = mode->htotal * mode->vtotal * mode->vrefresh / 1000;
        mode->type = *at == '*' ? DRM_MODE_TYPE_PREFERRED : 0;
    }
    return COPY(drmModeConnector, {.connector_id = id,
                                   .connector_type = DRM_MODE_CONNECTOR_HDMIA,
                                   .connector_type_id = 1,
                                   .connection = count ? DRM_MODE_CONNECTED : DRM_MODE_DISCONNECTED,
                                   .count_modes = count,
                                   .modes = modes});
}

drmModeConnector *drmModeGetConnector(int fd, uint32_t id) {
    standin_note("probe\n");
    return drmModeGetConnectorCurrent(fd, id);
}

uint32_t drmModeConnectorGetPossibleCrtcs(int fd, const drmModeConnector *connector) {
    return 1;
}

drmModeCrtc *drmModeGetCrtc(int fd, uint32_t id) {
    /* Buffer 0 would be "none", so the console's is the last. */
    return COPY(drmModeCrtc, {.crtc_id = id, .buffer_id = MOST_BUFFERS, .mode_valid = 1});
}

drmModePlaneRes *drmModeGetPlaneResources(int fd) {
    return COPY(drmModePlaneRes, {1, COPY(uint32_t, PLANE)});
}

drmModePlane *drmModeGetPlane(int fd, uint32_t id) {
    uint32_t format = quirk(fd, "rgb565") ? DRM_FORMAT_RGB565 : DRM_FORMAT_XRGB8888;
    return COPY(drmModePlane,
                {2, COPY(uint32_t, DRM_FORMAT_NV12, format), id, .possible_crtcs = 1});
}

drmModeObjectProperties *drmModeObjectGetProperties(int fd, uint32_t id, uint32_t type) {
    drmModeObjectProperties all = {PROPERTIES, g_new(uint32_t, PROPERTIES),
                                   g_new0(uint64_t, PROPERTIES)};
    for (uint32_t i = 0; i < PROPERTIES; i++)
        all.props[i] = i;
    all.prop_values[TYPE] = DRM_PLANE_TYPE_PRIMARY;
    all.prop_values[LINK_STATUS] = quirk(fd, "bad_link");
    all.prop_values[ORIENTATION] = quirk(fd, "orientation");
    return g_memdup2(&all, sizeof all);
}

drmModePropertyRes *drmModeGetProperty(int fd, uint32_t id) {
    drmModePropertyRes *property = COPY(drmModePropertyRes, {.prop_id = id});
    g_strlcpy(property->name, property_names[id], sizeof property->name);
    return property;
}

int drmModeCreateDumbBuffer(int fd, uint32_t width, uint32_t height, uint32_t bits, uint32_t flags,
                            uint32_t *handle, uint32_t *pitch, uint64_t *size) {
    *handle = ++buffer_count;
    *pitch = (width * bits / 8) + quirk(fd, "padding");
    *size = (uint64_t)*pitch * height;
    buffers[*handle].bits = bits;
    return 0;
}

int drmModeAddFB2(int fd, uint32_t width, uint32_t height, uint32_t format,
                  const uint32_t handles[4], const uint32_t pitches[4], const uint32_t offsets[4],
                  uint32_t *id, uint32_t flags) {
    *id = handles[0];
    buffers[*id].width = width;
    buffers[*id].height = height;
    buffers[*id].pitch = pitches[0];
    return 0;
}

int drmModeMapDumbBuffer(int fd, uint32_t handle, uint64_t *offset) {
    *offset = (uint64_t)handle * PAGE;
    return 0;
}

static bool is_a_card(int fd) {
    const char *device = standin_device(fd);
    return device && g_str_has_prefix(device, "card");
}

void *mmap(void *address, size_t size, int protection, int flags, int fd, off_t offset) {
    if (offset == 0 || !is_a_card(fd))
        return (void *)syscall(MMAP_CALL, address, size, protection, flags, fd,
                               (long)(offset / MMAP_OFFSET_UNIT));
    g_autofree char *path =
        g_strdup_printf("%s/buffer%d", g_getenv("STANDIN"), (int)(offset / PAGE));
    int file = open(path, O_RDWR | O_CREAT, 0644);
    void *memory = file >= 0 && ftruncate(file, (off_t)size) == 0
                       ? mmap(address, size, protection, flags, file, 0)
                       : MAP_FAILED;
    if (file >= 0)
        close(file);
    return memory;
}

static void scan_out(uint32_t id) {
    standin_note("show buffer%u %u %u %u %u 0\n", id, buffers[id].width, buffers[id].height,
                 buffers[id].pitch, buffers[id].bits);
}

static int set_mode(int fd, uint32_t id, const drmModeModeInfo *mode, const char *how) {
    if (id == 0 || id == MOST_BUFFERS) {
        standin_note(id ? "restore\n" : "off\n");
        period = 0;
        return 0;
    }
    if (buffers[id].width != mode->hdisplay ||
        (quirk(fd, "widest") && mode->hdisplay > quirk(fd, "widest")))
        return -EINVAL;
    standin_note("%s %s %dx%d@%u\n", how, standin_device(fd), mode->hdisplay, mode->vdisplay,
                 mode->vrefresh);
    period = G_USEC_PER_SEC / mode->vrefresh;
    pending = 0;
    scan_out(id);
    return 0;
}

int drmModeSetCrtc(int fd, uint32_t crtc, uint32_t id, uint32_t x, uint32_t y, uint32_t *connectors,
                   int count, drmModeModeInfo *mode) {
    return set_mode(fd, id, mode, "legacy");
}

static gint64 last_vblank(void) {
    return g_get_monotonic_time() / period * period;
}

int drmCrtcGetSequence(int fd, uint32_t crtc, uint64_t *sequence, uint64_t *nanoseconds) {
    *nanoseconds = period ? (uint64_t)last_vblank() * 1000 : 0;
    return period ? 0 : -1;
}

struct flip {
    int fd;
    gint64 at;
};

static void *send_at_vblank(void *data) {
    g_autofree struct flip *flip = data;
    g_usleep((gulong)MAX(0, flip->at - g_get_monotonic_time()));
    if (write(flip->fd, &flip->at, sizeof flip->at) < 0)
        standin_note("closed with a flip pending\n");
    return NULL;
}

int drmModePageFlip(int fd, uint32_t crtc, uint32_t id, uint32_t flags, void *data) {
    if (!period || pending)
        standin_note("misuse\n");
    if (!period || pending || refused_flips++ < quirk(fd, "busy"))
        return period ? -EBUSY : -EINVAL;
    refused_flips--;
    pending = id;
    flip_data = data;
    if (lost_flips < quirk(fd, "lose"))
        lost_flips++;
    else
        g_thread_unref(g_thread_new("vblank", send_at_vblank,
                                    COPY(struct flip, {fd, last_vblank() + period})));
    return 0;
}

int drmHandleEvent(int fd, drmEventContext *context) {
    gint64 at = 0;
    if (read(fd, &at, sizeof at) < 0)
        return -1;
    if (pending)
        scan_out(pending);
    pending = 0;
    context->page_flip_handler2(fd, 0, (unsigned)(at / G_USEC_PER_SEC),
                                (unsigned)(at % G_USEC_PER_SEC), CRTC, flip_data);
    return 0;
}

int drmModeCreatePropertyBlob(int fd, const void *data, size_t size, uint32_t *id) {
    memcpy(&blob, data, sizeof blob);
    *id = 1;
    return 0;
}

int drmModeAtomicAddProperty(drmModeAtomicReq *unused, uint32_t object, uint32_t id,
                             uint64_t value) {
    request[id] = value;
    return 0;
}

int drmModeAtomicCommit(int fd, drmModeAtomicReq *unused, uint32_t flags, void *data) {
    uint32_t id = (uint32_t)request[FB_ID];
    bool sets_mode = request[MODE_ID];
    bool valid = !quirk(fd, "no_atomic") && !quirk(fd, "atomic_refuses") &&
                 (!sets_mode || (flags & DRM_MODE_ATOMIC_ALLOW_MODESET &&
                                 request[SRC_W] == (uint64_t)blob.hdisplay << 16));
    memset(request, 0, sizeof request);
    if (!valid)
        return -EINVAL;
    return sets_mode ? set_mode(fd, id, &blob, "atomic")
                     : drmModePageFlip(fd, CRTC, id, flags, data);
}
/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */
