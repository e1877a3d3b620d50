/* Something that is wrong with a user's file. Lists of them are GPtrArrays. */
#pragma once

#include <glib.h>
#include <stdbool.h>

/* Counted from 1; line 0 is the file as a whole. */
struct place {
    int line, column;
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
/* NULL if there are only warnings. */
const struct problem *problems_first_error(const GPtrArray *problems);

/* "file:line:column: message", with "warning: " before a warning's message. */
char *problem_format(const struct problem *problem);

/* To standard error, but for the lines already in `printed`, a set that takes the new ones. */
void problems_print(const GPtrArray *problems, GHashTable *printed);

/* The one GError domain: messages are written for people, and nothing branches on a code. */
#define SWELTER_ERROR g_quark_from_static_string("swelter")
/* Sets `error` and yields false. */
#define refuse(error, ...) (g_set_error((error), SWELTER_ERROR, 0, __VA_ARGS__), false)
