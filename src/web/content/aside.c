#include "web/content/aside.h"

#include "web/content/folder.h"

#include <string.h>

/* A line for each path, escaped as in an address. */
#define LIST_NAME "restored-folders"

static char *read_list(const char *state) {
    g_autofree char *path = g_build_filename(state, LIST_NAME, NULL);
    char *text = NULL;
    return g_file_get_contents(path, &text, NULL, NULL) ? text : g_strdup("");
}

GPtrArray *aside_list_folders(const char *state) {
    g_autofree char *text = read_list(state);
    g_auto(GStrv) lines = g_strsplit(text, "\n", 0);
    GPtrArray *paths = g_ptr_array_new_with_free_func(g_free);
    for (char **line = lines; *line; line++) {
        char *path = **line ? g_uri_unescape_string(*line, NULL) : NULL;
        if (path)
            g_ptr_array_add(paths, path);
    }
    return paths;
}

bool aside_note_folder(const char *state, const char *path, GError **error) {
    g_autoptr(GPtrArray) known = aside_list_folders(state);
    if (g_ptr_array_find_with_equal_func(known, path, g_str_equal, NULL))
        return true;
    g_autofree char *before = read_list(state), *line = g_uri_escape_string(path, "/", FALSE);
    g_autofree char *text = g_strconcat(before, line, "\n", NULL);
    g_autoptr(GBytes) bytes = g_bytes_new(text, strlen(text));
    g_auto(Descriptor) folder = folder_open(state, false, error);
    return folder >= 0 && folder_write(folder, LIST_NAME, bytes, NULL, error);
}
