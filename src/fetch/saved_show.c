#include "fetch/saved_show.h"

#include <glib/gstdio.h>
#include <jansson.h>
#include <string.h>

#define NAME "fetch-config.json"
#define FORMAT 1

/* A path need not be UTF-8, which JSON has to be. */
static void add_text(void *path, void *text, void *texts) {
    g_autofree char *name = g_uri_escape_string(path, "/", FALSE);
    json_object_set_new(texts, name, json_string(text));
}

void saved_show_write(const char *cache, const struct show *show) {
    g_autofree char *path = g_build_filename(cache, NAME, NULL);
    bool has_url = false;
    for (size_t i = 0; i < show->sources.count; i++)
        has_url |= show->sources.items[i].url != NULL;
    if (!has_url) {
        g_unlink(path);
        return;
    }
    json_t *texts = json_object();
    add_text(show->path, show->text, texts);
    g_hash_table_foreach(show->parts, add_text, texts);
    json_auto_t *root = json_pack("{s:i, s:o}", "format", FORMAT, "texts", texts);
    g_autofree char *text = json_dumps(root, JSON_INDENT(1) | JSON_SORT_KEYS);
    g_autofree char *before = NULL;
    g_file_get_contents(path, &before, NULL, NULL);
    if (g_strcmp0(before, text) != 0 && g_mkdir_with_parents(cache, 0750) == 0)
        g_file_set_contents_full(path, text, -1,
                                 G_FILE_SET_CONTENTS_CONSISTENT | G_FILE_SET_CONTENTS_DURABLE, 0600,
                                 NULL);
}

struct show *saved_show_read(const char *cache, const char *path) {
    g_autofree char *saved = g_build_filename(cache, NAME, NULL);
    g_autofree char *own = g_canonicalize_filename(path, NULL);
    json_auto_t *root = json_load_file(saved, 0, NULL);
    g_autoptr(GHashTable) texts = variables_create();
    const char *name = NULL;
    json_t *value = NULL;
    json_object_foreach(json_object_get(root, "texts"), name, value) {
        char *part = g_uri_unescape_string(name, NULL);
        if (part)
            g_hash_table_insert(texts, part, g_strdup(json_string_value(value)));
    }
    const char *text = g_hash_table_lookup(texts, own);
    if (!text || json_integer_value(json_object_get(root, "format")) != FORMAT)
        return NULL;
    g_autoptr(GPtrArray) ignored = problems_create();
    return show_parse_with(path, text, strlen(text), (struct show_parts){.earlier = texts},
                           ignored);
}
