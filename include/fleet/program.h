/* Runs another program to its end, with no shell. It blocks, so the agent's loop never calls it. */
#pragma once

#include "base/clock.h"

#include <glib.h>
#include <stdbool.h>

/* Takes the next bytes of standard output. False, with `error` set, ends the program. */
typedef bool program_output(void *data, const void *bytes, size_t size, GError **error);

struct program {
    const char *const *arguments; /* the first is its path, or a name to find in $PATH */
    GBytes *input;                /* may be NULL */
    program_output *output;       /* NULL drops it */
    /* Takes each line of standard error, and returns whether that shows progress. */
    bool (*line)(void *data, const char *line);
    void *data;
    usec patience;     /* it is killed after this long with neither output nor progress */
    const int *cancel; /* may be NULL; another thread ends it by g_atomic_int_set(cancel, 1) */
};

/* Its exit status; or -1, with `error` set, if it did not start or did not end by itself. It dies
 * with the thread that called. */
int program_run(const struct program *program, GError **error);

/* A file in memory, for a child to read from its start. -1 on failure. */
int program_input(GBytes *bytes, GError **error);
