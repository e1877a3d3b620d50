/* Everything that has a name for live text and schedules: the variables, and the values of the
 * sources. Immutable and reference-counted, for any thread. */
#pragma once

#include "base/dataset.h"

/* In the environment, it stands in for the host's name. */
#define HOSTNAME_VARIABLE "SWELTER_HOSTNAME"

#define VARIABLES_MAX_COUNT 1000
#define VARIABLE_MAX_NAME 200
#define VARIABLE_MAX_VALUE 4096

/* From name to value, both strings. */
GHashTable *variables_create(void);
/* Copies each of `more` into `variables`. */
void variables_overlay(GHashTable *variables, GHashTable *more);
bool variables_equal(GHashTable *a, GHashTable *b);

/* From the name_fold of each source's name to its dataset, or to NULL while it has none to show. */
GHashTable *datasets_create(void);

struct scope;

/* Keeps references to the tables, which must not change. Either may be NULL. */
struct scope *scope_create(GHashTable *variables, GHashTable *datasets);
struct scope *scope_ref(struct scope *scope);
void scope_unref(struct scope *scope);
typedef struct scope Scope;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Scope, scope_unref)

GHashTable *scope_variables(const struct scope *scope);

/* A variable, "hostname", or a path into a source. It lasts as long as the scope. NULL if there is
 * no such thing. */
const char *scope_lookup(struct scope *scope, const char *name);
bool scope_is_true(struct scope *scope, const char *name);

/* These take a name that starts with a source's, such as "menu" or "menu.Tea.price". */
bool scope_has_source(const struct scope *scope, const char *name);
struct dataset *scope_dataset(const struct scope *scope, const char *name);
/* Changes with the source's content, and with the variables that stand in for parts of it. */
uint64_t scope_source_stamp(const struct scope *scope, const char *name);
bool scope_has_overrides(const struct scope *scope);
/* The variable that stands in for one cell, as "menu.Tea.sold_out" does; or NULL. */
const char *scope_override(const struct scope *scope, const char *source, const char *row,
                           const char *column);

/* For what is slow to work out from a scope: one answer to each question, for one period of time.
 */
bool scope_recall(struct scope *scope, unsigned question, int64_t period, bool *value);
void scope_remember(struct scope *scope, unsigned question, int64_t period, bool value);
