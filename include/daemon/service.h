/* What systemd is told: readiness, the status line and the watchdog. */
#pragma once

#include "daemon/screens.h"

struct service;

struct service_options {
    sd_event *loop;
    const struct config *config;
    const struct alerts *alerts;
    const struct screens *screens;
};

/* Says that the daemon is ready. */
struct service *service_create(const struct service_options *options);
void service_destroy(struct service *service);

/* Sends the status line, if it is another than the last. */
void service_update(struct service *service);

/* Whether systemd would start a newer program if this one stopped. */
bool service_has_upgrade(void);
