/* The one policy for everything that is loaded or saved: what went wrong, and when to try again.
 *
 *   passing   after 0.5, 1 and 2 s, and then every 4 s for as long as it takes
 *   lasting   after 5 s, and six times longer each time up to 6 hours, in case it was misjudged
 */
#pragma once

#include "base/clock.h"
#include "base/problem.h"

#define NOT_ANSWERING "its storage does not answer"

/* All zero is no failure. */
struct failure {
    char *message;
    enum error_kind kind;
    usec pause, retry_at;
};

/* Returns whether the message is new. */
bool failure_note(struct failure *failure, enum error_kind kind, const char *message, usec now);
bool failure_note_error(struct failure *failure, const GError *error, usec now);
void failure_clear(struct failure *failure);

/* Makes the next try due, and starts the pauses over. */
void failure_retry_now(struct failure *failure);
bool failure_is_due(const struct failure *failure, usec now);
bool failure_is_passing(const struct failure *failure);
/* USEC_NEVER if there is no failure, or its try is due already. */
usec failure_next_retry(const struct failure *failure, usec now);

/* For what many boxes share, such as a broker: the pause after that many earlier failures in a row.
 * It doubles from a second up to `longest`, and is cut at random, so that they do not all return at
 * once. */
usec failure_random_pause(unsigned failures, usec longest);
