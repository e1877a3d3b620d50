#include "base/log.h"

#include "base/clock.h"
#include "base/text.h"

#include <glib.h>
#include <pthread.h>
#include <stdbool.h>
#include <stdio.h>
#include <unistd.h>

/* Within one window, a fault is logged once, and only so many lines are logged at all. */
#define WINDOW (600 * USEC_PER_SEC)
#define FAULTS_PER_WINDOW 500
#define NOTES_PER_WINDOW 300

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct {
    usec began;
    guint faults[FAULTS_PER_WINDOW];
    size_t fault_count, note_count;
    unsigned held_back;
} window;

static void print(int priority, const char *line) {
    if (g_log_writer_is_journald(STDERR_FILENO))
        (void)fprintf(stderr, "<%d>%s\n", priority, line);
    else
        (void)fprintf(stderr, "%s: %s\n", g_get_prgname() ? g_get_prgname() : "swelter", line);
}

static void renew_window(void) {
    usec now = clock_monotonic();
    if (now - window.began < WINDOW && window.began != 0)
        return;
    if (window.held_back) {
        g_autofree char *line =
            g_strdup_printf("%u repeated messages were held back", window.held_back);
        print(LOG_WARNING, line);
    }
    window.began = now;
    window.fault_count = window.note_count = window.held_back = 0;
}

static bool admit(int priority, const char *line) {
    if (priority == LOG_DEBUG)
        return true;
    if (priority > LOG_WARNING)
        return window.note_count++ < NOTES_PER_WINDOW;
    guint hash = g_str_hash(line);
    for (size_t i = 0; i < window.fault_count; i++) {
        if (window.faults[i] == hash)
            return false;
    }
    if (window.fault_count == FAULTS_PER_WINDOW)
        return false;
    window.faults[window.fault_count++] = hash;
    return true;
}

void log_write(int priority, const char *format, ...) {
    if (priority == LOG_DEBUG && g_strcmp0(g_getenv("SWELTER_DEBUG"), "1") != 0)
        return;
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *raw = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_autofree char *line = text_printable(raw);

    pthread_mutex_lock(&lock);
    renew_window();
    if (admit(priority, line))
        print(priority, line);
    else
        window.held_back++;
    pthread_mutex_unlock(&lock);
}
