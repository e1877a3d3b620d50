/* A box's answer to an order, on swelter/box/NAME/reply/ID. */
#pragma once

#include "fleet/agent.h"

/* With `fields`, which are borrowed and may be NULL. */
void reply_to_order(struct agent *agent, const char *id, json_t *fields);
void refuse_order(struct agent *agent, const char *id, const char *why);
