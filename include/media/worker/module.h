/* libvips, FFmpeg and libical take longer to start than an alert may, so they are in modules that
 * are loaded only for a file that needs them. */
#pragma once

#include <glib.h>

/* The function `symbol` of NAME.so, beside the program. */
void *module_load(const char *name, const char *symbol, GError **error);
