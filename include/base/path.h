/* A Mac stores "é" in a file's name as two characters, where a keyboard types one. Here the two are
 * the same name. */
#pragma once

#include <glib.h>
#include <sys/stat.h>

/* The path as the storage spells it, as far as it exists. The caller frees it. */
char *path_find(const char *path);

/* As open and stat, for either spelling. */
int path_open(const char *path, int flags);
int path_stat(const char *path, struct stat *status);

/* For hash tables of paths or names. They do not touch the storage. */
guint path_hash(const void *path);
gboolean path_equal(const void *first, const void *second);
