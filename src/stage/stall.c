#include "stage/stall.h"

#define FIRST_STALL (800 * USEC_PER_MSEC)
/* On storage where another worker is stuck already. */
#define FURTHER_STALL (200 * USEC_PER_MSEC)

bool stall_detected(struct process_label label) {
    usec stalled = process_subject_stalled_for(label.subject);
    return stalled >= FIRST_STALL ||
           (stalled >= FURTHER_STALL && process_count_stuck(label.storage) > 1);
}

bool stall_storage_is_full(uint64_t storage) {
    return process_count_stuck(storage) >= MAX_STUCK_PER_STORAGE;
}

bool stall_allows_start(struct process_label label, bool is_retry) {
    return process_count_stuck(label.subject) == 0 &&
           process_count_stuck(label.storage) + is_retry < MAX_STUCK_PER_STORAGE;
}
