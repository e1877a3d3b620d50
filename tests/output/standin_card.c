/* Checks, waits and scans out as the kernel's atomic helpers do. What it adds to `events`:
 *
 *   atomic|legacy CARD MODE    a real modeset, and not a commit of the mode that was already set
 *   signal NAME ...            the settings of a connector that was lit by a modeset
 *   flip PERCENT NAME...       a non-blocking commit, and how far into the refresh it came
 *   vblank NUMBER NAME         the refresh at which a flip landed
 *   show FILE ... NAME         a frame reached the display
 *   damage X Y W H NAME        what was sent to a display with memory of its own
 *   off NAME, restore          a CRTC went off, or the console came back
 *   waiting                    a commit began to wait for a stuck flip
 *   misuse ...                 what a well-behaved program never does
 */
#include "output/standin_card.h"

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <string.h>
#include <unistd.h>

/* The kernel waits for the last commit of the CRTC, of the connector and of the plane in turn. */
#define STUCK_WAITS 3
#define LEFTOVER_BLOB 9999
#define POLL_INTERVAL 2000
/* How long before a vblank the hardware must have its new buffer. */
#define LATCH_TIME 500

struct buffer buffers[MAX_BUFFERS];
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static GHashTable *cards, *blobs;

char *connector_quirk_text(const struct card *card, int connector, const char *name) {
    g_autofree char *numbered = g_strdup_printf("%s%d", name, connector + 1);
    return quirk_text(card->name, connector ? numbered : name);
}

int connector_quirk(const struct card *card, int connector, const char *name) {
    g_autofree char *text = connector_quirk_text(card, connector, name);
    return (int)g_ascii_strtoll(text, NULL, 10);
}

uint32_t connector_type_id(const struct card *card, int connector) {
    uint32_t id = 0;
    for (int i = 0; i <= connector; i++)
        id += card->connector_types[i] == card->connector_types[connector];
    return id;
}

uint32_t connector_possible_crtcs(const struct card *card, int connector) {
    int possible = connector_quirk(card, connector, "possible");
    return possible ? (uint32_t)possible : (1U << card->crtc_count) - 1;
}

uint32_t connector_encoder(const struct card *card, int connector) {
    int shared = connector_quirk(card, connector, "encoder");
    return ENCODER + (shared ? shared - 1 : connector);
}

/* The index of the first connector on that CRTC, or -1. */
static int connector_on(const struct state *state, int crtc) {
    for (int i = 0; i < MAX_OUTPUTS; i++) {
        if (state->values[CONNECTOR + i][CRTC_ID] == (uint64_t)CRTC + crtc)
            return i;
    }
    return -1;
}

static const char *name_on(const struct card *card, int crtc) {
    int connector = MAX(0, connector_on(&card->state, crtc));
    bool composite = card->connector_types[connector] == DRM_MODE_CONNECTOR_Composite;
    g_autofree char *name = g_strdup_printf("%s-%u", composite ? "Composite" : "HDMI-A",
                                            connector_type_id(card, connector));
    return g_intern_string(name);
}

static bool is_on(const struct state *state, int crtc) {
    return state->values[CRTC + crtc][ACTIVE];
}

static void light_console(struct card *card, int connector) {
    g_autofree char *modes = connector_quirk_text(card, connector, "modes");
    int crtc = connector_quirk(card, connector, "console") - 1;
    bool automatic = crtc < 0 && *modes && !connector_quirk(card, connector, "encoder");
    for (int i = card->crtc_count - 1; automatic && i >= 0; i--) {
        if (connector_possible_crtcs(card, connector) >> i & 1 && !is_on(&card->state, i))
            crtc = i;
    }
    if (crtc < 0)
        return;
    struct state *state = &card->state;
    state->values[CONNECTOR + connector][CRTC_ID] = CRTC + crtc;
    state->values[PLANE + crtc][CRTC_ID] = CRTC + crtc;
    state->values[PLANE + crtc][FB_ID] = CONSOLE_BUFFER;
    state->values[CRTC + crtc][ACTIVE] = 1;
    state->values[CRTC + crtc][MODE_ID] = LEFTOVER_BLOB;
    state->modes[crtc] = (drmModeModeInfo){.hdisplay = 720, .vdisplay = 400, .vrefresh = 70};
}

static struct card *card_create(const char *name) {
    g_autofree char *path = standin_path(name);
    g_autofree char *listed = quirk_text(name, "connectors");
    g_auto(GStrv) types = g_strsplit(*listed ? listed : "HDMI-A", " ", MAX_OUTPUTS);
    struct card *card = g_new0(struct card, 1);
    card->name = name;
    card->events = open(path, O_RDWR | O_CLOEXEC);
    card->connector_count = (int)g_strv_length(types);
    card->crtc_count = quirk(name, "crtcs") ? quirk(name, "crtcs") : card->connector_count;
    bool leftovers = quirk(name, "leftovers");
    for (int i = 0; i < card->crtc_count; i++) {
        uint64_t *crtc = card->state.values[CRTC + i];
        crtc[GAMMA_LUT] = crtc[DEGAMMA_LUT] = crtc[CTM] = leftovers ? LEFTOVER_BLOB : 0;
        card->state.values[PLANE + i][TYPE] = DRM_PLANE_TYPE_PRIMARY;
    }
    for (int i = 0; i < card->connector_count; i++) {
        uint64_t *connector = card->state.values[CONNECTOR + i];
        connector[MAX_BPC] = 12;
        connector[COLORSPACE] = leftovers ? 9 : 0;
        connector[HDR_OUTPUT_METADATA] = leftovers ? LEFTOVER_BLOB : 0;
        card->connector_types[i] = g_str_equal(types[i], "Composite") ? DRM_MODE_CONNECTOR_Composite
                                                                      : DRM_MODE_CONNECTOR_HDMIA;
        light_console(card, i);
    }
    return card;
}

struct card *card_lock(int fd) {
    const char *name = standin_device(fd);
    pthread_mutex_lock(&lock);
    if (!cards) {
        cards = g_hash_table_new(NULL, NULL);
        blobs = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    }
    if (!g_hash_table_contains(cards, name))
        g_hash_table_insert(cards, (void *)name, card_create(name));
    return g_hash_table_lookup(cards, name);
}

void card_unlock(struct card **card) {
    pthread_mutex_unlock(&lock);
}

uint32_t blob_create(const void *data, size_t size) {
    static uint32_t last = LEFTOVER_BLOB;
    g_hash_table_insert(blobs, GUINT_TO_POINTER(++last), g_memdup2(data, size));
    return last;
}

void blob_destroy(uint32_t id) {
    g_hash_table_remove(blobs, GUINT_TO_POINTER(id));
}

static const void *blob_data(uint64_t id) {
    return g_hash_table_lookup(blobs, GUINT_TO_POINTER((uint32_t)id));
}

static void sleep_unlocked(gint64 span) {
    pthread_mutex_unlock(&lock);
    g_usleep((gulong)MAX(0, span));
    pthread_mutex_lock(&lock);
}

static void note_if_main_thread(void) {
    if (gettid() == getpid())
        standin_note("misuse: the event loop waits behind a flip\n");
}

void card_wait_for_locks(struct card *card, uint32_t crtcs) {
    if (card->locked & crtcs)
        note_if_main_thread();
    while (card->locked & crtcs)
        sleep_unlocked(POLL_INTERVAL);
}

static gint64 kernel_timeout(const struct card *card) {
    int milliseconds = quirk(card->name, "timeout");
    return (milliseconds ? milliseconds : 10000) * G_TIME_SPAN_MILLISECOND;
}

static gint64 period_of(const struct card *card, int crtc) {
    return G_USEC_PER_SEC / MAX(1, card->state.modes[crtc].vrefresh);
}

static gint64 vblank_before(const struct card *card, int crtc, gint64 time) {
    int phase = connector_quirk(card, MAX(0, connector_on(&card->state, crtc)), "phase");
    return time - ((time - phase) % period_of(card, crtc));
}

gint64 crtc_last_vblank(const struct card *card, int crtc) {
    return is_on(&card->state, crtc) ? vblank_before(card, crtc, g_get_monotonic_time()) : 0;
}

static void upload(const char *from, const char *to, const struct buffer *buffer,
                   struct drm_mode_rect clip) {
    g_autofree char *from_path = standin_path(from);
    g_autofree char *to_path = standin_path(to);
    char *row = g_malloc(buffer->pitch);
    int source = open(from_path, O_RDONLY | O_CLOEXEC);
    int panel = open(to_path, O_RDWR | O_CREAT | O_CLOEXEC, 0644);
    size_t size = (size_t)(clip.x2 - clip.x1) * buffer->bits / 8;
    for (int y = clip.y1; source >= 0 && panel >= 0 && y < clip.y2; y++) {
        off_t at = ((off_t)y * buffer->pitch) + (clip.x1 * buffer->bits / 8);
        if (pread(source, row, size, at) != (ssize_t)size || pwrite(panel, row, size, at) < 0)
            standin_note("misuse: damage outside the buffer\n");
    }
    g_free(row);
    if (source >= 0)
        close(source);
    if (panel >= 0)
        close(panel);
}

/* An empty `damage` is all of it. */
static void scan_out(const struct card *card, int crtc, struct drm_mode_rect damage) {
    uint64_t id = card->state.values[PLANE + crtc][FB_ID];
    const char *name = name_on(card, crtc);
    if (id == 0 || id >= MAX_BUFFERS) {
        standin_note(id ? "restore\n" : "blank %s\n", name);
        return;
    }
    const struct buffer *buffer = &buffers[id];
    g_autofree char *file = g_strdup_printf("buffer%d", (int)id);
    bool uploads = quirk(card->name, "uploads");
    if (uploads) {
        if (damage.x2 == 0)
            damage = (struct drm_mode_rect){.x2 = (int)buffer->width, .y2 = (int)buffer->height};
        upload(file, name, buffer, damage);
        standin_note("damage %d %d %d %d %s\n", damage.x1, damage.y1, damage.x2 - damage.x1,
                     damage.y2 - damage.y1, name);
    }
    standin_note("show %s %u %u %u %u 0 %s\n", uploads ? name : file, buffer->width, buffer->height,
                 buffer->pitch, buffer->bits, name);
}

static void end_flip(struct card *card, int crtc) {
    struct flip *flip = &card->flips[crtc];
    struct flip_event event = {.at = flip->lands_at, .crtc = CRTC + crtc, .data = flip->data};
    if (flip->sends_event && write(card->events, &event, sizeof event) < 0)
        standin_note("misuse: the events are not read\n");
    *flip = (struct flip){0};
}

struct vblank {
    struct card *card;
    int crtc;
};

static void *land_flip(void *data) {
    g_autofree struct vblank *vblank = data;
    pthread_mutex_lock(&lock);
    const struct flip *flip = &vblank->card->flips[vblank->crtc];
    sleep_unlocked(flip->lands_at - g_get_monotonic_time());
    standin_note("vblank %" G_GINT64_FORMAT " %s\n",
                 flip->lands_at / period_of(vblank->card, vblank->crtc),
                 name_on(vblank->card, vblank->crtc));
    scan_out(vblank->card, vblank->crtc, flip->damage);
    end_flip(vblank->card, vblank->crtc);
    pthread_mutex_unlock(&lock);
    return NULL;
}

/* A commit, worked out but not yet made. The masks are of CRTCs. */
struct commit {
    struct state next;
    uint32_t touched, modesets;
    uint32_t flags;
    bool legacy;
    void *data;
};

static uint32_t mask_of(uint64_t crtc_id) {
    return crtc_id >= CRTC && crtc_id < CRTC + MAX_OUTPUTS ? 1U << (crtc_id - CRTC) : 0;
}

static bool apply(struct commit *commit, struct change change) {
    uint64_t *values = commit->next.values[change.object];
    if (change.object < CRTC) {
        uint32_t crtcs = mask_of(values[CRTC_ID]);
        if (change.property == CRTC_ID)
            crtcs |= mask_of(change.value);
        commit->touched |= crtcs;
        if (values[change.property] != change.value)
            commit->modesets |= crtcs;
    } else {
        commit->touched |= 1U << (change.object % 10);
    }
    values[change.property] = change.value;
    if (change.property != MODE_ID)
        return true;
    const drmModeModeInfo *mode = blob_data(change.value);
    commit->next.modes[change.object - CRTC] = mode ? *mode : (drmModeModeInfo){0};
    return mode || change.value == 0;
}

static int check_crtc(const struct card *card, const struct commit *commit, int crtc) {
    const struct state *next = &commit->next;
    const uint64_t *plane = next->values[PLANE + crtc];
    const drmModeModeInfo *mode = &next->modes[crtc];
    int connector = connector_on(next, crtc), widest = quirk(card->name, "widest");
    bool enabled = next->values[CRTC + crtc][MODE_ID];
    if (enabled != (connector >= 0) || enabled != is_on(next, crtc) ||
        !plane[FB_ID] != !plane[CRTC_ID] || (plane[FB_ID] && !enabled) ||
        (commit->flags & DRM_MODE_PAGE_FLIP_EVENT && !enabled))
        return -EINVAL;
    if (plane[FB_ID] == 0 || plane[FB_ID] >= MAX_BUFFERS)
        return 0;
    if (buffers[plane[FB_ID]].width != mode->hdisplay ||
        plane[SRC_W] != (uint64_t)mode->hdisplay << 16 || (widest && mode->hdisplay > widest))
        return -EINVAL;
    return -connector_quirk(card, connector, "fail");
}

static bool can_route(const struct card *card, const struct state *next) {
    uint32_t encoders = 0;
    for (int i = 0; i < card->connector_count; i++) {
        uint32_t crtc = mask_of(next->values[CONNECTOR + i][CRTC_ID]);
        uint32_t encoder = crtc ? 1U << (connector_encoder(card, i) - ENCODER) : 0;
        if (crtc & ~connector_possible_crtcs(card, i) || encoders & encoder)
            return false;
        encoders |= encoder;
    }
    return true;
}

static int prepare(const struct card *card, struct commit *commit, const GArray *changes) {
    commit->next = card->state;
    commit->touched = commit->modesets = 0;
    for (guint i = 0; i < changes->len; i++) {
        if (!apply(commit, g_array_index(changes, struct change, i)))
            return -EINVAL;
    }
    for (int i = 0; i < card->crtc_count; i++) {
        if (memcmp(&card->state.modes[i], &commit->next.modes[i], sizeof(drmModeModeInfo)) != 0)
            commit->modesets |= 1U << i;
        int result = commit->touched >> i & 1 ? check_crtc(card, commit, i) : 0;
        if (result < 0)
            return result;
    }
    if (commit->modesets && !(commit->flags & DRM_MODE_ATOMIC_ALLOW_MODESET))
        return -EINVAL;
    return !commit->modesets || can_route(card, &commit->next) ? 0 : -EINVAL;
}

/* When the hardware can be given this commit. */
static gint64 start_time(const struct card *card) {
    gint64 now = g_get_monotonic_time(), start = now;
    for (int i = 0; i < card->crtc_count && quirk(card->name, "serial"); i++) {
        const struct flip *flip = &card->flips[i];
        if (flip->pending)
            start = MAX(start, flip->stuck ? now + kernel_timeout(card) : flip->lands_at);
    }
    return start + LATCH_TIME;
}

static bool takes_turn(const struct card *card, int connector, const char *name, int *counts) {
    if (counts[connector] >= connector_quirk(card, connector, name))
        return false;
    counts[connector]++;
    return true;
}

static void start_flip(struct card *card, struct commit *commit, int crtc, gint64 start) {
    int connector = connector_on(&card->state, crtc);
    uint64_t *clips = &card->state.values[PLANE + crtc][FB_DAMAGE_CLIPS];
    const struct drm_mode_rect *damage = blob_data(*clips);
    *clips = 0;
    card->hung[crtc] = card->hung[crtc] || takes_turn(card, connector, "stick", card->stuck);
    card->flips[crtc] =
        (struct flip){.pending = true,
                      .stuck = card->hung[crtc],
                      .sends_event = !takes_turn(card, connector, "lose", card->lost),
                      .lands_at = vblank_before(card, crtc, start) + period_of(card, crtc),
                      .damage = damage ? *damage : (struct drm_mode_rect){0},
                      .data = commit->data};
    if (card->hung[crtc])
        return;
    struct vblank vblank = {.card = card, .crtc = crtc};
    g_thread_unref(g_thread_new("vblank", land_flip, g_memdup2(&vblank, sizeof vblank)));
}

static int commit_without_blocking(struct card *card, struct commit *commit) {
    g_autoptr(GString) names = g_string_new(NULL);
    gint64 percent = 0;
    for (int i = 0; i < card->crtc_count; i++) {
        if (!(commit->touched >> i & 1))
            continue;
        if (card->flips[i].pending)
            standin_note("misuse: a flip while one is pending\n");
        if (card->flips[i].pending ||
            takes_turn(card, connector_on(&card->state, i), "busy", card->busy))
            return -EBUSY;
        g_string_append_printf(names, " %s", name_on(card, i));
        gint64 now = g_get_monotonic_time();
        percent = (now - vblank_before(card, i, now)) * 100 / period_of(card, i);
    }
    standin_note("flip %d%s\n", (int)percent, names->str);
    gint64 start = start_time(card);
    card->state = commit->next;
    for (int i = 0; i < card->crtc_count; i++) {
        if (commit->touched >> i & 1)
            start_flip(card, commit, i, start);
    }
    return 0;
}

static void wait_for_flip(struct card *card, int crtc, uint32_t locks) {
    const struct flip *flip = &card->flips[crtc];
    while (flip->pending && !flip->stuck)
        sleep_unlocked(POLL_INTERVAL);
    if (!flip->pending)
        return;
    standin_note("waiting\n");
    note_if_main_thread();
    card->locked |= locks;
    for (gint64 began = g_get_monotonic_time();
         g_get_monotonic_time() - began < STUCK_WAITS * kernel_timeout(card);)
        sleep_unlocked(POLL_INTERVAL);
    card->locked &= ~locks;
}

static void wait_for_semaphore(struct card *card, const struct commit *commit) {
    gint64 deadline = g_get_monotonic_time() + kernel_timeout(card);
    card->locked = ALL_CRTCS;
    for (int i = 0; i < card->crtc_count; i++) {
        if (commit->touched >> i & 1 || !card->flips[i].pending)
            continue;
        note_if_main_thread();
        while (card->flips[i].pending && g_get_monotonic_time() < deadline)
            sleep_unlocked(POLL_INTERVAL);
    }
    card->locked = 0;
}

static void note_modeset(const struct card *card, const struct commit *commit, int crtc) {
    const struct state *state = &card->state;
    const drmModeModeInfo *mode = &state->modes[crtc];
    const uint64_t *connector = state->values[CONNECTOR + connector_on(state, crtc)];
    const uint64_t *values = state->values[CRTC + crtc];
    standin_note("%s %s %dx%d@%u\n", commit->legacy ? "legacy" : "atomic", card->name,
                 mode->hdisplay, mode->vdisplay, mode->vrefresh);
    standin_note("signal %s bpc=%d content=%d colorspace=%d hdr=%d gamma=%d degamma=%d ctm=%d\n",
                 name_on(card, crtc), (int)connector[MAX_BPC], (int)connector[CONTENT_TYPE],
                 (int)connector[COLORSPACE], !!connector[HDR_OUTPUT_METADATA], !!values[GAMMA_LUT],
                 !!values[DEGAMMA_LUT], !!values[CTM]);
}

static void commit_now(struct card *card, const struct commit *commit) {
    const struct state before = card->state;
    for (int i = 0; i < card->crtc_count; i++) {
        if (!(commit->modesets >> i & 1) || !is_on(&before, i))
            continue;
        if (connector_on(&before, i) != connector_on(&commit->next, i))
            standin_note("off %s\n", name_on(card, i));
        /* Turning vblanks off sends the events that were waiting for one. */
        end_flip(card, i);
        card->hung[i] = false;
    }
    card->state = commit->next;
    for (int i = 0; i < card->crtc_count; i++) {
        uint64_t buffer = card->state.values[PLANE + i][FB_ID];
        bool modeset = commit->modesets >> i & 1;
        if (!(commit->touched >> i & 1) || !is_on(&card->state, i) || card->hung[i])
            continue;
        if (modeset && buffer != CONSOLE_BUFFER)
            note_modeset(card, commit, i);
        if (buffer != CONSOLE_BUFFER || before.values[PLANE + i][FB_ID] != CONSOLE_BUFFER)
            scan_out(card, i, (struct drm_mode_rect){0});
    }
}

int card_commit(struct card *card, const GArray *changes, uint32_t flags, bool legacy, void *data) {
    struct commit commit = {.flags = flags, .legacy = legacy, .data = data};
    bool blocks = !(flags & DRM_MODE_ATOMIC_NONBLOCK);
    bool semaphore = quirk(card->name, "semaphore");
    bool serial = semaphore || quirk(card->name, "serial");
    prepare(card, &commit, changes);
    uint32_t locks = (legacy && blocks) || serial ? ALL_CRTCS : commit.touched;
    card_wait_for_locks(card, locks);
    int result = prepare(card, &commit, changes);
    if (result < 0)
        return result;
    if (!blocks && semaphore) {
        wait_for_semaphore(card, &commit);
        /* Another CRTC may have gone off in the meantime. */
        result = prepare(card, &commit, changes);
    }
    if (!blocks)
        return result < 0 ? result : commit_without_blocking(card, &commit);
    for (int i = 0; i < card->crtc_count; i++) {
        if (commit.touched >> i & 1)
            wait_for_flip(card, i, locks);
    }
    /* Other CRTCs may have flipped in the meantime. */
    result = prepare(card, &commit, changes);
    if (result == 0)
        commit_now(card, &commit);
    return result;
}
