#pragma once

#include "web/exchange.h"

/* GET /api/backup */
void backup_get(struct web_exchange *exchange);
