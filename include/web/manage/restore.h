/* PUT /api/backup */
#pragma once

#include "web/exchange.h"

void restore_begin(struct web_exchange *exchange);
void restore_receive(struct web_exchange *exchange, const void *bytes, size_t size);
void restore_finish(struct web_exchange *exchange);
