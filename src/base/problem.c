#include "base/problem.h"

#include "base/text.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>

static void problem_destroy(void *data) {
    struct problem *problem = data;
    g_free(problem->file);
    g_free(problem->message);
    g_free(problem);
}

GPtrArray *problems_create(void) {
    return g_ptr_array_new_with_free_func(problem_destroy);
}

void problems_add(GPtrArray *problems, enum severity severity, const char *file, struct place place,
                  const char *format, ...) {
    struct problem *problem = g_new(struct problem, 1);
    va_list arguments;
    va_start(arguments, format);
    *problem = (struct problem){severity, g_strdup(place.file ? place.file : file), place,
                                g_strdup_vprintf(format, arguments)};
    va_end(arguments);
    g_ptr_array_add(problems, problem);
}

void problems_extend(GPtrArray *problems, const GPtrArray *more) {
    for (guint i = 0; i < more->len; i++) {
        const struct problem *problem = more->pdata[i];
        problems_add(problems, problem->severity, problem->file, problem->place, "%s",
                     problem->message);
    }
}

const struct problem *problems_first_error(const GPtrArray *problems) {
    for (guint i = 0; i < problems->len; i++) {
        const struct problem *problem = problems->pdata[i];
        if (problem->severity == SEVERITY_ERROR)
            return problem;
    }
    return NULL;
}

char *problem_format(const struct problem *problem) {
    g_autoptr(GString) line = g_string_new(problem->file);
    if (problem->place.line > 0)
        g_string_append_printf(line, ":%d:%d", problem->place.line, problem->place.column);
    g_string_append(line, problem->severity == SEVERITY_WARNING ? ": warning: " : ": ");
    /* A picture that is given in place of a config would be named twice. */
    g_autofree char *path = g_canonicalize_filename(problem->file ? problem->file : "", NULL);
    g_autofree char *again = g_strconcat(path, ": ", NULL);
    bool repeats = problem->place.line == 0 && g_str_has_prefix(problem->message, again);
    g_string_append(line, problem->message + (repeats ? strlen(again) : 0));
    return text_printable(line->str);
}

void problems_print(const GPtrArray *problems, GHashTable *printed) {
    for (guint i = 0; i < problems->len; i++) {
        char *line = problem_format(problems->pdata[i]);
        if (g_hash_table_add(printed, line))
            (void)fprintf(stderr, "%s\n", line);
    }
}

/* Drivers and network file systems invent all sorts, so it is the lasting ones that are listed. */
enum error_kind error_kind_of_errno(int number) {
    switch (number) {
    case EACCES:
    case EPERM:
    case ENOENT:
    case ENOTDIR:
    case EISDIR:
    case ELOOP:
    case ENAMETOOLONG:
    case ENXIO:
    case EINVAL:
    case EFBIG:
    case EOVERFLOW:
        return ERROR_LASTING;
    default:
        return ERROR_PASSING;
    }
}

enum error_kind error_kind_of(const GError *error) {
    return error && error->domain == SWELTER_ERROR ? error->code : ERROR_LASTING;
}
