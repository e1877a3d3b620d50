/* Lines on standard error, with priorities when that is the journal. Control characters are
 * escaped, and a fault that repeats is held back. Safe from any thread. */
#pragma once

#include <syslog.h>

void log_write(int priority, const char *format, ...) __attribute__((format(printf, 2, 3)));

#define log_error(...) log_write(LOG_ERR, __VA_ARGS__)
#define log_warning(...) log_write(LOG_WARNING, __VA_ARGS__)
#define log_info(...) log_write(LOG_INFO, __VA_ARGS__)
/* Dropped unless $SWELTER_DEBUG is 1, and then never held back. */
#define log_debug(...) log_write(LOG_DEBUG, __VA_ARGS__)
