/* When work counts as hung, and how much of that there may be. */
#pragma once

#include "base/process.h"

#define MAX_STUCK_PER_STORAGE 4
/* The places beyond those are for zones and folders that have nothing stuck. */
#define MAX_STUCK_WITH_RESERVE 8
/* How often running work is looked at. */
#define STALL_CHECK (200 * USEC_PER_MSEC)

/* Its worker has made no progress for so long that nothing should wait for it. */
bool stall_detected(struct process_label label);

bool stall_storage_is_full(struct process_label label);
/* False while an earlier worker is stuck on the same thing, or too many are on its storage. A retry
 * leaves the last place there to work that has not failed yet. */
bool stall_allows_start(struct process_label label, bool is_retry);
