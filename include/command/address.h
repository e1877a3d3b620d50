/* Where the control socket is. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <sys/un.h>

#define SERVICE_SOCKET "/run/swelter/control"
#define MAX_REQUEST_BYTES 65536

/* $SWELTER_SOCKET, else the user's own; root outside a login takes the service's. Free it. */
char *address_default(void);
bool address_make(struct sockaddr_un *address, const char *path, GError **error);
/* A connected socket, or -1 with errno set. `flags` are as for socket(). */
int address_connect(const struct sockaddr_un *address, int flags);
