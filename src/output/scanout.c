/* Gets a head's frames to the screen: by a modeset at first and after a fault, else by a flip. */
#include "base/alarm.h"
#include "base/log.h"
#include "output/kms.h"

#include <errno.h>

/* After this many failures in a row, flips give way to a modeset, and a mode to the next best. */
#define MAX_FAILURES 3
/* Turning the CRTC off and on makes the display blink, so it comes last. */
#define FAILURES_BEFORE_RESTART (3 * MAX_FAILURES)
#define RECHECK_INTERVAL (100 * USEC_PER_MSEC)

struct modeset {
    struct head *head;
    bool turns_off;       /* first */
    uint32_t framebuffer; /* 0 leaves it off */
    bool atomic, tries_legacy;
    int off_result, atomic_result, result;
    usec vblank;
};

static void advance(struct head *head);

static void note_failure(struct head *head, const char *action, int result) {
    struct card *card = head->card;
    log_warning("%s: cannot %s: %s", head->display.output.name, action, g_strerror(-result));
    card->lost = card->lost || result == -ENODEV || result == -EACCES || result == -EPERM;
    if (card->lost || head->refused)
        alarm_set(card->review, 0);
}

/* The kernel takes a commit of the mode that is already set for a plane update, which resets
 * nothing. */
void scanout_restart(struct head *head) {
    head->lit = false;
    head->must_turn_off = true;
}

static void fail_frame(struct head *head, const char *action, int result) {
    head->failures++;
    if (head->failures % FAILURES_BEFORE_RESTART == 0)
        scanout_restart(head);
    else if (head->failures % MAX_FAILURES == 0)
        head->lit = false;
    /* A mode that has worked is not at fault, so its frames stay overdue for the watchdog. */
    head->refused = !head->has_shown && head->failures >= MAX_FAILURES;
    note_failure(head, action, result);
    display_failed(&head->display);
}

static usec read_vblank(const struct head *head) {
    uint64_t sequence = 0, nanoseconds = 0;
    if (drmCrtcGetSequence(head->card->fd, head->crtc, &sequence, &nanoseconds) != 0)
        return 0;
    return (usec)(nanoseconds / 1000);
}

static void run_modeset(void *data) {
    struct modeset *modeset = data;
    const struct head *head = modeset->head;
    if (modeset->turns_off)
        modeset->off_result = commit_turn_off(head, modeset->atomic);
    if (!modeset->framebuffer)
        return;
    if (modeset->atomic)
        modeset->result = modeset->atomic_result =
            commit_atomic_modeset(head, modeset->framebuffer);
    if (!modeset->atomic || (modeset->result < 0 && modeset->tries_legacy))
        modeset->result = commit_legacy_modeset(head, modeset->framebuffer);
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

static void finish_modeset(void *data) {
    g_autofree struct modeset *modeset = data;
    struct head *head = modeset->head;
    head->has_modeset_job = false;
    if (head->removed)
        return;
    /* Turning off releases the event of a stuck flip, which must not pass for the next one's. */
    card_read_events(head->card);
    if (modeset->off_result < 0)
        note_failure(head, "turn off", modeset->off_result);
    if (modeset->result == 0)
        head->card->last_modeset = clock_monotonic();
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
    committer_add(head->card->committer, QUEUE_MODESETS,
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
    flips_send(head->card);
}

static enum presented present(struct display *display, int buffer, struct rect damage) {
    struct head *head = (struct head *)display;
    head->frame = FRAME_READY;
    head->framebuffer = head->dumbs[buffer].id;
    /* Some drivers keep a copy of each buffer, which also lacks the change before this one. */
    head->damage = rect_bound(damage, head->last_change);
    head->last_change = damage;
    head->waits_a_refresh = false;
    advance(head);
    return PRESENT_PENDING;
}

static void skipped(struct display *display) {
    flips_send(((struct head *)display)->card);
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
    return committer_is_idle(head->card->committer) ? read_vblank(head) : display->vblank;
}

void scanout_flip_sent(struct head *head, int result) {
    head->flip_jobs--;
    head->flip_sent_at = clock_monotonic();
    if (result == 0 || head->removed || head->frame != FRAME_IN_FLIP)
        return;
    head->frame = FRAME_NONE;
    fail_frame(head, "flip", result);
}

void scanout_flipped(struct head *head, usec at) {
    if (head->frame != FRAME_IN_FLIP)
        return;
    head->frame = FRAME_NONE;
    head->failures = 0;
    display_flipped(&head->display, at);
}

static usec check_pending(struct display *display) {
    struct head *head = (struct head *)display;
    struct card *card = head->card;
    /* The event may only be waiting its turn on a loop that was held up. */
    card_read_events(card);
    advance(head);
    usec now = clock_monotonic();
    /* Another head's modeset can hold this one's flip up, through no fault of this one. */
    if (head->frame != FRAME_IN_FLIP || head->flip_jobs > 0 ||
        committer_has_jobs(card->committer, QUEUE_MODESETS))
        return now + RECHECK_INTERVAL;
    usec deadline = MAX(head->flip_sent_at, card->last_modeset) + FLIP_TIMEOUT;
    if (now < deadline)
        return deadline;
    log_warning("%s: a flip never completed; setting the mode again", display->output.name);
    head->frame = FRAME_NONE;
    /* The modeset waits for a frame to be drawn, and the other heads must wait for it too. */
    card->last_modeset = now;
    scanout_restart(head);
    return 0;
}

const struct display_calls scanout_calls = {.present = present,
                                            .set_power = set_power,
                                            .last_vblank = last_vblank,
                                            .check_pending = check_pending,
                                            .skipped = skipped};
