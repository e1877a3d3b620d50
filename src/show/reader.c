#include "show/reader.h"

#include "base/text.h"

#include <string.h>

#define MAX_KEYS 32

void reader_report(struct reader *reader, enum severity severity, struct place place,
                   const char *format, ...) {
    bool first_error = severity == SEVERITY_ERROR && !reader->failed;
    reader->failed = reader->failed || first_error;
    if (reader->problems->len >= CONFIG_MAX_PROBLEMS && !first_error)
        return;
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *message = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    problems_add(reader->problems, severity, reader->path, place, "%.500s", message);
}

/* document_open puts it in place of a byte offset, which nothing else needs. */
struct config_file *node_file(const yaml_node_t *node) {
    return GSIZE_TO_POINTER(node->end_mark.index);
}

struct place node_place(const yaml_node_t *node) {
    return (struct place){(int)node->start_mark.line + 1, (int)node->start_mark.column + 1,
                          node_file(node)->name};
}

bool node_is_null(const yaml_node_t *node) {
    static const char *const nulls[] = {"", "~", "null", NULL};
    return node->type == YAML_SCALAR_NODE && node->data.scalar.style == YAML_PLAIN_SCALAR_STYLE &&
           g_strv_contains(nulls, (const char *)node->data.scalar.value);
}

size_t node_count(const yaml_node_t *node) {
    if (node->type != YAML_SEQUENCE_NODE)
        return node_is_null(node) ? 0 : 1;
    return (size_t)(node->data.sequence.items.top - node->data.sequence.items.start);
}

yaml_node_t *node_item(yaml_node_t *node, size_t index) {
    if (node->type != YAML_SEQUENCE_NODE)
        return node;
    return yaml_document_get_node(&node_file(node)->document,
                                  node->data.sequence.items.start[index]);
}

void *reader_keep(struct reader *reader, void *memory) {
    g_ptr_array_add(reader->arena, memory);
    return memory;
}

void *reader_allocate(struct reader *reader, size_t count, size_t size) {
    return reader_keep(reader, g_malloc0_n(MAX(count, 1), size));
}

/* The comment right after a plain value, if it reads as if it were meant as part of it. */
static const char *swallowed_text(const yaml_node_t *node) {
    const struct config_file *file = node_file(node);
    const char *at = node->end_mark.line < file->line_count ? file->lines[node->end_mark.line] : "";
    if (node->data.scalar.style != YAML_PLAIN_SCALAR_STYLE || node->end_mark.column > 1000)
        return NULL;
    for (size_t column = 0; *at && column < node->end_mark.column; column++)
        at = g_utf8_next_char(at);
    at += strspn(at, " ");
    return at[0] == '#' && g_ascii_isxdigit(at[1]) ? at : NULL;
}

const char *reader_scalar(struct reader *reader, yaml_node_t *node, const char *what) {
    if (node->type != YAML_SCALAR_NODE) {
        reader_error(reader, node,
                     "%s takes a single value; a text that starts with [ or { needs quotes", what);
        return NULL;
    }
    const char *text = (const char *)node->data.scalar.value;
    const char *comment = swallowed_text(node);
    int length = comment ? (int)strcspn(comment, " \r") : 0;
    if (comment && !*text) {
        reader_error(reader, node,
                     "%s has no value, since # starts a comment; write \"%.*s\" in quotes", what,
                     length, comment);
        return NULL;
    }
    if (comment && g_ascii_isdigit(comment[1]))
        reader_warning(reader, node, "from %.*s on is a comment; quote the text to keep it", length,
                       comment);
    return text;
}

char *word_normalise(const char *word) {
    g_autofree char *lower = g_ascii_strdown(word, -1);
    GString *normal = g_string_new(g_strdelimit(g_strstrip(lower), "- ", '_'));
    g_string_replace(normal, "colour", "color", 0);
    g_string_replace(normal, "centre", "center", 0);
    g_string_replace(normal, "grey", "gray", 0);
    return g_string_free(normal, FALSE);
}

/* It has a node of its own, since `top` may be in use elsewhere through an alias. */
struct layer {
    yaml_node_t node;
    yaml_node_t *top, *under;
};

yaml_node_t *reader_layer(struct reader *reader, yaml_node_t *top, yaml_node_t *under) {
    if (!top || !under || top->type != YAML_MAPPING_NODE || under->type != YAML_MAPPING_NODE ||
        top->data.mapping.pairs.start == top->data.mapping.pairs.top)
        return top ? top : under;
    struct layer *layer = g_new(struct layer, 1);
    *layer = (struct layer){*top, top, under};
    g_hash_table_add(reader->layers, layer);
    return &layer->node;
}

yaml_node_t *reader_alone(const struct reader *reader, yaml_node_t *node) {
    const struct layer *layer = g_hash_table_lookup(reader->layers, node);
    return layer ? reader_alone(reader, layer->top) : node;
}

struct pair {
    yaml_node_t *name, *value;
};

struct gathering {
    const char *what;
    bool fold_case;
    GArray *pairs;
    GHashTable *places; /* of each key in `pairs`, counted from 1 */
};

/* `seen` has the keys of this layer, each with its node. */
static void gather_pair(struct reader *reader, const struct gathering *gathering, GHashTable *seen,
                        struct pair pair, bool merged) {
    const char *text = (const char *)pair.name->data.scalar.value;
    g_autofree char *id = gathering->fold_case ? word_normalise(text) : g_strdup(text);
    const yaml_node_t *first = g_hash_table_lookup(seen, id);
    if (first && !merged)
        reader_error(reader, pair.name, "\"%s\" is repeated; it is already on line %d", text,
                     node_place(first).line);
    if (first)
        return;
    g_hash_table_insert(seen, g_strdup(id), pair.name);
    guint place = GPOINTER_TO_UINT(g_hash_table_lookup(gathering->places, id));
    if (place > 0) {
        struct pair *under = &g_array_index(gathering->pairs, struct pair, place - 1);
        *under = (struct pair){pair.name, reader_layer(reader, pair.value, under->value)};
        return;
    }
    g_array_append_val(gathering->pairs, pair);
    g_hash_table_insert(gathering->places, g_steal_pointer(&id),
                        GUINT_TO_POINTER(gathering->pairs->len));
}

/* Breadth first, so that a mapping's own keys outrank those that it merges in. */
static void gather(struct reader *reader, const struct gathering *gathering, yaml_node_t *node) {
    const struct layer *layer = g_hash_table_lookup(reader->layers, node);
    if (layer) {
        gather(reader, gathering, layer->under);
        gather(reader, gathering, layer->top);
        return;
    }
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GPtrArray) mappings = g_ptr_array_new();
    yaml_document_t *document = &node_file(node)->document;
    g_ptr_array_add(mappings, node);
    for (guint i = 0; i < mappings->len && !node_is_null(node); i++) {
        yaml_node_t *mapping = mappings->pdata[i];
        if (mapping->type != YAML_MAPPING_NODE) {
            reader_error(reader, mapping, "%s takes keys and values, as in \"key: value\"",
                         gathering->what);
            continue;
        }
        for (yaml_node_pair_t *at = mapping->data.mapping.pairs.start;
             at < mapping->data.mapping.pairs.top; at++) {
            struct pair pair = {yaml_document_get_node(document, at->key),
                                yaml_document_get_node(document, at->value)};
            const char *text = reader_scalar(reader, pair.name, "a key");
            bool merges = text && g_str_equal(text, "<<");
            for (size_t k = 0; merges && k < node_count(pair.value); k++)
                g_ptr_array_add(mappings, node_item(pair.value, k));
            if (text && !merges)
                gather_pair(reader, gathering, seen, pair, i > 0);
        }
    }
}

void reader_each_pair(struct reader *reader, yaml_node_t *node, const char *what, bool fold_case,
                      pair_reader *read, void *data) {
    g_autoptr(GArray) pairs = g_array_new(FALSE, FALSE, sizeof(struct pair));
    g_autoptr(GHashTable) places = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    gather(reader, &(struct gathering){what, fold_case, pairs, places}, node);
    for (guint i = 0; i < pairs->len; i++) {
        struct pair pair = g_array_index(pairs, struct pair, i);
        read(reader, pair.name, pair.value, data);
    }
}

struct sorting {
    const char *what;
    const struct key *keys;
    yaml_node_t *values[MAX_KEYS];
};

static void sort_pair(struct reader *reader, yaml_node_t *name, yaml_node_t *value, void *data) {
    struct sorting *sorting = data;
    const char *typed = (const char *)name->data.scalar.value;
    g_autofree char *word = word_normalise(typed);
    const char *names[MAX_KEYS] = {0};
    size_t count = 0;
    for (; sorting->keys[count].name; count++) {
        names[count] = sorting->keys[count].name;
        if (g_str_equal(word, names[count])) {
            sorting->values[count] = value;
            return;
        }
    }
    const char *nearest = text_nearest(word, names, count);
    if (g_str_has_prefix(word, "x_"))
        return; /* a place for anchors */
    if (strstr(typed, "\u00a0"))
        reader_error(reader, name, "this line has a non-breaking space where a plain one belongs");
    else if (nearest)
        reader_error(reader, name, "unknown key \"%s\" in %s; did you mean \"%s\"?", typed,
                     sorting->what, nearest);
    else
        reader_error(reader, name, "unknown key \"%s\" in %s", typed, sorting->what);
}

uint32_t reader_mapping(struct reader *reader, yaml_node_t *node, const char *what,
                        const struct key *keys, void *base) {
    struct sorting sorting = {what, keys, {0}};
    reader_each_pair(reader, node, what, true, sort_pair, &sorting);
    uint32_t given = 0;
    for (size_t i = 0; keys[i].name; i++) {
        if (sorting.values[i]) {
            keys[i].read(reader, sorting.values[i], &keys[i], (char *)base + keys[i].offset);
            given |= UINT32_C(1) << i;
        }
    }
    return given;
}
