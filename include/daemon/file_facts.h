/* Learns, in the background, when photographs were taken and how long clips are. */
#pragma once

#include "disk/scanner.h"
#include "show/file_source.h"
#include "stage/tasks.h"

struct fact_finder;

struct fact_finder *fact_finder_create(sd_event *loop, struct tasks *tasks,
                                       const struct scanner_listener *listener);
/* Waits for nothing. */
void fact_finder_destroy(struct fact_finder *finder);

/* A table of struct file_facts by path, each with its own copy of that. */
GHashTable *facts_table_create(void);
void facts_table_add(GHashTable *table, const struct file_facts *facts);

/* Replaces the set with that of such a table, and starts on the files that are new or changed. */
void fact_finder_set(struct fact_finder *finder, GHashTable *wanted);
/* Whether it is at work that it has only just begun. */
bool fact_finder_is_awaited(const struct fact_finder *finder);
/* Such a table of what is known, for any thread. Unreference it. */
GHashTable *fact_finder_known(const struct fact_finder *finder);
