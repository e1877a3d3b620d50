/* The part of the agent that counts plays, saves them and sends them to the store. */
#pragma once

#include "fleet/agent.h"

extern const struct agent_part play_counter_part;
