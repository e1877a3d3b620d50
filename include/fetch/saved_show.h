/* The last config that loaded, so that a typo and a reboot do not end the fetching while the daemon
 * plays on from its own copy. */
#pragma once

#include "show/show.h"

/* Only a show with a URL is worth a write. One that fails is tried again with the next call. */
void saved_show_write(const char *cache, const struct show *show);
/* NULL unless there is one that was loaded from `path`. */
struct show *saved_show_read(const char *cache, const char *path);
