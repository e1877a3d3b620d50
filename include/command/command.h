/* A request from the socket or a binding, checked. */
#pragma once

#include "base/clock.h"
#include "command/verbs.h"

#include <glib.h>
#include <jansson.h>
#include <stdbool.h>

#define PROTOCOL_VERSION 1

enum power { POWER_AUTO, POWER_ON, POWER_OFF };

/* A request whose types and limits have been checked. Absent fields are zero. */
struct command {
    enum verb verb;
    char *output, *zone, *slide, *name, *text, *qr;
    GHashTable *variables; /* as in base/placeholder.h */
    bool all;
    usec duration; /* of an alert, a notice or a value; 0 is for good */
    usec until;    /* of a value, as a wall-clock time; or 0 */
    int priority;
    int width; /* of a screenshot, at most */
    double x, y;
    enum power power;
};

bool command_from_json(struct command *command, json_t *request, GError **error);
/* A binding, written as it would be after `swelterctl`: "goto desert". */
bool command_parse_line(struct command *command, const char *line, GError **error);
void command_finish(struct command *command);
