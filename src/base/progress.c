#include "base/progress.h"

#include "base/text.h"

#include <stdio.h>
#include <unistd.h>

#define BAR 24
/* With the bar, it fits 80 columns. A longer line would wrap, and not be drawn over. */
#define MAX_LETTERS 46

void progress_show(double share, const char *format, ...) {
    if (!isatty(STDERR_FILENO))
        return;
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *raw = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_autofree char *printable = text_printable(raw);
    g_autofree char *text =
        g_utf8_substring(printable, 0, MIN(MAX_LETTERS, g_utf8_strlen(printable, -1)));
    g_autofree char *bar = g_strnfill((size_t)(CLAMP(share, 0, 1) * BAR), '#');
    if (share >= 0)
        (void)fprintf(stderr, "\r[%-*s] %3.0f%% %s\033[K", BAR, bar, 100 * share, text);
    else
        (void)fprintf(stderr, "\r%s\033[K", text);
}

void progress_clear(void) {
    if (isatty(STDERR_FILENO))
        (void)fputs("\r\033[K", stderr);
}
