/*
 * Sends the flips of a card's heads that are due together in one commit. On the Raspberry Pi a
 * commit waits for the one before it, whichever display that was for, so two displays that commit
 * by turns can each miss every other refresh.
 *
 *     first head    |[draw]..wait..       |
 *     second head       |[draw][commit]       |
 *
 * A frame waits only for a head of the same rate whose next frame will be seen within half a
 * refresh of it, and only while it can still make its own refresh.
 */
#include "base/alarm.h"
#include "output/kms.h"

#include <stdlib.h>

struct flip_job {
    int count;
    struct flip flips[];
};

static bool can_share_commits(const struct head *head) {
    return head->lit && head->atomic && head->display.vblank;
}

/* 59.94 Hz and 60 Hz count as the same. */
static bool have_same_rate(const struct display *a, const struct display *b) {
    return llabs(a->period - b->period) <= a->period / 500;
}

/* Until when the frame of `head` should wait for the next one of `other`; 0 if it should not. */
static usec wait_for(struct head *head, const struct head *other, usec now) {
    const struct display *display = &head->display;
    struct next_frame next;
    if (other->frame == FRAME_READY || !can_share_commits(other) ||
        !have_same_rate(display, &other->display) ||
        !display_next_frame(&other->display, now, &next))
        return 0;
    /* Heads that have fallen to committing by turns keep each other late, until one of them gives
     * up a refresh. */
    bool gives_up_refresh = head->waits_a_refresh || next.follows_late_flip;
    usec target = display->target + (gives_up_refresh ? display->period : 0);
    usec deadline = target - (display->period / 4);
    if (llabs(next.shown_at - target) > display->period / 2 || MAX(now, next.ready_at) >= deadline)
        return 0;
    head->waits_a_refresh = gives_up_refresh;
    return deadline;
}

static usec wait_until(struct head *head, usec now) {
    const GPtrArray *heads = head->card->heads;
    usec until = 0;
    for (guint i = 0; can_share_commits(head) && !until && i < heads->len; i++)
        until = wait_for(head, heads->pdata[i], now);
    return until;
}

static void run_flips(void *data) {
    struct flip_job *job = data;
    commit_flips(job->flips, job->count);
}

static void finish_flips(void *data) {
    g_autofree struct flip_job *job = data;
    for (int i = 0; i < job->count; i++)
        scanout_flip_sent(job->flips[i].head, job->flips[i].result);
}

void flips_send(struct card *card) {
    struct flip_job *job = g_malloc0(sizeof *job + (card->heads->len * sizeof *job->flips));
    usec now = clock_monotonic(), next_try = USEC_NEVER;
    for (guint i = 0; i < card->heads->len; i++) {
        struct head *head = card->heads->pdata[i];
        if (head->frame != FRAME_READY || !head->lit)
            continue;
        usec until = wait_until(head, now);
        if (until)
            next_try = MIN(next_try, until);
        else
            job->flips[job->count++] = (struct flip){.head = head,
                                                     .framebuffer = head->framebuffer,
                                                     .damage = head->damage,
                                                     .atomic = head->atomic};
    }
    alarm_set(card->flip_timer, next_try);
    if (job->count == 0) {
        g_free(job);
        return;
    }
    for (int i = 0; i < job->count; i++) {
        job->flips[i].head->frame = FRAME_IN_FLIP;
        job->flips[i].head->flip_jobs++;
    }
    committer_add(card->committer, QUEUE_FLIPS,
                  (struct commit_job){.run = run_flips, .done = finish_flips, .data = job});
}
