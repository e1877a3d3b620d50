#include "output/kms/heads.h"

#include "base/alarm.h"
#include "base/log.h"
#include "base/problem.h"
#include "output/kms/connector.h"
#include "output/kms/dumb_buffer.h"
#include "output/kms/flip_timing.h"
#include "output/kms/modes.h"

#include <errno.h>

/* After this many failures in a row, flips give way to a modeset, and a mode to the next best. */
#define MAX_FAILURES 3
/* Turning the CRTC off and on makes the display blink, so it comes last. */
#define FAILURES_BEFORE_RESTART (3 * MAX_FAILURES)
#define RECHECK_INTERVAL (100 * USEC_PER_MSEC)

struct heads {
    struct heads_options options;
    GPtrArray *all;
    bool has_lost_card;
    sd_event_source *events;
    sd_event_source *flip_timer; /* ends a frame's wait for another head's */
    usec last_modeset;
};

struct head {
    struct display display;
    struct heads *heads;
    struct pipeline pipeline;
    struct dumb_buffer buffers[2];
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
    bool gives_up_refresh;
    int flip_jobs;
    usec flip_sent_at;
};

struct flip_job {
    struct heads *heads;
    int count;
    struct flip flips[];
};

struct modeset {
    struct head *head;
    bool turns_off;       /* first */
    uint32_t framebuffer; /* 0 leaves it off */
    bool atomic, tries_legacy;
    int off_result, atomic_result, result;
    usec vblank;
};

static void note_failure(struct head *head, const char *action, int result) {
    struct heads *heads = head->heads;
    log_warning("%s: cannot %s: %s", head->display.output.name, action, g_strerror(-result));
    if (result == -ENODEV || result == -EACCES || result == -EPERM)
        heads->has_lost_card = true;
    if (heads->has_lost_card || head->refused)
        heads->options.changed(heads->options.data);
}

/* The kernel takes a commit of the mode that is already set for a plane update, which resets
 * nothing. */
static void restart_crtc(struct head *head) {
    head->lit = false;
    head->must_turn_off = true;
}

static void fail_frame(struct head *head, const char *action, int result) {
    head->failures++;
    if (head->failures % FAILURES_BEFORE_RESTART == 0)
        restart_crtc(head);
    else if (head->failures % MAX_FAILURES == 0)
        head->lit = false;
    /* A mode that has worked is not at fault, so its frames stay overdue for the watchdog. */
    head->refused = !head->has_shown && head->failures >= MAX_FAILURES;
    note_failure(head, action, result);
    display_failed(&head->display);
}

static void on_flip(int fd, unsigned sequence, unsigned seconds, unsigned microseconds,
                    unsigned crtc, void *heads) {
    struct head *head = heads_find(heads, crtc);
    if (!head || head->frame != FRAME_IN_FLIP)
        return;
    head->frame = FRAME_NONE;
    head->failures = 0;
    display_flipped(&head->display, (seconds * USEC_PER_SEC) + microseconds);
}

static void read_events(struct heads *heads) {
    drmEventContext context = {.version = 3, .page_flip_handler2 = on_flip};
    if (drmHandleEvent(heads->options.fd, &context) < 0 && errno != EAGAIN && errno != EINTR) {
        heads->has_lost_card = true;
        sd_event_source_set_enabled(heads->events, SD_EVENT_OFF);
        heads->options.changed(heads->options.data);
    }
}

static int on_readable(sd_event_source *source, int fd, uint32_t events, void *heads) {
    read_events(heads);
    return 0;
}

static void run_flips(void *data) {
    struct flip_job *job = data;
    commit_flips(job->flips, job->count, job->heads);
}

static struct head *head_of(const struct flip *flip) {
    return (struct head *)((char *)flip->pipeline - offsetof(struct head, pipeline));
}

static void finish_flips(void *data) {
    g_autofree struct flip_job *job = data;
    for (const struct flip *flip = job->flips; flip < job->flips + job->count; flip++) {
        struct head *head = head_of(flip);
        head->flip_jobs--;
        head->flip_sent_at = clock_monotonic();
        if (flip->result == 0 || head->removed || head->frame != FRAME_IN_FLIP)
            continue;
        head->frame = FRAME_NONE;
        fail_frame(head, "flip", flip->result);
    }
}

static bool can_share_commits(const struct head *head) {
    return head->lit && head->atomic && head->display.vblank;
}

/* Until when its frame should wait for another head's; 0 if it should not. */
static usec wait_until(struct head *head, usec now) {
    const GPtrArray *all = head->heads->all;
    usec until = 0;
    for (guint i = 0; can_share_commits(head) && !until && i < all->len; i++) {
        const struct head *other = all->pdata[i];
        if (other->frame != FRAME_READY && can_share_commits(other))
            until = flip_wait_until(&head->display, &other->display, now, &head->gives_up_refresh);
    }
    return until;
}

/* Sends the frames that are ready, but for those that wait for another head's. */
static void send_flips(struct heads *heads) {
    struct flip_job *job = g_malloc0(sizeof *job + (heads->all->len * sizeof *job->flips));
    job->heads = heads;
    usec now = clock_monotonic(), next_try = USEC_NEVER;
    for (guint i = 0; i < heads->all->len; i++) {
        struct head *head = heads->all->pdata[i];
        if (head->frame != FRAME_READY || !head->lit)
            continue;
        usec until = wait_until(head, now);
        if (until)
            next_try = MIN(next_try, until);
        else
            job->flips[job->count++] = (struct flip){.pipeline = &head->pipeline,
                                                     .framebuffer = head->framebuffer,
                                                     .damage = head->damage,
                                                     .atomic = head->atomic};
    }
    alarm_set(heads->flip_timer, next_try);
    if (job->count == 0) {
        g_free(job);
        return;
    }
    for (int i = 0; i < job->count; i++) {
        head_of(&job->flips[i])->frame = FRAME_IN_FLIP;
        head_of(&job->flips[i])->flip_jobs++;
    }
    committer_add(heads->options.committer, QUEUE_FLIPS,
                  (struct commit_job){.run = run_flips, .done = finish_flips, .data = job});
}

static int on_flip_timer(sd_event_source *source, uint64_t now, void *heads) {
    /* Whether the other head is late is not known until its event has been looked for. */
    read_events(heads);
    send_flips(heads);
    return 0;
}

static usec read_vblank(const struct head *head) {
    uint64_t sequence = 0, nanoseconds = 0;
    if (drmCrtcGetSequence(head->pipeline.fd, head->pipeline.crtc, &sequence, &nanoseconds) != 0)
        return 0;
    return (usec)(nanoseconds / 1000);
}

static void run_modeset(void *data) {
    struct modeset *modeset = data;
    const struct head *head = modeset->head;
    if (modeset->turns_off)
        modeset->off_result = commit_turn_off(&head->pipeline, modeset->atomic);
    if (!modeset->framebuffer)
        return;
    if (modeset->atomic)
        modeset->result = modeset->atomic_result =
            commit_atomic_modeset(&head->pipeline, modeset->framebuffer);
    if (!modeset->atomic || (modeset->result < 0 && modeset->tries_legacy))
        modeset->result = commit_legacy_modeset(&head->pipeline, modeset->framebuffer);
    if (modeset->result == 0)
        modeset->vblank = read_vblank(head);
}

static void note_modeset(struct head *head, const struct modeset *modeset) {
    if (modeset->atomic_result < 0) {
        log_info("%s: atomic mode setting was refused (%s); using the legacy calls",
                 head->display.output.name, g_strerror(-modeset->atomic_result));
        head->atomic = false;
    }
    head->has_shown = true;
}

static void advance(struct head *head);

static void finish_modeset(void *data) {
    g_autofree struct modeset *modeset = data;
    struct head *head = modeset->head;
    head->has_modeset_job = false;
    if (head->removed)
        return;
    /* Turning off releases the event of a stuck flip, which must not pass for the next one's. */
    read_events(head->heads);
    if (modeset->off_result < 0)
        note_failure(head, "turn off", modeset->off_result);
    if (modeset->result == 0)
        head->heads->last_modeset = clock_monotonic();
    if (modeset->framebuffer && modeset->result == 0)
        note_modeset(head, modeset);
    if (head->frame == FRAME_IN_MODESET) {
        head->frame = FRAME_NONE;
        head->lit = modeset->result == 0;
        if (head->lit)
            display_mode_set(&head->display, modeset->vblank);
        else
            fail_frame(head, "set the mode", modeset->result);
    }
    advance(head);
}

static void start_modeset(struct head *head, uint32_t framebuffer) {
    struct modeset *modeset = g_new(struct modeset, 1);
    *modeset = (struct modeset){.head = head,
                                .turns_off = head->must_turn_off,
                                .framebuffer = framebuffer,
                                .atomic = head->atomic,
                                .tries_legacy = !head->has_shown};
    head->must_turn_off = false;
    head->has_modeset_job = true;
    committer_add(head->heads->options.committer, QUEUE_MODESETS,
                  (struct commit_job){.run = run_modeset, .done = finish_modeset, .data = modeset});
}

/* One modeset at a time, so that commands cannot pile jobs up behind one that is stuck. */
static void advance(struct head *head) {
    if (head->has_modeset_job)
        return;
    if (head->frame == FRAME_READY && !head->lit) {
        head->frame = FRAME_IN_MODESET;
        start_modeset(head, head->framebuffer);
    } else if (head->must_turn_off && !head->display.output.powered) {
        start_modeset(head, 0);
    }
    send_flips(head->heads);
}

static enum presented present(struct display *display, int buffer, struct rect damage) {
    struct head *head = (struct head *)display;
    head->frame = FRAME_READY;
    head->framebuffer = head->buffers[buffer].framebuffer;
    /* Some drivers keep a copy of each buffer, which also lacks the change before this one. */
    head->damage = rect_bound(damage, head->last_change);
    head->last_change = damage;
    head->gives_up_refresh = false;
    advance(head);
    return PRESENT_PENDING;
}

static void skipped(struct display *display) {
    send_flips(((struct head *)display)->heads);
}

static void set_power(struct display *display, bool on) {
    struct head *head = (struct head *)display;
    head->frame = FRAME_NONE;
    head->lit = false;
    head->must_turn_off = head->must_turn_off || !on;
    advance(head);
}

static usec last_vblank(struct display *display) {
    const struct head *head = (struct head *)display;
    return committer_is_idle(head->heads->options.committer) ? read_vblank(head) : display->vblank;
}

static usec check_pending(struct display *display) {
    struct head *head = (struct head *)display;
    struct heads *heads = head->heads;
    /* The event may only be waiting its turn on a loop that was held up. */
    read_events(heads);
    advance(head);
    usec now = clock_monotonic();
    /* Another head's modeset can hold this one's flip up, through no fault of this one. */
    if (head->frame != FRAME_IN_FLIP || head->flip_jobs > 0 ||
        committer_has_jobs(heads->options.committer, QUEUE_MODESETS))
        return now + RECHECK_INTERVAL;
    usec deadline = MAX(head->flip_sent_at, heads->last_modeset) + FLIP_TIMEOUT;
    if (now < deadline)
        return deadline;
    log_warning("%s: a flip never completed; setting the mode again", display->output.name);
    head->frame = FRAME_NONE;
    /* The modeset waits for a frame to be drawn, and the other heads must wait for it too. */
    heads->last_modeset = now;
    restart_crtc(head);
    return 0;
}

static bool plane_is_taken(const struct heads *heads, uint32_t plane) {
    for (guint i = 0; i < heads->all->len; i++) {
        if (((struct head *)heads->all->pdata[i])->pipeline.plane == plane)
            return true;
    }
    return false;
}

/* Where primary planes could serve several CRTCs, the kernel pairs them in order. */
static drmModePlane *find_primary_plane(const struct heads *heads, int crtc_index) {
    int fd = heads->options.fd;
    drmModePlaneRes *planes = drmModeGetPlaneResources(fd);
    drmModePlane *found = NULL;
    int primaries = 0;
    for (uint32_t i = 0; planes && i < planes->count_planes; i++) {
        uint64_t type = DRM_PLANE_TYPE_OVERLAY;
        property_find(fd, planes->planes[i], DRM_MODE_OBJECT_PLANE, "type", &type);
        drmModePlane *plane =
            type == DRM_PLANE_TYPE_PRIMARY ? drmModeGetPlane(fd, planes->planes[i]) : NULL;
        bool is_its_own = plane && primaries++ == crtc_index;
        if (plane && plane->possible_crtcs >> crtc_index & 1 &&
            !plane_is_taken(heads, plane->plane_id) && (!found || is_its_own)) {
            drmModeFreePlane(found);
            found = g_steal_pointer(&plane);
        }
        drmModeFreePlane(plane);
    }
    drmModeFreePlaneResources(planes);
    return found;
}

static void free_buffers(const struct head *head) {
    for (size_t i = 0; i < G_N_ELEMENTS(head->buffers); i++)
        dumb_buffer_finish(&head->buffers[i], head->pipeline.fd);
}

static bool create_buffers(struct head *head, const drmModePlane *plane, GError **error) {
    const struct pipeline *pipeline = &head->pipeline;
    head->display.buffer_count = G_N_ELEMENTS(head->buffers);
    for (int i = 0; i < head->display.buffer_count; i++) {
        if (!dumb_buffer_init(&head->buffers[i], pipeline->fd, plane, &pipeline->mode))
            return refuse(error, "cannot make buffers for %s: %s", pipeline->mode.name,
                          g_strerror(errno));
        head->display.buffers[i] = head->buffers[i].frame;
    }
    return true;
}

bool heads_add(struct heads *heads, const struct head_setup *setup, GError **error) {
    static const struct display_calls calls = {.present = present,
                                               .set_power = set_power,
                                               .last_vblank = last_vblank,
                                               .check_pending = check_pending,
                                               .skipped = skipped};
    int fd = heads->options.fd;
    drmModePlane *plane = find_primary_plane(heads, setup->crtc_index);
    struct head *head = g_new(struct head, 1);
    *head = (struct head){.heads = heads,
                          .pipeline = {.fd = fd,
                                       .connector = setup->connector->connector_id,
                                       .crtc = setup->crtc,
                                       .plane = plane ? plane->plane_id : 0,
                                       .mode = *setup->mode},
                          .saved = setup->saved};
    bool has_buffers = create_buffers(head, plane, error);
    drmModeFreePlane(plane);
    if (!has_buffers) {
        free_buffers(head);
        g_free(head);
        return false;
    }
    head->atomic = heads->options.atomic && commit_find_properties(&head->pipeline);
    head->display.output =
        (struct output){.name = connector_name(setup->connector),
                        .mode = mode_from_drm(setup->mode),
                        .larger_mode = setup->larger_mode,
                        .panel_rotation = connector_rotation(fd, setup->connector)};
    g_ptr_array_add(heads->all, head);
    display_add(&head->display, &calls, heads->options.context);
    return true;
}

/* Removing a framebuffer turns off only its plane, and a display that is plugged in to a running
 * CRTC gets no modeset. */
static void turn_off_and_free_buffers(void *data) {
    const struct head *head = data;
    if (head->has_shown)
        commit_turn_off(&head->pipeline, head->atomic);
    free_buffers(head);
}

static void restore_and_free_buffers(void *data) {
    const struct head *head = data;
    commit_restore(&head->pipeline, head->saved);
    free_buffers(head);
}

void head_remove(struct head *head, bool restore) {
    head->removed = true;
    g_ptr_array_remove(head->heads->all, head);
    display_remove(&head->display);
    committer_add(
        head->heads->options.committer, QUEUE_MODESETS,
        (struct commit_job){.run = restore ? restore_and_free_buffers : turn_off_and_free_buffers,
                            .done = g_free,
                            .data = head});
}

const struct pipeline *head_pipeline(const struct head *head) {
    return &head->pipeline;
}

struct output *head_output(struct head *head) {
    return &head->display.output;
}

bool head_is_refused(const struct head *head) {
    return head->refused;
}

void head_restart(struct head *head) {
    restart_crtc(head);
    display_redraw(&head->display);
}

bool heads_have_lost_card(const struct heads *heads) {
    return heads->has_lost_card;
}

size_t heads_count(const struct heads *heads) {
    return heads->all->len;
}

struct head *heads_at(const struct heads *heads, size_t index) {
    return heads->all->pdata[index];
}

struct head *heads_find(const struct heads *heads, uint32_t object) {
    for (guint i = 0; i < heads->all->len; i++) {
        struct head *head = heads->all->pdata[i];
        if (head->pipeline.connector == object || head->pipeline.crtc == object)
            return head;
    }
    return NULL;
}

struct heads *heads_create(const struct heads_options *options) {
    sd_event *loop = options->context->loop;
    struct heads *heads = g_new(struct heads, 1);
    *heads = (struct heads){.options = *options,
                            .all = g_ptr_array_new(),
                            .flip_timer = alarm_create(loop, on_flip_timer, heads)};
    heads->has_lost_card =
        sd_event_add_io(loop, &heads->events, options->fd, EPOLLIN, on_readable, heads) < 0;
    return heads;
}

void heads_destroy(struct heads *heads) {
    if (!heads)
        return;
    sd_event_source_disable_unref(heads->flip_timer);
    sd_event_source_disable_unref(heads->events);
    g_ptr_array_unref(heads->all);
    g_free(heads);
}
