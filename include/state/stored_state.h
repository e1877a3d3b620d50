/* What the store keeps, and its form in the two files. swelter(1) gives their format. */
#pragma once

#include "base/clock.h"

#include <glib.h>
#include <jansson.h>
#include <stdbool.h>

/* A file that needs nothing of format 2 is written in format 1, which older versions can read. */
#define STATE_FORMAT 2

struct alert {
    bool active;
    char *text, *slide; /* either may be NULL */
    int priority;
    usec deadline; /* wall-clock time, or USEC_NEVER */
};

/* A value that `set --for` or `--until` gave. The one that was set before waits under it. */
struct timed_value {
    usec deadline; /* wall-clock time */
    char text[];
};

struct stored_state {
    GHashTable *variables, *timed;
    struct alert alert;
    char *config_path, *config_text;
    GHashTable *config_parts;
    /* Removals that are not on disk yet, which what is read from there must not undo. */
    GHashTable *unset, *untimed;
    bool unset_all, alert_is_newer;
    int newer_priority; /* the highest of those alerts and dismissals */
};

void stored_state_init(struct stored_state *state);
void stored_state_finish(struct stored_state *state);

/* Copies it. NULL is none. */
void stored_state_set_alert(struct stored_state *state, const struct alert *alert);
void stored_state_add_timed(struct stored_state *state, const char *name, const char *text,
                            usec deadline);

/* These merge a file in under what this run has changed. False if it is not in that format. */
bool stored_state_take_in_live(struct stored_state *state, json_t *root);
bool stored_state_take_in_config(struct stored_state *state, json_t *root);

json_t *stored_state_describe_live(const struct stored_state *state);
/* NULL if there is no config to keep. */
json_t *stored_state_describe_config(const struct stored_state *state);
