/* The replies to `list`. A long one is written on a thread, and only one at a time. */
#pragma once

#include "daemon/screens.h"

struct slide_lists;

struct slide_lists *slide_lists_create(struct tasks *tasks, const struct config *config,
                                       const struct screens *screens);
/* One that is being written is still given, when its task ends. NULL is allowed. */
void slide_lists_destroy(struct slide_lists *lists);

void slide_lists_report(struct slide_lists *lists, const struct request *request);
