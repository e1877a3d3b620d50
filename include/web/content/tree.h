/* A YAML document that can be changed and written out again, with its order, quoting and anchors.
 * Nodes are reference-counted, and an alias is a further reference. A function that is given a node
 * to put somewhere takes it over. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <yaml.h>

enum tree_kind { TREE_SCALAR, TREE_LIST, TREE_MAP };

struct tree {
    enum tree_kind kind;
    char *text; /* of a scalar */
    yaml_scalar_style_t style;
    GPtrArray *items; /* of a map, keys and values in turn */
    bool is_flow;     /* written on one line */
    char *anchor;
};

/* An empty document is an empty map. `has_comments` may be NULL. */
struct tree *tree_parse(GBytes *text, bool *has_comments, GError **error);
GBytes *tree_write(const struct tree *tree, GError **error);

/* Quoted only where YAML needs it. */
struct tree *tree_word(const char *text);
/* Always quoted. */
struct tree *tree_text(const char *text);
struct tree *tree_number(double number, const char *unit);
struct tree *tree_switch(bool on);
struct tree *tree_create(enum tree_kind kind, bool is_flow);
struct tree *tree_ref(struct tree *tree);
void tree_unref(void *tree);
typedef struct tree Tree;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Tree, tree_unref)

/* As the config's reader finds a key: in any spelling, and through merges. `map` may be anything,
 * or NULL. `key` is as word_normalise gives it. */
struct tree *tree_get(const struct tree *map, const char *key);
/* NULL unless it is a scalar. */
const char *tree_get_text(const struct tree *map, const char *key);

/* Copies that can be changed with no effect on an alias. A map has its merges written out, and
 * anything else gives an empty one. A list of what is no list has that as its one item. */
struct tree *tree_copy_map(const struct tree *tree);
struct tree *tree_copy_list(struct tree *tree);

/* A NULL `value` removes the key. */
void tree_set(struct tree *map, const char *key, struct tree *value);
/* For keys that are users' names, and so are not matched with those that it has. */
void tree_add_pair(struct tree *map, const char *key, struct tree *value);
void tree_add(struct tree *list, struct tree *item);
