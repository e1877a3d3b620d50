#include "daemon/live_variables.h"

#include "base/log.h"
#include "base/placeholder.h"
#include "base/text.h"

#define MAX_WARNINGS 10

struct live_variables {
    struct live_variables_options options;
    GHashTable *values, *hidden;
    GQueue pending; /* of struct pending_set */
};

/* A `set` whose reply waits for the disk, and perhaps for the names that the SVGs use. */
struct pending_set {
    struct live_variables *variables; /* NULL once that has gone */
    struct reply *reply;
    GPtrArray *unused; /* the names that the config itself does not use */
    json_t *fields;
};

static void add_if_hidden(void *name, void *value, void *data) {
    struct live_variables *variables = data;
    const char *set = g_hash_table_lookup(store_variables(variables->options.store), name);
    if (set && !g_str_equal(set, value))
        g_hash_table_insert(variables->hidden, g_strdup(name), g_strdup(value));
}

static void log_if_new(void *name, void *value, void *before) {
    if (!before || g_strcmp0(g_hash_table_lookup(before, name), value) != 0)
        log_warning("the value that was set for %s hides the config's \"%s\"; `swelterctl unset "
                    "%s` shows that",
                    (const char *)name, (const char *)value, (const char *)name);
}

static void merge(struct live_variables *variables) {
    GHashTable *configured = config_current(variables->options.config)->show->variables;
    g_clear_pointer(&variables->values, g_hash_table_unref);
    variables->values = variables_create();
    variables_overlay(variables->values, configured);
    variables_overlay(variables->values, store_variables(variables->options.store));

    g_autoptr(GHashTable) before = variables->hidden;
    variables->hidden = variables_create();
    g_hash_table_foreach(configured, add_if_hidden, variables);
    g_hash_table_foreach(variables->hidden, log_if_new, before);
}

void live_variables_update(struct live_variables *variables) {
    merge(variables);
    variables->options.changed(variables->options.data);
}

GHashTable *live_variables_values(const struct live_variables *variables) {
    return variables->values;
}

GHashTable *live_variables_hidden(const struct live_variables *variables) {
    return variables->hidden;
}

static GHashTable *used_by_config(const struct live_variables *variables) {
    return config_current(variables->options.config)->variables;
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
    g_hash_table_foreach(used_by_config(set->variables), add_name, used);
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
    json_auto_t *warnings = in_files && set->variables ? warn_of_unused(set, in_files) : NULL;
    if (json_array_size(warnings) > 0)
        json_object_set(set->fields, "warnings", warnings);
    reply_succeed(set->reply, set->fields);
    g_ptr_array_unref(set->unused);
    if (set->variables)
        g_queue_remove(&set->variables->pending, set);
}

static void on_set_stored(void *data, bool stored) {
    struct pending_set *set = data;
    set->fields = request_describe_save(stored);
    if (set->unused->len > 0 && set->variables)
        config_find_file_variables(set->variables->options.config, answer_set, set);
    else
        answer_set(set, NULL);
}

static void add_if_unused(void *name, void *value, void *data) {
    struct pending_set *set = data;
    if (!g_hash_table_contains(used_by_config(set->variables), name))
        g_ptr_array_add(set->unused, g_strdup(name));
}

void live_variables_set(struct live_variables *variables, const struct request *request) {
    struct store *store = variables->options.store;
    GHashTable *given = request->command->variables;
    if (count_after(store_variables(store), given) > VARIABLES_MAX_COUNT) {
        reply_fail(request->reply, "at most %d variables can be set; unset some first",
                   VARIABLES_MAX_COUNT);
        return;
    }
    store_set_variables(store, given);
    live_variables_update(variables);
    struct pending_set *set = g_new(struct pending_set, 1);
    *set = (struct pending_set){.variables = variables,
                                .reply = request->reply,
                                .unused = g_ptr_array_new_with_free_func(g_free)};
    g_queue_push_tail(&variables->pending, set);
    g_hash_table_foreach(given, add_if_unused, set);
    store_wait(store, on_set_stored, set);
}

void live_variables_unset(struct live_variables *variables, const struct request *request) {
    const struct command *command = request->command;
    store_unset_variable(variables->options.store, command->all ? NULL : command->name);
    live_variables_update(variables);
    request_reply_once_saved(request, variables->options.store);
}

struct live_variables *live_variables_create(const struct live_variables_options *options) {
    struct live_variables *variables = g_new(struct live_variables, 1);
    *variables = (struct live_variables){.options = *options};
    merge(variables);
    return variables;
}

void live_variables_destroy(struct live_variables *variables) {
    if (!variables)
        return;
    for (struct pending_set *set = NULL; (set = g_queue_pop_head(&variables->pending));)
        set->variables = NULL;
    g_hash_table_unref(variables->values);
    g_hash_table_unref(variables->hidden);
    g_free(variables);
}
