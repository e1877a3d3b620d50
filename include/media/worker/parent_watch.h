/* A thread that ends the process when the daemon has gone, since a decoder that hangs must not
 * outlive a daemon that was killed. */
#pragma once

void parent_watch_start(void);
void parent_watch_stop(void);
