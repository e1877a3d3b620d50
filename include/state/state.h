/* What outlives a restart, in the state folder. Both calls block, and saving syncs the disk. */
#pragma once

#include "base/clock.h"

#include <glib.h>
#include <stdbool.h>

struct alert {
    bool active;
    char *text, *slide; /* either may be NULL */
    int priority;
    usec deadline; /* wall-clock time, or USEC_NEVER */
};

struct state {
    GHashTable *variables; /* those given by `set`; never NULL */
    struct alert alert;
    char *config_path, *config_text; /* the last config that loaded, or NULL */
};

/* The default folder: systemd's, else the user's. The caller frees it. */
char *state_default_folder(void);

/* Always fills `state`. What cannot be read is logged and set aside, never overwritten. */
void state_load(struct state *state, const char *folder);
void state_copy(struct state *copy, const struct state *state);
void state_finish(struct state *state);

/* Atomic, and writes only the files whose content changes. */
bool state_save(const struct state *state, const char *folder, GError **error);
