/* What every process that handles a stranger's file does to itself. */
#pragma once

#include "media/confinement.h"

#include <glib.h>
#include <stdint.h>

/* At the start. The process is also the first that the kernel ends when memory runs out. */
void sandbox_limit_memory(uint64_t bytes);
/* Takes only the processor and disk time that nothing else wants. Call it before sandbox_enter. */
void sandbox_go_idle(void);
/* From now on it can only read `paths` and `files` (see landlock_restrict), compute, and use
 * the decoders in `devices`, which may be NULL. */
bool sandbox_enter(const GPtrArray *paths, const GArray *files, const GPtrArray *devices,
                   struct confinement *confinement, GError **error);
