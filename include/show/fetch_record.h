/* What swelter-fetch keeps in the cache for each URL: the last good copy, and a record beside it.
 * swelter-fetch(1) gives the format. */
#pragma once

#include "show/source_spec.h"

#define FETCH_FOLDER "sources"

struct fetch_record {
    usec checked;               /* when the server last vouched for the copy; 0 if there is none */
    usec tried;                 /* both are wall-clock times */
    int failures;               /* in a row */
    char *error;                /* why the last try failed, or NULL */
    char *etag, *last_modified; /* of the copy; may be NULL */
};

/* Named after the URL and the header's file, so that a changed source never shows the old one's
 * content. The caller frees them. */
char *fetch_copy_path(const char *cache, const struct source_spec *spec);
char *fetch_record_path(const char *cache, const struct source_spec *spec);

/* Its own file, or the copy of its URL. The caller frees it. */
static inline char *source_file_path(const char *cache, const struct source_spec *spec) {
    return spec->url ? fetch_copy_path(cache, spec) : g_strdup(spec->path);
}

/* What cannot be read, or is of another format, gives the record of a URL that was never tried. */
struct fetch_record fetch_record_parse(GBytes *text);
/* The caller frees it. */
char *fetch_record_format(const struct fetch_record *record);
void fetch_record_finish(struct fetch_record *record);
