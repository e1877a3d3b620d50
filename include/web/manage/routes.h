#pragma once

#include "web/routes.h"

extern const struct web_part manage_part;
