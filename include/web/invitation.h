/* The card on the screen that gives the address and the PIN. It lasts only seconds and is renewed,
 * so that it goes when this program does. */
#pragma once

#include "base/clock.h"
#include "web/daemon_client.h"

#include <stdbool.h>

struct invitation {
    struct daemon_client *daemon;
    int listener;
    bool has_tls, prints_pin;
    char *pin; /* as last shown, or NULL */
    usec renew_at;
};

/* Call it often. No PIN takes the card away, and frees what it holds. */
void invitation_update(struct invitation *invitation, const char *pin);
