#include "daemon/live_variables.h"

#include "base/alarm.h"
#include "base/columns.h"
#include "base/data_path.h"
#include "base/log.h"
#include "base/placeholder.h"
#include "base/text.h"

#define MAX_WARNINGS 10

struct live_variables {
    struct live_variables_options options;
    struct scope *scope;
    GHashTable *datasets; /* the scope's */
    GHashTable *hidden;
    /* Of struct duration_end, by name: what `--for` set in this run lasts that long, whatever
     * happens to the wall clock. */
    GHashTable *ends;
    sd_event_source *timer;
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

/* On the monotonic clock. */
static usec end_of(const struct live_variables *variables, const struct timed_value *value) {
    usec now = clock_monotonic();
    return now + (value->deadline - wall_clock_at(variables->options.clock, now));
}

/* Ends those whose time is up, and returns whether there were any. */
static bool review_timed_values(struct live_variables *variables) {
    struct store *store = variables->options.store;
    g_autoptr(GList) names = g_hash_table_get_keys(store_timed_values(store));
    usec next = USEC_NEVER;
    bool has_ended = false;
    for (const GList *link = names; link; link = link->next) {
        g_autofree char *name = g_strdup(link->data);
        const struct timed_value *value = g_hash_table_lookup(store_timed_values(store), name);
        struct duration_end *end = g_hash_table_lookup(variables->ends, name);
        if (end && end->deadline == value->deadline &&
            wall_clock_move_end(variables->options.clock, end))
            store_move_deadline(store, name, end->deadline);
        if (end_of(variables, value) > clock_monotonic()) {
            next = MIN(next, end_of(variables, value));
            continue;
        }
        log_info("the time for which %s was set is up", name);
        store_end_timed_value(store, name);
        g_hash_table_remove(variables->ends, name);
        has_ended = true;
    }
    alarm_set(variables->timer, next);
    return has_ended;
}

static void add_timed(void *name, void *value, void *values) {
    g_hash_table_insert(values, g_strdup(name), g_strdup(((struct timed_value *)value)->text));
}

static void merge(struct live_variables *variables) {
    const struct config_snapshot *snapshot = config_current(variables->options.config);
    GHashTable *configured = snapshot->show->variables;
    g_autoptr(GHashTable) values = variables_create();
    review_timed_values(variables);
    variables_overlay(values, configured);
    variables_overlay(values, store_variables(variables->options.store));
    g_hash_table_foreach(store_timed_values(variables->options.store), add_timed, values);
    scope_unref(variables->scope);
    variables->scope = scope_create(values, snapshot->datasets);
    variables->datasets = snapshot->datasets;

    g_autoptr(GHashTable) before = variables->hidden;
    variables->hidden = variables_create();
    g_hash_table_foreach(configured, add_if_hidden, variables);
    g_hash_table_foreach(variables->hidden, log_if_new, before);
}

void live_variables_update(struct live_variables *variables) {
    merge(variables);
    variables->options.changed(variables->options.data);
}

void live_variables_follow_sources(struct live_variables *variables) {
    if (config_current(variables->options.config)->datasets != variables->datasets)
        live_variables_update(variables);
}

void live_variables_follow_clock(struct live_variables *variables) {
    if (review_timed_values(variables))
        live_variables_update(variables);
}

static int on_timer(sd_event_source *source, uint64_t now, void *variables) {
    live_variables_follow_clock(variables);
    return 0;
}

struct scope *live_variables_scope(const struct live_variables *variables) {
    return variables->scope;
}

json_t *live_variables_describe_ends(const struct live_variables *variables) {
    json_t *ends = json_object();
    GHashTableIter timed;
    void *name = NULL, *value = NULL;
    g_hash_table_iter_init(&timed, store_timed_values(variables->options.store));
    while (g_hash_table_iter_next(&timed, &name, &value))
        json_object_set_new(
            ends, name,
            json_real(usec_to_seconds(MAX(0, end_of(variables, value) - clock_monotonic()))));
    return ends;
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

/* Such as "menu.Tea.sold_out", whether or not the file has that column. */
static bool names_a_cell(const struct live_variables *variables, const char *name) {
    const struct dataset *dataset = scope_dataset(variables->scope, name);
    const char *first = strchr(name, '.'), *last = strrchr(name, '.');
    if (!dataset || !first)
        return first && scope_has_source(variables->scope, name);
    enum column_role role = last > first ? column_role_of(last + 1, NULL) : ROLE_PLAIN;
    bool is_mark = role == ROLE_SOLD_OUT || role == ROLE_HIDDEN;
    g_autofree char *path =
        is_mark ? g_strndup(first + 1, (size_t)(last - first - 1)) : g_strdup(first + 1);
    g_autofree char *text = data_path_text(dataset, path, 1);
    /* A section's name may come first. */
    const char *rest = dataset_format(dataset) == DATA_CSV ? strchr(path, '.') : NULL;
    if (!text && rest && (is_mark || strchr(rest + 1, '.')))
        text = data_path_text(dataset, rest + 1, 1);
    return text != NULL;
}

static void add_if_unused(void *name, void *value, void *data) {
    struct pending_set *set = data;
    if (!g_hash_table_contains(used_by_config(set->variables), name) &&
        !names_a_cell(set->variables, name))
        g_ptr_array_add(set->unused, g_strdup(name));
}

static void note_ends(struct live_variables *variables, GHashTable *given,
                      struct duration_end end) {
    GHashTableIter names;
    void *name = NULL;
    g_hash_table_iter_init(&names, given);
    while (g_hash_table_iter_next(&names, &name, NULL)) {
        if (end.monotonic)
            g_hash_table_insert(variables->ends, g_strdup(name), g_memdup2(&end, sizeof end));
        else
            g_hash_table_remove(variables->ends, name);
    }
}

static gboolean has_key(void *name, void *value, void *data) {
    const char **key = data;
    g_autofree char *own = strchr(name, '.') ? name_fold(name) : NULL;
    if (g_strcmp0(own, *key) != 0)
        return FALSE;
    *key = name;
    return TRUE;
}

/* "menu.Tea.sold out" and "menu.tea.sold_out" are one cell, and so one variable. */
static const char *known_spelling(const struct live_variables *variables, const char *name) {
    if (!strchr(name, '.') || !scope_has_source(variables->scope, name))
        return name;
    g_autofree char *key = name_fold(name);
    const char *found = key;
    return g_hash_table_find(scope_variables(variables->scope), has_key, (void *)&found) ? found
                                                                                         : name;
}

static GHashTable *with_known_spellings(const struct live_variables *variables, GHashTable *given) {
    GHashTable *known = variables_create();
    GHashTableIter all;
    void *name = NULL, *value = NULL;
    g_hash_table_iter_init(&all, given);
    while (g_hash_table_iter_next(&all, &name, &value))
        g_hash_table_insert(known, g_strdup(known_spelling(variables, name)), g_strdup(value));
    return known;
}

void live_variables_set(struct live_variables *variables, const struct request *request) {
    struct store *store = variables->options.store;
    const struct command *command = request->command;
    g_autoptr(GHashTable) given = with_known_spellings(variables, command->variables);
    struct duration_end end = {.deadline = command->until ? command->until : USEC_NEVER};
    if (command->duration) {
        end.monotonic = clock_monotonic() + command->duration;
        end.deadline = wall_clock_at(variables->options.clock, end.monotonic);
    }
    if (command->until && command->until <= clock_wall()) {
        reply_fail(request->reply, "that time is past");
        return;
    }
    GHashTable *stored =
        end.deadline == USEC_NEVER ? store_variables(store) : store_timed_values(store);
    if (count_after(stored, given) > VARIABLES_MAX_COUNT) {
        reply_fail(request->reply, "at most %d variables can be set; unset some first",
                   VARIABLES_MAX_COUNT);
        return;
    }
    store_set_variables(store, given, end.deadline);
    note_ends(variables, given, end);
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
    store_unset_variable(variables->options.store,
                         command->all ? NULL : known_spelling(variables, command->name));
    live_variables_update(variables);
    request_reply_once_saved(request, variables->options.store);
}

struct live_variables *live_variables_create(const struct live_variables_options *options) {
    struct live_variables *variables = g_new(struct live_variables, 1);
    *variables = (struct live_variables){
        .options = *options,
        .ends = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free),
        .timer = alarm_create(options->loop, on_timer, variables)};
    merge(variables);
    return variables;
}

void live_variables_destroy(struct live_variables *variables) {
    if (!variables)
        return;
    for (struct pending_set *set = NULL; (set = g_queue_pop_head(&variables->pending));)
        set->variables = NULL;
    scope_unref(variables->scope);
    g_hash_table_unref(variables->ends);
    sd_event_source_disable_unref(variables->timer);
    g_hash_table_unref(variables->hidden);
    g_free(variables);
}
