#pragma once

#include "web/exchange.h"

/* GET /api/storage */
void storage_get(struct web_exchange *exchange);
