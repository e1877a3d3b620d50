/* For a worker that stays. */
#pragma once

/* Gives back what starting up has left behind: free heap, and the pages of the 150 libraries that
 * were read only to link them. Those that are still needed come back from the kernel's cache. */
void unused_memory_release(void);
