/* Replies, for a person. */
#pragma once

#include "command/command.h"

void print_reply(enum verb verb, json_t *reply);
void print_event(json_t *event);
