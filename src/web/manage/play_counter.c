#include "web/manage/play_counter.h"

#include "base/clock.h"
#include "command/address.h"
#include "command/slide_event.h"
#include "web/manage/play_log.h"

#include <malloc.h>
#include <poll.h>
#include <string.h>
#include <sys/eventfd.h>
#include <sys/socket.h>
#include <time.h>
#include <unistd.h>

/* Seldom, to spare a memory card. */
#define SAVE_INTERVAL (3600 * USEC_PER_SEC)
#define RETRY_MSEC 1000
#define WAKE_MSEC 600000

struct play_counter {
    struct sockaddr_un daemon;
    struct play_log *log;
    int stop;
    GThread *thread;
};

/* By the C library, which follows a change of the box's time zone as the daemon does. */
static GDateTime *today(void) {
    time_t now = time(NULL);
    struct tm local = {0};
    tzset();
    localtime_r(&now, &local);
    return g_date_time_new_utc(local.tm_year + 1900, local.tm_mon + 1, local.tm_mday, 12, 0, 0);
}

static void count_event(struct play_log *log, const char *line, size_t length) {
    json_auto_t *event = json_loadb(line, length, 0, NULL);
    struct slide_event play;
    if (slide_event_read(event, &play))
        play_log_count(log, play.day, play.slide, play.label);
}

static bool read_events(struct play_log *log, int fd, GString *unread) {
    char piece[4096];
    ssize_t size = TEMP_FAILURE_RETRY(read(fd, piece, sizeof piece));
    g_string_append_len(unread, piece, MAX(0, size));
    for (const char *end = NULL; (end = memchr(unread->str, '\n', unread->len));) {
        count_event(log, unread->str, (size_t)(end - unread->str));
        g_string_erase(unread, 0, end + 1 - unread->str);
    }
    return size > 0;
}

static int watch(const struct sockaddr_un *daemon) {
    static const char request[] = "{\"command\": \"watch\"}\n";
    int fd = address_connect(daemon, SOCK_NONBLOCK);
    if (fd < 0 || send(fd, request, strlen(request), MSG_NOSIGNAL) == (ssize_t)strlen(request))
        return fd;
    close(fd);
    return -1;
}

static void *run(void *data) {
    const struct play_counter *counter = data;
    struct pollfd fds[] = {{.fd = counter->stop, .events = POLLIN}, {.fd = -1, .events = POLLIN}};
    g_autoptr(GString) unread = g_string_new(NULL);
    usec saved = clock_monotonic();
    for (bool is_due = true; !fds[0].revents;) {
        if (fds[1].fd < 0 && is_due)
            fds[1].fd = watch(&counter->daemon);
        is_due = poll(fds, 2, fds[1].fd < 0 ? RETRY_MSEC : WAKE_MSEC) == 0;
        if (fds[1].revents && !read_events(counter->log, fds[1].fd, unread)) {
            close(fds[1].fd);
            fds[1].fd = -1;
            g_string_truncate(unread, 0);
        }
        if (clock_monotonic() - saved >= SAVE_INTERVAL) {
            saved = clock_monotonic();
            play_log_save(counter->log);
            malloc_trim(0);
        }
    }
    if (fds[1].fd >= 0)
        close(fds[1].fd);
    return NULL;
}

struct play_counter *play_counter_start(const struct web_site *site) {
    g_autofree char *path = g_build_filename(site->state, "plays.json", NULL);
    struct play_counter *counter = g_new(struct play_counter, 1);
    *counter = (struct play_counter){.log = play_log_create(path), .stop = eventfd(0, EFD_CLOEXEC)};
    address_make(&counter->daemon, daemon_client_path(site->daemon), NULL);
    counter->thread = g_thread_new("plays", run, counter);
    return counter;
}

void play_counter_stop(struct play_counter *counter) {
    eventfd_write(counter->stop, 1);
    g_thread_join(counter->thread);
    play_log_save(counter->log);
    play_log_destroy(counter->log);
    close(counter->stop);
    g_free(counter);
}

void play_counter_reply(struct play_counter *counter, struct web_exchange *exchange) {
    int64_t days = 7;
    if (!exchange_get_query_number(exchange, "days", 1, PLAY_LOG_MAX_DAYS, &days))
        return;
    g_autoptr(GDateTime) now = today();
    exchange_reply_json(exchange, 200, play_log_report(counter->log, now, (int)days));
}
