/* Brings one source's copy up to date, and keeps its record. It blocks. */
#pragma once

#include "show/source_spec.h"

#include <stdatomic.h>

struct refresh {
    const char *cache;
    const struct source_spec *spec;
    bool is_forced; /* otherwise a good copy that is not yet due is left alone */
    atomic_bool cancelled;
    /* The results. */
    usec checked;
    bool is_changed;
    bool was_failing; /* by the record, which outlives a restart or a change of the config */
    usec retry_after;
    bool is_unreachable;
};

bool refresh_run(struct refresh *refresh, GError **error);
