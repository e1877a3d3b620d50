#pragma once

#include "fleet/agent.h"

/* All that a real agent has. It ends in NULL. */
extern const struct agent_part *const agent_parts[];
