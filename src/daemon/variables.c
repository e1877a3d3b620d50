#include "base/placeholder.h"
#include "daemon/parts.h"

void variables_merge(struct daemon *daemon) {
    g_clear_pointer(&daemon->variables, g_hash_table_unref);
    daemon->variables = variables_create();
    variables_overlay(daemon->variables, daemon->catalogue->show->variables);
    variables_overlay(daemon->variables, daemon->state.variables);
}

static void publish(struct daemon *daemon, struct reply *reply) {
    variables_merge(daemon);
    screens_refresh(daemon);
    saving_request(daemon, reply);
}

static guint count_after(GHashTable *variables, GHashTable *added) {
    guint count = g_hash_table_size(variables);
    GHashTableIter names;
    void *name = NULL;
    g_hash_table_iter_init(&names, added);
    while (g_hash_table_iter_next(&names, &name, NULL))
        count += !g_hash_table_contains(variables, name);
    return count;
}

void variables_set(struct daemon *daemon, const struct command *command, struct reply *reply) {
    if (count_after(daemon->state.variables, command->variables) > VARIABLES_MAX_COUNT) {
        reply_fail(reply, "at most %d variables can be set; unset some first", VARIABLES_MAX_COUNT);
        return;
    }
    variables_overlay(daemon->state.variables, command->variables);
    publish(daemon, reply);
}

void variables_unset(struct daemon *daemon, const struct command *command, struct reply *reply) {
    if (command->all)
        g_hash_table_remove_all(daemon->state.variables);
    else
        g_hash_table_remove(daemon->state.variables, command->name);
    publish(daemon, reply);
}
