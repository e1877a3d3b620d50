/* The variables in force: the config's, with those that `set` has stored laid over them. */
#pragma once

#include "daemon/config.h"
#include "daemon/request.h"

struct live_variables;

struct live_variables_options {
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

/* The table is replaced and never changed, so a thread may keep a reference. */
GHashTable *live_variables_values(const struct live_variables *variables);
/* The config's values, where one that was set differs. */
GHashTable *live_variables_hidden(const struct live_variables *variables);

void live_variables_set(struct live_variables *variables, const struct request *request);
void live_variables_unset(struct live_variables *variables, const struct request *request);
