#include "output/kms/committer.h"

#include "base/problem.h"

#include <errno.h>
#include <poll.h>
#include <pthread.h>
#include <sys/eventfd.h>
#include <unistd.h>

struct queue {
    struct committer *committer;
    pthread_t thread;
    pthread_cond_t changed;
    bool started;
    GQueue jobs;    /* under the lock; the one that is running stays at the head */
    int unfinished; /* the event loop's own count */
};

struct entry {
    struct commit_job job;
    struct queue *queue;
};

struct committer {
    void (*idle)(void *data);
    void *data;
    int wakeup;
    sd_event_source *source;
    struct queue queues[QUEUE_COUNT];

    pthread_mutex_t lock;
    GQueue finished;
    bool paused, stopping;
};

static bool may_start(const struct queue *queue) {
    const struct committer *committer = queue->committer;
    const struct queue *flips = &committer->queues[QUEUE_FLIPS];
    return !committer->paused && queue->jobs.length > 0 &&
           (queue == flips || flips->jobs.length == 0);
}

static void wake_threads(struct committer *committer) {
    for (int i = 0; i < QUEUE_COUNT; i++) {
        if (committer->stopping || may_start(&committer->queues[i]))
            pthread_cond_signal(&committer->queues[i].changed);
    }
}

static void *run_jobs(void *data) {
    struct queue *queue = data;
    struct committer *committer = queue->committer;
    pthread_mutex_lock(&committer->lock);
    while (!committer->stopping) {
        if (!may_start(queue)) {
            pthread_cond_wait(&queue->changed, &committer->lock);
            continue;
        }
        const struct entry *entry = g_queue_peek_head(&queue->jobs);
        pthread_mutex_unlock(&committer->lock);
        entry->job.run(entry->job.data);
        pthread_mutex_lock(&committer->lock);
        g_queue_push_tail(&committer->finished, g_queue_pop_head(&queue->jobs));
        eventfd_write(committer->wakeup, 1);
        wake_threads(committer);
    }
    pthread_mutex_unlock(&committer->lock);
    return NULL;
}

static void finish_jobs(struct committer *committer) {
    eventfd_t count = 0;
    eventfd_read(committer->wakeup, &count);
    pthread_mutex_lock(&committer->lock);
    GQueue finished = committer->finished;
    g_queue_init(&committer->finished);
    pthread_mutex_unlock(&committer->lock);
    for (struct entry *entry = NULL; (entry = g_queue_pop_head(&finished));) {
        entry->queue->unfinished--;
        entry->job.done(entry->job.data);
        g_free(entry);
    }
}

static int on_wakeup(sd_event_source *source, int fd, uint32_t events, void *data) {
    struct committer *committer = data;
    finish_jobs(committer);
    if (committer_is_idle(committer))
        committer->idle(committer->data);
    return 0;
}

/* Returns 0 or an errno. */
static int start(struct committer *committer, sd_event *loop) {
    committer->wakeup = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
    if (committer->wakeup < 0)
        return errno;
    int result =
        sd_event_add_io(loop, &committer->source, committer->wakeup, EPOLLIN, on_wakeup, committer);
    if (result < 0)
        return -result;
    for (int i = 0; i < QUEUE_COUNT; i++) {
        struct queue *queue = &committer->queues[i];
        result = pthread_create(&queue->thread, NULL, run_jobs, queue);
        if (result != 0)
            return result;
        queue->started = true;
    }
    return 0;
}

struct committer *committer_create(sd_event *loop, void (*idle)(void *data), void *data,
                                   GError **error) {
    struct committer *committer = g_new(struct committer, 1);
    *committer = (struct committer){.idle = idle, .data = data, .lock = PTHREAD_MUTEX_INITIALIZER};
    for (int i = 0; i < QUEUE_COUNT; i++)
        committer->queues[i] =
            (struct queue){.committer = committer, .changed = PTHREAD_COND_INITIALIZER};
    int failure = start(committer, loop);
    if (failure == 0)
        return committer;
    g_set_error(error, SWELTER_ERROR, 0, "cannot start the display's threads: %s",
                g_strerror(failure));
    committer_destroy(committer);
    return NULL;
}

void committer_destroy(struct committer *committer) {
    if (!committer)
        return;
    pthread_mutex_lock(&committer->lock);
    committer->stopping = true;
    wake_threads(committer);
    pthread_mutex_unlock(&committer->lock);
    for (int i = 0; i < QUEUE_COUNT; i++) {
        if (committer->queues[i].started)
            pthread_join(committer->queues[i].thread, NULL);
    }
    sd_event_source_disable_unref(committer->source);
    if (committer->wakeup >= 0)
        close(committer->wakeup);
    g_free(committer);
}

void committer_add(struct committer *committer, enum commit_queue queue, struct commit_job job) {
    struct entry *entry = g_new(struct entry, 1);
    *entry = (struct entry){.job = job, .queue = &committer->queues[queue]};
    entry->queue->unfinished++;
    pthread_mutex_lock(&committer->lock);
    g_queue_push_tail(&entry->queue->jobs, entry);
    wake_threads(committer);
    pthread_mutex_unlock(&committer->lock);
}

void committer_pause(struct committer *committer, bool paused) {
    pthread_mutex_lock(&committer->lock);
    committer->paused = paused;
    wake_threads(committer);
    pthread_mutex_unlock(&committer->lock);
}

bool committer_has_jobs(const struct committer *committer, enum commit_queue queue) {
    return committer->queues[queue].unfinished > 0;
}

bool committer_is_idle(const struct committer *committer) {
    return !committer_has_jobs(committer, QUEUE_FLIPS) &&
           !committer_has_jobs(committer, QUEUE_MODESETS);
}

bool committer_drain(struct committer *committer, usec deadline) {
    while (!committer_is_idle(committer)) {
        usec left = deadline - clock_monotonic();
        if (left <= 0)
            return false;
        poll(&(struct pollfd){.fd = committer->wakeup, .events = POLLIN}, 1,
             (int)(left / USEC_PER_MSEC) + 1);
        finish_jobs(committer);
    }
    return true;
}
