#include "fleet/roster.h"

#include "base/problem.h"
#include "base/text.h"

#include <string.h>

#define MAX_STATUS_BYTES ((size_t)256 * 1024)

struct entry {
    struct box box;
    bool has_status; /* a will alone makes no box, since a forgotten box leaves one too */
};

struct roster {
    struct operator_link *link;
    struct target target;
    GHashTable *entries; /* by name */
    void (*changed)(void *data, const struct box *box);
    void *data;
};

static void entry_destroy(void *data) {
    struct entry *entry = data;
    json_decref(entry->box.status);
    g_free(entry->box.name);
    g_free(entry);
}

static void keep_strings(json_t *status, const char *key) {
    json_t *given = json_object_get(status, key), *kept = json_array();
    for (size_t i = 0; i < json_array_size(given); i++) {
        if (json_is_string(json_array_get(given, i)))
            json_array_append(kept, json_array_get(given, i));
    }
    json_object_set_new(status, key, kept);
}

static json_t *read_status(const struct message *message) {
    g_autoptr(GError) error = NULL;
    json_t *status = message->size <= MAX_STATUS_BYTES ? message_parse(message, &error) : NULL;
    if (!status)
        status = json_pack("{s:[o]}", "problems",
                           json_sprintf("its status cannot be read: %s",
                                        error ? error->message : "it is too large"));
    keep_strings(status, "groups");
    keep_strings(status, "problems");
    return status;
}

static bool box_is_in(const struct box *box, const struct target *target) {
    if (target->kind != TARGET_GROUP)
        return target->kind == TARGET_ALL || g_str_equal(box->name, target->name);
    json_t *groups = json_object_get(box->status, "groups");
    for (size_t i = 0; i < json_array_size(groups); i++) {
        if (g_str_equal(json_string_value(json_array_get(groups, i)), target->name))
            return true;
    }
    return false;
}

static void on_message(void *data, const struct message *message) {
    struct roster *roster = data;
    g_autofree char *name = topic_sender(message->topic);
    if (!name)
        return;
    struct entry *entry = g_hash_table_lookup(roster->entries, name);
    if (!entry) {
        entry = g_new(struct entry, 1);
        *entry = (struct entry){.box.name = g_steal_pointer(&name)};
        g_hash_table_insert(roster->entries, entry->box.name, entry);
    }
    if (g_str_has_suffix(message->topic, "/status")) {
        json_decref(entry->box.status);
        entry->box.status = read_status(message);
        entry->has_status = message->size > 0;
    } else {
        json_auto_t *presence =
            message->size <= MAX_STATUS_BYTES ? message_parse(message, NULL) : NULL;
        entry->box.is_online = json_is_true(json_object_get(presence, "online"));
    }
    if (roster->changed && entry->has_status && box_is_in(&entry->box, &roster->target))
        roster->changed(roster->data, &entry->box);
}

static bool subscribe(struct roster *roster, const char *name, GError **error) {
    g_autofree char *status = topic_from(name, "status");
    g_autofree char *presence = topic_from(name, "presence");
    return operator_subscribe(roster->link, (const char *[]){status, presence, NULL}, on_message,
                              roster, error);
}

struct roster *roster_load(struct operator_link *link, const struct target *target,
                           GError **error) {
    g_autoptr(Roster) roster = g_new(struct roster, 1);
    *roster = (struct roster){
        .link = link,
        .target = *target,
        .entries = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, entry_destroy)};
    if (target->kind == TARGET_BOX) {
        if (!subscribe(roster, target->name, error))
            return NULL;
        const struct entry *entry = g_hash_table_lookup(roster->entries, target->name);
        if (entry && entry->has_status)
            return g_steal_pointer(&roster);
    }
    /* For a name that is not known, the others give the hint. */
    return subscribe(roster, "+", error) ? g_steal_pointer(&roster) : NULL;
}

void roster_destroy(struct roster *roster) {
    operator_forget(roster->link, roster);
    g_hash_table_unref(roster->entries);
    g_free(roster);
}

static void explain_absence(const struct roster *roster, GError **error) {
    g_autoptr(GPtrArray) known = g_ptr_array_new_with_free_func(g_free);
    GHashTableIter iterator;
    g_hash_table_iter_init(&iterator, roster->entries);
    for (void *value = NULL; g_hash_table_iter_next(&iterator, NULL, &value);) {
        const struct entry *entry = value;
        json_t *groups = json_object_get(entry->box.status, "groups");
        if (entry->has_status)
            g_ptr_array_add(known, g_strdup(entry->box.name));
        for (size_t i = 0; i < json_array_size(groups); i++)
            g_ptr_array_add(known,
                            g_strconcat("@", json_string_value(json_array_get(groups, i)), NULL));
    }
    if (known->len == 0) {
        g_set_error(error, SWELTER_ERROR, ERROR_LASTING, "no box has connected to this broker yet");
        return;
    }
    g_ptr_array_add(known, g_strdup("@all"));
    g_autofree char *typed = target_format(&roster->target);
    const char *nearest = text_nearest(typed, (const char *const *)known->pdata, known->len);
    g_autofree char *hint = nearest ? g_strdup_printf("did you mean %s?", nearest)
                                    : g_strdup("`swelter-fleet list` shows them");
    g_set_error(error, SWELTER_ERROR, ERROR_LASTING, "no box is %s %s; %s",
                roster->target.kind == TARGET_BOX ? "named" : "in", typed, hint);
}

static int compare_names(const void *a, const void *b) {
    return strverscmp((*(struct box *const *)a)->name, (*(struct box *const *)b)->name);
}

GPtrArray *roster_boxes(const struct roster *roster, GError **error) {
    g_autoptr(GPtrArray) boxes = g_ptr_array_new();
    GHashTableIter iterator;
    g_hash_table_iter_init(&iterator, roster->entries);
    for (void *value = NULL; g_hash_table_iter_next(&iterator, NULL, &value);) {
        struct entry *entry = value;
        if (entry->has_status && box_is_in(&entry->box, &roster->target))
            g_ptr_array_add(boxes, &entry->box);
    }
    if (boxes->len == 0) {
        explain_absence(roster, error);
        return NULL;
    }
    g_ptr_array_sort(boxes, compare_names);
    return g_steal_pointer(&boxes);
}

void roster_watch(struct roster *roster, void (*changed)(void *data, const struct box *box),
                  void *data) {
    roster->changed = changed;
    roster->data = data;
}
