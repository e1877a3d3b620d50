#pragma once

#include <glib.h>
#include <jansson.h>

/* A JSON string for any bytes, such as a file's name; JSON null for NULL. */
static inline json_t *json_text(const char *text) {
    g_autofree char *valid = text ? g_utf8_make_valid(text, -1) : NULL;
    return valid ? json_string(valid) : json_null();
}
