#pragma once

#include "web/routes.h"

extern const struct web_part content_part;
