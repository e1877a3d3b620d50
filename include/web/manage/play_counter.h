/* A thread that counts the daemon's `slide` events, and saves them now and then. */
#pragma once

#include "web/exchange.h"

struct play_counter;

struct play_counter *play_counter_start(const struct web_site *site);
/* Saves, and frees it. */
void play_counter_stop(struct play_counter *counter);
/* GET /api/plays */
void play_counter_reply(struct play_counter *counter, struct web_exchange *exchange);
