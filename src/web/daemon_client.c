#include "web/daemon_client.h"

#include "base/clock.h"
#include "base/problem.h"
#include "command/address.h"

#include <errno.h>
#include <poll.h>
#include <stdatomic.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

/* A change may wait 4 seconds for the daemon's disk. */
#define PATIENCE (6 * USEC_PER_SEC)
#define MAX_REPLY_BYTES (64 << 20)

struct daemon_client {
    char *path;
    /* While the daemon hangs, one request at a time waits for it and the others fail at once. */
    atomic_bool is_hung, is_probing;
};

struct daemon_client *daemon_client_create(const char *socket_path) {
    struct daemon_client *client = g_new0(struct daemon_client, 1);
    client->path = g_strdup(socket_path);
    return client;
}

void daemon_client_destroy(struct daemon_client *client) {
    g_free(client->path);
    g_free(client);
}

const char *daemon_client_path(const struct daemon_client *client) {
    return client->path;
}

static bool wait_until(int fd, short event, usec deadline) {
    usec left = deadline - clock_monotonic();
    struct pollfd wait = {.fd = fd, .events = event};
    return left > 0 && poll(&wait, 1, (int)(left / USEC_PER_MSEC) + 1) != 0;
}

/* Returns 0, or the number of the error. */
static int converse(int fd, const char *line, GString *reply) {
    usec deadline = clock_monotonic() + PATIENCE;
    for (size_t left = strlen(line); left > 0;) {
        if (!wait_until(fd, POLLOUT, deadline))
            return ETIMEDOUT;
        ssize_t sent = send(fd, line, left, MSG_NOSIGNAL);
        if (sent < 0 && errno != EAGAIN)
            return errno;
        line += MAX(sent, 0);
        left -= MAX(sent, 0);
    }
    while (reply->len == 0 || reply->str[reply->len - 1] != '\n') {
        if (!wait_until(fd, POLLIN, deadline))
            return ETIMEDOUT;
        char piece[16384];
        ssize_t count = recv(fd, piece, sizeof piece, 0);
        if (count == 0 || (count < 0 && errno != EAGAIN))
            return ECONNRESET;
        g_string_append_len(reply, piece, MAX(count, 0));
        if (reply->len > MAX_REPLY_BYTES)
            return EMSGSIZE;
    }
    return 0;
}

static int connect_and_converse(const char *path, const char *line, GString *reply) {
    struct sockaddr_un address;
    if (!address_make(&address, path, NULL))
        return ENAMETOOLONG;
    int fd = address_connect(&address, SOCK_NONBLOCK);
    if (fd < 0)
        return errno;
    int failure = converse(fd, line, reply);
    close(fd);
    return failure;
}

static int ask_unless_hung(struct daemon_client *client, const char *line, GString *reply) {
    bool is_probe = client->is_hung;
    if (is_probe && atomic_exchange(&client->is_probing, true))
        return ETIMEDOUT;
    int failure = connect_and_converse(client->path, line, reply);
    client->is_hung = failure == ETIMEDOUT;
    if (is_probe)
        client->is_probing = false;
    return failure;
}

json_t *daemon_client_ask(struct daemon_client *client, json_t *request, GError **error) {
    g_autofree char *text = json_dumps(request, JSON_COMPACT);
    json_decref(request);
    if (!text || strlen(text) >= MAX_REQUEST_BYTES) {
        g_set_error(error, SWELTER_ERROR, ERROR_LASTING, "that is too long, or is not UTF-8");
        return NULL;
    }
    g_autofree char *line = g_strconcat(text, "\n", NULL);
    g_autoptr(GString) answer = g_string_new(NULL);
    int failure = ask_unless_hung(client, line, answer);
    json_auto_t *reply = failure ? NULL : json_loadb(answer->str, answer->len, 0, NULL);
    if (json_is_true(json_object_get(reply, "ok")))
        return json_incref(reply);
    const char *reason = json_string_value(json_object_get(reply, "error"));
    if (reason)
        g_set_error_literal(error, SWELTER_ERROR, ERROR_LASTING, reason);
    else
        g_set_error(error, SWELTER_ERROR, ERROR_PASSING, "Swelter does not answer at %s (%s)",
                    client->path, g_strerror(failure ? failure : EPROTO));
    return NULL;
}
