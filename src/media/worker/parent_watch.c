#include "media/worker/parent_watch.h"

#include "media/message.h"

#include <poll.h>
#include <sys/eventfd.h>
#include <unistd.h>

static GThread *thread;
static int stop_event;

static void *watch(void *unused) {
    struct pollfd waits[] = {{.fd = WORKER_SOCKET}, {.fd = stop_event, .events = POLLIN}};
    while (poll(waits, G_N_ELEMENTS(waits), -1) <= 0)
        continue;
    if (waits[0].revents)
        _exit(WORKER_EXIT_NO_MESSAGE);
    return NULL;
}

void parent_watch_start(void) {
    stop_event = eventfd(0, EFD_CLOEXEC);
    thread = stop_event < 0 ? NULL : g_thread_try_new("parent-watch", watch, NULL, NULL);
    if (!thread)
        _exit(WORKER_EXIT_NO_MESSAGE);
}

void parent_watch_stop(void) {
    eventfd_write(stop_event, 1);
    g_thread_join(thread);
    close(stop_event);
}
