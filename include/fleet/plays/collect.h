#pragma once

#include "fleet/config.h"

/* Has the boxes that are online send their latest plays to the store, and warns of the others. */
void plays_collect(const struct fleet_config *config);
