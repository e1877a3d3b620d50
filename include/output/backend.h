/* Finds the displays of one kind, and tells a listener of their outputs. */
#pragma once

#include "output/output.h"

#include <glib.h>
#include <stdio.h>
#include <systemd/sd-event.h>

struct backend_options {
    const char *name;   /* auto, kms, fbdev, headless or pipe */
    const char *device; /* NULL: find one */
    int width, height;  /* for headless and pipe */
};

struct backend;

/* Succeeds with no display too, and waits for one. When a pipe's reader goes, the loop is exited
 * with status 0. */
struct backend *backend_create(sd_event *loop, const struct backend_options *options,
                               const struct output_listener *listener, void *data, GError **error);
/* Removes every output (the one case of a call to the listener from within), and gives the console
 * back. */
void backend_destroy(struct backend *backend);
/* Asks `wanted_mode` again, after a reload. Outputs whose mode stays are not disturbed. */
void backend_reconfigure(struct backend *backend);
/* Why there is no output, for a person; NULL if there is one. */
const char *backend_waiting_reason(const struct backend *backend);

/* `swelter outputs`: every card, connector and mode, and every framebuffer. False if none. */
bool backend_list_displays(FILE *stream);
