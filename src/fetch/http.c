#include "fetch/http.h"

#include "base/duration.h"
#include "build_config.h"
#include "fetch/gzip.h"
#include "fetch/route.h"

#include <string.h>

#define POLL_MS 100
/* How long a server that keeps the connection open is watched for more than it announced. */
#define LINGER (300 * USEC_PER_MSEC)
#define MAX_VALIDATOR 1024

enum { HTTP_OK = 200, HTTP_NOT_MODIFIED = 304, HTTP_UNAUTHORIZED = 401, HTTP_FORBIDDEN = 403 };

/* One request and its answer. */
struct exchange {
    const struct fetch_request *request;
    const struct route *route;
    CURL *curl;
    struct curl_slist *headers;
    long status;          /* 0 until the final head has come whole */
    curl_off_t announced; /* its Content-Length, or -1 */
    GByteArray *body;
    bool is_too_large;
    char detail[CURL_ERROR_SIZE];
};

/* Valid until the next call. */
static const char *header_value(const struct exchange *exchange, const char *name) {
    struct curl_header *header = NULL;
    CURLHcode result = curl_easy_header(exchange->curl, name, 0, CURLH_HEADER, -1, &header);
    return result == CURLHE_OK ? header->value : NULL;
}

/* It ends the transfer at the end of a head whose body is not wanted. */
static size_t on_header(const char *line, size_t unit, size_t size, void *data) {
    struct exchange *exchange = data;
    long status = 0;
    curl_easy_getinfo(exchange->curl, CURLINFO_RESPONSE_CODE, &status);
    if (size == 0 || (*line != '\r' && *line != '\n') || status < HTTP_OK)
        return size;
    exchange->status = status;
    if (status != HTTP_OK)
        return 0;
    bool is_chunked = header_value(exchange, "Transfer-Encoding") != NULL;
    const char *length = is_chunked ? NULL : header_value(exchange, "Content-Length");
    if (length && g_ascii_isdigit(*length))
        exchange->announced = g_ascii_strtoll(length, NULL, 10);
    exchange->is_too_large = exchange->announced > (curl_off_t)DATA_MAX_BYTES;
    return exchange->is_too_large ? 0 : size;
}

static size_t on_body(const char *bytes, size_t unit, size_t size, void *data) {
    struct exchange *exchange = data;
    if (size > DATA_MAX_BYTES - exchange->body->len) {
        exchange->is_too_large = true;
        return 0;
    }
    g_byte_array_append(exchange->body, (const guint8 *)bytes, (guint)size);
    return size;
}

static bool is_validator(const char *value) {
    size_t length = 0;
    while (value && g_ascii_isprint(value[length]))
        length++;
    return length > 0 && length <= MAX_VALIDATOR && !value[length];
}

static char *validator_of(const struct exchange *exchange, const char *name) {
    const char *value = header_value(exchange, name);
    return is_validator(value) ? g_strdup(value) : NULL;
}

static void add_condition(struct exchange *exchange, const char *name, const char *validator) {
    if (!is_validator(validator))
        return;
    g_autofree char *line = g_strconcat(name, ": ", validator, NULL);
    exchange->headers = curl_slist_append(exchange->headers, line);
}

static void configure(struct exchange *exchange, usec time_left) {
    const struct fetch_request *request = exchange->request;
    CURL *curl = exchange->curl;
    /* libcurl would stop at a Content-Length that is too small, and half a CSV file still parses.
     * So the body is read until the server closes, and its length is checked here. */
    curl_easy_setopt(curl, CURLOPT_IGNORE_CONTENT_LENGTH, 1L);
    exchange->headers = curl_slist_append(NULL, "Connection: close");
    add_condition(exchange, "If-None-Match", request->etag);
    add_condition(exchange, "If-Modified-Since", request->last_modified);
    for (GStrv line = request->secret_headers; line && *line && !exchange->route->has_left; line++)
        exchange->headers = curl_slist_append(exchange->headers, *line);
    curl_easy_setopt(curl, CURLOPT_HTTPHEADER, exchange->headers);
    curl_easy_setopt(curl, CURLOPT_CURLU, exchange->route->url);
    curl_easy_setopt(curl, CURLOPT_PROTOCOLS_STR, "http,https");
    curl_easy_setopt(curl, CURLOPT_USERAGENT, "swelter/" SWELTER_VERSION);
    curl_easy_setopt(curl, CURLOPT_ACCEPT_ENCODING, "gzip");
    curl_easy_setopt(curl, CURLOPT_HTTP_CONTENT_DECODING, 0L);
    curl_easy_setopt(curl, CURLOPT_NOSIGNAL, 1L);
    curl_easy_setopt(curl, CURLOPT_TIMEOUT_MS, (long)MAX(1, time_left / USEC_PER_MSEC));
    /* Or it would wait for a name look-up that hangs, whatever the timeout. */
    curl_easy_setopt(curl, CURLOPT_QUICK_EXIT, 1L);
    curl_easy_setopt(curl, CURLOPT_SUPPRESS_CONNECT_HEADERS, 1L);
    curl_easy_setopt(curl, CURLOPT_HEADERFUNCTION, on_header);
    curl_easy_setopt(curl, CURLOPT_HEADERDATA, exchange);
    curl_easy_setopt(curl, CURLOPT_WRITEFUNCTION, on_body);
    curl_easy_setopt(curl, CURLOPT_WRITEDATA, exchange);
    curl_easy_setopt(curl, CURLOPT_ERRORBUFFER, exchange->detail);
    if (request->spec->ca) {
        curl_easy_setopt(curl, CURLOPT_CAINFO, request->spec->ca);
        curl_easy_setopt(curl, CURLOPT_CAPATH, NULL);
    }
}

static CURLcode perform(struct exchange *exchange) {
    CURLM *multi = curl_multi_init();
    CURLcode result = CURLE_ABORTED_BY_CALLBACK;
    usec whole_at = USEC_NEVER;
    int count = 0;
    curl_multi_add_handle(multi, exchange->curl);
    while (!*exchange->request->cancelled && curl_multi_perform(multi, &count) == CURLM_OK) {
        const CURLMsg *end = curl_multi_info_read(multi, &count);
        if (exchange->announced >= 0 && exchange->body->len >= exchange->announced)
            whole_at = MIN(whole_at, clock_monotonic());
        if (end || clock_monotonic() - LINGER > whole_at) {
            result = end ? end->data.result : CURLE_OK;
            break;
        }
        curl_multi_poll(multi, NULL, 0, POLL_MS, NULL);
    }
    curl_multi_remove_handle(multi, exchange->curl);
    curl_multi_cleanup(multi);
    /* It does not matter how the connection ends once all has come. */
    bool has_ended_badly = result == CURLE_RECV_ERROR || result == CURLE_OPERATION_TIMEDOUT;
    return has_ended_badly && whole_at != USEC_NEVER ? CURLE_OK : result;
}

static bool explain_failure(const struct exchange *exchange, CURLcode result,
                            struct http_reply *reply, GError **error) {
    const struct source_spec *spec = exchange->request->spec;
    const char *origin = exchange->route->origin;
    const char *detail = *exchange->detail ? exchange->detail : curl_easy_strerror(result);
    g_autofree char *timeout = duration_format(spec->timeout);
    long cause = 0;
    long sent = 0;
    curl_off_t looked_up = 0;
    curl_easy_getinfo(exchange->curl, CURLINFO_NAMELOOKUP_TIME_T, &looked_up);
    curl_easy_getinfo(exchange->curl, CURLINFO_OS_ERRNO, &cause);
    curl_easy_getinfo(exchange->curl, CURLINFO_REQUEST_SIZE, &sent);
    reply->is_unreachable = sent == 0;
    switch (result) {
    case CURLE_OPERATION_TIMEDOUT:
        return refuse(error, "%s did not %s within the timeout of %s%s", origin,
                      exchange->status ? "send it all" : "answer", timeout,
                      looked_up ? "" : ": its name was still being looked up; check DNS");
    case CURLE_COULDNT_CONNECT:
        return refuse(error, "cannot connect to %s: %s", origin,
                      cause ? g_strerror((int)cause) : detail);
    case CURLE_PEER_FAILED_VERIFICATION:
        return refuse(error,
                      "the certificate of %s is not trusted (%s); check the clock, or name a "
                      "private authority with \"ca\"",
                      origin, detail);
    case CURLE_SSL_CACERT_BADFILE:
        return refuse(error, "cannot read PEM certificates from %s",
                      spec->ca ? spec->ca : "the system's store");
    case CURLE_PARTIAL_FILE:
        return refuse(error, "the reply was cut off");
    default:
        return refuse(error, "%s: %s", origin, detail);
    }
}

static bool explain_status(const struct exchange *exchange, struct http_reply *reply,
                           GError **error) {
    curl_off_t seconds = 0;
    curl_easy_getinfo(exchange->curl, CURLINFO_RETRY_AFTER, &seconds);
    reply->retry_after = CLAMP(seconds, 0, INT32_MAX) * USEC_PER_SEC;
    bool lacked_secret =
        exchange->route->has_left && exchange->request->secret_headers &&
        (exchange->status == HTTP_UNAUTHORIZED || exchange->status == HTTP_FORBIDDEN);
    return refuse(error, "%s answered HTTP %ld%s", exchange->route->origin, exchange->status,
                  lacked_secret ? "; header_file does not follow a redirect there, so give the "
                                  "final address as the url"
                                : "");
}

static bool refuse_size(GError **error) {
    return refuse(error, "the reply is larger than the limit of %d MiB", DATA_MAX_MEGABYTES);
}

static bool take_body(const struct exchange *exchange, struct http_reply *reply, GError **error) {
    curl_off_t size = exchange->body->len;
    if (exchange->announced >= 0 && size != exchange->announced)
        return refuse(error, "the reply %s the %d bytes that the server announced",
                      size < exchange->announced ? "was cut off before" : "is longer than",
                      (int)exchange->announced);
    const char *encoding = header_value(exchange, "Content-Encoding");
    g_autoptr(GByteArray) body = encoding && strcasestr(encoding, "gzip")
                                     ? gzip_unpack(exchange->body, DATA_MAX_BYTES, error)
                                     : g_byte_array_ref(exchange->body);
    if (!body)
        return false;
    if (body->len > DATA_MAX_BYTES)
        return refuse_size(error);
    reply->body = g_byte_array_free_to_bytes(g_steal_pointer(&body));
    reply->etag = validator_of(exchange, "ETag");
    reply->last_modified = validator_of(exchange, "Last-Modified");
    return true;
}

/* Sets `location` for a redirect. */
static bool take_answer(struct exchange *exchange, CURLcode result, struct http_reply *reply,
                        char **location, GError **error) {
    const struct fetch_request *request = exchange->request;
    long status = exchange->status;
    if (status == HTTP_NOT_MODIFIED &&
        (is_validator(request->etag) || is_validator(request->last_modified)))
        return true;
    if (status / 100 == 3 && status != HTTP_NOT_MODIFIED)
        *location = g_strdup(header_value(exchange, "Location"));
    if (status != 0 && status != HTTP_OK)
        return *location || explain_status(exchange, reply, error);
    if (exchange->is_too_large)
        return refuse_size(error);
    if (result != CURLE_OK || status == 0)
        return explain_failure(exchange, result == CURLE_OK ? CURLE_PARTIAL_FILE : result, reply,
                               error);
    return take_body(exchange, reply, error);
}

static bool ask(const struct fetch_request *request, const struct route *route, usec deadline,
                struct http_reply *reply, char **location, GError **error) {
    struct exchange exchange = {
        .request = request, .route = route, .curl = curl_easy_init(), .announced = -1};
    if (!exchange.curl)
        return refuse(error, "cannot start libcurl");
    exchange.body = g_byte_array_new();
    configure(&exchange, deadline - clock_monotonic());
    bool is_good = take_answer(&exchange, perform(&exchange), reply, location, error);
    curl_easy_cleanup(exchange.curl);
    curl_slist_free_all(exchange.headers);
    g_byte_array_unref(exchange.body);
    return is_good;
}

/* Redirects are followed here, since libcurl would send any header but two to the next host. */
bool http_get(const struct fetch_request *request, struct http_reply *reply, GError **error) {
    usec deadline = clock_monotonic() + request->spec->timeout;
    struct route route;
    *reply = (struct http_reply){0};
    bool is_good = route_start(&route, request->spec->url, error);
    while (is_good) {
        g_autofree char *location = NULL;
        is_good = ask(request, &route, deadline, reply, &location, error);
        if (!location)
            break;
        is_good = route_follow(&route, location, error);
    }
    route_finish(&route);
    return is_good;
}

void http_reply_finish(struct http_reply *reply) {
    g_bytes_unref(reply->body);
    g_free(reply->etag);
    g_free(reply->last_modified);
}
