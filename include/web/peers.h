/* The open connections, so that slow clients cannot use them up. The HTTP library ends only one
 * that is silent, which a byte now and then gets around. Safe from any thread. */
#pragma once

#include "base/clock.h"

#include <stdbool.h>

/* Past this, one that has a deadline makes way for each new one. */
#define PEERS_CROWD 64

struct peers;
struct peer;

struct peers *peers_create(void);
void peers_destroy(struct peers *peers);

/* The socket stays the caller's, and open until the peer is removed. */
struct peer *peers_add(struct peers *peers, int socket, const char *address, usec deadline);
void peers_remove(struct peers *peers, struct peer *peer);
const char *peer_address(const struct peer *peer);
/* USEC_NEVER while it is being served for somebody who has logged in. */
void peers_set_deadline(struct peers *peers, struct peer *peer, usec deadline);
/* Shuts down the sockets of those that are late. */
void peers_end_late(struct peers *peers, usec now);
