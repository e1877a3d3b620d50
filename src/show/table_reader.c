#include "show/table_reader.h"

#include "base/text.h"
#include "show/colour.h"
#include "show/files.h"
#include "show/source_reader.h"
#include "show/table.h"

#include <stdatomic.h>
#include <string.h>

#define MAX_LINE 1000
#define MAX_PAGE_SECONDS 86400

static const char *const themes[] = {"paper", "chalk", "night", "clean", "diner", NULL};

static void refuse_unknown_source(struct reader *reader, yaml_node_t *node, const char *name) {
    const char *names[MAX_SOURCES];
    for (size_t i = 0; i < reader->sources->count; i++)
        names[i] = reader->sources->items[i].name;
    const char *nearest = text_nearest(name, names, reader->sources->count);
    if (nearest)
        reader_error(reader, node, "no source is named \"%s\"; did you mean \"%s\"?", name,
                     nearest);
    else
        reader_error(reader, node,
                     "no source is named \"%s\"; list it under \"sources\", or name a file such "
                     "as menu.csv",
                     name);
}

/* A source's name, perhaps with a path into it; or a file. */
static void read_source(struct reader *reader, yaml_node_t *node, const struct key *key,
                        void *field) {
    struct table_spec *table = field;
    char *text = NULL;
    read_text(reader, node, &(struct key){.name = key->name, .min = 1, .max = 4096}, &text);
    if (!text)
        return;
    bool is_file = strchr(text, '/') ||
                   file_is_named(text, "csv tsv txt json xml rss atom ics xlsx xls ods numbers");
    if (strstr(text, "://")) {
        reader_error(reader, node, "an address goes under \"sources\", as \"NAME: {url: ...}\"");
    } else if (!is_file && reader_find_source(reader, text)) {
        table->source = table->name = text;
        table->spans_days = reader_find_source(reader, text)->days > 1;
    } else if (!is_file) {
        refuse_unknown_source(reader, node, text);
    } else {
        char *path = NULL;
        read_path(reader, node, key, &path);
        const struct source_spec *source =
            reader_source_of_file(reader, node, path, table->encoding);
        table->source = source ? source->name : NULL;
        table->spans_days = source && source->days > 1;
        table->name = reader_keep(reader, g_path_get_basename(text));
    }
}

static struct column_choice *add_column(struct reader *reader, yaml_node_t *node,
                                        struct table_spec *table) {
    if (table->column_count == TABLE_MAX_COLUMNS) {
        reader_error(reader, node, "a table takes at most %d columns", TABLE_MAX_COLUMNS);
        return NULL;
    }
    struct column_choice *column = &table->columns[table->column_count++];
    read_text(reader, node, &(struct key){.name = "a column", .min = 1, .max = MAX_LINE},
              &column->header);
    column->meaning = column->header;
    return column;
}

static void read_meaning(struct reader *reader, yaml_node_t *name, yaml_node_t *value, void *data) {
    struct column_choice *column = add_column(reader, name, data);
    if (column)
        read_text(reader, value, &(struct key){.name = "a column", .max = MAX_LINE},
                  &column->meaning);
}

static void read_columns(struct reader *reader, yaml_node_t *node, const struct key *key,
                         void *field) {
    struct table_spec *table = field;
    table->columns = reader_allocate(reader, TABLE_MAX_COLUMNS, sizeof *table->columns);
    table->column_count = 0;
    table->lists_columns = node->type != YAML_MAPPING_NODE && node_count(node) > 0;
    for (size_t i = 0; i < node_count(node); i++) {
        yaml_node_t *item = node_item(node, i);
        if (item->type == YAML_MAPPING_NODE)
            reader_each_pair(reader, item, key->name, false, read_meaning, table);
        else
            add_column(reader, item, table);
    }
}

#define AT(member) offsetof(struct table_spec, member)
#define TEXT_AT(index) (AT(style.texts) + ((index) * sizeof(char *)))

static const struct key table_keys[] = {
    {"encoding", read_encoding, AT(encoding), 0, 0, NULL},
    {"source", read_source, 0, 0, 0, NULL},
    {"file", read_source, 0, 0, 0, NULL},
    {"where", read_conditions, AT(where), 0, 0, NULL},
    {"columns", read_columns, 0, 0, 0, NULL},
    {"limit", read_integer, AT(limit), 1, TABLE_MAX_ROWS, NULL},
    {"duration", read_duration, AT(duration), 0.5, MAX_PAGE_SECONDS, NULL},
    {"theme", read_choice, AT(style.theme), 0, 0, themes},
    {"title", read_text, TEXT_AT(TABLE_TITLE), 0, MAX_LINE, NULL},
    {"subtitle", read_text, TEXT_AT(TABLE_SUBTITLE), 0, MAX_LINE, NULL},
    {"footer", read_text, TEXT_AT(TABLE_FOOTER), 0, MAX_LINE, NULL},
    {"empty", read_text, TEXT_AT(TABLE_EMPTY), 0, MAX_LINE, NULL},
    {"sold_out", read_text, TEXT_AT(TABLE_SOLD_OUT), 0, 100, NULL},
    {"currency", read_text, TEXT_AT(TABLE_CURRENCY), 0, 20, NULL},
    {"font", read_text, TEXT_AT(TABLE_FONT), 1, 200, NULL},
    {"heading_font", read_text, TEXT_AT(TABLE_HEADING_FONT), 1, 200, NULL},
    {"logo", read_path, TEXT_AT(TABLE_LOGO), 0, 0, NULL},
    {"backdrop", read_path, TEXT_AT(TABLE_BACKDROP), 0, 0, NULL},
    {"color", read_colour, AT(style.color), 0, 0, NULL},
    {"heading_color", read_colour, AT(style.heading_color), 0, 0, NULL},
    {"accent", read_colour, AT(style.accent), 0, 0, NULL},
    {"background", read_colour, AT(style.background), 0, 0, NULL},
    {"size", read_length, AT(style.size), 8, 300, NULL},
    {0},
};

void read_table(struct reader *reader, yaml_node_t *node, const struct key *key, void *field) {
    struct table_spec *table = reader_allocate(reader, 1, sizeof *table);
    if (reader->defaults->table_defaults)
        *table = *reader->defaults->table_defaults;
    static atomic_uint serials;
    table->serial = ++serials;
    if (node->type == YAML_MAPPING_NODE)
        reader_mapping(reader, node, "a table", table_keys, table);
    else
        read_source(reader, node, key, table);
    *(struct table_spec **)field = table;
}

void check_table(struct reader *reader, yaml_node_t *node, const struct table_spec *table) {
    if (!table->source && !reader->failed)
        reader_error(reader, node, "a table needs a source, such as menu.csv");
}
