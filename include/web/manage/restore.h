/* PUT /api/backup */
#pragma once

#include "web/exchange.h"

/* Finishes one that a crash broke off: its files at once, and its variables, on a thread, as soon
 * as the daemon answers. */
struct recovery *restore_recover(const struct web_site *site);
void restore_stop_recovery(struct recovery *recovery);

void restore_begin(struct web_exchange *exchange);
void restore_receive(struct web_exchange *exchange, const void *bytes, size_t size);
void restore_finish(struct web_exchange *exchange);
