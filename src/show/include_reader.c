#include "show/include_reader.h"

#include "base/failure.h"
#include "base/placeholder.h"
#include "show/document.h"
#include "show/parts.h"
#include "show/values.h"

#include <string.h>

#define MAX_FILES 64

struct include {
    char *path;
    bool optional;
};

/* The files that led to the one that is being read, from that one back. */
struct chain {
    const char *path;
    const struct chain *before;
};

static void read_file(struct reader *reader, yaml_node_t *node, const struct key *key,
                      void *field) {
    char *path = NULL;
    read_path(reader, node, key, &path);
    if (!path)
        return;
    g_autoptr(Scope) scope = scope_create(NULL, NULL);
    g_autoptr(GString) text = g_string_new(path);
    g_string_replace(text, "${hostname}", scope_lookup(scope, "hostname"), 0);
    if (strstr((const char *)node->data.scalar.value, "${") && strstr(text->str, "${"))
        reader_error(reader, node, "only ${hostname} can be used in the name of an included file");
    else
        *(char **)field = reader_keep(reader, g_canonicalize_filename(text->str, "/"));
}

static const struct key include_keys[] = {
    {"file", read_file, offsetof(struct include, path), 0, 0, NULL},
    {"optional", read_bool, offsetof(struct include, optional), 0, 0, NULL},
    {0},
};

static bool check_for_circle(struct reader *reader, yaml_node_t *node, const char *path,
                             const struct chain *chain) {
    g_autofree char *own = g_path_get_basename(path);
    g_autoptr(GString) names = g_string_new(own);
    for (; chain; chain = chain->before) {
        g_autofree char *name = g_path_get_basename(chain->path);
        g_string_prepend(g_string_prepend(names, " includes "), name);
        if (g_str_equal(chain->path, path)) {
            reader_error(reader, node, "these files include each other in a circle: %s",
                         names->str);
            return false;
        }
    }
    return true;
}

/* NULL, with any problem noted, if there is none. */
static GBytes *read_text_of(struct reader *reader, yaml_node_t *node, struct include include) {
    const struct show_parts *parts = reader->parts;
    g_autoptr(Listing) listing =
        parts->list ? parts->list(parts->data, include.path, LIST_TEXT) : NULL;
    GBytes *text = parts->list ? NULL : parts_earlier_text(parts, include.path);
    if (listing && listing->text)
        return g_bytes_ref(listing->text);
    bool is_absent = listing ? listing->is_absent : !parts->list;
    const struct problem *problem = listing ? problems_first_error(listing->problems) : NULL;
    if (!text && !(is_absent && include.optional))
        reader_error(reader, node, "cannot include %s: %s", include.path,
                     problem     ? problem->message
                     : is_absent ? "No such file or directory"
                                 : NOT_ANSWERING);
    return text;
}

static yaml_node_t *lay_over_includes(struct reader *reader, yaml_node_t *root,
                                      const struct chain *chain);

static yaml_node_t *read_include(struct reader *reader, yaml_node_t *node,
                                 const struct chain *chain) {
    struct include include = {0};
    if (node->type != YAML_MAPPING_NODE)
        read_file(reader, node, &(struct key){.name = "include"}, &include.path);
    else if (!(reader_mapping(reader, node, "include", include_keys, &include) & 1))
        reader_error(reader, node, "include needs a file");
    if (!include.path || !check_for_circle(reader, node, include.path, chain))
        return NULL;
    if (reader->files->len > MAX_FILES) {
        reader_error(reader, node, "a show can include at most %d files; do some form a circle?",
                     MAX_FILES);
        return NULL;
    }
    g_autoptr(GBytes) text = read_text_of(reader, node, include);
    if (!text)
        return NULL;
    if (!parts_use(reader->parts, include.path, text)) {
        reader_error(reader, node, PARTS_TOO_LARGE);
        return NULL;
    }
    size_t size = 0;
    const char *bytes = g_bytes_get_data(text, &size);
    yaml_node_t *root = document_open(reader, include.path, bytes ? bytes : "", size);
    if (root && root->type != YAML_MAPPING_NODE && !node_is_null(root))
        reader_error(reader, root, "an included file takes keys and values, as a config does");
    return lay_over_includes(reader, root && root->type == YAML_MAPPING_NODE ? root : NULL,
                             &(struct chain){include.path, chain});
}

static yaml_node_t *find_includes(const yaml_node_t *root) {
    yaml_document_t *document = &node_file(root)->document;
    for (yaml_node_pair_t *pair = root->data.mapping.pairs.start;
         pair < root->data.mapping.pairs.top; pair++) {
        if (node_is_word(yaml_document_get_node(document, pair->key), "include"))
            return yaml_document_get_node(document, pair->value);
    }
    return NULL;
}

/* A file that says nothing takes nothing away. */
static bool has_keys(const yaml_node_t *root) {
    return root && root->data.mapping.pairs.start < root->data.mapping.pairs.top;
}

static yaml_node_t *lay_over_includes(struct reader *reader, yaml_node_t *root,
                                      const struct chain *chain) {
    yaml_node_t *includes = root && root->type == YAML_MAPPING_NODE ? find_includes(root) : NULL;
    yaml_node_t *under = NULL;
    for (size_t i = 0; includes && i < node_count(includes); i++) {
        yaml_node_t *included = read_include(reader, node_item(includes, i), chain);
        under = reader_layer(reader, has_keys(included) ? included : NULL, under);
    }
    return reader_layer(reader, root, under);
}

yaml_node_t *read_with_includes(struct reader *reader, const char *path, yaml_node_t *root) {
    return lay_over_includes(reader, root, &(struct chain){path, NULL});
}
