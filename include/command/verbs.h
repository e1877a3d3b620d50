/* The verbs and their fields. One table serves the socket, the client and the bindings. */
#pragma once

#include <glib.h>
#include <stdbool.h>

enum verb {
    VERB_STATUS,
    VERB_LIST,
    VERB_NEXT,
    VERB_PREVIOUS,
    VERB_GOTO,
    VERB_PAUSE,
    VERB_RESUME,
    VERB_TOGGLE,
    VERB_RELOAD,
    VERB_SET,
    VERB_UNSET,
    VERB_ALERT,
    VERB_DISMISS,
    VERB_NOTICE,
    VERB_POINTER,
    VERB_POWER,
    VERB_SCREENSHOT,
    VERB_WATCH,
    VERB_METRICS,
    VERB_COUNT,
};

enum field {
    FIELD_OUTPUT,
    FIELD_ZONE,
    FIELD_SLIDE,
    FIELD_NAME,
    FIELD_TEXT,
    FIELD_VARIABLES,
    FIELD_ALL,
    FIELD_SECONDS,
    FIELD_PRIORITY,
    FIELD_X,
    FIELD_Y,
    FIELD_STATE,
    FIELD_UNTIL,
    FIELD_QR,
    FIELD_WIDTH,
    FIELD_COUNT,
};

#define FIELD_BIT(field) (1U << (field))

struct field_info {
    const char *name;   /* in JSON */
    const char *option; /* on a command line, if it can be given as one */
};

struct verb_info {
    const char *name, *arguments, *help;
    unsigned positional; /* these take the bare words, in the order of enum field */
    unsigned optional;
    unsigned either; /* one of these is enough, in place of all the positional ones */
    bool bindable;
};

extern const struct field_info field_table[FIELD_COUNT];
extern const struct verb_info verb_table[VERB_COUNT];

bool verb_find(const char *name, enum verb *verb, GError **error);
