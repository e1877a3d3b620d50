#include "output/pipe.h"

#include "base/image.h"
#include "base/problem.h"
#include "output/y4m.h"

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <string.h>
#include <sys/eventfd.h>
#include <unistd.h>

/* A reader that was paused for longer than this is not sent what it missed. */
#define MAX_BACKLOG (200 * USEC_PER_MSEC)
#define PIPE_BYTES (1 << 20)

struct pipe {
    struct y4m *y4m;
    usec period;
    int interrupt, stdout_flags;
    pthread_t thread;
    struct image own; /* the thread's copy, so that it converts without the lock */

    pthread_mutex_t lock;
    pthread_cond_t changed;
    struct image latest;
    struct rect fresh;
    bool stopping;
};

static void copy_rect(const struct image *to, const uint8_t *from, ptrdiff_t stride,
                      struct rect rect) {
    for (int y = rect.y; y < rect.y + rect.height; y++)
        memcpy(image_at(to, rect.x, y), from + (y * stride) + (rect.x * 4), (size_t)rect.width * 4);
}

void pipe_update(struct pipe *pipe, const struct frame *frame, struct rect damage) {
    pthread_mutex_lock(&pipe->lock);
    if (frame) {
        copy_rect(&pipe->latest, frame->pixels, frame->stride, damage);
    } else {
        memset(pipe->latest.mapping, 0, pipe->latest.size);
        damage = (struct rect){0, 0, pipe->latest.width, pipe->latest.height};
    }
    pipe->fresh = rect_bound(pipe->fresh, damage);
    pthread_cond_signal(&pipe->changed);
    pthread_mutex_unlock(&pipe->lock);
}

/* Waits for a new frame until `deadline`, and takes it. Returns false when it is time to stop. */
static bool take_frame(struct pipe *pipe, usec deadline) {
    struct timespec until = {(time_t)(deadline / USEC_PER_SEC),
                             (long)(deadline % USEC_PER_SEC) * 1000};
    pthread_mutex_lock(&pipe->lock);
    while (!pipe->stopping && rect_is_empty(pipe->fresh) &&
           pthread_cond_timedwait(&pipe->changed, &pipe->lock, &until) == 0)
        continue;
    bool going = !pipe->stopping, fresh = !rect_is_empty(pipe->fresh);
    copy_rect(&pipe->own, pipe->latest.pixels, pipe->latest.stride, pipe->fresh);
    pipe->fresh = (struct rect){0};
    pthread_mutex_unlock(&pipe->lock);
    struct frame frame = image_frame(&pipe->own);
    if (fresh)
        y4m_convert(pipe->y4m, &frame);
    return going;
}

static void *write_frames(void *data) {
    struct pipe *pipe = data;
    /* The stream starts with the first picture, not with black. */
    usec tick = (usec)INT32_MAX * USEC_PER_SEC;
    while (take_frame(pipe, tick)) {
        usec now = clock_monotonic();
        tick = CLAMP(tick, now - MAX_BACKLOG, now + (2 * pipe->period)) + pipe->period;
        if (!y4m_write(pipe->y4m)) {
            /* The reader has gone, which ends the preview as Ctrl-C would. */
            kill(getpid(), SIGTERM);
            break;
        }
    }
    return NULL;
}

static void release(struct pipe *pipe) {
    fcntl(STDOUT_FILENO, F_SETFL, pipe->stdout_flags);
    y4m_destroy(pipe->y4m);
    close(pipe->interrupt);
    image_finish(&pipe->own);
    image_finish(&pipe->latest);
    pthread_cond_destroy(&pipe->changed);
    pthread_mutex_destroy(&pipe->lock);
    g_free(pipe);
}

struct pipe *pipe_create(struct mode mode, GError **error) {
    struct pipe *pipe = g_new0(struct pipe, 1);
    pthread_condattr_t attributes;
    pthread_condattr_init(&attributes);
    pthread_condattr_setclock(&attributes, CLOCK_MONOTONIC);
    pthread_cond_init(&pipe->changed, &attributes);
    pthread_mutex_init(&pipe->lock, NULL);
    pipe->period = (usec)(USEC_PER_SEC / mode.refresh);
    pipe->interrupt = eventfd(0, EFD_CLOEXEC);
    pipe->y4m = y4m_create(STDOUT_FILENO, pipe->interrupt, mode.width, mode.height, mode.refresh);
    pipe->own = pipe->latest = image_layout(mode.width, mode.height, 4, 0);
    pipe->stdout_flags = fcntl(STDOUT_FILENO, F_GETFL);
    fcntl(STDOUT_FILENO, F_SETFL, pipe->stdout_flags | O_NONBLOCK);
    fcntl(STDOUT_FILENO, F_SETPIPE_SZ, PIPE_BYTES);
    if (image_allocate(&pipe->own) && image_allocate(&pipe->latest) &&
        (errno = pthread_create(&pipe->thread, NULL, write_frames, pipe)) == 0)
        return pipe;
    g_set_error(error, SWELTER_ERROR, 0, "cannot start the preview: %s", g_strerror(errno));
    release(pipe);
    return NULL;
}

void pipe_destroy(struct pipe *pipe) {
    if (!pipe)
        return;
    pthread_mutex_lock(&pipe->lock);
    pipe->stopping = true;
    pthread_cond_signal(&pipe->changed);
    pthread_mutex_unlock(&pipe->lock);
    eventfd_write(pipe->interrupt, 1);
    pthread_join(pipe->thread, NULL);
    release(pipe);
}
