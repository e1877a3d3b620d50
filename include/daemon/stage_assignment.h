/* Decides which stage each screen shows. Identical mirrors share one, so they load only once. */
#pragma once

#include "stage/stage.h"

/* What one screen has and needs. */
struct stage_assignment {
    struct stage *stage; /* the one that it has, or NULL; afterwards, the one that it gets */
    struct stage_setup setup;
    bool is_independent; /* it neither shares a stage nor keeps in step with one */
    bool is_connected, is_showing;
};

/* Makes the stages that are needed, and destroys those that no screen has any more. */
void stages_assign(struct stage_assignment *screens, size_t count,
                   const struct stage_options *options, const struct moment *moment);
