/* Raises alerts, ranks them and ends them on time. The store keeps the one that is up. A notice is
 * a card that lies under any alert, and is not kept. */
#pragma once

#include "daemon/config.h"
#include "daemon/request.h"
#include "daemon/wall_clock.h"

struct alerts;

struct notice {
    char *title;
    char *body, *qr; /* may be NULL */
};

struct alerts_options {
    sd_event *loop;
    struct wall_clock *clock;
    struct store *store;
    const struct config *config;
    struct control *control; /* is told when one is raised or ends */
    void (*changed)(void *data);
    void *data;
};

struct alerts *alerts_create(const struct alerts_options *options);
void alerts_destroy(struct alerts *alerts);

/* Takes up a step of the clock, or what the store has read from the disk. */
void alerts_update(struct alerts *alerts);

/* NULL if none is up. */
const struct alert *alerts_current(const struct alerts *alerts);
const struct notice *alerts_notice(const struct alerts *alerts);
/* As `status` and the event have it. */
json_t *alerts_describe(const struct alerts *alerts);

void alerts_raise(struct alerts *alerts, const struct request *request);
void alerts_dismiss(struct alerts *alerts, const struct request *request);
void alerts_show_notice(struct alerts *alerts, const struct request *request);
