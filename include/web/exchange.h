/* One request and its reply, as a route's handler sees them. */
#pragma once

#include "web/daemon_client.h"

#include <glib.h>
#include <jansson.h>
#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

struct web_exchange;

/* What all requests share. */
struct web_site {
    struct daemon_client *daemon;
    const char *state; /* the private folder, which exists */
};

const struct web_site *exchange_site(const struct web_exchange *exchange);
void *exchange_part(const struct web_exchange *exchange);

/* The decoded "{name}" of the route's pattern. It is valid UTF-8, is neither empty, "." nor "..",
 * and has no slash or control character. */
const char *exchange_parameter(const struct web_exchange *exchange, const char *name);
/* Decoded and valid UTF-8, or NULL if it is absent. */
const char *exchange_query(const struct web_exchange *exchange, const char *name);
const char *exchange_header(const struct web_exchange *exchange, const char *name);
/* The body: always an object, which is empty if none was sent. No string in it holds a NUL. */
json_t *exchange_json(const struct web_exchange *exchange);
/* The size that the client announced, or -1 for a chunked body. */
int64_t exchange_length(const struct web_exchange *exchange);

/* These reply 400 `bad_request` and return false if the value is not as asked. One that is absent
 * or null leaves `value` alone, and is an error only if it is required. */
bool exchange_get_text(struct web_exchange *exchange, const char *field, bool required,
                       const char **value);
bool exchange_get_query_number(struct web_exchange *exchange, const char *name, int64_t least,
                               int64_t most, int64_t *value);

/* `destroy` is called when the request ends, however it does. */
void exchange_set_data(struct web_exchange *exchange, void *data, GDestroyNotify destroy);
void *exchange_data(const struct web_exchange *exchange);

/* The daemon's reply to `request`, which is taken over. On any failure, it replies 503
 * `screen_not_running`, or 422 `refused` with the daemon's words, and returns NULL. */
json_t *exchange_ask_daemon(struct web_exchange *exchange, json_t *request);

/* Only the first reply counts. Each takes over what it is given. */
bool exchange_has_replied(const struct web_exchange *exchange);
void exchange_reply_json(struct web_exchange *exchange, unsigned status, json_t *body);
/* 204. */
void exchange_reply_empty(struct web_exchange *exchange);
/* {"code", "error"}. The sentence need not be valid UTF-8. Returns false. */
bool exchange_fail(struct web_exchange *exchange, unsigned status, const char *code,
                   const char *format, ...) G_GNUC_PRINTF(4, 5);
void exchange_reply_bytes(struct web_exchange *exchange, const char *type, GBytes *bytes);
/* All of a regular file. */
void exchange_reply_file(struct web_exchange *exchange, const char *type, int fd);
/* `read` fills the buffer with at least a byte and returns how many, or 0 at the end, or -1 to
 * break the reply off. `destroy` is always called. */
void exchange_reply_stream(struct web_exchange *exchange, const char *type,
                           ssize_t (*read)(void *data, char *buffer, size_t size), void *data,
                           GDestroyNotify destroy);
/* Before or after the reply is given. Cache-Control is "no-store" unless it is set here. */
void exchange_add_header(struct web_exchange *exchange, const char *name, const char *value);
