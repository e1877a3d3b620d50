#include "base/log.h"
#include "base/placeholder.h"
#include "base/text.h"
#include "daemon/parts.h"

#define MAX_WARNINGS 10

/* A `set` whose reply waits for the disk, and perhaps for the names that the SVGs use. */
struct pending_set {
    struct daemon *daemon;
    struct reply *reply;
    GPtrArray *unused; /* the names that the config itself does not use */
    json_t *fields;
};

static void add_if_hidden(void *name, void *value, void *data) {
    struct daemon *daemon = data;
    const char *set = g_hash_table_lookup(store_variables(daemon->store), name);
    if (set && !g_str_equal(set, value))
        g_hash_table_insert(daemon->hidden_values, g_strdup(name), g_strdup(value));
}

static void log_if_new(void *name, void *value, void *before) {
    if (!before || g_strcmp0(g_hash_table_lookup(before, name), value) != 0)
        log_warning("the value that was set for %s hides the config's \"%s\"; `swelterctl unset "
                    "%s` shows that",
                    (const char *)name, (const char *)value, (const char *)name);
}

void variables_merge(struct daemon *daemon) {
    GHashTable *configured = daemon->catalogue->show->variables;
    g_clear_pointer(&daemon->variables, g_hash_table_unref);
    daemon->variables = variables_create();
    variables_overlay(daemon->variables, configured);
    variables_overlay(daemon->variables, store_variables(daemon->store));

    g_autoptr(GHashTable) before = daemon->hidden_values;
    daemon->hidden_values = variables_create();
    g_hash_table_foreach(configured, add_if_hidden, daemon);
    g_hash_table_foreach(daemon->hidden_values, log_if_new, before);
}

static void publish(struct daemon *daemon) {
    variables_merge(daemon);
    screens_refresh(daemon);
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

static void add_name(void *name, void *value, void *names) {
    g_ptr_array_add(names, name);
}

static json_t *warn_of_unused(const struct pending_set *set, GHashTable *in_files) {
    g_autoptr(GPtrArray) used = g_ptr_array_new();
    g_hash_table_foreach(set->daemon->catalogue->variables, add_name, used);
    g_hash_table_foreach(in_files, add_name, used);
    json_t *warnings = json_array();
    for (guint i = 0; i < set->unused->len && json_array_size(warnings) < MAX_WARNINGS; i++) {
        const char *name = set->unused->pdata[i];
        if (g_hash_table_contains(in_files, name))
            continue;
        const char *nearest = text_nearest(name, (const char *const *)used->pdata, used->len);
        g_autofree char *hint =
            nearest ? g_strdup_printf("; did you mean \"%s\"?", nearest) : g_strdup("");
        g_autofree char *warning =
            g_strdup_printf("\"%s\" is set, but nothing in the show uses it%s", name, hint);
        log_warning("%s", warning);
        json_array_append_new(warnings, json_text(warning));
    }
    return warnings;
}

static void answer_set(void *data, GHashTable *in_files) {
    g_autofree struct pending_set *set = data;
    json_auto_t *warnings = in_files ? warn_of_unused(set, in_files) : NULL;
    if (json_array_size(warnings) > 0)
        json_object_set(set->fields, "warnings", warnings);
    reply_succeed(set->reply, set->fields);
    g_ptr_array_unref(set->unused);
}

static void on_set_stored(void *data, bool stored) {
    struct pending_set *set = data;
    struct daemon *daemon = set->daemon;
    set->fields = commands_describe_save(stored);
    if (set->unused->len > 0 && !daemon->stopping && daemon->catalogue->knows_every_file)
        documents_find_variables(reloader_documents(daemon->reloader), answer_set, set);
    else
        answer_set(set, NULL);
}

static void add_if_unused(void *name, void *value, void *data) {
    struct pending_set *set = data;
    if (!g_hash_table_contains(set->daemon->catalogue->variables, name))
        g_ptr_array_add(set->unused, g_strdup(name));
}

void variables_set(struct daemon *daemon, const struct command *command, struct reply *reply) {
    if (count_after(store_variables(daemon->store), command->variables) > VARIABLES_MAX_COUNT) {
        reply_fail(reply, "at most %d variables can be set; unset some first", VARIABLES_MAX_COUNT);
        return;
    }
    store_set_variables(daemon->store, command->variables);
    publish(daemon);
    struct pending_set *set = g_new(struct pending_set, 1);
    *set = (struct pending_set){
        .daemon = daemon, .reply = reply, .unused = g_ptr_array_new_with_free_func(g_free)};
    g_hash_table_foreach(command->variables, add_if_unused, set);
    store_wait(daemon->store, on_set_stored, set);
}

void variables_unset(struct daemon *daemon, const struct command *command, struct reply *reply) {
    store_unset_variable(daemon->store, command->all ? NULL : command->name);
    publish(daemon);
    commands_reply_once_saved(daemon, reply);
}
