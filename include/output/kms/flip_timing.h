/*
 * The flips of a card's heads that are due together go in one commit. On the Raspberry Pi a
 * commit waits for the one before it, whichever display that was for, so two displays that commit
 * by turns can each miss every other refresh.
 *
 *     first head    |[draw]..wait..       |
 *     second head       |[draw][commit]       |
 *
 * A frame waits only for a head of the same rate whose next frame will be seen within half a
 * refresh of it, and only while it can still make its own refresh.
 */
#pragma once

#include "output/display.h"

/* Until when the frame that `display` has ready should wait for the next one of `other`; 0 if it
 * should not. `gives_up_refresh` starts false for each frame, and is kept between calls. */
usec flip_wait_until(const struct display *display, const struct display *other, usec now,
                     bool *gives_up_refresh);
