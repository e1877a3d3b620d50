/* A config file as a tree, whose mappings come and go with their keys: an empty one would replace
 * what an earlier include has. */
#pragma once

#include "web/content/tree.h"

/* An empty mapping if the text is none. */
struct tree *config_tree_read(const char *text);
/* NULL if it cannot be written. The caller frees it. */
char *config_tree_write(const struct tree *tree, GError **error);

/* As tree_get, for a key in any spelling. */
struct tree *config_tree_get(const struct tree *map, const char *key);
/* As tree_set. */
void config_tree_set(struct tree *map, const char *key, struct tree *value);
/* The same for a key of the mapping at `outer`. */
void config_tree_set_inside(struct tree *map, const char *outer, const char *key,
                            struct tree *value);
