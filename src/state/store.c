/* Two JSON files, so that a new price does not write the whole config again. */
#include "state/store.h"

#include "base/alarm.h"
#include "base/failure.h"
#include "base/log.h"
#include "base/scope.h"

#include <jansson.h>
#include <string.h>

#define READ_TIMEOUT (1500 * USEC_PER_MSEC)
/* A healthy memory card can take seconds to sync. */
#define WRITE_TIMEOUT (4 * USEC_PER_SEC)

enum { LIVE_FILE, CONFIG_FILE, FILE_COUNT };

struct stored_file {
    struct store *store;
    const struct file_format *format;
    char *path;
    bool is_read;
    GVariant *content; /* as last seen; NULL if it was absent */
    char *set_aside;   /* what it is being renamed to, or was */
    bool was_set_aside;

    /* Counts of changes: all, those that `call` is writing, and those on disk. */
    uint64_t changes, writing, written;
    GVariant *sent; /* NULL if `call` only reads */
    struct disk_call *call;
    bool hung;
    struct failure failure;
};

struct waiter {
    uint64_t changes[FILE_COUNT];
    void (*done)(void *data, bool stored);
    void *data;
};

struct store {
    struct disk *disk;
    char *folder;
    void (*changed)(void *data);
    void *data;
    struct stored_file files[FILE_COUNT];
    sd_event_source *timer;
    GQueue waiters;

    struct stored_state state;
};

char *store_default_folder(void) {
    const char *given = g_getenv("STATE_DIRECTORY");
    return given ? g_strdup(given) : g_build_filename(g_get_user_state_dir(), "swelter", NULL);
}

static const struct file_format {
    const char *name;
    const char *key_of_format_2;
    bool (*take_in)(struct stored_state *state, json_t *root);
    json_t *(*describe)(const struct stored_state *state);
} formats[FILE_COUNT] = {
    [LIVE_FILE] = {"state.json", "timed", stored_state_take_in_live, stored_state_describe_live},
    [CONFIG_FILE] = {"last-config.json", "parts", stored_state_take_in_config,
                     stored_state_describe_config},
};

static bool is_failing(const struct store *store) {
    return store->files[LIVE_FILE].failure.message || store->files[CONFIG_FILE].failure.message;
}

static void answer_waiters(struct store *store) {
    for (struct waiter *waiter = NULL; (waiter = g_queue_peek_head(&store->waiters));) {
        bool stored = true;
        for (int i = 0; i < FILE_COUNT; i++) {
            const struct stored_file *file = &store->files[i];
            if (file->is_read && file->written >= waiter->changes[i])
                continue;
            if (file->call && !file->hung)
                return;
            stored = false;
        }
        g_queue_pop_head(&store->waiters);
        waiter->done(waiter->data, stored);
        g_free(waiter);
    }
}

static void note_failure(struct stored_file *file, const char *message) {
    struct store *store = file->store;
    if (!is_failing(store))
        log_error("the state folder %s: %s; changes will not survive a restart until this clears",
                  store->folder, message);
    failure_note(&file->failure, ERROR_PASSING, message, clock_monotonic());
}

static void on_delayed(void *data, enum disk_delay delay) {
    struct stored_file *file = data;
    if (delay != DISK_HUNG)
        return;
    file->hung = true;
    note_failure(file, NOT_ANSWERING);
    answer_waiters(file->store);
}

static void exchange(struct stored_file *file);

static void end_call(struct stored_file *file, const GError *error) {
    struct store *store = file->store;
    file->hung = false;
    if (error) {
        note_failure(file, error->message);
    } else if (!file->call) {
        bool was_failing = is_failing(store);
        failure_clear(&file->failure);
        if (was_failing && !is_failing(store))
            log_info("the state folder works again");
        if (!file->is_read || file->written < file->changes)
            exchange(file);
    }
    usec now = clock_monotonic();
    alarm_set(store->timer, MIN(failure_next_retry(&store->files[LIVE_FILE].failure, now),
                                failure_next_retry(&store->files[CONFIG_FILE].failure, now)));
    answer_waiters(store);
}

static void on_set_aside(void *data, GVariant *result, const GError *error) {
    struct stored_file *file = data;
    file->call = NULL;
    file->was_set_aside = result != NULL;
    if (result)
        log_error("%s is kept as %s", file->path, file->set_aside);
    end_call(file, error);
}

static void set_aside(struct stored_file *file, const char *why) {
    static const struct disk_listener listener = {
        .timeout = WRITE_TIMEOUT, .delayed = on_delayed, .done = on_set_aside, .is_urgent = true};
    log_error("%s: %s", file->path, why);
    g_free(file->set_aside);
    file->set_aside = g_strdup_printf("%s.unread-%" G_GINT64_FORMAT, file->path, clock_wall());
    file->is_read = false;
    g_clear_pointer(&file->content, g_variant_unref);
    file->call = disk_call(file->store->disk, DISK_RENAME,
                           g_variant_new(DISK_RENAME_ARGUMENTS, file->path, file->set_aside),
                           &listener, file);
}

static void take_in(struct stored_file *file) {
    json_error_t fault;
    const char *text = g_variant_get_data(file->content);
    json_auto_t *root = json_loadb(text ? text : "", g_variant_get_size(file->content), 0, &fault);
    json_int_t format = json_integer_value(json_object_get(root, "format"));
    if (!root)
        set_aside(file, fault.text);
    else if (format > STATE_FORMAT)
        set_aside(file, "written by a newer version of Swelter");
    else if (format < 1 ||
             (format == 2 &&
              !json_is_object(json_object_get(root, file->format->key_of_format_2))) ||
             !file->format->take_in(&file->store->state, root))
        set_aside(file, "not in the format of a state file");
}

static bool is_same(GVariant *a, GVariant *b) {
    return a && b ? g_variant_equal(a, b) : a == b;
}

static void note_written(struct stored_file *file) {
    struct store *store = file->store;
    file->written = file->writing;
    if (file == &store->files[LIVE_FILE] && file->written == file->changes) {
        g_hash_table_remove_all(store->state.unset);
        g_hash_table_remove_all(store->state.untimed);
        store->state.unset_all = store->state.alert_is_newer = false;
    }
}

static void on_exchanged(void *data, GVariant *result, const GError *error) {
    struct stored_file *file = data;
    g_autoptr(GVariant) sent = g_steal_pointer(&file->sent);
    file->call = NULL;
    bool is_new = false;
    if (result) {
        g_autoptr(GVariant) before = file->content;
        file->content = g_variant_get_maybe(result);
        file->is_read = true;
        if (sent && is_same(file->content, sent)) {
            note_written(file);
        } else if (!is_same(file->content, before)) {
            /* Whatever this run has changed has to go into the file that is there now. */
            file->changes += file->changes > 0;
            is_new = file->content != NULL;
        }
    }
    if (is_new) {
        take_in(file);
        file->store->changed(file->store->data);
    }
    end_call(file, error);
}

static GVariant *encode(const struct stored_file *file) {
    json_auto_t *root = file->format->describe(&file->store->state);
    char *text = root ? json_dumps(root, JSON_INDENT(1) | JSON_SORT_KEYS) : NULL;
    if (!text)
        return NULL;
    return g_variant_ref_sink(
        g_variant_new_from_data(G_VARIANT_TYPE_BYTESTRING, text, strlen(text), TRUE, free, text));
}

static void exchange(struct stored_file *file) {
    static const struct disk_listener reading = {
        .timeout = READ_TIMEOUT, .delayed = on_delayed, .done = on_exchanged, .is_urgent = true};
    static const struct disk_listener writing = {
        .timeout = WRITE_TIMEOUT, .delayed = on_delayed, .done = on_exchanged, .is_urgent = true};
    if (file->call)
        return;
    file->writing = file->changes;
    if (file->is_read && file->written < file->changes) {
        file->sent = encode(file);
        if (!file->sent)
            file->written = file->changes;
    }
    GVariant *arguments =
        g_variant_new(DISK_EXCHANGE_ARGUMENTS, file->path, file->content, file->sent);
    file->call = disk_call(file->store->disk, DISK_EXCHANGE, arguments,
                           file->sent || file->is_read ? &writing : &reading, file);
}

static void save(struct store *store, int index) {
    store->files[index].changes++;
    exchange(&store->files[index]);
}

void store_check(struct store *store) {
    for (int i = 0; i < FILE_COUNT; i++)
        exchange(&store->files[i]);
}

static int on_retry(sd_event_source *source, uint64_t now, void *store) {
    store_check(store);
    return 0;
}

void store_wait(struct store *store, void (*done)(void *data, bool stored), void *data) {
    struct waiter *waiter = g_new(struct waiter, 1);
    *waiter = (struct waiter){.done = done, .data = data};
    for (int i = 0; i < FILE_COUNT; i++)
        waiter->changes[i] = store->files[i].changes;
    g_queue_push_tail(&store->waiters, waiter);
    answer_waiters(store);
}

GHashTable *store_variables(const struct store *store) {
    return store->state.variables;
}

GHashTable *store_timed_values(const struct store *store) {
    return store->state.timed;
}

static void remove_timed(struct store *store, const char *name) {
    g_hash_table_add(store->state.untimed, g_strdup(name));
    g_hash_table_remove(store->state.timed, name);
}

void store_set_variables(struct store *store, GHashTable *variables, usec deadline) {
    GHashTableIter given;
    void *name = NULL, *text = NULL;
    g_hash_table_iter_init(&given, variables);
    while (g_hash_table_iter_next(&given, &name, &text)) {
        if (deadline == USEC_NEVER) {
            remove_timed(store, name);
            g_hash_table_insert(store->state.variables, g_strdup(name), g_strdup(text));
        } else {
            stored_state_add_timed(&store->state, name, text, deadline);
        }
    }
    save(store, LIVE_FILE);
}

void store_move_deadline(struct store *store, const char *name, usec deadline) {
    ((struct timed_value *)g_hash_table_lookup(store->state.timed, name))->deadline = deadline;
    save(store, LIVE_FILE);
}

void store_end_timed_value(struct store *store, const char *name) {
    remove_timed(store, name);
    save(store, LIVE_FILE);
}

void store_unset_variable(struct store *store, const char *name) {
    if (name) {
        g_hash_table_add(store->state.unset, g_strdup(name));
        remove_timed(store, name);
        g_hash_table_remove(store->state.variables, name);
    } else {
        store->state.unset_all = true;
        g_hash_table_remove_all(store->state.variables);
        g_hash_table_remove_all(store->state.timed);
    }
    save(store, LIVE_FILE);
}

const struct alert *store_alert(const struct store *store) {
    return &store->state.alert;
}

static void change_alert(struct store *store, const struct alert *alert, int priority) {
    stored_state_set_alert(&store->state, alert);
    store->state.newer_priority =
        store->state.alert_is_newer ? MAX(store->state.newer_priority, priority) : priority;
    store->state.alert_is_newer = true;
    save(store, LIVE_FILE);
}

void store_set_alert(struct store *store, const struct alert *alert) {
    change_alert(store, alert, alert->priority);
}

void store_dismiss_alert(struct store *store, int priority) {
    change_alert(store, NULL, priority);
}

const char *store_config(const struct store *store, const char *path) {
    return g_strcmp0(store->state.config_path, path) == 0 ? store->state.config_text : NULL;
}

GHashTable *store_config_parts(const struct store *store) {
    return store->state.config_parts;
}

void store_set_config(struct store *store, const char *path, const char *text, GHashTable *parts) {
    if (g_strcmp0(store_config(store, path), text) == 0 &&
        variables_equal(store->state.config_parts, parts))
        return;
    g_hash_table_unref(store->state.config_parts);
    store->state.config_parts = g_hash_table_ref(parts);
    g_free(store->state.config_path);
    g_free(store->state.config_text);
    store->state.config_path = g_strdup(path);
    store->state.config_text = g_strdup(text);
    save(store, CONFIG_FILE);
}

void store_add_problems(const struct store *store, GPtrArray *problems) {
    for (int i = 0; i < FILE_COUNT; i++) {
        const char *message = store->files[i].failure.message;
        if (message)
            problems_add(problems, SEVERITY_ERROR, store->folder, (struct place){0}, "%s", message);
        if (store->files[i].was_set_aside)
            problems_add(problems, SEVERITY_WARNING, store->files[i].path, (struct place){0},
                         "it could not be used, and is kept as %s", store->files[i].set_aside);
    }
}

struct store *store_create(sd_event *loop, struct disk *disk, const char *folder,
                           void (*changed)(void *data), void *data) {
    struct store *store = g_new(struct store, 1);
    *store = (struct store){.disk = disk,
                            .folder = g_canonicalize_filename(folder, NULL),
                            .changed = changed,
                            .data = data,
                            .timer = alarm_create(loop, on_retry, store)};
    stored_state_init(&store->state);
    for (int i = 0; i < FILE_COUNT; i++)
        store->files[i] =
            (struct stored_file){.store = store,
                                 .format = &formats[i],
                                 .path = g_build_filename(store->folder, formats[i].name, NULL)};
    store_check(store);
    return store;
}

void store_destroy(struct store *store) {
    if (!store)
        return;
    for (int i = 0; i < FILE_COUNT; i++)
        g_clear_pointer(&store->files[i].call, disk_cancel);
    answer_waiters(store);
    for (int i = 0; i < FILE_COUNT; i++) {
        struct stored_file *file = &store->files[i];
        g_clear_pointer(&file->content, g_variant_unref);
        g_clear_pointer(&file->sent, g_variant_unref);
        failure_clear(&file->failure);
        g_free(file->set_aside);
        g_free(file->path);
    }
    stored_state_finish(&store->state);
    g_free(store->folder);
    sd_event_source_disable_unref(store->timer);
    g_free(store);
}
