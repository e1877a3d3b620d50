/* The syntax of CSS, as far as it is needed to find values. */
#pragma once

#include <glib.h>
#include <stdbool.h>

#define CSS_SPACE " \t\r\n\f"

struct css_declaration {
    char *name, *value;
    bool is_important;
    bool is_conditional; /* in a rule such as @media or :is(), which librsvg passes over */
};

/* The first of `stops` that is outside quotes and brackets, or the end. */
const char *css_find(const char *text, const char *stops);
/* The parts between such `stops`, trimmed, without the empty ones. */
GStrv css_split(const char *text, const char *stops);
char *css_without_comments(const char *text);
char *css_unquote(const char *text);
/* What "url(...)" or a quoted string at the start of `text` holds, or NULL. */
char *css_url(const char *text);
/* Whether one of the functions `names`, which have a space between them, is called in `value`. */
bool css_calls(const char *value, const char *names);

/* An array of struct css_declaration. */
GPtrArray *css_declarations(const char *text);
/* The last value of `name` in such an array, or NULL. */
const char *css_lookup(const GPtrArray *declarations, const char *name);

/* In pixels, or NAN. `whole` is what 100% stands for. `text` may be NULL. */
double css_length(const char *text, double em, double whole);
