#include "web/http_server.h"

#include "base/problem.h"
#include "web/listener.h"
#include "web/page_files.h"
#include "web/peers.h"
#include "web/router.h"
#include "web/url.h"

#include <malloc.h>

#define MAX_CONNECTIONS (2 * PEERS_CROWD)
/* For the headers, and half of it for each piece of a body. */
#define CONNECTION_MEMORY (64 << 10)
#define SILENCE_SECONDS 60
/* For a whole request and its reply, unless somebody has logged in. */
#define STRANGER_TIME (20 * USEC_PER_SEC)
#define DEFAULT_JSON_LIMIT (64 << 10)
/* A browser that is still sending may miss a refusal, so this much of a body is read first. */
#define MAX_DISCARDED (16 << 20)

struct http_server {
    const struct http_settings *settings;
    struct router *router;
    struct peers *peers;
    struct MHD_Daemon *library;
};

struct http_request {
    struct web_exchange *exchange;
    const struct web_route *route; /* NULL for a file of the page */
    GByteArray *body;
    int64_t discarded;
};

static struct peer *peer_of(struct MHD_Connection *connection) {
    return MHD_get_connection_info(connection, MHD_CONNECTION_INFO_SOCKET_CONTEXT)->socket_context;
}

static size_t json_limit(const struct web_route *route) {
    return route && route->json_limit ? route->json_limit : DEFAULT_JSON_LIMIT;
}

static bool refuse_size(const struct http_request *request) {
    return exchange_fail(request->exchange, 413, "too_large", "That is over %zu bytes.",
                         json_limit(request->route));
}

static bool check_sender(const struct http_server *server, struct web_exchange *exchange) {
    const char *host = exchange_header(exchange, "Host");
    const char *origin = exchange_header(exchange, "Origin");
    if (!host || !url_host_is_ours(host, server->settings->hosts))
        return exchange_fail(exchange, 403, "bad_host",
                             "This screen does not go by that name. Use its address, or start "
                             "swelter-web with --host NAME.");
    if (origin && !url_origin_is_ours(origin, host, exchange->has_tls))
        return exchange_fail(exchange, 403, "bad_origin", "That came from another site.");
    return true;
}

/* A form on another site cannot send this type, which guards the routes that need no login. */
static bool check_json_headers(const struct http_request *request) {
    struct web_exchange *exchange = request->exchange;
    const char *type = exchange_header(exchange, "Content-Type");
    if (exchange->length > (int64_t)json_limit(request->route))
        return refuse_size(request);
    if (exchange->length == 0 ||
        (type && g_ascii_strncasecmp(type, "application/json", strlen("application/json")) == 0))
        return true;
    return exchange_fail(exchange, 415, "not_json", "Send Content-Type: application/json.");
}

static void admit(struct http_server *server, struct http_request *request, const char *method) {
    struct web_exchange *exchange = request->exchange;
    bool reads = g_str_equal(method, "GET") || g_str_equal(method, "HEAD");
    if (exchange_has_replied(exchange) || !check_sender(server, exchange) ||
        (reads && !exchange_is_for_api(exchange)))
        return;
    const struct web_route *route = router_find(server->router, exchange, reads ? "GET" : method);
    if (!route || !access_admit(server->settings->access, exchange, route->role, !reads))
        return;
    request->route = route;
    if (route->role != ROLE_ANYONE)
        peers_set_deadline(server->peers, peer_of(exchange->connection), USEC_NEVER);
    if (!route->receive)
        check_json_headers(request);
    else if (route->begin)
        route->begin(exchange);
}

static struct http_request *begin_request(struct http_server *server,
                                          struct MHD_Connection *connection, const char *path) {
    struct http_request *request = g_new0(struct http_request, 1);
    request->body = g_byte_array_new();
    request->exchange = exchange_create(connection, path);
    request->exchange->site = server->settings->site;
    request->exchange->has_tls = server->settings->key != NULL;
    request->exchange->address = peer_address(peer_of(connection));
    peers_set_deadline(server->peers, peer_of(connection), clock_monotonic() + STRANGER_TIME);
    return request;
}

static bool is_refused_at_once(const struct web_exchange *exchange) {
    return exchange_has_replied(exchange) && exchange->length != 0 &&
           (exchange->length < 0 || exchange->length > MAX_DISCARDED || exchange->status == 413 ||
            exchange_header(exchange, "Expect"));
}

/* The library cannot reply in the middle of a body. Returns false to hang up instead. */
static bool receive(struct http_request *request, const char *bytes, size_t size) {
    struct web_exchange *exchange = request->exchange;
    if (exchange_has_replied(exchange))
        request->discarded += (int64_t)size;
    else if (request->route && request->route->receive)
        request->route->receive(exchange, bytes, size);
    else if (request->body->len + size > json_limit(request->route))
        refuse_size(request);
    else
        g_byte_array_append(request->body, (const guint8 *)bytes, (guint)size);
    return exchange->length >= 0 || request->discarded <= MAX_DISCARDED;
}

static bool parse_body(struct http_request *request) {
    struct web_exchange *exchange = request->exchange;
    if (request->body->len == 0)
        return true;
    const char *text = (const char *)request->body->data;
    /* Windows' tools put a byte order mark first. */
    size_t mark = request->body->len >= 3 && memcmp(text, "\xef\xbb\xbf", 3) == 0 ? 3 : 0;
    json_error_t error;
    json_decref(exchange->json);
    exchange->json =
        json_loadb(text + mark, request->body->len - mark, JSON_REJECT_DUPLICATES, &error);
    if (!json_is_object(exchange->json))
        return exchange_fail(exchange, 400, "bad_request", "The body must be a JSON object%s%s.",
                             exchange->json ? "" : ": ", exchange->json ? "" : error.text);
    return true;
}

static void finish(struct http_request *request) {
    struct web_exchange *exchange = request->exchange;
    if (exchange_has_replied(exchange))
        return;
    if (!request->route)
        page_files_serve(exchange, exchange->segments);
    else if (parse_body(request))
        request->route->handle(exchange);
    if (!exchange_has_replied(exchange))
        exchange_fail(exchange, 500, "internal", "The request got no reply.");
}

/* Called after the headers, for each piece of the body, and at its end. */
static enum MHD_Result on_request(void *server, struct MHD_Connection *connection, const char *path,
                                  const char *method, const char *version, const char *bytes,
                                  size_t *size, void **state) {
    struct http_request *request = *state;
    if (!request) {
        *state = request = begin_request(server, connection, path);
        admit(server, request, method);
        return is_refused_at_once(request->exchange) ? exchange_send(request->exchange) : MHD_YES;
    }
    if (*size > 0) {
        bool goes_on = receive(request, bytes, *size);
        *size = 0;
        return goes_on ? MHD_YES : MHD_NO;
    }
    finish(request);
    /* This starts the library's timer again, which a long conversion would have run out. */
    MHD_set_connection_option(connection, MHD_CONNECTION_OPTION_TIMEOUT, 0U);
    MHD_set_connection_option(connection, MHD_CONNECTION_OPTION_TIMEOUT, (unsigned)SILENCE_SECONDS);
    return exchange_send(request->exchange);
}

static void on_request_end(void *data, struct MHD_Connection *connection, void **state,
                           enum MHD_RequestTerminationCode reason) {
    struct http_server *server = data;
    struct http_request *request = g_steal_pointer(state);
    if (!request)
        return;
    peers_set_deadline(server->peers, peer_of(connection), clock_monotonic() + STRANGER_TIME);
    exchange_destroy(request->exchange);
    g_byte_array_unref(request->body);
    g_free(request);
    /* What a long playlist took would otherwise stay resident. */
    malloc_trim(0);
}

static void on_connection(void *data, struct MHD_Connection *connection, void **peer,
                          enum MHD_ConnectionNotificationCode change) {
    struct http_server *server = data;
    if (change == MHD_CONNECTION_NOTIFY_CLOSED) {
        peers_remove(server->peers, *peer);
        return;
    }
    int socket = MHD_get_connection_info(connection, MHD_CONNECTION_INFO_CONNECTION_FD)->connect_fd;
    g_autofree char *address = listener_address_text(
        MHD_get_connection_info(connection, MHD_CONNECTION_INFO_CLIENT_ADDRESS)->client_addr);
    *peer = peers_add(server->peers, socket, address, clock_monotonic() + STRANGER_TIME);
}

/* A path is split before it is decoded, so that %2F and %00 can be refused. */
static size_t keep_escapes(void *data, struct MHD_Connection *connection, char *text) {
    return strlen(text);
}

struct http_server *http_server_start(const struct http_settings *settings, GError **error) {
    struct http_server *server = g_new0(struct http_server, 1);
    server->settings = settings;
    server->router = router_create(settings->site, settings->access);
    server->peers = peers_create();
    struct MHD_OptionItem limits[] = {
        {MHD_OPTION_LISTEN_SOCKET, settings->listener, NULL},
        {MHD_OPTION_CONNECTION_LIMIT, (intptr_t)MAX_CONNECTIONS, NULL},
        {MHD_OPTION_CONNECTION_MEMORY_LIMIT, CONNECTION_MEMORY, NULL},
        {MHD_OPTION_CONNECTION_TIMEOUT, SILENCE_SECONDS, NULL},
        {MHD_OPTION_END, 0, NULL},
    };
    struct MHD_OptionItem tls[] = {
        {settings->key ? MHD_OPTION_HTTPS_MEM_KEY : MHD_OPTION_END, 0, (char *)settings->key},
        {MHD_OPTION_HTTPS_MEM_CERT, 0, (char *)settings->certificate},
        {MHD_OPTION_HTTPS_PRIORITIES, 0, (char *)"NORMAL:-VERS-TLS1.0:-VERS-TLS1.1"},
        {MHD_OPTION_END, 0, NULL},
    };
    unsigned flags = MHD_USE_THREAD_PER_CONNECTION | MHD_USE_POLL_INTERNAL_THREAD | MHD_USE_ITC |
                     (settings->key ? MHD_USE_TLS : 0);
    server->library = MHD_start_daemon(
        flags, 0, NULL, NULL, on_request, server, MHD_OPTION_ARRAY, limits, MHD_OPTION_ARRAY, tls,
        MHD_OPTION_NOTIFY_COMPLETED, on_request_end, server, MHD_OPTION_NOTIFY_CONNECTION,
        on_connection, server, MHD_OPTION_UNESCAPE_CALLBACK, keep_escapes, NULL, MHD_OPTION_END);
    if (server->library)
        return server;
    g_set_error_literal(error, SWELTER_ERROR, ERROR_LASTING,
                        settings->key ? "cannot use --cert and --key; they must be PEM files that "
                                        "belong together, and the key must have no passphrase"
                                      : "cannot start the HTTP server");
    http_server_stop(server);
    return NULL;
}

void http_server_tend(struct http_server *server) {
    peers_end_late(server->peers, clock_monotonic());
}

void http_server_stop(struct http_server *server) {
    if (server->library)
        MHD_stop_daemon(server->library);
    router_destroy(server->router);
    peers_destroy(server->peers);
    g_free(server);
}
