/* The keys of a television's remote. */
#pragma once

#include "base/clock.h"

#include <linux/cec.h>

/* It starts as zeroes. */
struct remote {
    uint8_t held;
    usec held_until;
};

/* The input code (KEY_*) of a key that `message` says has just gone down, else 0. A key that is
 * held counts once. */
int remote_read(struct remote *remote, const struct cec_msg *message, usec now);
