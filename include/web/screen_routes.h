/* What is on the screen, its variables and its alert. */
#pragma once

#include "web/routes.h"

extern const struct web_route screen_routes[];
