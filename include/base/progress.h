/* A progress bar on standard error, if that is a terminal. */
#pragma once

#include <glib.h>

/* `share` is from 0 to 1, or below 0 if it is not known. */
void progress_show(double share, const char *format, ...) G_GNUC_PRINTF(2, 3);
/* Before anything else is printed. */
void progress_clear(void);
