#include "web/content/tree.h"

#include "show/reader.h"
#include "web/content/error.h"

#include <string.h>

struct tree *tree_create(enum tree_kind kind, bool is_flow) {
    struct tree *tree = g_rc_box_new0(struct tree);
    *tree = (struct tree){
        .kind = kind, .is_flow = is_flow, .items = g_ptr_array_new_with_free_func(tree_unref)};
    return tree;
}

static void tree_finish(void *data) {
    struct tree *tree = data;
    g_ptr_array_unref(tree->items);
    g_free(tree->text);
    g_free(tree->anchor);
}

struct tree *tree_ref(struct tree *tree) {
    return g_rc_box_acquire(tree);
}

void tree_unref(void *tree) {
    if (tree)
        g_rc_box_release_full(tree, tree_finish);
}

static struct tree *scalar(const char *text, yaml_scalar_style_t style) {
    struct tree *tree = tree_create(TREE_SCALAR, false);
    tree->text = g_strdup(text);
    tree->style = style;
    return tree;
}

static bool means_nothing(const char *text) {
    return g_strv_contains((const char *const[]){"", "~", "null", NULL}, text);
}

struct tree *tree_text(const char *text) {
    return scalar(text, YAML_DOUBLE_QUOTED_SCALAR_STYLE);
}

struct tree *tree_word(const char *text) {
    bool is_odd = means_nothing(text) || g_str_has_prefix(text, "\u201c");
    return is_odd ? tree_text(text) : scalar(text, YAML_PLAIN_SCALAR_STYLE);
}

struct tree *tree_number(double number, const char *unit) {
    char digits[G_ASCII_DTOSTR_BUF_SIZE];
    g_autofree char *text =
        g_strconcat(g_ascii_formatd(digits, sizeof digits, "%.10g", number), unit, NULL);
    return tree_word(text);
}

struct tree *tree_switch(bool on) {
    return tree_word(on ? "true" : "false");
}

void tree_add(struct tree *list, struct tree *item) {
    g_ptr_array_add(list->items, item);
}

static bool is_merge(const struct tree *key) {
    return g_strcmp0(key->text, "<<") == 0;
}

/* The place of the value, or 0. */
static guint find_own(const struct tree *map, const char *key) {
    for (guint i = 0; i + 1 < map->items->len; i += 2) {
        const struct tree *name = map->items->pdata[i];
        g_autofree char *word = name->text ? word_normalise(name->text) : NULL;
        if (g_strcmp0(word, key) == 0)
            return i + 1;
    }
    return 0;
}

/* It and the maps that it merges in, of which the earlier outrank the later. */
static GPtrArray *list_merged(const struct tree *map) {
    GPtrArray *maps = g_ptr_array_new();
    if (map && map->kind == TREE_MAP)
        g_ptr_array_add(maps, (void *)map);
    for (guint i = 0; i < maps->len; i++) {
        const GPtrArray *items = ((const struct tree *)maps->pdata[i])->items;
        for (guint k = 0; k + 1 < items->len; k += 2) {
            struct tree *value = items->pdata[k + 1];
            if (is_merge(items->pdata[k]) && value->kind == TREE_MAP)
                g_ptr_array_add(maps, value);
            else if (is_merge(items->pdata[k]))
                g_ptr_array_extend(maps, value->items, NULL, NULL);
        }
    }
    return maps;
}

struct tree *tree_get(const struct tree *map, const char *key) {
    g_autoptr(GPtrArray) maps = list_merged(map);
    for (guint i = 0; i < maps->len; i++) {
        const struct tree *one = maps->pdata[i];
        guint place = find_own(one, key);
        if (place)
            return one->items->pdata[place];
    }
    return NULL;
}

const char *tree_get_text(const struct tree *map, const char *key) {
    const struct tree *value = tree_get(map, key);
    return value ? value->text : NULL;
}

struct tree *tree_copy_map(const struct tree *tree) {
    struct tree *copy = tree_create(TREE_MAP, tree && tree->is_flow);
    g_autoptr(GPtrArray) maps = list_merged(tree);
    for (guint i = 0; i < maps->len; i++) {
        const GPtrArray *items = ((const struct tree *)maps->pdata[i])->items;
        for (guint k = 0; k + 1 < items->len; k += 2) {
            struct tree *name = items->pdata[k];
            g_autofree char *word = word_normalise(name->text ? name->text : "");
            if (is_merge(name) || find_own(copy, word))
                continue;
            tree_add(copy, tree_ref(name));
            tree_add(copy, tree_ref(items->pdata[k + 1]));
        }
    }
    return copy;
}

struct tree *tree_copy_list(struct tree *tree) {
    bool is_list = tree && tree->kind == TREE_LIST;
    struct tree *copy = tree_create(TREE_LIST, is_list && tree->is_flow && tree->items->len > 0);
    for (guint i = 0; is_list && i < tree->items->len; i++)
        tree_add(copy, tree_ref(tree->items->pdata[i]));
    if (tree && !is_list && !(tree->style == YAML_PLAIN_SCALAR_STYLE && means_nothing(tree->text)))
        tree_add(copy, tree_ref(tree));
    return copy;
}

void tree_add_pair(struct tree *map, const char *key, struct tree *value) {
    tree_add(map, tree_word(key));
    tree_add(map, value);
}

void tree_set(struct tree *map, const char *key, struct tree *value) {
    g_autofree char *word = word_normalise(key);
    guint place = find_own(map, word);
    if (place && value) {
        tree_unref(map->items->pdata[place]);
        map->items->pdata[place] = value;
    } else if (place) {
        g_ptr_array_remove_range(map->items, place - 1, 2);
    } else if (value) {
        tree_add_pair(map, key, value);
    }
}

static size_t count_hashes(const char *text, size_t length) {
    size_t count = 0;
    for (size_t i = 0; i < length; i++)
        count += text[i] == '#';
    return count;
}

struct parsing {
    GPtrArray *open; /* the unfinished nodes, borrowed, on a list that takes the root */
    GHashTable *anchors;
    size_t hashes;
};

static void finish_node(struct parsing *parsing, struct tree *node) {
    if (node->anchor)
        g_hash_table_replace(parsing->anchors, node->anchor, node);
}

static bool take_event(struct parsing *parsing, const yaml_event_t *event) {
    struct tree *parent = parsing->open->pdata[parsing->open->len - 1], *node = NULL;
    switch (event->type) {
    case YAML_ALIAS_EVENT:
        node = g_hash_table_lookup(parsing->anchors, event->data.alias.anchor);
        if (node)
            tree_add(parent, tree_ref(node));
        return node != NULL;
    case YAML_SCALAR_EVENT:
        node = scalar((const char *)event->data.scalar.value, event->data.scalar.style);
        node->anchor = g_strdup((const char *)event->data.scalar.anchor);
        parsing->hashes += count_hashes(node->text, strlen(node->text));
        tree_add(parent, node);
        finish_node(parsing, node);
        return true;
    case YAML_SEQUENCE_START_EVENT:
        node = tree_create(TREE_LIST, event->data.sequence_start.style == YAML_FLOW_SEQUENCE_STYLE);
        node->anchor = g_strdup((const char *)event->data.sequence_start.anchor);
        break;
    case YAML_MAPPING_START_EVENT:
        node = tree_create(TREE_MAP, event->data.mapping_start.style == YAML_FLOW_MAPPING_STYLE);
        node->anchor = g_strdup((const char *)event->data.mapping_start.anchor);
        break;
    case YAML_SEQUENCE_END_EVENT:
    case YAML_MAPPING_END_EVENT:
        finish_node(parsing, g_ptr_array_steal_index(parsing->open, parsing->open->len - 1));
        return true;
    default:
        return true;
    }
    tree_add(parent, node);
    g_ptr_array_add(parsing->open, node);
    return parsing->open->len <= CONFIG_MAX_DEPTH + 1;
}

struct tree *tree_parse(GBytes *text, bool *has_comments, GError **error) {
    g_autoptr(Tree) documents = tree_create(TREE_LIST, false);
    g_autoptr(GPtrArray) open = g_ptr_array_new();
    g_autoptr(GHashTable) anchors = g_hash_table_new(g_str_hash, g_str_equal);
    struct parsing parsing = {open, anchors, 0};
    g_ptr_array_add(open, documents);
    size_t size = g_bytes_get_size(text);
    const char *bytes = size ? g_bytes_get_data(text, NULL) : "";
    yaml_parser_t parser;
    yaml_parser_initialize(&parser);
    yaml_parser_set_input_string(&parser, (const unsigned char *)bytes, size);
    bool is_valid = true;
    for (bool has_ended = false; is_valid && !has_ended;) {
        yaml_event_t event;
        is_valid = yaml_parser_parse(&parser, &event) && take_event(&parsing, &event);
        has_ended = event.type == YAML_STREAM_END_EVENT;
        yaml_event_delete(&event);
    }
    if (!is_valid)
        g_set_error(error, CONTENT_ERROR, CONTENT_BROKEN_PLAYLIST, "line %zu: %s",
                    parser.problem_mark.line + 1,
                    parser.problem ? parser.problem : "an unknown alias, or too many levels");
    yaml_parser_delete(&parser);
    if (has_comments)
        *has_comments = count_hashes(bytes, size) > parsing.hashes;
    if (!is_valid)
        return NULL;
    return documents->items->len ? tree_ref(documents->items->pdata[0])
                                 : tree_create(TREE_MAP, false);
}

struct writing {
    yaml_emitter_t emitter;
    GHashTable *shared;  /* the lists and maps that are met more than once */
    GHashTable *anchors; /* of the nodes that have been written */
    GHashTable *names;   /* owns those anchors */
};

static void find_shared(const struct tree *tree, GHashTable *seen, GHashTable *shared) {
    if (tree->kind == TREE_SCALAR)
        return;
    if (!g_hash_table_add(seen, (void *)tree)) {
        g_hash_table_add(shared, (void *)tree);
        return;
    }
    for (guint i = 0; i < tree->items->len; i++)
        find_shared(tree->items->pdata[i], seen, shared);
}

static yaml_char_t *choose_anchor(struct writing *writing, const struct tree *tree) {
    if (!tree->anchor && !g_hash_table_contains(writing->shared, tree))
        return NULL;
    const char *wanted = tree->anchor ? tree->anchor : "shared";
    char *name = g_strdup(wanted);
    for (int number = 2; g_hash_table_contains(writing->names, name); number++) {
        g_free(name);
        name = g_strdup_printf("%s-%d", wanted, number);
    }
    g_hash_table_add(writing->names, name);
    g_hash_table_insert(writing->anchors, (void *)tree, name);
    return (yaml_char_t *)name;
}

static bool write_node(struct writing *writing, const struct tree *tree) {
    yaml_emitter_t *emitter = &writing->emitter;
    yaml_event_t event;
    yaml_char_t *anchor = g_hash_table_lookup(writing->anchors, tree);
    if (anchor)
        return yaml_alias_event_initialize(&event, anchor) && yaml_emitter_emit(emitter, &event);
    anchor = choose_anchor(writing, tree);
    if (tree->kind == TREE_SCALAR)
        return yaml_scalar_event_initialize(&event, anchor, NULL, (yaml_char_t *)tree->text, -1, 1,
                                            1, tree->style) &&
               yaml_emitter_emit(emitter, &event);
    if (tree->kind == TREE_LIST)
        yaml_sequence_start_event_initialize(&event, anchor, NULL, 1,
                                             tree->is_flow ? YAML_FLOW_SEQUENCE_STYLE
                                                           : YAML_BLOCK_SEQUENCE_STYLE);
    else
        yaml_mapping_start_event_initialize(&event, anchor, NULL, 1,
                                            tree->is_flow ? YAML_FLOW_MAPPING_STYLE
                                                          : YAML_BLOCK_MAPPING_STYLE);
    bool written = yaml_emitter_emit(emitter, &event);
    for (guint i = 0; written && i < tree->items->len; i++)
        written = write_node(writing, tree->items->pdata[i]);
    if (tree->kind == TREE_LIST)
        yaml_sequence_end_event_initialize(&event);
    else
        yaml_mapping_end_event_initialize(&event);
    return written && yaml_emitter_emit(emitter, &event);
}

static int append(void *text, unsigned char *bytes, size_t size) {
    g_string_append_len(text, (const char *)bytes, (gssize)size);
    return 1;
}

GBytes *tree_write(const struct tree *tree, GError **error) {
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) shared = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) anchors = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) names = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GString) text = g_string_new(NULL);
    struct writing writing = {.shared = shared, .anchors = anchors, .names = names};
    find_shared(tree, seen, shared);
    yaml_emitter_t *emitter = &writing.emitter;
    yaml_emitter_initialize(emitter);
    yaml_emitter_set_output(emitter, append, text);
    yaml_emitter_set_unicode(emitter, 1);
    yaml_emitter_set_width(emitter, -1);
    yaml_event_t event;
    bool written = yaml_stream_start_event_initialize(&event, YAML_UTF8_ENCODING) &&
                   yaml_emitter_emit(emitter, &event) &&
                   yaml_document_start_event_initialize(&event, NULL, NULL, NULL, 1) &&
                   yaml_emitter_emit(emitter, &event) && write_node(&writing, tree) &&
                   yaml_document_end_event_initialize(&event, 1) &&
                   yaml_emitter_emit(emitter, &event) && yaml_emitter_flush(emitter);
    yaml_emitter_delete(emitter);
    if (written)
        return g_string_free_to_bytes(g_steal_pointer(&text));
    g_set_error(error, CONTENT_ERROR, CONTENT_INVALID,
                "A file's name is not UTF-8 text, so it cannot be listed. Rename it.");
    return NULL;
}
