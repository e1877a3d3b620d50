/* The files that a show is read from besides its own: what it includes, and its folders'
 * playlists. */
#pragma once

#include "show/listing.h"

/* A new reference, or NULL if that is not known yet. */
typedef struct listing *listing_source(void *data, const char *path, enum listing_mode mode);

struct show_parts {
    /* Is asked with LIST_TEXT, and for a folder with LIST_ONLY_PLAYLIST. If it is NULL, `earlier`
     * is all that there is. */
    listing_source *list;
    void *data;
    /* Texts by path, as in `used`, or NULL: they stand in for a playlist that is broken. */
    GHashTable *earlier;

    /* For the readers. */
    GHashTable *used;
    size_t size;
};

/* A `list` that asks the disk itself, and so may hang. */
listing_source listing_source_direct;

/* The text that `earlier` has for the file, or NULL. */
GBytes *parts_earlier_text(const struct show_parts *parts, const char *file);
/* Notes that the show is made of this too. False if that makes too much in all. */
bool parts_use(struct show_parts *parts, const char *file, GBytes *text);
#define PARTS_TOO_LARGE "a show's included files and playlists may come to at most 8 MiB"
