/* ${name} in live text. Variables are a GHashTable from name to value, both strings. */
#pragma once

#include "base/clock.h"

#include <glib.h>
#include <stdbool.h>

#define VARIABLES_MAX_COUNT 1000
#define VARIABLE_MAX_NAME 64
#define VARIABLE_MAX_VALUE 4096
/* Expansion stops here, so that a text of many placeholders cannot multiply a long value. */
#define PLACEHOLDER_MAX_RESULT 65536

struct placeholder_values {
    GHashTable *variables;
    usec wall_time;
    const char *slide;
};

GHashTable *variables_create(void);
/* Copies each of `more` into `variables`. */
void variables_overlay(GHashTable *variables, GHashTable *more);
/* Letters of any script, digits, "_", "-" and "."; and not the name of a built-in. */
bool variable_check_name(const char *name, GError **error);
bool variable_is_true(GHashTable *variables, const char *name);

/* Values are put in as they are, and never expanded again. The caller frees the result. */
char *placeholder_expand(const char *text, const struct placeholder_values *values);

/* The variables that `text` names, built-ins left out. The caller frees the vector. */
char **placeholder_variables(const char *text);

/* The wall-clock time at which the clock may next change `text`, or USEC_NEVER. */
usec placeholder_next_change(const char *text, usec wall_time);
