/* ${name} in live text. */
#pragma once

#include "base/photo.h"
#include "base/scope.h"

/* Expansion stops here, so that a text of many placeholders cannot multiply a long value. */
#define PLACEHOLDER_MAX_RESULT 65536

/* The pointers may be NULL. */
struct placeholder_values {
    struct scope *scope;
    usec wall_time;
    const char *slide;
    const struct photo *photo;
};

/* Letters of any script, digits, "_", "-" and "."; and not the name of a built-in. After a dot it
 * may be a row's name, with spaces and punctuation. */
bool variable_check_name(const char *name, GError **error);

/* Of a placeholder that is not built in; NULL if nothing has that name. The caller frees it. */
char *placeholder_lookup(const char *name, const struct placeholder_values *values);

/* Values are put in as they are, and never expanded again. What a photograph or a source leaves
 * empty takes its separator with it, and a line that then says nothing is left out. The caller
 * frees the result. */
char *placeholder_expand(const char *text, const struct placeholder_values *values);

/* The variables that `text` names, built-ins left out. The caller frees the vector. */
char **placeholder_variables(const char *text);

/* Whether `text` has a date, or a time in a format of its own. */
bool placeholder_uses_locale(const char *text);

/* The wall-clock time at which the clock may next change `text`, or USEC_NEVER. */
usec placeholder_next_change(const char *text, usec wall_time);
