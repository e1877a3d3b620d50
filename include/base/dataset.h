/* What a source holds, whatever its format: a tree of texts in one block of memory, so that a
 * worker can hand it over whole. A table is a list of records. Immutable and reference-counted. */
#pragma once

#include "base/clock.h"

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

/* Of a source's file. */
#define DATA_MAX_MEGABYTES 8
#define DATA_MAX_BYTES ((size_t)DATA_MAX_MEGABYTES << 20)
#define DATASET_MAX_VALUES 1000000
#define DATASET_MAX_DEPTH 64

enum data_format { DATA_AUTO, DATA_CSV, DATA_JSON, DATA_FEED, DATA_CALENDAR };
enum value_kind { VALUE_TEXT, VALUE_LIST, VALUE_RECORD };

/* How to read a source's file. */
struct data_options {
    const char *name;        /* its path or URL, of which only the extension matters */
    enum data_format format; /* DATA_AUTO goes by the content */
    const char *encoding;    /* NULL: UTF-8, or what the file itself declares */
    usec now;                /* wall-clock time; a calendar gives the events of this local day */
    int days;                /* and of the days after it, up to this many in all */
    bool is_parsed;          /* the file is a dataset that the cache has kept */
};

struct dataset;
/* A place in a dataset. The root is no value's child, so 0 also stands for none. */
typedef uint32_t value_id;
#define VALUE_ROOT 0

/* Checks every byte, since a worker is not trusted. NULL if they are no dataset. */
struct dataset *dataset_from_bytes(GBytes *bytes);
/* Borrowed. */
GBytes *dataset_bytes(const struct dataset *dataset);
struct dataset *dataset_ref(struct dataset *dataset);
void dataset_unref(struct dataset *dataset);
typedef struct dataset Dataset;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Dataset, dataset_unref)

/* No two datasets of one process have the same. */
uint64_t dataset_serial(const struct dataset *dataset);
enum data_format dataset_format(const struct dataset *dataset);
/* The wall-clock time at which the same file would give another result, or USEC_NEVER. */
usec dataset_valid_until(const struct dataset *dataset);

enum value_kind value_kind(const struct dataset *dataset, value_id value);
/* These three are valid UTF-8, and "" for a value that has none. */
const char *value_name(const struct dataset *dataset, value_id value);
const char *value_key(const struct dataset *dataset, value_id value); /* name_fold of its name */
const char *value_text(const struct dataset *dataset, value_id value);

value_id value_first(const struct dataset *dataset, value_id parent);
value_id value_next(const struct dataset *dataset, value_id parent, value_id child);
#define value_foreach(dataset, parent, child)                                                      \
    for (value_id(child) = value_first(dataset, parent); (child);                                  \
         (child) = value_next(dataset, parent, child))
/* The first child with this key. */
value_id value_find(const struct dataset *dataset, value_id parent, const char *key);

/* A name with its case, spaces and punctuation taken out, so that "Sold out" is "sold_out". One
 * that has no letter or digit stays as it is. The caller frees it. */
char *name_fold(const char *name);

/* Values are added in the order of a document, the root first. Names may be NULL. Past a limit the
 * builder takes no more, and dataset_builder_finish says why. */
struct dataset_builder;
struct dataset_builder *dataset_builder_create(enum data_format format);
void dataset_builder_destroy(struct dataset_builder *builder);
typedef struct dataset_builder DatasetBuilder;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(DatasetBuilder, dataset_builder_destroy)
void dataset_open(struct dataset_builder *builder, enum value_kind kind, const char *name);
void dataset_close(struct dataset_builder *builder);
void dataset_add(struct dataset_builder *builder, const char *name, const char *text);
struct dataset *dataset_builder_finish(struct dataset_builder *builder, usec valid_until,
                                       GError **error);
