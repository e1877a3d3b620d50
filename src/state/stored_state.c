#include "state/stored_state.h"

#include "base/scope.h"

#include <string.h>

static const char *text_at(json_t *object, const char *key) {
    return json_string_value(json_object_get(object, key));
}

void stored_state_set_alert(struct stored_state *state, const struct alert *alert) {
    struct alert old = state->alert;
    state->alert = alert ? *alert : (struct alert){.deadline = USEC_NEVER};
    state->alert.text = g_strdup(state->alert.text);
    state->alert.slide = g_strdup(state->alert.slide);
    state->alert.active = state->alert.text || state->alert.slide;
    g_free(old.text);
    g_free(old.slide);
}

void stored_state_add_timed(struct stored_state *state, const char *name, const char *text,
                            usec deadline) {
    size_t size = strlen(text) + 1;
    struct timed_value *value = g_malloc(sizeof *value + size);
    value->deadline = deadline;
    memcpy(value->text, text, size);
    g_hash_table_insert(state->timed, g_strdup(name), value);
}

static bool take_in_timed(struct stored_state *state, json_t *timed) {
    const char *name = NULL;
    json_t *value = NULL;
    json_object_foreach(timed, name, value) {
        json_t *deadline = json_object_get(value, "deadline");
        if (!text_at(value, "value") || !json_is_integer(deadline))
            return false;
        if (!state->unset_all && !g_hash_table_contains(state->untimed, name) &&
            !g_hash_table_contains(state->timed, name))
            stored_state_add_timed(state, name, text_at(value, "value"),
                                   MAX(0, json_integer_value(deadline)));
    }
    return true;
}

bool stored_state_take_in_live(struct stored_state *state, json_t *root) {
    if (!take_in_timed(state, json_object_get(root, "timed")))
        return false;
    const char *name = NULL;
    json_t *value = NULL;
    json_object_foreach(json_object_get(root, "variables"), name, value) {
        if (!json_is_string(value))
            return false;
        if (!state->unset_all && !g_hash_table_contains(state->unset, name) &&
            !g_hash_table_contains(state->variables, name))
            g_hash_table_insert(state->variables, g_strdup(name),
                                g_strdup(json_string_value(value)));
    }
    json_t *stored = json_object_get(root, "alert");
    json_t *deadline = json_object_get(stored, "deadline");
    struct alert alert = {
        .text = (char *)text_at(stored, "text"),
        .slide = (char *)text_at(stored, "slide"),
        .priority = (int)json_integer_value(json_object_get(stored, "priority")),
        .deadline = json_is_integer(deadline) ? MAX(0, json_integer_value(deadline)) : USEC_NEVER};
    bool outranks = (alert.text || alert.slide) && alert.priority > state->newer_priority &&
                    alert.deadline > clock_wall();
    if (state->alert_is_newer ? outranks : !state->alert.active)
        stored_state_set_alert(state, &alert);
    return true;
}

static void add_variable(void *name, void *value, void *object) {
    json_object_set_new(object, name, json_string(value));
}

static void describe_timed(void *name, void *data, void *object) {
    const struct timed_value *value = data;
    json_object_set_new(
        object, name,
        json_pack("{s:s, s:I}", "value", value->text, "deadline", (json_int_t)value->deadline));
}

/* Takes over `more`, which is left out if it is empty. */
static json_t *with_format(json_t *root, const char *key, json_t *more) {
    json_object_set_new(root, "format",
                        json_integer(json_object_size(more) > 0 ? STATE_FORMAT : 1));
    if (json_object_size(more) > 0)
        json_object_set(root, key, more);
    json_decref(more);
    return root;
}

json_t *stored_state_describe_live(const struct stored_state *state) {
    const struct alert *alert = &state->alert;
    json_t *variables = json_object();
    g_hash_table_foreach(state->variables, add_variable, variables);
    json_t *timed = json_object();
    g_hash_table_foreach(state->timed, describe_timed, timed);
    json_t *root = with_format(json_pack("{s:o}", "variables", variables), "timed", timed);
    if (alert->active)
        json_object_set_new(
            root, "alert",
            json_pack("{s:s*, s:s*, s:i, s:o*}", "text", alert->text, "slide", alert->slide,
                      "priority", alert->priority, "deadline",
                      alert->deadline == USEC_NEVER ? NULL : json_integer(alert->deadline)));
    return root;
}

bool stored_state_take_in_config(struct stored_state *state, json_t *root) {
    g_autofree char *path = g_uri_unescape_string(text_at(root, "path"), NULL);
    if (!path || !text_at(root, "text"))
        return false;
    g_autoptr(GHashTable) parts = variables_create();
    const char *name = NULL;
    json_t *text = NULL;
    json_object_foreach(json_object_get(root, "parts"), name, text) {
        char *part = json_is_string(text) ? g_uri_unescape_string(name, NULL) : NULL;
        if (!part)
            return false;
        g_hash_table_insert(parts, part, g_strdup(json_string_value(text)));
    }
    if (!state->config_text) {
        g_hash_table_unref(state->config_parts);
        state->config_parts = g_steal_pointer(&parts);
        state->config_path = g_steal_pointer(&path);
        state->config_text = g_strdup(text_at(root, "text"));
    }
    return true;
}

/* A path need not be UTF-8, which JSON has to be. */
static char *escape_path(const char *path) {
    return g_uri_escape_string(path, "/", FALSE);
}

static void describe_part(void *path, void *text, void *object) {
    g_autofree char *name = escape_path(path);
    json_object_set_new(object, name, json_string(text));
}

json_t *stored_state_describe_config(const struct stored_state *state) {
    if (!state->config_text)
        return NULL;
    g_autofree char *path = escape_path(state->config_path);
    json_t *parts = json_object();
    g_hash_table_foreach(state->config_parts, describe_part, parts);
    return with_format(json_pack("{s:s, s:s}", "path", path, "text", state->config_text), "parts",
                       parts);
}

void stored_state_init(struct stored_state *state) {
    *state = (struct stored_state){
        .variables = variables_create(),
        .timed = variables_create(),
        .config_parts = variables_create(),
        .alert.deadline = USEC_NEVER,
        .unset = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
        .untimed = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
    };
}

void stored_state_finish(struct stored_state *state) {
    stored_state_set_alert(state, NULL);
    g_hash_table_unref(state->variables);
    g_hash_table_unref(state->timed);
    g_hash_table_unref(state->config_parts);
    g_hash_table_unref(state->unset);
    g_hash_table_unref(state->untimed);
    g_free(state->config_path);
    g_free(state->config_text);
}
