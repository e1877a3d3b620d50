#include "fleet/parts.h"

const struct agent_part *const agent_parts[] = {
    NULL,
};
