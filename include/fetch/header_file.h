/* A source's `header_file`. Its content is a secret, so no message quotes it. */
#pragma once

#include <glib.h>

/* Its lines, each as "Name: value". The caller frees them. */
GStrv header_file_read(const char *path, GError **error);
