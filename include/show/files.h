/* What files' names say about them, and the listing of folders. */
#pragma once

#include "show/show.h"

#define FOLDER_MAX_FILES 200000

/* `extensions` is lower case, with spaces between. */
bool file_is_named(const char *path, const char *extensions);
bool file_is_named_like_media(const char *path);
/* Changes when the file does, or appears, or goes. */
uint64_t file_stamp(const char *path);

/* The path without its extension. The caller frees it. */
char *file_stem(const char *path);

/* For x.maps.png and the like: a bit for each map_kind that it holds. Else 0. */
unsigned file_map_kinds(const char *path);

/* Adds the paths of a folder's files to `files` in natural order, without litter and the clips of
 * Live Photos. Each folder that it enters is added to `folders`. */
void folder_list(const char *path, bool recursive, GPtrArray *files, GPtrArray *folders,
                 GPtrArray *problems);
