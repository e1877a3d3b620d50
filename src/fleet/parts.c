#include "fleet/parts.h"

#include "fleet/alert_part.h"
#include "fleet/command_part.h"
#include "fleet/home_assistant.h"
#include "fleet/plays/counter.h"
#include "fleet/release/updater.h"

const struct agent_part *const agent_parts[] = {
    &command_part, &alert_part, &updater_part, &play_counter_part, &home_assistant_part, NULL,
};
