/* The part of the agent that runs commands: each once, and only before it expires. */
#pragma once

#include "fleet/agent.h"

extern const struct agent_part command_part;
