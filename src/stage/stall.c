#include "stage/stall.h"

#define FIRST_STALL (800 * USEC_PER_MSEC)
/* On storage where another worker is stuck already. */
#define FURTHER_STALL (200 * USEC_PER_MSEC)

bool stall_detected(struct process_label label) {
    usec stalled = process_subject_stalled_for(label.subject);
    return stalled >= FIRST_STALL ||
           (stalled >= FURTHER_STALL && process_count_stuck(label.storage) > 1);
}

static bool has_room(struct process_label label, unsigned places) {
    unsigned stuck = process_count_stuck(label.storage) + places;
    return stuck <= MAX_STUCK_PER_STORAGE ||
           (stuck <= MAX_STUCK_WITH_RESERVE && process_count_stuck(label.group) == 0);
}

bool stall_storage_is_full(struct process_label label) {
    return !has_room(label, 1);
}

bool stall_allows_start(struct process_label label, bool is_retry) {
    return process_count_stuck(label.subject) == 0 && has_room(label, 1 + is_retry);
}
