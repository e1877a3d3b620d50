#include "fleet/state_file.h"

#include "base/log.h"
#include "fleet/files.h"

#include <string.h>

json_t *state_file_load(const struct agent *agent, const char *name) {
    g_autofree char *path = g_build_filename(agent_options(agent)->state, name, NULL);
    g_autofree char *text = NULL;
    g_autoptr(GError) error = NULL;
    gsize size = 0;
    json_t *state = g_file_get_contents(path, &text, &size, &error)
                        ? message_parse(&(struct message){.payload = text, .size = size}, &error)
                        : NULL;
    if (error && !g_error_matches(error, G_FILE_ERROR, G_FILE_ERROR_NOENT))
        log_warning("starting without %s: %s", path, error->message);
    return state ? state : message_create();
}

bool state_file_save(const struct agent *agent, const char *name, const json_t *state) {
    g_autofree char *path = g_build_filename(agent_options(agent)->state, name, NULL);
    g_autofree char *text = json_dumps(state, JSON_COMPACT);
    g_autoptr(GError) error = NULL;
    if (files_replace(path, text, strlen(text), &error))
        return true;
    log_warning("cannot save %s: %s", path, error->message);
    return false;
}
