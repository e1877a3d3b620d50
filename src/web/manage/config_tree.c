#include "web/manage/config_tree.h"

#include "show/reader.h"

#include <string.h>

struct tree *config_tree_read(const char *text) {
    g_autoptr(GBytes) bytes = g_bytes_new_static(text, strlen(text));
    g_autoptr(Tree) root = tree_parse(bytes, NULL, NULL);
    return tree_copy_map(root);
}

char *config_tree_write(const struct tree *tree, GError **error) {
    g_autoptr(GBytes) bytes = tree_write(tree, error);
    return bytes ? g_strndup(g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes)) : NULL;
}

struct tree *config_tree_get(const struct tree *map, const char *key) {
    g_autofree char *word = word_normalise(key);
    return tree_get(map, word);
}

void config_tree_set(struct tree *map, const char *key, struct tree *value) {
    if (value && value->kind == TREE_MAP && value->items->len == 0)
        g_clear_pointer(&value, tree_unref);
    tree_set(map, key, value);
}

void config_tree_set_inside(struct tree *map, const char *outer, const char *key,
                            struct tree *value) {
    struct tree *inner = tree_copy_map(config_tree_get(map, outer));
    config_tree_set(inner, key, value);
    config_tree_set(map, outer, inner);
}
