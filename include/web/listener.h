/* The listening socket, and the addresses at its ends. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <sys/socket.h>

/* "ADDRESS:PORT", "[ADDRESS]:PORT", or ":PORT" or "PORT" for all addresses. Returns -1 on failure.
 */
int listener_open(const char *where, GError **error);
/* What to type in a browser to reach it now, with no slash at the end. If it listens on all
 * addresses and the box is on no network, that is loopback, and `is_offline` is set. The caller
 * frees it. */
char *listener_url(int listener, bool has_tls, bool *is_offline);
/* In digits, and without a port. The caller frees it. */
char *listener_address_text(const struct sockaddr *address);
