#pragma once

#include "output/backend.h"
#include "render/compositor.h"

struct daemon_options {
    const char *show_path;
    const char *socket_path;  /* NULL: the default */
    const char *state_folder; /* NULL: the default */
    const char *cache_folder; /* NULL: the default */
    struct backend_options backend;
    struct renderer *renderer;
};

/* Blocks the signals that the daemon takes. Call it before any thread starts. */
void daemon_block_signals(void);

/* Plays until it is told to stop. Returns the exit status. */
int daemon_run(const struct daemon_options *options);
