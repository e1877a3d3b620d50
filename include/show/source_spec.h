/* An entry under `sources`, or the file that a `table` names. */
#pragma once

#include "base/dataset.h"
#include "base/problem.h"

/* Counted apart, so that no folder's playlist can make the config fail. */
#define MAX_CONFIG_SOURCES 64
#define MAX_PLAYLIST_SOURCES 32
#define MAX_SOURCES (MAX_CONFIG_SOURCES + MAX_PLAYLIST_SOURCES)

struct source_spec {
    char *name;
    struct place place;
    bool is_of_playlist;
    char *path, *url; /* one of them is NULL */
    enum data_format format;
    char *encoding; /* may be NULL */
    int days;
    usec stale; /* 0: never */
    /* For a URL. The paths may be NULL. */
    usec every, timeout;
    char *header_file, *ca;
};

struct source_list {
    struct source_spec *items;
    size_t count;
};

static inline struct data_options source_spec_options(const struct source_spec *spec, usec now) {
    return (struct data_options){
        spec->path ? spec->path : spec->url, spec->format, spec->encoding, now, spec->days, false};
}

#define SOURCE_IS_STALE "its content is out of date, and so is hidden"
#define SOURCE_IS_UNFETCHED "it has not been fetched yet; is swelter-fetch running?"

/* For content that was changed or fetched at `checked`. A clock that is far behind that has not
 * been set, and cannot tell. */
static inline bool source_spec_is_stale(const struct source_spec *spec, usec checked, usec now) {
    return spec->stale > 0 &&
           (now - checked > spec->stale || checked - now > MAX(spec->stale, 86400 * USEC_PER_SEC));
}

/* What messages call it: never its URL, which may hold a secret. The caller frees it. */
static inline char *source_spec_title(const struct source_spec *spec) {
    return spec->path ? g_strdup(spec->path) : g_strdup_printf("the source \"%s\"", spec->name);
}
