/* Clears out of the show's folders what is of no more use: old deletions and broken-off writes. */
#pragma once

#include "web/content/live_show.h"

/* Does so now and every hour, on a thread of its own. */
void *upkeep_start(const struct web_site *site);
void upkeep_stop(void *data);

/* Whether `folder` has room for `bytes` more, if need be after emptying the trash on its disk. */
bool upkeep_make_room(const struct live_show *live, int folder, uint64_t bytes);
