/* Two JSON files, so that a new price does not write the whole config again. swelter(1) gives their
 * format. */
#include "state/state.h"

#include "base/log.h"
#include "base/placeholder.h"
#include "base/problem.h"

#include <errno.h>
#include <jansson.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#define FORMAT 1
#define LIVE_FILE "state.json"
#define CONFIG_FILE "last-config.json"

char *state_default_folder(void) {
    const char *given = g_getenv("STATE_DIRECTORY");
    return given ? g_strdup(given) : g_build_filename(g_get_user_state_dir(), "swelter", NULL);
}

static char *text_of(json_t *object, const char *key) {
    return g_strdup(json_string_value(json_object_get(object, key)));
}

static bool read_live(json_t *root, struct state *state) {
    const char *name = NULL;
    json_t *value = NULL;
    json_object_foreach(json_object_get(root, "variables"), name, value) {
        if (!json_is_string(value))
            return false;
        g_hash_table_insert(state->variables, g_strdup(name), g_strdup(json_string_value(value)));
    }
    json_t *alert = json_object_get(root, "alert");
    json_t *deadline = json_object_get(alert, "deadline");
    state->alert = (struct alert){
        .text = text_of(alert, "text"),
        .slide = text_of(alert, "slide"),
        .priority = (int)json_integer_value(json_object_get(alert, "priority")),
        .deadline = json_is_integer(deadline) ? MAX(0, json_integer_value(deadline)) : USEC_NEVER};
    state->alert.active = state->alert.text || state->alert.slide;
    return true;
}

static bool read_config(json_t *root, struct state *state) {
    state->config_path =
        g_uri_unescape_string(json_string_value(json_object_get(root, "path")), NULL);
    state->config_text = text_of(root, "text");
    return state->config_path && state->config_text;
}

static void set_aside(const char *path, const char *why) {
    g_autofree char *kept = g_strdup_printf("%s.unread-%" G_GINT64_FORMAT, path, clock_wall());
    if (rename(path, kept) == 0)
        log_error("%s: %s; it is kept as %s", path, why, kept);
    else
        log_error("%s: %s", path, why);
}

static void load_file(const char *folder, const char *name, bool (*read)(json_t *, struct state *),
                      struct state *state) {
    g_autofree char *path = g_build_filename(folder, name, NULL);
    if (access(path, F_OK) < 0)
        return;
    json_error_t fault;
    json_auto_t *root = json_load_file(path, 0, &fault);
    json_int_t format = json_integer_value(json_object_get(root, "format"));
    if (!root)
        set_aside(path, fault.text);
    else if (format > FORMAT)
        set_aside(path, "written by a newer version of Swelter");
    else if (format != FORMAT || !read(root, state))
        set_aside(path, "not in the format of a state file");
}

/* A power cut during a save leaves GLib's temporary file behind. */
static void sweep(const char *folder) {
    g_autoptr(GDir) listing = g_dir_open(folder, 0, NULL);
    for (const char *name = NULL; listing && (name = g_dir_read_name(listing));) {
        g_autofree char *path = g_build_filename(folder, name, NULL);
        if (g_regex_match_simple("^(" LIVE_FILE "|" CONFIG_FILE ")\\.[0-9A-Z]{6}$", name,
                                 G_REGEX_RAW, 0))
            unlink(path);
    }
}

void state_load(struct state *state, const char *folder) {
    *state = (struct state){.variables = variables_create(), .alert.deadline = USEC_NEVER};
    sweep(folder);
    load_file(folder, LIVE_FILE, read_live, state);
    load_file(folder, CONFIG_FILE, read_config, state);
}

void state_copy(struct state *copy, const struct state *state) {
    *copy = (struct state){variables_create(), state->alert, g_strdup(state->config_path),
                           g_strdup(state->config_text)};
    variables_overlay(copy->variables, state->variables);
    copy->alert.text = g_strdup(state->alert.text);
    copy->alert.slide = g_strdup(state->alert.slide);
}

void state_finish(struct state *state) {
    g_hash_table_unref(state->variables);
    g_free(state->alert.text);
    g_free(state->alert.slide);
    g_free(state->config_path);
    g_free(state->config_text);
    *state = (struct state){0};
}

/* Steals `root`. */
static bool save_file(const char *folder, const char *name, json_t *root, GError **error) {
    g_autofree char *path = g_build_filename(folder, name, NULL);
    g_autofree char *text = json_dumps(root, JSON_INDENT(1) | JSON_SORT_KEYS);
    g_autofree char *before = NULL;
    json_decref(root);
    if (!text)
        return refuse(error, "cannot encode %s", path);
    if (g_file_get_contents(path, &before, NULL, NULL) && g_str_equal(before, text))
        return true;
    if (g_mkdir_with_parents(folder, 0750) < 0)
        return refuse(error, "cannot make the state folder %s: %s", folder, g_strerror(errno));
    return g_file_set_contents_full(
        path, text, -1, G_FILE_SET_CONTENTS_CONSISTENT | G_FILE_SET_CONTENTS_DURABLE, 0640, error);
}

static void add_variable(void *name, void *value, void *object) {
    json_object_set_new(object, name, json_string(value));
}

static json_t *describe_live(const struct state *state) {
    const struct alert *alert = &state->alert;
    json_t *variables = json_object();
    g_hash_table_foreach(state->variables, add_variable, variables);
    json_t *root = json_pack("{s:i, s:o}", "format", FORMAT, "variables", variables);
    if (alert->active)
        json_object_set_new(
            root, "alert",
            json_pack("{s:s*, s:s*, s:i, s:o*}", "text", alert->text, "slide", alert->slide,
                      "priority", alert->priority, "deadline",
                      alert->deadline == USEC_NEVER ? NULL : json_integer(alert->deadline)));
    return root;
}

bool state_save(const struct state *state, const char *folder, GError **error) {
    if (!save_file(folder, LIVE_FILE, describe_live(state), error))
        return false;
    if (!state->config_path || !state->config_text)
        return true;
    /* A path need not be UTF-8, which JSON has to be. */
    g_autofree char *path = g_uri_escape_string(state->config_path, "/", FALSE);
    return save_file(
        folder, CONFIG_FILE,
        json_pack("{s:i, s:s, s:s}", "format", FORMAT, "path", path, "text", state->config_text),
        error);
}
