/* Hands each command to the owner of its verb, wherever it comes from. */
#pragma once

#include "daemon/playback.h"
#include "daemon/screenshots.h"
#include "daemon/slide_lists.h"
#include "daemon/status.h"

struct command_targets {
    struct store *store;
    struct config *config;
    struct live_variables *variables;
    struct alerts *alerts;
    struct screens *screens;
    struct playback *playback;
    struct slide_lists *lists;
    struct screenshots *screenshots;
    struct televisions *televisions;
    const struct status_sources *status;
};

void commands_run(const struct command_targets *targets, const struct request *request);
