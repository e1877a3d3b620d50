/* Clears out of the show's folders what is of no more use: old deletions, what old restores
 * replaced, and broken-off writes. */
#pragma once

#include "web/content/live_show.h"

/* Does so now and every hour, on a thread of its own. */
void *upkeep_start(const struct web_site *site);
void upkeep_stop(void *data);

/* Whether `folder` has room for `bytes` more. If need be, the oldest of what was deleted or
 * replaced on its disk goes; but nothing does unless that makes enough room. */
bool upkeep_make_room(const struct web_site *site, int folder, uint64_t bytes);
