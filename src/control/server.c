#include "control/server.h"

#include "base/alarm.h"
#include "base/problem.h"
#include "command/address.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <systemd/sd-daemon.h>
#include <unistd.h>

#define ACCEPT_PAUSE (100 * USEC_PER_MSEC)

struct control {
    sd_event *loop;
    int fd;
    char *path; /* NULL if the socket is systemd's */
    sd_event_source *source, *pause_timer;
    struct clients *clients;
};

static bool prepare_path(const struct sockaddr_un *address, GError **error) {
    const char *path = address->sun_path;
    struct stat status;
    g_autofree char *folder = g_path_get_dirname(path);
    g_mkdir_with_parents(folder, 0755);
    if (lstat(path, &status) < 0)
        return true;
    if (!S_ISSOCK(status.st_mode))
        return refuse(error, "%s exists, and is not a socket", path);
    int fd = address_connect(address, SOCK_NONBLOCK);
    if (fd >= 0)
        close(fd);
    if (fd >= 0 || errno != ECONNREFUSED)
        return refuse(error, "another swelter is already running at %s; stop it, or give --socket",
                      path);
    if (unlink(path) != 0)
        return refuse(error, "cannot replace %s: %s", path, g_strerror(errno));
    return true;
}

/* Returns the listening socket, or -1. */
static int listen_at(const char *path, GError **error) {
    struct sockaddr_un address;
    if (!address_make(&address, path, error) || !prepare_path(&address, error))
        return -1;
    int fd = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
    /* Nobody can connect before listen(), so the mode is right in time. */
    if (fd >= 0 && bind(fd, (const struct sockaddr *)&address, sizeof address) == 0 &&
        chmod(path, 0660) == 0 && listen(fd, SOMAXCONN) == 0)
        return fd;
    g_set_error(error, SWELTER_ERROR, 0, "cannot listen at %s: %s", path, g_strerror(errno));
    if (fd >= 0)
        close(fd);
    return -1;
}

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
    } else if (fd >= 0 && clients_have_room(control->clients)) {
        clients_add(control->clients, fd);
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
        control->fd = listen_at(chosen, error);
        if (control->fd < 0)
            return false;
        control->path = g_steal_pointer(&chosen);
    }
    int result = sd_event_add_io(control->loop, &control->source, control->fd, EPOLLIN,
                                 on_connection, control);
    if (result >= 0)
        result = sd_event_source_set_enabled(control->source, SD_EVENT_OFF);
    if (result < 0)
        return refuse(error, "cannot watch the socket: %s", g_strerror(-result));
    return true;
}

struct control *control_create(sd_event *loop, const char *path, control_handler *handler,
                               void *data, GError **error) {
    struct control *control = g_new(struct control, 1);
    *control = (struct control){.loop = loop,
                                .fd = -1,
                                .pause_timer = alarm_create(loop, on_pause_over, control),
                                .clients = clients_create(loop, handler, data)};
    if (!start(control, path, error))
        g_clear_pointer(&control, control_destroy);
    return control;
}

void control_destroy(struct control *control) {
    if (!control)
        return;
    clients_destroy(control->clients);
    sd_event_source_disable_unref(control->source);
    sd_event_source_disable_unref(control->pause_timer);
    if (control->path)
        unlink(control->path);
    if (control->fd >= 0)
        close(control->fd);
    g_free(control->path);
    g_free(control);
}

void control_broadcast(struct control *control, const char *name, json_t *fields) {
    json_auto_t *event = json_pack("{s:s}", "event", name);
    json_object_update_new(event, fields);
    clients_broadcast(control->clients, event);
}
