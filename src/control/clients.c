/* A connection is not read while it is owed a reply or has one unsent, and it gets one line
 * for each turn of the loop, so that it can neither pile up memory nor crowd out a frame. */
#include "control/clients.h"

#include "base/log.h"
#include "command/address.h"

#include <errno.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

/* With those that have hung up, but may have left requests behind. */
#define MAX_CONNECTIONS 256
#define CHUNK 4096
#define MAX_UNSENT_EVENTS ((size_t)256 * 1024)
/* Of all clients together. The newest reply may pass this on its own. */
#define MAX_UNSENT ((size_t)16 * 1024 * 1024)

struct clients {
    sd_event *loop;
    GPtrArray *all;
    control_handler *handler;
    void *data;
};

struct client {
    struct clients *clients;
    int fd;
    sd_event_source *source;
    GString *line, *unsent;
    size_t sent;
    struct reply *owed;
    bool overlong; /* the rest of this line is being passed over */
    bool watching, ended, hung_up;
};

struct reply {
    struct client *client; /* NULL once it has gone */
    json_t *id;
};

static void rearm(struct client *client) {
    uint32_t events = client->unsent->len ? EPOLLOUT : client->owed || client->ended ? 0 : EPOLLIN;
    bool finished = client->ended && !client->owed && !client->watching;
    /* A socket that is writable calls back at once, which is where a client is let go. */
    sd_event_source_set_io_events(client->source, finished ? EPOLLOUT : events);
    sd_event_source_set_enabled(client->source,
                                client->owed && client->hung_up ? SD_EVENT_OFF : SD_EVENT_ON);
}

static void discard_unsent(struct client *client) {
    g_string_free(client->unsent, TRUE);
    client->unsent = g_string_new(NULL);
    client->sent = 0;
}

static void cut_off(struct client *client) {
    shutdown(client->fd, SHUT_RDWR);
    discard_unsent(client);
    client->ended = true;
    client->watching = false;
    rearm(client);
}

/* A client that has stopped reading may still have sent requests, which are carried out. */
static void flush(struct client *client) {
    ssize_t sent = send(client->fd, client->unsent->str + client->sent,
                        client->unsent->len - client->sent, MSG_NOSIGNAL);
    client->sent += (size_t)MAX(0, sent);
    if (client->sent == client->unsent->len || (sent < 0 && errno != EAGAIN))
        discard_unsent(client);
}

static int append(const char *bytes, size_t size, void *text) {
    g_string_append_len(text, bytes, (gssize)size);
    return 0;
}

/* `key` and `value` are one more field, or NULL. */
static void queue(struct client *client, const json_t *message, const char *key,
                  const GString *value) {
    size_t total = 0;
    GPtrArray *clients = client->clients->all;
    for (guint i = clients->len; i > 0; i--) {
        struct client *other = clients->pdata[i - 1];
        total += other->unsent->len;
        if (total > MAX_UNSENT && other->unsent->len > 0 && other != client)
            cut_off(other);
    }
    json_dump_callback(message, append, client->unsent, JSON_REAL_PRECISION(15));
    if (key) {
        g_string_truncate(client->unsent, client->unsent->len - 1);
        g_string_append_printf(client->unsent, ", \"%s\": ", key);
        g_string_append_c(g_string_append_len(client->unsent, value->str, (gssize)value->len), '}');
    }
    g_string_append_c(client->unsent, '\n');
    flush(client);
    rearm(client);
}

static void answer(struct reply *reply, bool ok, json_t *fields, const char *key,
                   const GString *value) {
    json_auto_t *message = json_pack("{s:b, s:o*}", "ok", ok, "id", reply->id);
    json_object_update_new(message, fields);
    if (reply->client) {
        reply->client->owed = NULL;
        queue(reply->client, message, key, value);
    }
    g_free(reply);
}

void reply_succeed(struct reply *reply, json_t *fields) {
    if (reply)
        answer(reply, true, fields, NULL, NULL);
    else
        json_decref(fields);
}

void reply_succeed_with_text(struct reply *reply, const char *key, const GString *value) {
    if (reply)
        answer(reply, true, NULL, key, value);
}

void reply_fail(struct reply *reply, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *message = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    if (reply)
        answer(reply, false, json_pack("{s:o}", "error", json_text(message)), NULL, NULL);
    else
        log_warning("%s", message);
}

void clients_broadcast(struct clients *clients, const json_t *event) {
    for (guint i = 0; i < clients->all->len; i++) {
        struct client *client = clients->all->pdata[i];
        if (client->watching && client->unsent->len > MAX_UNSENT_EVENTS)
            cut_off(client);
        else if (client->watching)
            queue(client, event, NULL, NULL);
    }
}

static struct reply *owe_reply(struct client *client, json_t *id) {
    client->owed = g_new(struct reply, 1);
    *client->owed = (struct reply){.client = client, .id = json_incref(id)};
    return client->owed;
}

static void handle_line(struct client *client) {
    if (g_str_has_prefix(client->line->str, "\ufeff"))
        g_string_erase(client->line, 0, (gssize)strlen("\ufeff"));
    const char *line = client->line->str;
    size_t length = client->line->len;
    if (strspn(line, " \t\r\n") == length)
        return;
    json_error_t fault;
    json_auto_t *request =
        json_loadb(line, length, JSON_DECODE_ANY | JSON_REJECT_DUPLICATES, &fault);
    struct reply *reply = owe_reply(client, json_object_get(request, "id"));
    struct command command = {0};
    g_autoptr(GError) error = NULL;
    if (!request) {
        reply_fail(reply, "not JSON: %s", fault.text);
    } else if (!command_from_json(&command, request, &error)) {
        reply_fail(reply, "%s", error->message);
    } else if (command.verb == VERB_WATCH) {
        reply_succeed(reply, NULL);
        client->watching = true;
    } else {
        client->clients->handler(client->clients->data, &command, reply);
    }
    command_finish(&command);
}

/* Peeking leaves the following lines in the socket, whose readiness then brings us back. */
static void read_on(struct client *client) {
    char chunk[CHUNK];
    ssize_t size = recv(client->fd, chunk, sizeof chunk, MSG_PEEK);
    if (size < 0 && errno == EAGAIN)
        return;
    const char *newline = size > 0 ? memchr(chunk, '\n', (size_t)size) : NULL;
    if (size > 0)
        size = recv(client->fd, chunk, newline ? (size_t)(newline + 1 - chunk) : (size_t)size, 0);
    client->ended = size <= 0;
    if (size > 0 && !client->overlong)
        g_string_append_len(client->line, chunk, size);
    if (client->line->len - (newline != NULL && !client->overlong) > MAX_REQUEST_BYTES) {
        client->overlong = true;
        g_string_truncate(client->line, 0);
        reply_fail(owe_reply(client, NULL), "a request may be at most 64 KiB");
    }
    if (newline || client->ended) {
        handle_line(client);
        g_string_truncate(client->line, 0);
        client->overlong = false;
    }
}

static int on_ready(sd_event_source *source, int fd, uint32_t events, void *data) {
    struct client *client = data;
    client->hung_up = events & (EPOLLHUP | EPOLLERR);
    if (client->unsent->len)
        flush(client);
    else if (!client->owed && !client->ended)
        read_on(client);
    if (client->ended && !client->owed && !client->unsent->len &&
        (!client->watching || client->hung_up))
        g_ptr_array_remove(client->clients->all, client);
    else
        rearm(client);
    return 0;
}

static void client_close(void *data) {
    struct client *client = data;
    if (client->owed)
        client->owed->client = NULL;
    sd_event_source_disable_unref(client->source);
    close(client->fd);
    g_string_free(client->line, TRUE);
    g_string_free(client->unsent, TRUE);
    g_free(client);
}

void clients_add(struct clients *clients, int fd) {
    struct client *client = g_new(struct client, 1);
    *client = (struct client){
        .clients = clients, .fd = fd, .line = g_string_new(NULL), .unsent = g_string_new(NULL)};
    if (sd_event_add_io(clients->loop, &client->source, fd, EPOLLIN, on_ready, client) < 0)
        client_close(client);
    else
        g_ptr_array_add(clients->all, client);
}

bool clients_have_room(const struct clients *clients) {
    unsigned connected = 0;
    for (guint i = 0; i < clients->all->len; i++)
        connected += !((const struct client *)clients->all->pdata[i])->hung_up;
    return clients->all->len < MAX_CONNECTIONS && connected < MAX_CLIENTS;
}

struct clients *clients_create(sd_event *loop, control_handler *handler, void *data) {
    struct clients *clients = g_new(struct clients, 1);
    *clients = (struct clients){.loop = loop,
                                .all = g_ptr_array_new_with_free_func(client_close),
                                .handler = handler,
                                .data = data};
    return clients;
}

void clients_destroy(struct clients *clients) {
    g_ptr_array_unref(clients->all);
    g_free(clients);
}
