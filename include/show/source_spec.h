/* An entry under `sources`, or the file that a `table` names. */
#pragma once

#include "base/dataset.h"
#include "base/problem.h"

#define MAX_SOURCES 64

struct source_spec {
    char *name;
    struct place place;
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
    return (struct data_options){spec->path ? spec->path : spec->url, spec->format, spec->encoding,
                                 now, spec->days};
}
