/* What a playback device says to its television: a state machine with no I/O and no clock.
 *
 * A change of power is sent, checked, and sent again a few times. After that the television is only
 * asked how it is, so that a person with the remote has the last word. */
#pragma once

#include "base/clock.h"

#include <linux/cec.h>
#include <stdbool.h>

enum television_power {
    TELEVISION_UNKNOWN,
    TELEVISION_ON,
    TELEVISION_STANDBY,
    TELEVISION_TURNING_ON,
    TELEVISION_TURNING_OFF,
};

struct television_options {
    /* False if it cannot be queued. Else its outcome comes to television_receive. */
    bool (*send)(void *data, struct cec_msg *message);
    void *data;
};

struct television;

/* It is idle until television_switch. */
struct television *television_create(const struct television_options *options);
void television_destroy(struct television *television);

/* Turns it on and to our input, or off, even if that was asked before. */
void television_switch(struct television *television, bool on, usec now);
/* Either may be invalid, as when a television in standby looks unplugged. */
void television_set_addresses(struct television *television, uint16_t physical, uint8_t logical,
                              usec now);
/* Whatever the adapter hands over, which the kernel has checked for length and addressing. */
void television_receive(struct television *television, const struct cec_msg *message, usec now);
/* Does what is due, and returns when to call it next. Call it after each of those above too. */
usec television_update(struct television *television, usec now);

enum television_power television_power(const struct television *television);
/* For a person: why it could not be turned on. NULL if nothing is known to be wrong. */
const char *television_problem(const struct television *television);
