/* Keeps the content of the show's sources current. While a file cannot be read, its last good
 * content stands, even through a restart, until it is stale. */
#pragma once

#include "disk/scanner.h"
#include "show/show.h"
#include "stage/tasks.h"

#include <jansson.h>

struct sources;

/* `cache` is copied. */
struct sources *sources_create(sd_event *loop, struct tasks *tasks, const char *cache,
                               const struct scanner_listener *listener);
/* Waits for nothing. */
void sources_destroy(struct sources *sources);

/* Calls `need` for the listings that sources_set takes. */
void sources_find_needs(const struct sources *sources, const struct show *show,
                        void (*need)(void *data, const char *path, enum listing_mode mode),
                        void *data);
/* Replaces the set, and starts to read the files that are new or have changed. */
void sources_set(struct sources *sources, struct show *show, const struct scanner *scanner);
/* Whether a file is being read that has neither failed nor taken long. */
bool sources_are_reading(const struct sources *sources);

const char *sources_cache(const struct sources *sources);
/* As scope_create takes them. The table is replaced and never changed. */
GHashTable *sources_datasets(const struct sources *sources);

/* For after a step of the wall clock. */
void sources_follow_clock(struct sources *sources);
void sources_retry(struct sources *sources);
void sources_add_problems(const struct sources *sources, GPtrArray *problems);
json_t *sources_describe(const struct sources *sources);
