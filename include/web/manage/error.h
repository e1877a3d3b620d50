/* Why a menu, a setting or a backup is refused. Each is a 422. */
#pragma once

#include "web/content/error.h"

#define MANAGE_ERRORS(ROW)                                                                         \
    ROW(UNREADABLE, "unreadable_table")                                                            \
    ROW(ENCODING, "wrong_encoding")                                                                \
    ROW(BAD_TABLE, "bad_table")                                                                    \
    ROW(NOT_A_MENU, "not_a_menu")                                                                  \
    ROW(NOT_INCLUDED, "not_included")                                                              \
    ROW(OUTRANKED, "outranked")                                                                    \
    ROW(BAD_SETTINGS, "bad_settings")                                                              \
    ROW(NEWER_FORMAT, "newer_format")                                                              \
    ROW(BAD_BACKUP, "bad_backup")                                                                  \
    ROW(OTHER_SHOW, "other_show")

#define MANAGE_ERROR g_quark_from_static_string("swelter-manage")
#define MANAGE_CONSTANT(CONSTANT, code) MANAGE_##CONSTANT,
enum manage_error { MANAGE_ERRORS(MANAGE_CONSTANT) };
#undef MANAGE_CONSTANT

/* Sets `error` and yields false. */
#define manage_refuse(error, kind, ...)                                                            \
    (g_set_error((error), MANAGE_ERROR, (kind), __VA_ARGS__), false)

/* Replies with `body`, which it takes over; or if that is NULL, with the error, which may also be a
 * CONTENT_ERROR. */
void manage_reply(struct web_exchange *exchange, json_t *body, const GError *error);
