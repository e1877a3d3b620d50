/* The fleet's work on local files. It all blocks, and its errors are passing ones. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

/* Of a SHA-256, in hexadecimal. */
#define HASH_LENGTH 64

/* Sets `error` from errno, as in "cannot `action` `path`: ...", and returns false. */
bool files_fail(GError **error, const char *action, const char *path);

bool files_hash(const char *path, char hash[HASH_LENGTH + 1], GError **error);
/* -1 if it is no plain file. */
int64_t files_size(const char *path);

bool files_write_all(int file, const void *bytes, size_t size);
/* `to` must not be there yet. */
bool files_copy(const char *from, const char *to, GError **error);
/* Waits until a file's content, or a folder's names, are on the disk. */
bool files_sync(const char *path, GError **error);
/* Whole or not at all, and on the disk when it returns. */
bool files_replace(const char *path, const void *bytes, size_t size, GError **error);

/* The names in a folder, sorted by their bytes; NULL if it cannot be read. */
GPtrArray *files_list(const char *folder, GError **error);
/* A file, or a folder with all in it, as far as it can. No link is followed. */
void files_remove(const char *path);
