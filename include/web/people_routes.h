/* People, sessions and tokens. Their part is the `access`. */
#pragma once

#include "web/routes.h"

extern const struct web_route people_routes[];
