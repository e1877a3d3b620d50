#include "web/exchange.h"

#include "base/problem.h"
#include "web/exchange_state.h"
#include "web/url.h"

#include <inttypes.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define STREAM_BLOCK 65536
#define API_POLICY "default-src 'none'; frame-ancestors 'none'"
#define PAGE_POLICY                                                                                \
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' blob:; "              \
    "font-src 'self'; connect-src 'self'; manifest-src 'self'; base-uri 'none'; "                  \
    "form-action 'self'; frame-ancestors 'none'"

static enum MHD_Result add_query(void *data, enum MHD_ValueKind kind, const char *name,
                                 const char *value) {
    struct web_exchange *exchange = data;
    char *decoded = url_decode(value ? value : "");
    if (decoded)
        g_hash_table_replace(exchange->query, g_strdup(name), decoded);
    else
        exchange_fail(exchange, 400, "bad_request", "The address is not well formed.");
    return MHD_YES;
}

struct web_exchange *exchange_create(struct MHD_Connection *connection, const char *path) {
    struct web_exchange *exchange = g_new0(struct web_exchange, 1);
    exchange->connection = connection;
    exchange->headers = g_ptr_array_new_with_free_func(g_free);
    exchange->query = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    exchange->json = json_object();
    exchange->segments = url_split_path(path);
    MHD_get_connection_values(connection, MHD_GET_ARGUMENT_KIND, add_query, exchange);
    const char *length = exchange_header(exchange, "Content-Length");
    if (exchange_header(exchange, "Transfer-Encoding"))
        exchange->length = -1;
    else if (length && !g_ascii_string_to_signed(length, 10, 0, INT64_MAX, &exchange->length, NULL))
        exchange_fail(exchange, 413, "too_large", "That is too large.");
    if (!exchange->segments)
        exchange_fail(exchange, 400, "bad_request", "The address is not well formed.");
    return exchange;
}

void exchange_destroy(struct web_exchange *exchange) {
    if (exchange->response)
        MHD_destroy_response(exchange->response);
    exchange_set_data(exchange, NULL, NULL);
    g_strfreev(exchange->segments);
    g_hash_table_unref(exchange->query);
    g_free(exchange->identity.name);
    g_free(exchange->identity.id);
    g_free(exchange->identity.csrf);
    json_decref(exchange->json);
    g_ptr_array_unref(exchange->headers);
    g_free(exchange);
}

bool exchange_is_for_api(const struct web_exchange *exchange) {
    return exchange->segments && g_strcmp0(exchange->segments[0], "api") == 0;
}

const struct web_site *exchange_site(const struct web_exchange *exchange) {
    return exchange->site;
}

void *exchange_part(const struct web_exchange *exchange) {
    return exchange->part;
}

const char *exchange_parameter(const struct web_exchange *exchange, const char *name) {
    return url_parameter(exchange->pattern, exchange->segments, name);
}

const char *exchange_query(const struct web_exchange *exchange, const char *name) {
    return g_hash_table_lookup(exchange->query, name);
}

const char *exchange_header(const struct web_exchange *exchange, const char *name) {
    return MHD_lookup_connection_value(exchange->connection, MHD_HEADER_KIND, name);
}

json_t *exchange_json(const struct web_exchange *exchange) {
    return exchange->json;
}

int64_t exchange_length(const struct web_exchange *exchange) {
    return exchange->length;
}

bool exchange_get_text(struct web_exchange *exchange, const char *field, bool required,
                       const char **value) {
    json_t *given = json_object_get(exchange->json, field);
    if (json_is_string(given)) {
        *value = json_string_value(given);
        return true;
    }
    if (!required && (!given || json_is_null(given)))
        return true;
    return exchange_fail(exchange, 400, "bad_request", "\"%s\" must be text.", field);
}

bool exchange_get_query_number(struct web_exchange *exchange, const char *name, int64_t least,
                               int64_t most, int64_t *value) {
    const char *given = exchange_query(exchange, name);
    if (!given || g_ascii_string_to_signed(given, 10, least, most, value, NULL))
        return true;
    return exchange_fail(exchange, 400, "bad_request",
                         "\"%s\" must be a whole number from %" PRId64 " to %" PRId64 ".", name,
                         least, most);
}

void exchange_set_data(struct web_exchange *exchange, void *data, GDestroyNotify destroy) {
    if (exchange->destroy && exchange->data && exchange->data != data)
        exchange->destroy(exchange->data);
    exchange->data = data;
    exchange->destroy = destroy;
}

void *exchange_data(const struct web_exchange *exchange) {
    return exchange->data;
}

json_t *exchange_ask_daemon(struct web_exchange *exchange, json_t *request) {
    g_autoptr(GError) error = NULL;
    json_t *reply = daemon_client_ask(exchange->site->daemon, request, &error);
    if (!reply && error_kind_of(error) == ERROR_LASTING)
        exchange_fail(exchange, 422, "refused", "The screen refused: %s.", error->message);
    else if (!reply)
        exchange_fail(exchange, 503, "screen_not_running", "%s.", error->message);
    return reply;
}

bool exchange_has_replied(const struct web_exchange *exchange) {
    return exchange->status != 0;
}

void exchange_add_header(struct web_exchange *exchange, const char *name, const char *value) {
    g_ptr_array_add(exchange->headers, g_strdup(name));
    g_ptr_array_add(exchange->headers, g_strdup(value));
}

static void reply(struct web_exchange *exchange, unsigned status, const char *type,
                  struct MHD_Response *response) {
    if (exchange_has_replied(exchange)) {
        MHD_destroy_response(response);
        return;
    }
    exchange->status = status;
    exchange->response = response;
    if (type)
        exchange_add_header(exchange, "Content-Type", type);
}

void exchange_reply_json(struct web_exchange *exchange, unsigned status, json_t *body) {
    char *text = json_dumps(body, JSON_COMPACT | JSON_REAL_PRECISION(15));
    json_decref(body);
    if (!text) {
        status = 500;
        text = g_strdup("{\"code\":\"internal\",\"error\":\"The reply could not be written.\"}");
    }
    reply(exchange, status, "application/json",
          MHD_create_response_from_buffer_with_free_callback(strlen(text), text, g_free));
}

void exchange_reply_empty(struct web_exchange *exchange) {
    reply(exchange, 204, NULL, MHD_create_response_from_buffer(0, NULL, MHD_RESPMEM_PERSISTENT));
}

bool exchange_fail(struct web_exchange *exchange, unsigned status, const char *code,
                   const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *message = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_autofree char *valid = g_utf8_make_valid(message, -1);
    exchange_reply_json(exchange, status, json_pack("{s:s, s:s}", "code", code, "error", valid));
    return false;
}

static void release_bytes(void *bytes) {
    g_bytes_unref(bytes);
}

void exchange_reply_bytes(struct web_exchange *exchange, const char *type, GBytes *bytes) {
    gsize size = 0;
    void *data = (void *)g_bytes_get_data(bytes, &size);
    reply(exchange, 200, type,
          MHD_create_response_from_buffer_with_free_callback_cls(size, data, release_bytes, bytes));
}

void exchange_reply_file(struct web_exchange *exchange, const char *type, int fd) {
    struct stat status;
    if (fstat(fd, &status) == 0 && S_ISREG(status.st_mode)) {
        reply(exchange, 200, type, MHD_create_response_from_fd64(status.st_size, fd));
        return;
    }
    close(fd);
    exchange_fail(exchange, 404, "not_found", "There is no such file.");
}

struct reply_stream {
    ssize_t (*read)(void *data, char *buffer, size_t size);
    void *data;
    GDestroyNotify destroy;
};

static ssize_t read_stream(void *data, uint64_t position, char *buffer, size_t size) {
    struct reply_stream *stream = data;
    ssize_t count = stream->read(stream->data, buffer, size);
    if (count > 0)
        return count;
    return count == 0 ? MHD_CONTENT_READER_END_OF_STREAM : MHD_CONTENT_READER_END_WITH_ERROR;
}

static void end_stream(void *data) {
    struct reply_stream *stream = data;
    if (stream->destroy)
        stream->destroy(stream->data);
    g_free(stream);
}

void exchange_reply_stream(struct web_exchange *exchange, const char *type,
                           ssize_t (*read)(void *data, char *buffer, size_t size), void *data,
                           GDestroyNotify destroy) {
    struct reply_stream *stream = g_new(struct reply_stream, 1);
    *stream = (struct reply_stream){read, data, destroy};
    reply(exchange, 200, type,
          MHD_create_response_from_callback(MHD_SIZE_UNKNOWN, STREAM_BLOCK, read_stream, stream,
                                            end_stream));
}

/* The prefix makes a browser refuse one that was set without TLS. */
static const char *cookie_name(const struct web_exchange *exchange) {
    return exchange->has_tls ? "__Host-swelter_session" : "swelter_session";
}

/* libmicrohttpd 1.0 stops at the first cookie that breaks the standard, and a browser also sends
 * those of other programs at our address. */
char *exchange_session_cookie(const struct web_exchange *exchange) {
    const char *header = exchange_header(exchange, "Cookie");
    g_auto(GStrv) cookies = g_strsplit(header ? header : "", ";", 0);
    g_autofree char *start = g_strconcat(cookie_name(exchange), "=", NULL);
    for (char **cookie = cookies; *cookie; cookie++)
        if (g_str_has_prefix(g_strstrip(*cookie), start))
            return g_strdup(*cookie + strlen(start));
    return NULL;
}

void exchange_set_session_cookie(struct web_exchange *exchange, const char *secret, int seconds) {
    g_autofree char *cookie = g_strdup_printf(
        "%s=%s; Path=/; Max-Age=%d; HttpOnly; SameSite=Strict%s", cookie_name(exchange), secret,
        seconds, exchange->has_tls ? "; Secure" : "");
    exchange_add_header(exchange, "Set-Cookie", cookie);
}

enum MHD_Result exchange_send(struct web_exchange *exchange) {
    struct MHD_Response *response = exchange->response;
    if (!response)
        return MHD_NO;
    /* The library refuses a value with a line break. */
    for (guint i = 0; i < exchange->headers->len; i += 2)
        MHD_add_response_header(response, exchange->headers->pdata[i],
                                exchange->headers->pdata[i + 1]);
    const char *const always[][2] = {
        {"Cache-Control", "no-store"},
        {"Content-Security-Policy", exchange_is_for_api(exchange) ? API_POLICY : PAGE_POLICY},
        {"Cross-Origin-Resource-Policy", "same-origin"},
        {"Referrer-Policy", "no-referrer"},
        {"X-Content-Type-Options", "nosniff"},
        {"X-Frame-Options", "DENY"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(always); i++)
        if (!MHD_get_response_header(response, always[i][0]))
            MHD_add_response_header(response, always[i][0], always[i][1]);
    if (exchange->status == 401)
        MHD_add_response_header(response, "WWW-Authenticate", "Bearer");
    return MHD_queue_response(exchange->connection, exchange->status, response);
}
