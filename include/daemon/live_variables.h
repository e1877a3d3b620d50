/* The variables in force: the config's, with those that `set` has stored laid over them, some
 * only for a time. */
#pragma once

#include "daemon/config.h"
#include "daemon/request.h"
#include "daemon/wall_clock.h"

struct live_variables;

struct live_variables_options {
    sd_event *loop;
    struct wall_clock *clock;
    struct store *store;
    struct config *config;
    void (*changed)(void *data);
    void *data;
};

struct live_variables *live_variables_create(const struct live_variables_options *options);
/* Replies that wait for the store are still given. NULL is allowed. */
void live_variables_destroy(struct live_variables *variables);

/* Takes up a new show, or what the store has read from the disk. */
void live_variables_update(struct live_variables *variables);

/* Takes up a new snapshot of the same show. */
void live_variables_follow_sources(struct live_variables *variables);
/* For after a step of the wall clock. */
void live_variables_follow_clock(struct live_variables *variables);

/* With the config's sources. It is replaced and never changed. */
struct scope *live_variables_scope(const struct live_variables *variables);
/* The seconds that are left to each value that ends by itself. */
json_t *live_variables_describe_ends(const struct live_variables *variables);
/* The config's values, where one that was set differs. */
GHashTable *live_variables_hidden(const struct live_variables *variables);

void live_variables_set(struct live_variables *variables, const struct request *request);
void live_variables_unset(struct live_variables *variables, const struct request *request);
