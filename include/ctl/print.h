/* Replies, for a person. */
#pragma once

#include "command/command.h"

/* Whether there is a display, and none has `power`. The current slide is then not seen. */
bool displays_are_off(json_t *displays);

void print_reply(enum verb verb, json_t *reply);
void print_event(json_t *event);
