/* Each call has a connection of its own, so that a slow screenshot does not hold up an alert. */
#include "fleet/daemon_link.h"

#include "base/problem.h"
#include "command/address.h"

#include <errno.h>
#include <glib-unix.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

/* The daemon has room for 64 clients. */
#define MAX_CALLS 24
#define MAX_REPLY_BYTES ((size_t)64 << 20)
#define RETRY_MSEC 1000
#define PIECE_BYTES ((size_t)96 << 10)
#define PIECE_RETRY_MSEC 10
#define PICTURE_START "\"png\": \""
/* The daemon carries out whatever it finds in its socket, however late. So the request follows only
 * once it has answered this, with an error. */
#define PROBE "{}\n"

struct call {
    struct daemon_link *link;
    int fd;
    guint reader, timer;
    char *request; /* until it is sent */
    GString *input;
    GError *error;
    daemon_piece_handler *piece;
    daemon_reply_handler *done;
    void *data;
};

struct daemon_link {
    struct daemon_link_options options;
    GPtrArray *calls;
    struct call *watch; /* stays open after its reply */
    bool is_up;
    guint retry;
};

static void call_destroy(void *data) {
    struct call *call = data;
    g_clear_handle_id(&call->reader, g_source_remove);
    g_clear_handle_id(&call->timer, g_source_remove);
    if (call->fd >= 0)
        close(call->fd);
    g_free(call->request);
    g_string_free(call->input, TRUE);
    g_clear_error(&call->error);
    g_free(call);
}

static void finish(struct call *call, json_t *reply) {
    if (call->done)
        call->done(call->data, reply, call->error);
    g_ptr_array_remove(call->link->calls, call);
}

static void note_failure(struct call *call, const char *why) {
    if (!call->error)
        g_set_error(&call->error, SWELTER_ERROR, ERROR_PASSING, "Swelter is not running at %s (%s)",
                    call->link->options.socket, why);
}

static gboolean on_deadline(void *data) {
    struct call *call = data;
    if (!call->error)
        g_set_error(&call->error, SWELTER_ERROR, ERROR_PASSING, "Swelter does not answer");
    finish(call, NULL);
    return G_SOURCE_REMOVE;
}

/* A request is smaller than the buffer of a new socket, so it goes in one piece. */
static bool send_line(struct call *call, const char *line) {
    if (send(call->fd, line, strlen(line), MSG_NOSIGNAL) == (ssize_t)strlen(line))
        return true;
    note_failure(call, "it takes no requests");
    return false;
}

/* Returns whether the call goes on. */
static bool take_line(struct call *call, size_t length) {
    struct daemon_link *link = call->link;
    json_auto_t *line = json_loadb(call->input->str, length, 0, NULL);
    g_string_erase(call->input, 0, (gssize)length + 1);
    g_autofree char *request = g_steal_pointer(&call->request);
    bool is_ok = json_is_true(json_object_get(line, "ok"));
    if (request && send_line(call, request))
        return true;
    if (call == link->watch && is_ok) {
        link->is_up = true;
        link->options.changed(link->options.data);
        return true;
    }
    if (call == link->watch && json_is_string(json_object_get(line, "event"))) {
        link->options.event(link->options.data, line);
        return true;
    }
    const char *refusal = json_string_value(json_object_get(line, "error"));
    if (!is_ok && !call->error)
        g_set_error_literal(&call->error, SWELTER_ERROR, ERROR_LASTING,
                            refusal ? refusal : "Swelter's reply cannot be read");
    if (call->error) {
        finish(call, NULL);
        return false;
    }
    g_string_free(call->input, TRUE); /* it may be as large as a screenshot */
    call->input = g_string_new(NULL);
    finish(call, line);
    return false;
}

/* Returns false if a piece has to wait. */
static bool hand_on_piece(struct call *call) {
    GString *input = call->input;
    const char *key =
        call->piece && input->len > PIECE_BYTES ? strstr(input->str, PICTURE_START) : NULL;
    if (!key)
        return true;
    const char *start = key + strlen(PICTURE_START);
    size_t size = strcspn(start, "\"") / 4 * 4;
    if (size > 0 && !call->piece(call->data, start, size))
        return false;
    g_string_erase(input, start - input->str, (gssize)size);
    return true;
}

static gboolean on_readable(int fd, GIOCondition condition, void *data);

static gboolean resume_reading(void *data) {
    struct call *call = data;
    call->reader = g_unix_fd_add(call->fd, G_IO_IN, on_readable, call);
    return G_SOURCE_REMOVE;
}

static gboolean on_readable(int fd, GIOCondition condition, void *data) {
    struct call *call = data;
    if (!hand_on_piece(call)) {
        call->reader = g_timeout_add(PIECE_RETRY_MSEC, resume_reading, call);
        return G_SOURCE_REMOVE;
    }
    char piece[32768];
    ssize_t count = recv(fd, piece, sizeof piece, 0);
    if (count < 0 && errno == EAGAIN)
        return G_SOURCE_CONTINUE;
    if (count <= 0 || call->input->len > MAX_REPLY_BYTES) {
        note_failure(call, count > 0 ? "its reply is too large" : "it hung up");
        finish(call, NULL);
        return G_SOURCE_REMOVE;
    }
    size_t searched = call->input->len;
    g_string_append_len(call->input, piece, count);
    for (const char *end = NULL; (end = strchr(call->input->str + searched, '\n')); searched = 0) {
        if (!take_line(call, (size_t)(end - call->input->str)))
            return G_SOURCE_REMOVE;
    }
    return G_SOURCE_CONTINUE;
}

static bool open_call(struct call *call) {
    struct sockaddr_un address;
    if (strlen(call->request) > MAX_REQUEST_BYTES)
        return refuse(&call->error, "a request may be at most 64 KiB");
    if (call->link->calls->len > MAX_CALLS)
        return refuse_as(&call->error, ERROR_PASSING, "Swelter has too many commands to answer");
    if (!address_make(&address, call->link->options.socket, &call->error))
        return false;
    call->fd = address_connect(&address, SOCK_NONBLOCK);
    if (call->fd < 0) {
        note_failure(call, g_strerror(errno));
        return false;
    }
    resume_reading(call);
    return send_line(call, PROBE);
}

static struct call *start_call(struct daemon_link *link, json_t *request, usec patience,
                               daemon_reply_handler *done, void *data) {
    g_autofree char *text = json_dumps(request, JSON_COMPACT);
    json_decref(request);
    struct call *call = g_new(struct call, 1);
    *call = (struct call){.link = link,
                          .fd = -1,
                          .request = g_strconcat(text ? text : "{}", "\n", NULL),
                          .input = g_string_new(NULL),
                          .done = done,
                          .data = data};
    g_ptr_array_add(link->calls, call);
    if (!open_call(call))
        patience = 0;
    if (patience != USEC_NEVER)
        call->timer =
            g_timeout_add((guint)CLAMP(patience / USEC_PER_MSEC, 0, INT_MAX), on_deadline, call);
    return call;
}

void daemon_link_call(struct daemon_link *link, json_t *request, usec patience,
                      daemon_reply_handler *done, void *data) {
    start_call(link, request, patience, done, data);
}

void daemon_link_call_in_pieces(struct daemon_link *link, json_t *request, usec patience,
                                daemon_piece_handler *piece, daemon_reply_handler *done,
                                void *data) {
    start_call(link, request, patience, done, data)->piece = piece;
}

static gboolean start_watch(void *data);

static void on_watch_ended(void *data, json_t *reply, const GError *error) {
    struct daemon_link *link = data;
    bool was_up = link->is_up;
    link->watch = NULL;
    link->is_up = false;
    link->retry = g_timeout_add(RETRY_MSEC, start_watch, link);
    if (was_up)
        link->options.changed(link->options.data);
}

static gboolean start_watch(void *data) {
    struct daemon_link *link = data;
    link->retry = 0;
    link->watch =
        start_call(link, json_pack("{s:s}", "command", "watch"), USEC_NEVER, on_watch_ended, link);
    return G_SOURCE_REMOVE;
}

struct daemon_link *daemon_link_create(const struct daemon_link_options *options) {
    struct daemon_link *link = g_new(struct daemon_link, 1);
    *link = (struct daemon_link){.options = *options,
                                 .calls = g_ptr_array_new_with_free_func(call_destroy)};
    start_watch(link);
    return link;
}

void daemon_link_destroy(struct daemon_link *link) {
    g_clear_handle_id(&link->retry, g_source_remove);
    g_ptr_array_unref(link->calls);
    g_free(link);
}

bool daemon_link_is_up(const struct daemon_link *link) {
    return link->is_up;
}
