/* Limits guesses: each key has `burst` tries, and gets one back every `interval`. Safe from any
 * thread. A key is forgotten once it has all its tries again. */
#pragma once

#include "base/clock.h"

struct throttle;

struct throttle *throttle_create(int burst, usec interval);
void throttle_destroy(struct throttle *throttle);

/* Takes a try and returns 0, or returns how long it is until there is one. It is taken before the
 * guess is checked, so that guesses at the same time all count. */
usec throttle_take(struct throttle *throttle, const char *key, usec now);
/* For a try that was right, or was not used. */
void throttle_give_back(struct throttle *throttle, const char *key);
