/* Something that is wrong with a user's file. Lists of them are GPtrArrays. */
#pragma once

#include <glib.h>
#include <stdbool.h>

/* Counted from 1; line 0 is the file as a whole. */
struct place {
    int line, column;
    const char *file; /* interned; NULL for the one that the problem is given with */
};

enum severity { SEVERITY_ERROR, SEVERITY_WARNING };

struct problem {
    enum severity severity;
    char *file;
    struct place place;
    char *message;
};

GPtrArray *problems_create(void);
void problems_add(GPtrArray *problems, enum severity severity, const char *file, struct place place,
                  const char *format, ...) G_GNUC_PRINTF(5, 6);
/* Adds copies of `more`. */
void problems_extend(GPtrArray *problems, const GPtrArray *more);
/* NULL if there are only warnings. */
const struct problem *problems_first_error(const GPtrArray *problems);

/* "file:line:column: message", with "warning: " before a warning's message. */
char *problem_format(const struct problem *problem);

/* To standard error, but for the lines already in `printed`, a set that takes the new ones. */
void problems_print(const GPtrArray *problems, GHashTable *printed);

/* The one GError domain. Messages are written for people, and the code says when to try again. */
#define SWELTER_ERROR g_quark_from_static_string("swelter")
enum error_kind {
    ERROR_LASTING, /* the file or the request is wrong, and stays so until it changes */
    ERROR_PASSING, /* the box or its storage is in trouble, and the same request may soon succeed */
    ERROR_UPGRADED, /* the installed programs are of another version than this one */
};

enum error_kind error_kind_of_errno(int number);
/* For an error of any domain, or none. */
enum error_kind error_kind_of(const GError *error);

/* These set `error` and yield false. */
#define refuse_as(error, kind, ...)                                                                \
    (g_set_error((error), SWELTER_ERROR, (kind), __VA_ARGS__), false)
#define refuse(error, ...) refuse_as(error, ERROR_LASTING, __VA_ARGS__)
