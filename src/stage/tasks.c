#include "stage/tasks.h"

#include "base/log.h"

#include <glib.h>
#include <poll.h>
#include <pthread.h>
#include <sys/eventfd.h>
#include <unistd.h>

/* The default of 8 MB would soon fill a 32-bit address space. */
#define STACK_SIZE ((size_t)1024 * 1024)

struct tasks {
    int wakeup;
    unsigned running;
    pthread_mutex_t lock;
    GQueue finished; /* under `lock` */
};

struct task {
    struct tasks *tasks;
    task_step *work, *done;
    void *data;
    pthread_t thread;
    bool threaded;
};

struct tasks *tasks_create(void) {
    int wakeup = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
    if (wakeup < 0)
        return NULL;
    struct tasks *tasks = g_new0(struct tasks, 1);
    tasks->wakeup = wakeup;
    pthread_mutex_init(&tasks->lock, NULL);
    return tasks;
}

void tasks_destroy(struct tasks *tasks) {
    if (!tasks)
        return;
    tasks_drain(tasks);
    pthread_mutex_destroy(&tasks->lock);
    close(tasks->wakeup);
    g_free(tasks);
}

static void report(struct task *task) {
    struct tasks *tasks = task->tasks;
    pthread_mutex_lock(&tasks->lock);
    g_queue_push_tail(&tasks->finished, task);
    pthread_mutex_unlock(&tasks->lock);
    eventfd_write(tasks->wakeup, 1);
}

static void *run(void *data) {
    struct task *task = data;
    task->work(task->data);
    report(task);
    return NULL;
}

void tasks_start(struct tasks *tasks, task_step *work, task_step *done, void *data) {
    struct task *task = g_new(struct task, 1);
    *task = (struct task){.tasks = tasks, .work = work, .done = done, .data = data};
    tasks->running++;

    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, STACK_SIZE);
    int failure = pthread_create(&task->thread, &attributes, run, task);
    pthread_attr_destroy(&attributes);
    task->threaded = failure == 0;
    if (failure) {
        log_warning(NO_THREAD ": %s", g_strerror(failure));
        report(task);
    }
}

int tasks_fd(const struct tasks *tasks) {
    return tasks->wakeup;
}

void tasks_dispatch(struct tasks *tasks) {
    eventfd_t count = 0;
    eventfd_read(tasks->wakeup, &count);
    pthread_mutex_lock(&tasks->lock);
    GQueue finished = tasks->finished;
    g_queue_init(&tasks->finished);
    pthread_mutex_unlock(&tasks->lock);

    for (struct task *task = NULL; (task = g_queue_pop_head(&finished)); g_free(task)) {
        if (task->threaded)
            pthread_join(task->thread, NULL);
        tasks->running--;
        task->done(task->data);
    }
}

bool tasks_drain(struct tasks *tasks) {
    bool any = tasks->running > 0;
    while (tasks->running > 0) {
        poll(&(struct pollfd){.fd = tasks->wakeup, .events = POLLIN}, 1, -1);
        tasks_dispatch(tasks);
    }
    return any;
}
