/* The agent's part for releases: it hears the orders, starts a round of update.h for each change,
 * time or retry, and puts what that reports into the box's status. */
#pragma once

#include "fleet/agent.h"

extern const struct agent_part updater_part;
