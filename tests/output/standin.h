/* Stand-ins for libdrm, udev's monitor and a framebuffer, preloaded into the real daemon. The
 * devices lie in the folder $STANDIN. Each has its quirks in quirks/NAME.ini, read at every call so
 * that a test can change them. What happens is added to the file `events`. In the daemon's
 * child processes the calls of libc are passed on, and no file is touched. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

/* A card's buffer is mapped at this offset times its handle. */
#define BUFFER_OFFSET_STEP 4096

char *standin_path(const char *name);
/* The file name of the device that `fd` is, or NULL if it is not one of ours. */
const char *standin_device(int fd);
/* A quirk that is absent is empty, or 0. */
char *quirk_text(const char *device, const char *name);
int quirk(const char *device, const char *name);
void standin_note(const char *format, ...) G_GNUC_PRINTF(1, 2);

int standin_answer_cec(const char *device, unsigned long request, void *argument);
