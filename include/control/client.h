/* The insides of the server. */
#pragma once

#include "control/server.h"

#define MAX_CLIENTS 64
/* With those that have hung up, but may have left requests behind. */
#define MAX_CONNECTIONS 256

struct control {
    sd_event *loop;
    int fd;
    char *path; /* NULL if the socket is systemd's */
    sd_event_source *source, *pause_timer;
    GPtrArray *clients;
    control_handler *handler;
    void *data;
};

/* Takes over `fd`. */
void client_accept(struct control *control, int fd);
void client_close(void *data);
unsigned client_count_connected(const struct control *control);

/* listen.c. Returns the listening socket, or -1. */
int control_listen(const char *path, GError **error);
