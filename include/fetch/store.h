/* The copies and records in the cache. Any number of threads and processes may use it at once, and
 * the power may fail at any point. */
#pragma once

#include "show/fetch_record.h"

struct stored {
    struct fetch_record record;
    GBytes *copy; /* NULL if there is none */
};

struct stored store_read(const char *cache, const struct source_spec *spec);
void stored_finish(struct stored *stored);

/* A file beside the copy, for a parser to read. The caller removes it and frees the path. */
char *store_write_scratch(const char *cache, const struct source_spec *spec, GBytes *content,
                          GError **error);

/* Both leave alone what a later try than this one has saved. */
bool store_save(const char *cache, const struct source_spec *spec, GBytes *copy,
                const struct fetch_record *record, GError **error);
void store_save_failure(const char *cache, const struct source_spec *spec, usec tried,
                        const char *message);

/* Marks `used` as in use, and removes what nothing has marked or fetched for a month. */
void store_sweep(const char *cache, const struct source_list *used);
