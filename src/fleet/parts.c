#include "fleet/parts.h"

#include "fleet/home_assistant.h"
#include "fleet/plays/counter.h"

const struct agent_part *const agent_parts[] = {
    &play_counter_part,
    &home_assistant_part,
    NULL,
};
