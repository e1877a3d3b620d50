/* What files' names say about them. */
#pragma once

#include <glib.h>
#include <stdbool.h>

enum map_kind { MAP_DEPTH, MAP_HAZE, MAP_OCCLUSION, MAP_KIND_COUNT };

/* `extensions` is lower case, with spaces between. */
bool file_is_named(const char *path, const char *extensions);
bool file_is_named_like_media(const char *path);
bool file_is_named_like_clip(const char *path);
/* Like what a camera or a phone makes. */
bool file_is_named_like_photo(const char *path);
/* Whether it is named like a picture that can say when it was taken. */
bool file_may_have_date(const char *path);

/* The path without its extension. The caller frees it. */
char *file_stem(const char *path);

/* For x.maps.png and the like: a bit for each map_kind that it holds. Else 0. */
unsigned file_map_kinds(const char *path);

/* What `swelter maps` adds to a picture's stem, or to its whole name. */
#define DEPTH_SUFFIX ".depth.png"
/* The same, for a file with the picture's description. */
#define CAPTION_SUFFIX ".txt"

/* Sorts names as people count: 2.png before 10.png. */
void file_names_sort(GPtrArray *names);
