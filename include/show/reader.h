/* Walks a YAML document by tables of keys, noting every problem with its line and column. */
#pragma once

#include "show/source_spec.h"

#include <stdint.h>
#include <yaml.h>

#define CONFIG_MAX_DEPTH 32
#define CONFIG_MAX_VALUES 1000000 /* counted with aliases written out */
#define CONFIG_MAX_PROBLEMS 100

/* One of the files that a show is read from. */
struct config_file {
    yaml_document_t document;
    const char *name; /* interned; NULL for the show's own file */
    char *folder;
    char **lines;
    size_t line_count;
};

struct reader {
    const char *path; /* as the user gave it */
    GPtrArray *files; /* of struct config_file */
    struct show_parts *parts;
    GHashTable *layers; /* see reader_layer */
    GPtrArray *problems;
    GPtrArray *arena; /* all that the show points to */
    bool failed;

    /* What the part that is being read inherits. */
    const struct slide_spec *defaults;
    bool shuffle, in_zone, in_playlist;
    const struct when *folder_when;

    struct source_list *sources;
    size_t zone_count;
    GHashTable *zone_list_uses; /* how many lists have asked for each id */
};

struct key;
typedef void key_reader(struct reader *reader, yaml_node_t *node, const struct key *key,
                        void *field);

/* Tables end with an entry of no name, and are read in their own order, not the file's. */
struct key {
    const char *name;
    key_reader *read;
    size_t offset;
    double min, max;
    const void *detail; /* the words of a choice, or the keys of a mapping */
};

void reader_report(struct reader *reader, enum severity severity, struct place place,
                   const char *format, ...) G_GNUC_PRINTF(4, 5);
#define reader_error(reader, node, ...)                                                            \
    reader_report(reader, SEVERITY_ERROR, node_place(node), __VA_ARGS__)
#define reader_warning(reader, node, ...)                                                          \
    reader_report(reader, SEVERITY_WARNING, node_place(node), __VA_ARGS__)

struct config_file *node_file(const yaml_node_t *node);
struct place node_place(const yaml_node_t *node);
bool node_is_null(const yaml_node_t *node);
/* A list's items, or the node itself as a list of one; nothing for null. */
size_t node_count(const yaml_node_t *node);
yaml_node_t *node_item(yaml_node_t *node, size_t index);

/* A node that reads as `top`, with the keys of `under` that it lacks, at any depth. Anything but
 * two mappings gives `top` itself, and so does an empty `top`. */
yaml_node_t *reader_layer(struct reader *reader, yaml_node_t *top, yaml_node_t *under);
/* The top of such a node. */
yaml_node_t *reader_alone(const struct reader *reader, yaml_node_t *node);

/* Zeroed memory, or a string, that lives as long as the show. reader_keep takes over `memory`. */
void *reader_allocate(struct reader *reader, size_t count, size_t size);
void *reader_keep(struct reader *reader, void *memory);

/* A scalar's text; NULL, with the problem noted, for anything else. */
const char *reader_scalar(struct reader *reader, yaml_node_t *node, const char *what);
/* Lower case, American spelling, and "_" between words. The caller frees it. */
char *word_normalise(const char *word);

typedef void pair_reader(struct reader *reader, yaml_node_t *name, yaml_node_t *value, void *data);
/* Each pair of a mapping, merge keys followed and repeats refused. */
void reader_each_pair(struct reader *reader, yaml_node_t *node, const char *what, bool fold_case,
                      pair_reader *read, void *data);
/* Returns a bit for each key of the table that was given. */
uint32_t reader_mapping(struct reader *reader, yaml_node_t *node, const char *what,
                        const struct key *keys, void *base);
