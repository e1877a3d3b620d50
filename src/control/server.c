#include "base/alarm.h"
#include "base/problem.h"
#include "command/address.h"
#include "control/client.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/socket.h>
#include <systemd/sd-daemon.h>
#include <unistd.h>

#define ACCEPT_PAUSE (100 * USEC_PER_MSEC)

void control_start(struct control *control) {
    sd_event_source_set_enabled(control->source, SD_EVENT_ON);
}

static int on_pause_over(sd_event_source *source, uint64_t now, void *control) {
    control_start(control);
    return 0;
}

static int on_connection(sd_event_source *source, int listener, uint32_t events, void *data) {
    static const char refusal[] =
        "{\"ok\": false, \"error\": \"too many clients; the limit is " G_STRINGIFY(
            MAX_CLIENTS) "\"}\n";
    struct control *control = data;
    int fd = accept4(listener, NULL, NULL, SOCK_CLOEXEC | SOCK_NONBLOCK);
    if (fd < 0 && errno != EAGAIN) {
        /* Out of descriptors, the client stays queued and would call us back without end. */
        sd_event_source_set_enabled(source, SD_EVENT_OFF);
        alarm_set(control->pause_timer, clock_monotonic() + ACCEPT_PAUSE);
    } else if (fd >= 0 && control->clients->len < MAX_CONNECTIONS &&
               client_count_connected(control) < MAX_CLIENTS) {
        client_accept(control, fd);
    } else if (fd >= 0) {
        send(fd, refusal, sizeof refusal - 1, MSG_NOSIGNAL);
        close(fd);
    }
    return 0;
}

static bool start(struct control *control, const char *path, GError **error) {
    if (sd_listen_fds(true) > 0) {
        control->fd = SD_LISTEN_FDS_START;
        fcntl(control->fd, F_SETFL, O_NONBLOCK);
    } else {
        g_autofree char *chosen = path ? g_strdup(path) : address_default();
        control->fd = control_listen(chosen, error);
        if (control->fd < 0)
            return false;
        control->path = g_steal_pointer(&chosen);
    }
    int result = sd_event_add_io(control->loop, &control->source, control->fd, EPOLLIN,
                                 on_connection, control);
    if (result >= 0)
        result = sd_event_source_set_enabled(control->source, SD_EVENT_OFF);
    return result >= 0 || refuse(error, "cannot watch the socket: %s", g_strerror(-result));
}

struct control *control_create(sd_event *loop, const char *path, control_handler *handler,
                               void *data, GError **error) {
    struct control *control = g_new(struct control, 1);
    *control = (struct control){.loop = loop,
                                .fd = -1,
                                .pause_timer = alarm_create(loop, on_pause_over, control),
                                .clients = g_ptr_array_new_with_free_func(client_close),
                                .handler = handler,
                                .data = data};
    if (!start(control, path, error))
        g_clear_pointer(&control, control_destroy);
    return control;
}

void control_destroy(struct control *control) {
    if (!control)
        return;
    g_ptr_array_unref(control->clients);
    sd_event_source_disable_unref(control->source);
    sd_event_source_disable_unref(control->pause_timer);
    if (control->path)
        unlink(control->path);
    if (control->fd >= 0)
        close(control->fd);
    g_free(control->path);
    g_free(control);
}

json_t *json_text(const char *text) {
    g_autofree char *valid = text ? g_utf8_make_valid(text, -1) : NULL;
    return valid ? json_string(valid) : json_null();
}
