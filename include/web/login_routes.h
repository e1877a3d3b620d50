/* Pairing, logging in and out, and passwords. Their part is the `access`. */
#pragma once

#include "web/routes.h"

extern const struct web_route login_routes[];
