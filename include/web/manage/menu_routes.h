/* /api/tables */
#pragma once

#include "web/exchange.h"

void menus_get_all(struct web_exchange *exchange);
void menus_get(struct web_exchange *exchange);
void menus_put(struct web_exchange *exchange);
void menus_put_sold_out(struct web_exchange *exchange);
