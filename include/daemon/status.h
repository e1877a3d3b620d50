/* The reply to `status`. */
#pragma once

#include "daemon/televisions.h"

/* What a report reads. */
struct status_sources {
    const struct store *store;
    const struct config *config;
    const struct live_variables *variables;
    const struct alerts *alerts;
    const struct screens *screens;
    const struct prepare_queue *prepare_queue;
    const struct televisions *televisions;
    usec started; /* when the daemon did */
};

void status_report(const struct status_sources *sources, const struct request *request);
/* Its array of problems. */
json_t *status_problems(const struct status_sources *sources);
