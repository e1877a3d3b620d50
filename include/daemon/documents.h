/* What only a worker can tell about the show's documents: how many pages a PDF has, and which
 * variables an SVG uses. While a count fails for a passing reason, the last one stands. */
#pragma once

#include "disk/scanner.h"
#include "stage/tasks.h"

/* One with pages if `file` says so, and else an SVG. */
struct document {
    struct listed_file file;
    char path[];
};

struct documents;

struct documents *documents_create(sd_event *loop, struct tasks *tasks,
                                   const struct scanner_listener *listener);
/* Waits for nothing. */
void documents_destroy(struct documents *documents);

/* Replaces the set, and starts to count the pages of those that are new or have changed. */
void documents_set(struct documents *documents, const GPtrArray *files);
/* Whether a count is awaited that has neither failed nor hung. */
bool documents_are_counting(const struct documents *documents);
/* GINT_TO_POINTER counts by path, for any thread. Unreference it. */
GHashTable *documents_page_counts(const struct documents *documents);

/* Calls `done`, perhaps at once, with the set of names that the SVGs use; or with NULL if they
 * cannot all be read within a second. */
typedef void variables_handler(void *data, GHashTable *names);
void documents_find_variables(struct documents *documents, variables_handler *done, void *data);

void documents_retry(struct documents *documents);
void documents_add_problems(const struct documents *documents, GPtrArray *problems);
