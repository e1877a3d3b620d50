/* The part that makes a box a device in Home Assistant. */
#pragma once

#include "fleet/agent.h"

extern const struct agent_part home_assistant_part;
