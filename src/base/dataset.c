#include "base/dataset.h"

#include "base/problem.h"
#include "base/text.h"

#include <stdatomic.h>
#include <string.h>

/* The cache keeps datasets, so this is a stored format's version. */
#define MAGIC "SWDATA1"
/* A calendar's recurrences can make more text than its file has. */
#define MAX_TEXT (4 * DATA_MAX_BYTES)

struct header {
    char magic[8];
    int64_t valid_until;
    uint32_t format, count;
};

/* In the order of a document: a node's descendants follow it, up to `end`. */
struct node {
    uint32_t name, key, text; /* offsets into the strings */
    uint32_t end, kind;
};

struct dataset {
    GBytes *bytes;
    unsigned serial;
    const struct header *header;
    const struct node *nodes;
    const char *strings;
};

char *name_fold(const char *name) {
    g_autofree char *folded = text_fold_case(name);
    GString *key = g_string_new(NULL);
    bool is_after_gap = false;
    for (const char *at = folded; *at; at = g_utf8_next_char(at)) {
        gunichar character = g_utf8_get_char(at);
        bool is_kept = g_unichar_isalnum(character) || g_unichar_ismark(character);
        /* 1/2 is not 12. */
        if (is_after_gap && g_ascii_isdigit(*at) && g_ascii_isdigit(key->str[key->len - 1]))
            g_string_append_c(key, '.');
        if (is_kept)
            g_string_append_unichar(key, character);
        is_after_gap = !is_kept && key->len > 0;
    }
    if (key->len == 0)
        g_string_assign(key, g_strstrip(folded));
    return g_string_free(key, FALSE);
}

static bool strings_are_valid(const char *strings, size_t size) {
    if (size == 0 || strings[size - 1] != '\0')
        return false;
    for (const char *at = strings; at < strings + size; at += strlen(at) + 1) {
        if (!g_utf8_validate(at, -1, NULL))
            return false;
    }
    return true;
}

static bool starts_string(const struct dataset *dataset, size_t size, uint32_t offset) {
    return offset < size && (offset == 0 || dataset->strings[offset - 1] == '\0');
}

static bool nodes_are_valid(const struct dataset *dataset, size_t size) {
    uint32_t ends[DATASET_MAX_DEPTH + 2] = {dataset->header->count};
    int depth = 0;
    for (uint32_t i = 0; i < dataset->header->count; i++) {
        const struct node *node = &dataset->nodes[i];
        while (depth > 0 && ends[depth] == i)
            depth--;
        if (node->kind > VALUE_RECORD || node->end <= i || node->end > ends[depth] ||
            (node->kind == VALUE_TEXT && node->end != i + 1) || depth > DATASET_MAX_DEPTH ||
            !starts_string(dataset, size, node->name) || !starts_string(dataset, size, node->key) ||
            !starts_string(dataset, size, node->text))
            return false;
        ends[++depth] = node->end;
    }
    return dataset->nodes[0].end == dataset->header->count;
}

/* Takes over `bytes`, which are aligned and have the size that their header gives. */
static struct dataset *wrap(GBytes *bytes) {
    static atomic_uint serials;
    struct dataset *dataset = g_atomic_rc_box_new0(struct dataset);
    dataset->serial = ++serials;
    dataset->bytes = bytes;
    dataset->header = g_bytes_get_data(bytes, NULL);
    dataset->nodes = (const struct node *)(dataset->header + 1);
    dataset->strings = (const char *)(dataset->nodes + dataset->header->count);
    return dataset;
}

struct dataset *dataset_from_bytes(GBytes *bytes) {
    size_t size = 0;
    const void *data = g_bytes_get_data(bytes, &size);
    struct header header;
    if (size < sizeof header)
        return NULL;
    memcpy(&header, data, sizeof header);
    size_t start = sizeof header + ((size_t)header.count * sizeof(struct node));
    if (memcmp(header.magic, MAGIC, sizeof MAGIC) != 0 || header.format > DATA_CALENDAR ||
        header.count == 0 || header.count > DATASET_MAX_VALUES || start >= size ||
        size - start > MAX_TEXT)
        return NULL;
    /* A copy, which its sender cannot change once it is checked. */
    g_autoptr(Dataset) dataset = wrap(g_bytes_new(data, size));
    bool valid =
        strings_are_valid(dataset->strings, size - start) && nodes_are_valid(dataset, size - start);
    return valid ? g_steal_pointer(&dataset) : NULL;
}

GBytes *dataset_bytes(const struct dataset *dataset) {
    return dataset->bytes;
}

struct dataset *dataset_ref(struct dataset *dataset) {
    return g_atomic_rc_box_acquire(dataset);
}

static void dataset_finish(void *data) {
    g_bytes_unref(((struct dataset *)data)->bytes);
}

void dataset_unref(struct dataset *dataset) {
    if (dataset)
        g_atomic_rc_box_release_full(dataset, dataset_finish);
}

uint64_t dataset_serial(const struct dataset *dataset) {
    return dataset->serial;
}

enum data_format dataset_format(const struct dataset *dataset) {
    return dataset->header->format;
}

usec dataset_valid_until(const struct dataset *dataset) {
    return dataset->header->valid_until;
}

enum value_kind value_kind(const struct dataset *dataset, value_id value) {
    return dataset->nodes[value].kind;
}

const char *value_name(const struct dataset *dataset, value_id value) {
    return dataset->strings + dataset->nodes[value].name;
}

const char *value_key(const struct dataset *dataset, value_id value) {
    return dataset->strings + dataset->nodes[value].key;
}

const char *value_text(const struct dataset *dataset, value_id value) {
    return dataset->strings + dataset->nodes[value].text;
}

value_id value_first(const struct dataset *dataset, value_id parent) {
    return parent + 1 < dataset->nodes[parent].end ? parent + 1 : 0;
}

value_id value_next(const struct dataset *dataset, value_id parent, value_id child) {
    value_id next = dataset->nodes[child].end;
    return next < dataset->nodes[parent].end ? next : 0;
}

value_id value_find(const struct dataset *dataset, value_id parent, const char *key) {
    value_foreach(dataset, parent, child) {
        if (g_str_equal(value_key(dataset, child), key))
            return child;
    }
    return 0;
}

struct dataset_builder {
    enum data_format format;
    GArray *nodes;
    GString *strings;
    GHashTable *names; /* each to the first node that has it, plus one */
    uint32_t open[DATASET_MAX_DEPTH];
    int depth;
    const char *excess;
};

struct dataset_builder *dataset_builder_create(enum data_format format) {
    struct dataset_builder *builder = g_new(struct dataset_builder, 1);
    *builder = (struct dataset_builder){
        .format = format,
        .nodes = g_array_new(FALSE, FALSE, sizeof(struct node)),
        .strings = g_string_new_len("", 1),
        .names = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
    };
    return builder;
}

void dataset_builder_destroy(struct dataset_builder *builder) {
    g_array_unref(builder->nodes);
    g_string_free(builder->strings, TRUE);
    g_hash_table_unref(builder->names);
    g_free(builder);
}

static uint32_t add_string(struct dataset_builder *builder, const char *text) {
    if (!text || !*text)
        return 0;
    uint32_t offset = (uint32_t)builder->strings->len;
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    g_string_append_len(builder->strings, valid, (gssize)strlen(valid) + 1);
    return offset;
}

static void add_node(struct dataset_builder *builder, enum value_kind kind, const char *name,
                     const char *text) {
    GArray *nodes = builder->nodes;
    if (nodes->len == DATASET_MAX_VALUES)
        builder->excess = "it has more than " G_STRINGIFY(DATASET_MAX_VALUES) " values";
    if (builder->excess)
        return;
    struct node node = {.text = add_string(builder, text), .end = nodes->len + 1, .kind = kind};
    guint first = name ? GPOINTER_TO_UINT(g_hash_table_lookup(builder->names, name)) : 0;
    if (first) {
        node.name = g_array_index(nodes, struct node, first - 1).name;
        node.key = g_array_index(nodes, struct node, first - 1).key;
    } else if (name) {
        g_autofree char *key = name_fold(name);
        node.name = add_string(builder, name);
        node.key = add_string(builder, key);
        g_hash_table_insert(builder->names, g_strdup(name), GUINT_TO_POINTER(nodes->len + 1));
    }
    g_array_append_val(nodes, node);
    if (builder->strings->len > MAX_TEXT)
        builder->excess = "it comes to more than 32 MiB of text";
}

void dataset_open(struct dataset_builder *builder, enum value_kind kind, const char *name) {
    if (builder->depth == DATASET_MAX_DEPTH)
        builder->excess = "it is nested more than " G_STRINGIFY(DATASET_MAX_DEPTH) " levels deep";
    add_node(builder, kind, name, NULL);
    if (!builder->excess)
        builder->open[builder->depth++] = builder->nodes->len - 1;
}

void dataset_close(struct dataset_builder *builder) {
    if (!builder->excess)
        g_array_index(builder->nodes, struct node, builder->open[--builder->depth]).end =
            builder->nodes->len;
}

void dataset_add(struct dataset_builder *builder, const char *name, const char *text) {
    add_node(builder, VALUE_TEXT, name, text);
}

struct dataset *dataset_builder_finish(struct dataset_builder *builder, usec valid_until,
                                       GError **error) {
    if (builder->excess) {
        g_set_error_literal(error, SWELTER_ERROR, ERROR_LASTING, builder->excess);
        return NULL;
    }
    g_assert(builder->depth == 0 && builder->nodes->len > 0);
    struct header header = {.magic = MAGIC,
                            .valid_until = valid_until,
                            .format = builder->format,
                            .count = builder->nodes->len};
    size_t node_bytes = builder->nodes->len * sizeof(struct node);
    size_t size = sizeof header + node_bytes + builder->strings->len;
    char *bytes = g_malloc(size);
    memcpy(bytes, &header, sizeof header);
    memcpy(bytes + sizeof header, builder->nodes->data, node_bytes);
    memcpy(bytes + sizeof header + node_bytes, builder->strings->str, builder->strings->len);
    return wrap(g_bytes_new_take(bytes, size));
}
