/* Why a request about the show's content fails. */
#pragma once

#include "web/exchange.h"

/* A row gives a kind of error its constant, its code in the API and its HTTP status. */
#define CONTENT_ERRORS(ROW)                                                                        \
    ROW(INVALID, "bad_request", 400)                                                               \
    ROW(NOT_FOUND, "not_found", 404)                                                               \
    ROW(CONFLICT, "conflict", 409)                                                                 \
    ROW(IN_USE, "in_use", 409)                                                                     \
    ROW(READ_ONLY, "read_only", 403)                                                               \
    ROW(TOO_LARGE, "too_large", 413)                                                               \
    ROW(NO_SPACE, "disk_full", 507)                                                                \
    ROW(STORAGE, "storage_failed", 503)                                                            \
    ROW(NO_SHOW, "screen_not_running", 503)                                                        \
    ROW(BROKEN_SHOW, "broken_show", 422)                                                           \
    ROW(BROKEN_PLAYLIST, "broken_playlist", 422)                                                   \
    ROW(CANNOT_PLAY, "cannot_play", 415)                                                           \
    ROW(NEEDS_OFFICE, "needs_office", 415)                                                         \
    ROW(CANNOT_DRAW, "cannot_draw", 422)                                                           \
    ROW(BUSY, "busy", 503)

#define CONTENT_ERROR g_quark_from_static_string("swelter-content")
#define CONTENT_CONSTANT(CONSTANT, code, status) CONTENT_##CONSTANT,
enum content_error { CONTENT_ERRORS(CONTENT_CONSTANT) };
#undef CONTENT_CONSTANT

#define CHANGED_MEANWHILE "Someone else has changed this meanwhile. Load it again."

/* Sets `error` and yields false. */
#define content_refuse(error, kind, ...)                                                           \
    (g_set_error((error), CONTENT_ERROR, (kind), __VA_ARGS__), false)
/* The same for what errno says of the file `name`. */
bool content_refuse_errno(GError **error, const char *name);

/* Replies with it. An error of another domain counts as CONTENT_STORAGE. */
void content_fail(struct web_exchange *exchange, const GError *error);
