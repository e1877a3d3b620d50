/* Puts a depth model in the folder of models, whole and checked, or leaves that as it was. */
#pragma once

#include <glib.h>
#include <stdbool.h>

#define DEFAULT_MODEL "depth-anything-v2-small"

/* `source` is a model's name, a file or a URL. `sha256` may be NULL, except for a URL. */
bool model_install(const char *source, const char *sha256, GError **error);
