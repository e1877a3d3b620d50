/* Failures of storage, which decoders take for a damaged file or pass over in silence. */
#pragma once

#include <glib.h>
#include <stdbool.h>

/* From now on, a mapped file that cannot be read ends the process with WORKER_EXIT_UNREADABLE. */
void read_faults_init(void);

void read_faults_clear(void);

/* Returns `succeeded`, unless a file could not be read since the last clearing. Then it fails with
 * a passing error, in place of any that `error` has. */
bool read_faults_check(bool succeeded, GError **error);
