/* The part of the agent that follows alerts and dismissals, also those made while it was away. */
#pragma once

#include "fleet/agent.h"

extern const struct agent_part alert_part;
