/* What a box says about itself. */
#pragma once

#include "fleet/config.h"

#include <jansson.h>

/* From the daemon's reply to `status`, or else from why there is none. */
json_t *box_status_create(const struct fleet_config *config, json_t *daemon, const char *failure);
/* Shortens the problems, so that a folder of bad files makes no large message. */
void box_status_limit_problems(json_t *status);
/* Adds what changes all the time: the time, the temperature, and the disk that `folder` is on. */
void box_status_add_readings(json_t *status, const char *folder);
