/* The fields of requests about people. Each replies, and returns NULL or false, if it is unfit. The
 * caller frees each text. */
#pragma once

#include "web/exchange.h"
#include "web/role.h"

/* "name", without the spaces that a phone's keyboard leaves around it. */
char *account_field_name(struct web_exchange *exchange);
bool account_field_role(struct web_exchange *exchange, enum role *role);
/* One that is about to be set, which stays the request's. */
const char *account_field_password(struct web_exchange *exchange, const char *field);
char *account_field_password_hash(struct web_exchange *exchange, const char *field);
