/* libdrm's calls, answered by the stand-in card. */
#include "output/standin_card.h"

#include <drm_fourcc.h>
#include <errno.h>
#include <string.h>
#include <unistd.h>

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): one style of names here. */
enum { MAX_MODES = 8 };

static const char *const property_names[PROPERTY_COUNT] = {
    [FB_ID] = "FB_ID",
    [SRC_X] = "SRC_X",
    [SRC_Y] = "SRC_Y",
    [SRC_W] = "SRC_W",
    [SRC_H] = "SRC_H",
    [CRTC_X] = "CRTC_X",
    [CRTC_Y] = "CRTC_Y",
    [CRTC_W] = "CRTC_W",
    [CRTC_H] = "CRTC_H",
    [TYPE] = "type",
    [FB_DAMAGE_CLIPS] = "FB_DAMAGE_CLIPS",
    [CRTC_ID] = "CRTC_ID",
    [LINK_STATUS] = "link-status",
    [ORIENTATION] = "panel orientation",
    [MAX_BPC] = "max bpc",
    [CONTENT_TYPE] = "content type",
    [COLORSPACE] = "Colorspace",
    [HDR_OUTPUT_METADATA] = "HDR_OUTPUT_METADATA",
    [MODE_ID] = "MODE_ID",
    [ACTIVE] = "ACTIVE",
    [GAMMA_LUT] = "GAMMA_LUT",
    [DEGAMMA_LUT] = "DEGAMMA_LUT",
    [CTM] = "CTM",
};

#define COPY(type, ...) g_memdup2((type[]){__VA_ARGS__}, sizeof((type[]){__VA_ARGS__}))

static int card_quirk(int fd, const char *name) {
    return quirk(standin_device(fd), name);
}

int drmIsKMS(int fd) {
    return !card_quirk(fd, "render_only");
}

int drmIsMaster(int fd) {
    return !card_quirk(fd, "held");
}

int drmGetCap(int fd, uint64_t capability, uint64_t *value) {
    *value = capability == DRM_CAP_DUMB_BUFFER;
    return 0;
}

int drmSetClientCap(int fd, uint64_t capability, uint64_t value) {
    return capability == DRM_CLIENT_CAP_ATOMIC && card_quirk(fd, "no_atomic") ? -1 : 0;
}

drmModeRes *drmModeGetResources(int fd) {
    locked_card card = card_lock(fd);
    return COPY(drmModeRes,
                {.count_crtcs = card->crtc_count,
                 .crtcs = COPY(uint32_t, CRTC, CRTC + 1, CRTC + 2),
                 .count_connectors = card->connector_count,
                 .connectors = COPY(uint32_t, CONNECTOR, CONNECTOR + 1, CONNECTOR + 2)});
}

static int parse_modes(char *text, drmModeModeInfo *modes) {
    int count = 0;
    for (char *at = text; *at && count < MAX_MODES; at += strspn(at, "* ")) {
        drmModeModeInfo *mode = &modes[count++];
        mode->htotal = mode->hdisplay = (uint16_t)g_ascii_strtoll(at, &at, 10);
        mode->vtotal = mode->vdisplay = (uint16_t)g_ascii_strtoll(at + 1, &at, 10);
        mode->vrefresh = (uint32_t)g_ascii_strtoll(at + 1, &at, 10);
        mode->clock = mode->htotal * mode->vtotal * mode->vrefresh / 1000;
        if (*at == 'i') {
            mode->flags = DRM_MODE_FLAG_INTERLACE;
            mode->clock /= 2;
            at++;
        }
        mode->type = *at == '*' ? DRM_MODE_TYPE_PREFERRED : 0;
    }
    return count;
}

drmModeConnector *drmModeGetConnectorCurrent(int fd, uint32_t id) {
    locked_card card = card_lock(fd);
    card_wait_for_locks(card, ALL_CRTCS);
    int index = (int)id - CONNECTOR;
    uint64_t *values = card->state.values[id];
    bool bad_link = connector_quirk(card, index, "bad_link");
    if (bad_link && !card->link_was_bad[index])
        values[LINK_STATUS] = DRM_MODE_LINK_STATUS_BAD;
    card->link_was_bad[index] = bad_link;
    values[ORIENTATION] = connector_quirk(card, index, "orientation");

    g_autofree char *text = connector_quirk_text(card, index, "modes");
    drmModeModeInfo *modes = g_new0(drmModeModeInfo, MAX_MODES);
    int count = parse_modes(text, modes);
    drmModeConnection status = count ? DRM_MODE_CONNECTED : DRM_MODE_DISCONNECTED;
    if (connector_quirk(card, index, "unknown"))
        status = DRM_MODE_UNKNOWNCONNECTION;
    uint32_t encoder = connector_encoder(card, index);
    return COPY(drmModeConnector, {.connector_id = id,
                                   .encoder_id = values[CRTC_ID] ? encoder : 0,
                                   .connector_type = card->connector_types[index],
                                   .connector_type_id = connector_type_id(card, index),
                                   .connection = status,
                                   .count_modes = count,
                                   .modes = modes,
                                   .count_encoders = 1,
                                   .encoders = COPY(uint32_t, encoder)});
}

drmModeConnector *drmModeGetConnector(int fd, uint32_t id) {
    standin_note("probe\n");
    return drmModeGetConnectorCurrent(fd, id);
}

uint32_t drmModeConnectorGetPossibleCrtcs(int fd, const drmModeConnector *connector) {
    locked_card card = card_lock(fd);
    return connector_possible_crtcs(card, (int)connector->connector_id - CONNECTOR);
}

drmModeEncoder *drmModeGetEncoder(int fd, uint32_t id) {
    locked_card card = card_lock(fd);
    card_wait_for_locks(card, ALL_CRTCS);
    for (int i = 0; i < card->connector_count; i++) {
        uint32_t crtc = (uint32_t)card->state.values[CONNECTOR + i][CRTC_ID];
        if (crtc && connector_encoder(card, i) == id)
            return COPY(drmModeEncoder, {.encoder_id = id, .crtc_id = crtc});
    }
    return NULL;
}

drmModeCrtc *drmModeGetCrtc(int fd, uint32_t id) {
    locked_card card = card_lock(fd);
    card_wait_for_locks(card, 1U << (id - CRTC));
    const struct state *state = &card->state;
    return COPY(drmModeCrtc, {.crtc_id = id,
                              .buffer_id = (uint32_t)state->values[PLANE + id - CRTC][FB_ID],
                              .mode_valid = state->values[id][MODE_ID] != 0,
                              .mode = state->modes[id - CRTC]});
}

drmModePlaneRes *drmModeGetPlaneResources(int fd) {
    locked_card card = card_lock(fd);
    return COPY(drmModePlaneRes, {.count_planes = card->crtc_count,
                                  .planes = COPY(uint32_t, PLANE, PLANE + 1, PLANE + 2)});
}

drmModePlane *drmModeGetPlane(int fd, uint32_t id) {
    uint32_t format = card_quirk(fd, "rgb565") ? DRM_FORMAT_RGB565 : DRM_FORMAT_XRGB8888;
    return COPY(drmModePlane, {.count_formats = 2,
                               .formats = COPY(uint32_t, DRM_FORMAT_NV12, format),
                               .plane_id = id,
                               .possible_crtcs = 1U << (id - PLANE)});
}

static bool has_property(uint32_t object, uint32_t property) {
    if (object >= PLANE)
        return object < ENCODER && property >= FB_ID && property <= CRTC_ID;
    if (object >= CRTC)
        return property >= MODE_ID && property < PROPERTY_COUNT;
    return object >= CONNECTOR && property >= CRTC_ID && property < MODE_ID;
}

drmModeObjectProperties *drmModeObjectGetProperties(int fd, uint32_t id, uint32_t type) {
    locked_card card = card_lock(fd);
    card_wait_for_locks(card, ALL_CRTCS);
    drmModeObjectProperties all = {.props = g_new(uint32_t, PROPERTY_COUNT),
                                   .prop_values = g_new(uint64_t, PROPERTY_COUNT)};
    for (uint32_t i = 0; i < PROPERTY_COUNT; i++) {
        if (!has_property(id, i))
            continue;
        all.props[all.count_props] = i;
        all.prop_values[all.count_props++] = card->state.values[id][i];
    }
    return g_memdup2(&all, sizeof all);
}

drmModePropertyRes *drmModeGetProperty(int fd, uint32_t id) {
    drmModePropertyRes *property = COPY(drmModePropertyRes, {.prop_id = id});
    g_strlcpy(property->name, property_names[id], sizeof property->name);
    return property;
}

int drmModeCreateDumbBuffer(int fd, uint32_t width, uint32_t height, uint32_t bits, uint32_t flags,
                            uint32_t *handle, uint32_t *pitch, uint64_t *size) {
    static uint32_t count;
    locked_card card = card_lock(fd);
    *handle = (count++ % (MAX_BUFFERS - 1)) + 1;
    *pitch = (width * bits / 8) + quirk(card->name, "padding");
    *size = (uint64_t)*pitch * height;
    buffers[*handle] = (struct buffer){.bits = bits};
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
    *offset = (uint64_t)handle * BUFFER_OFFSET_STEP;
    return 0;
}

int drmCrtcGetSequence(int fd, uint32_t crtc, uint64_t *sequence, uint64_t *nanoseconds) {
    locked_card card = card_lock(fd);
    card_wait_for_locks(card, 1U << (crtc - CRTC));
    *nanoseconds = (uint64_t)crtc_last_vblank(card, (int)crtc - CRTC) * 1000;
    return *nanoseconds ? 0 : -1;
}

int drmHandleEvent(int fd, drmEventContext *context) {
    struct flip_event events[16];
    ssize_t size = read(fd, events, sizeof events);
    for (ssize_t i = 0; i < size / (ssize_t)sizeof *events; i++)
        context->page_flip_handler2(fd, 0, (unsigned)(events[i].at / G_USEC_PER_SEC),
                                    (unsigned)(events[i].at % G_USEC_PER_SEC), events[i].crtc,
                                    events[i].data);
    return size < 0 ? -1 : 0;
}

int drmModeCreatePropertyBlob(int fd, const void *data, size_t size, uint32_t *id) {
    G_GNUC_UNUSED locked_card card = card_lock(fd);
    *id = blob_create(data, size);
    return 0;
}

int drmModeDestroyPropertyBlob(int fd, uint32_t id) {
    G_GNUC_UNUSED locked_card card = card_lock(fd);
    blob_destroy(id);
    return 0;
}

static GArray *changes_create(void) {
    return g_array_new(FALSE, FALSE, sizeof(struct change));
}

static void add(GArray *changes, uint32_t object, uint32_t property, uint64_t value) {
    struct change change = {.object = object, .property = property, .value = value};
    if (has_property(object, property))
        g_array_append_val(changes, change);
    else
        standin_note("misuse: object %u has no property %u\n", object, property);
}

drmModeAtomicReq *drmModeAtomicAlloc(void) {
    return (drmModeAtomicReq *)changes_create();
}

void drmModeAtomicFree(drmModeAtomicReq *request) {
    g_array_unref((GArray *)request);
}

int drmModeAtomicAddProperty(drmModeAtomicReq *request, uint32_t object, uint32_t id,
                             uint64_t value) {
    add((GArray *)request, object, id, value);
    return 0;
}

int drmModeAtomicCommit(int fd, drmModeAtomicReq *request, uint32_t flags, void *data) {
    locked_card card = card_lock(fd);
    if (quirk(card->name, "no_atomic") || quirk(card->name, "atomic_refuses"))
        return -EINVAL;
    return card_commit(card, (GArray *)request, flags, false, data);
}

/* The kernel makes each legacy call into an atomic commit. */

int drmModePageFlip(int fd, uint32_t crtc, uint32_t id, uint32_t flags, void *data) {
    locked_card card = card_lock(fd);
    g_autoptr(GArray) changes = changes_create();
    add(changes, PLANE + crtc - CRTC, FB_ID, id);
    return card_commit(card, changes, flags | DRM_MODE_ATOMIC_NONBLOCK, true, data);
}

static void add_crtc(GArray *changes, uint32_t crtc, uint32_t id, uint32_t mode) {
    add(changes, crtc, MODE_ID, mode);
    add(changes, crtc, ACTIVE, mode != 0);
    add(changes, PLANE + crtc - CRTC, FB_ID, id);
    add(changes, PLANE + crtc - CRTC, CRTC_ID, id ? crtc : 0);
}

int drmModeSetCrtc(int fd, uint32_t crtc, uint32_t id, uint32_t x, uint32_t y, uint32_t *connectors,
                   int count, drmModeModeInfo *mode) {
    locked_card card = card_lock(fd);
    g_autoptr(GArray) changes = changes_create();
    uint32_t blob = mode ? blob_create(mode, sizeof *mode) : 0;
    uint32_t encoder = count ? connector_encoder(card, (int)*connectors - CONNECTOR) : 0;
    /* Unlike an atomic commit, it takes the connector and its encoder from any other CRTC. */
    for (int i = 0; i < card->connector_count; i++) {
        uint32_t current = (uint32_t)card->state.values[CONNECTOR + i][CRTC_ID];
        bool is_wanted = count && *connectors == (uint32_t)CONNECTOR + i;
        if (!current || (current != crtc && connector_encoder(card, i) != encoder))
            continue;
        if (current != crtc)
            add_crtc(changes, current, 0, 0);
        if (!is_wanted)
            add(changes, CONNECTOR + i, CRTC_ID, 0);
    }
    add_crtc(changes, crtc, id, blob);
    if (mode && count) {
        add(changes, PLANE + crtc - CRTC, SRC_W, (uint64_t)mode->hdisplay << 16);
        add(changes, *connectors, CRTC_ID, crtc);
        add(changes, *connectors, LINK_STATUS, DRM_MODE_LINK_STATUS_GOOD);
    }
    int result = card_commit(card, changes, DRM_MODE_ATOMIC_ALLOW_MODESET, true, NULL);
    blob_destroy(blob);
    return result;
}

int drmModeObjectSetProperty(int fd, uint32_t object, uint32_t type, uint32_t id, uint64_t value) {
    locked_card card = card_lock(fd);
    g_autoptr(GArray) changes = changes_create();
    add(changes, object, id, value);
    return card_commit(card, changes, DRM_MODE_ATOMIC_ALLOW_MODESET, true, NULL);
}

/* A plane that shows it goes off, but its CRTC stays on. */
int drmModeRmFB(int fd, uint32_t id) {
    locked_card card = card_lock(fd);
    g_autoptr(GArray) changes = changes_create();
    for (uint32_t plane = PLANE; plane < PLANE + MAX_OUTPUTS; plane++) {
        if (card->state.values[plane][FB_ID] != id)
            continue;
        add(changes, plane, FB_ID, 0);
        add(changes, plane, CRTC_ID, 0);
    }
    return changes->len ? card_commit(card, changes, 0, true, NULL) : 0;
}
/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */
