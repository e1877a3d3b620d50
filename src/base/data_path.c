#include "base/data_path.h"

#include "base/columns.h"

#include <stdlib.h>
#include <string.h>

#define MAX_STEPS 12
#define SEPARATOR "  •  "

/* A name may have dots of its own, so a step is any run of the path's words. */
struct search {
    const struct dataset *dataset;
    int count;
    char *typed[MAX_STEPS][MAX_STEPS], *keys[MAX_STEPS][MAX_STEPS]; /* by first and last word */
    size_t limit;
};

static bool search_init(struct search *search, const struct dataset *dataset, const char *path) {
    g_auto(GStrv) words = g_strsplit(path, ".", MAX_STEPS + 1);
    guint count = g_strv_length(words);
    *search = (struct search){.dataset = dataset, .count = count > MAX_STEPS ? 0 : (int)count};
    for (int first = 0; first < search->count; first++) {
        for (int last = first; last < search->count; last++) {
            char *typed = last == first
                              ? g_strdup(words[first])
                              : g_strjoin(".", search->typed[first][last - 1], words[last], NULL);
            search->typed[first][last] = typed;
            search->keys[first][last] = name_fold(typed);
        }
    }
    return count <= MAX_STEPS;
}

static void search_finish(struct search *search) {
    for (int first = 0; first < search->count; first++) {
        for (int last = first; last < search->count; last++) {
            g_free(search->typed[first][last]);
            g_free(search->keys[first][last]);
        }
    }
}

/* The cell that a record goes by: its name, else its title, else its first. 0 if it has none. */
static value_id data_row_name(const struct dataset *dataset, value_id record) {
    value_id cell = 0;
    for (const char *const *key = column_role_keys(ROLE_NAME); *key && !cell; key++)
        cell = value_find(dataset, record, *key);
    cell = cell ? cell : value_find(dataset, record, "title");
    return cell ? cell : value_first(dataset, record);
}

static value_id find_field(const struct search *search, value_id record, int first, int last) {
    value_foreach(search->dataset, record, child) {
        if (g_str_equal(value_name(search->dataset, child), search->typed[first][last]))
            return child;
    }
    return value_find(search->dataset, record, search->keys[first][last]);
}

static bool cell_has_key(const struct dataset *dataset, value_id cell, const char *key) {
    g_autofree char *own = cell ? name_fold(value_text(dataset, cell)) : NULL;
    return g_strcmp0(own, key) == 0;
}

static value_id find_row(const struct dataset *dataset, value_id list, const char *typed,
                         const char *key) {
    value_foreach(dataset, list, row) {
        value_id name = data_row_name(dataset, row);
        if (name && g_str_equal(value_text(dataset, name), typed))
            return row;
    }
    value_foreach(dataset, list, row) {
        value_id first = value_first(dataset, row), name = data_row_name(dataset, row);
        if (cell_has_key(dataset, name, key) ||
            (first != name && cell_has_key(dataset, first, key)))
            return row;
    }
    return 0;
}

static value_id find_numbered(const struct dataset *dataset, value_id list, const char *typed) {
    guint64 index = 0;
    if (!g_ascii_string_to_unsigned(typed, 10, 0, DATASET_MAX_VALUES, &index, NULL))
        return 0;
    value_id item = value_first(dataset, list);
    for (; item && index > 0; index--)
        item = value_next(dataset, list, item);
    return item;
}

/* In a spreadsheet, a number is more likely a room's or a dish's than a position. */
static value_id find_child(const struct search *search, value_id parent, int first, int last) {
    const struct dataset *dataset = search->dataset;
    if (value_kind(dataset, parent) != VALUE_LIST)
        return find_field(search, parent, first, last);
    value_id numbered = find_numbered(dataset, parent, search->typed[first][last]);
    if (numbered && dataset_format(dataset) != DATA_CSV)
        return numbered;
    value_id named =
        find_row(dataset, parent, search->typed[first][last], search->keys[first][last]);
    return named ? named : numbered;
}

static bool append_value(const struct search *search, value_id value, int step, GString *text);

static bool is_hidden(const struct dataset *dataset, value_id row) {
    value_id cell = dataset_format(dataset) == DATA_CSV ? value_find(dataset, row, "hidden") : 0;
    return cell && cell_is_true(value_text(dataset, cell));
}

static bool append_column(const struct search *search, value_id list, int step, GString *text) {
    const struct dataset *dataset = search->dataset;
    size_t start = text->len;
    bool found = step == search->count;
    value_foreach(dataset, list, row) {
        size_t before = text->len;
        g_string_append(text, before > start ? SEPARATOR : "");
        size_t own = text->len;
        if (step == search->count && value_kind(dataset, row) == VALUE_RECORD) {
            value_id name = data_row_name(dataset, row);
            g_string_append(text, name ? value_text(dataset, name) : "");
        } else {
            found |= append_value(search, row, step, text);
        }
        bool is_full = text->len > search->limit;
        if (text->len == own || is_hidden(dataset, row) || (is_full && before > start))
            g_string_truncate(text, before);
        if (is_full)
            break;
    }
    return found;
}

/* Of a row such as "greeting,Hello", the second cell. */
static value_id value_of_record(const struct dataset *dataset, value_id record) {
    value_id first = value_first(dataset, record);
    value_id second = first ? value_next(dataset, record, first) : 0;
    bool is_pair = second && !value_next(dataset, record, second);
    return is_pair && dataset_format(dataset) == DATA_CSV ? second : data_row_name(dataset, record);
}

static bool append_value(const struct search *search, value_id value, int step, GString *text) {
    const struct dataset *dataset = search->dataset;
    enum value_kind kind = value_kind(dataset, value);
    if (kind == VALUE_TEXT) {
        g_string_append(text, step == search->count ? value_text(dataset, value) : "");
        return step == search->count;
    }
    /* A row's cell is meant sooner than a column, and a column sooner than a whole row. */
    int last = search->count - (kind == VALUE_LIST ? 2 : 1);
    for (; last >= step; last--) {
        value_id child = find_child(search, value, step, last);
        if (child && append_value(search, child, last + 1, text))
            return true;
    }
    if (kind == VALUE_RECORD) {
        value_id cell = step == search->count ? value_of_record(dataset, value) : 0;
        return cell && append_value(search, cell, step, text);
    }
    value_id numbered =
        step + 1 == search->count ? find_numbered(dataset, value, search->typed[step][step]) : 0;
    if (!numbered && append_column(search, value, step, text))
        return true;
    value_id row = step < search->count ? find_child(search, value, step, search->count - 1) : 0;
    return row && append_value(search, row, search->count, text);
}

char *data_path_text(const struct dataset *dataset, const char *path, size_t limit) {
    struct search search;
    g_autoptr(GString) text = g_string_new(NULL);
    bool found = search_init(&search, dataset, path);
    search.limit = limit;
    found = found && append_value(&search, VALUE_ROOT, 0, text);
    search_finish(&search);
    const char *end = NULL;
    g_utf8_validate_len(text->str, MIN(text->len, limit), &end);
    return found ? g_strndup(text->str, (size_t)(end - text->str)) : NULL;
}

static bool find_list(const struct search *search, value_id value, int step, value_id *list) {
    const struct dataset *dataset = search->dataset;
    for (int last = search->count - 1; last >= step; last--) {
        value_id child = find_child(search, value, step, last);
        if (child && find_list(search, child, last + 1, list))
            return true;
    }
    *list = value;
    if (step < search->count || value_kind(dataset, value) != VALUE_RECORD)
        return step == search->count && value_kind(dataset, value) == VALUE_LIST;
    int lists = 0;
    value_foreach(dataset, value, child) {
        value_id first = value_first(dataset, child);
        if (value_kind(dataset, child) == VALUE_LIST &&
            (!first || value_kind(dataset, first) == VALUE_RECORD)) {
            *list = child;
            lists++;
        }
    }
    return lists == 1;
}

bool data_path_list(const struct dataset *dataset, const char *path, value_id *list) {
    struct search search;
    bool found = search_init(&search, dataset, path) && find_list(&search, VALUE_ROOT, 0, list);
    search_finish(&search);
    return found;
}
