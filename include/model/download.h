/* Copies a URL or a file, with progress, and adds it up on the way. */
#pragma once

#include <glib.h>
#include <stdbool.h>

/* `url` may be a file's. More than `max_size` bytes is an error. Sets `sha256`, which the caller
 * frees. */
bool download(const char *url, int fd, gint64 max_size, char **sha256, GError **error);
