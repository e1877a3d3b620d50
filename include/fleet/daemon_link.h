/* The agent's way to its daemon, which never blocks the loop and outlasts the daemon's restarts. */
#pragma once

#include "base/clock.h"

#include <glib.h>
#include <jansson.h>
#include <stdbool.h>

struct daemon_link;

/* Has `reply` if it is `ok`, and else `error`: ERROR_LASTING with the daemon's words if it refused,
 * ERROR_PASSING if it is not running or does not answer. Both are borrowed. */
typedef void daemon_reply_handler(void *data, json_t *reply, const GError *error);

/* Is offered the next part of a reply's `png`, whose size is a multiple of 4. Returns false to be
 * offered it again in a moment. */
typedef bool daemon_piece_handler(void *data, const char *base64, size_t size);

struct daemon_link_options {
    const char *socket;
    void (*event)(void *data, json_t *event);
    void (*changed)(void *data); /* it has come, or gone */
    void *data;
};

struct daemon_link *daemon_link_create(const struct daemon_link_options *options);
/* Calls that are under way end without their handlers. */
void daemon_link_destroy(struct daemon_link *link);
bool daemon_link_is_up(const struct daemon_link *link);

/* Takes over `request`. `done`, which may be NULL, is called later from the loop. A daemon that
 * hangs for all of `patience` does not get the request afterwards. */
void daemon_link_call(struct daemon_link *link, json_t *request, usec patience,
                      daemon_reply_handler *done, void *data);
/* The same, but a large `png` is never held whole: `done` gets only what `piece` has not had. */
void daemon_link_call_in_pieces(struct daemon_link *link, json_t *request, usec patience,
                                daemon_piece_handler *piece, daemon_reply_handler *done,
                                void *data);
