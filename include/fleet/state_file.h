/* A small JSON file in the agent's state folder. */
#pragma once

#include "fleet/agent.h"

/* Always an object with `format`: a new one if the file is absent or cannot be read. */
json_t *state_file_load(const struct agent *agent, const char *name);
/* Whole or not at all. It logs a failure. */
bool state_file_save(const struct agent *agent, const char *name, const json_t *state);
