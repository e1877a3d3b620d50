/* The verbs. One table serves the socket, the client and the key and touch bindings. */
#pragma once

#include "base/clock.h"

#include <glib.h>
#include <jansson.h>
#include <stdbool.h>

#define PROTOCOL_VERSION 1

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
    VERB_POINTER,
    VERB_POWER,
    VERB_SCREENSHOT,
    VERB_WATCH,
    VERB_METRICS,
    VERB_COUNT,
};

enum power { POWER_AUTO, POWER_ON, POWER_OFF };

/* A request whose types and limits have been checked. Absent fields are zero. */
struct command {
    enum verb verb;
    char *output, *slide, *name, *text;
    GHashTable *variables; /* as in base/placeholder.h */
    bool all;
    usec duration; /* of an alert; 0 is until it is dismissed */
    int priority;
    double x, y;
    enum power power;
};

bool command_from_json(struct command *command, json_t *request, GError **error);
/* A binding, written as it would be after `swelterctl`: "goto desert". */
bool command_parse_line(struct command *command, const char *line, GError **error);
void command_finish(struct command *command);
