/* Makes a card's commits on two threads. The kernel holds a commit for up to 30 s behind a flip
 * that never completes, and some drivers hold even one that is marked as non-blocking. */
#pragma once

#include "base/clock.h"

#include <glib.h>
#include <stdbool.h>
#include <systemd/sd-event.h>

struct committer;

/* The jobs of each queue run in order. A modeset also comes after every flip added before it. */
enum commit_queue { QUEUE_FLIPS, QUEUE_MODESETS, QUEUE_COUNT };

struct commit_job {
    void (*run)(void *data);  /* on the queue's thread */
    void (*done)(void *data); /* then on the event loop */
    void *data;
};

/* `idle` is called whenever the last job is done. */
struct committer *committer_create(sd_event *loop, void (*idle)(void *data), void *data,
                                   GError **error);
/* It must be idle. */
void committer_destroy(struct committer *committer);

void committer_add(struct committer *committer, enum commit_queue queue, struct commit_job job);
/* No job starts while it is paused. */
void committer_pause(struct committer *committer, bool paused);
bool committer_has_jobs(const struct committer *committer, enum commit_queue queue);
/* A job may hold the card's locks, so other calls to the card are safe only while this is true. */
bool committer_is_idle(const struct committer *committer);
/* Blocks until it is idle, for when the event loop has ended. False if `deadline` came first. */
bool committer_drain(struct committer *committer, usec deadline);
