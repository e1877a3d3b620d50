#include "web/manage/menu.h"

#include "base/file.h"
#include "media/load.h"
#include "show/fetch_record.h"
#include "show/table_columns.h"
#include "show/table_rows.h"
#include "web/content/folder.h"
#include "web/manage/error.h"

#include <errno.h>
#include <sys/stat.h>

/* NULL for a URL while the cache is not known. */
static char *path_of(const struct live_show *live, const struct source_spec *source) {
    const char *cache = json_string_value(json_object_get(live->status, "cache"));
    return cache || source->path ? source_file_path(cache, source) : NULL;
}

/* Whether `path` is a link, or has one where it is no longer on the way to `folder`. */
static bool has_link(const char *path, const char *folder) {
    g_autofree char *way = g_strconcat(folder, "/", NULL);
    g_autofree char *rest = g_strdup(path);
    for (char *end = NULL; (end = strrchr(rest, '/')); *end = '\0') {
        if (g_str_has_prefix(way, rest) && way[strlen(rest)] == '/')
            break;
        if (g_file_test(rest, G_FILE_TEST_IS_SYMLINK))
            return true;
    }
    return false;
}

static bool playlist_names_link(const struct source_spec *source) {
    if (!source->is_of_playlist || !source->path)
        return false;
    g_autofree char *folder = g_path_get_dirname(source->place.file);
    return has_link(source->path, folder);
}

/* Whoever fills a content folder could lead the page to any file that it can read. */
static bool is_out_of_bounds(const struct live_show *live, const struct source_spec *source) {
    g_autofree char *plain = source->path ? g_canonicalize_filename(source->path, "/") : NULL;
    for (guint i = 0; plain && i < live->folders->len; i++) {
        const char *folder = ((struct show_folder *)live->folders->pdata[i])->path;
        if (folder && g_str_has_prefix(plain, folder) && plain[strlen(folder)] == '/' &&
            has_link(plain, folder))
            return true;
    }
    return playlist_names_link(source);
}

static struct dataset *parse(const struct source_spec *source, const char *path, GError **error) {
    struct data_options options = source_spec_options(source, clock_wall());
    struct worker *worker = worker_create();
    struct dataset *dataset = load_dataset(worker, path, &options, error);
    worker_destroy(worker);
    return dataset;
}

static bool is_csv(const struct live_show *live, const struct source_spec *source) {
    const char *name = source->path ? source->path : source->url;
    if (source->format != DATA_AUTO)
        return source->format == DATA_CSV;
    if (file_is_named(name, "csv tsv json xml rss atom rdf ics ical"))
        return file_is_named(name, "csv tsv");
    g_autofree char *path = is_out_of_bounds(live, source) ? NULL : path_of(live, source);
    g_autoptr(Dataset) dataset = path ? parse(source, path, NULL) : NULL;
    return dataset && dataset_format(dataset) == DATA_CSV;
}

GPtrArray *menu_list(const struct live_show *live) {
    GPtrArray *sources = g_ptr_array_new();
    for (size_t i = 0; i < live->show->sources.count; i++) {
        if (is_csv(live, &live->show->sources.items[i]))
            g_ptr_array_add(sources, &live->show->sources.items[i]);
    }
    return sources;
}

char *menu_id(const struct source_spec *source) {
    /* A URL may hold a secret, so nothing is made from it. */
    g_autofree char *key = g_strconcat(source->name, "/", source->path, NULL);
    return content_id(source->name, key);
}

char *menu_name(const struct source_spec *source) {
    return g_utf8_make_valid(source->name, -1);
}

const char *menu_why_not(const struct source_spec *source) {
    if (!source->path)
        return "url";
    if (g_file_test(source->path, G_FILE_TEST_IS_SYMLINK) || playlist_names_link(source))
        return "link";
    g_autofree char *folder = g_path_get_dirname(source->path);
    return folder_is_writable(folder) ? NULL : "no_permission";
}

struct table_search {
    const char *source;
    GPtrArray *found;
};

static void add_if_of_source(void *data, struct show_item item) {
    const struct table_search *search = data;
    struct table_spec *table = item.overlay ? item.overlay->table : NULL;
    if (!table || !table->source)
        return;
    g_autofree char *own = name_fold(table->source);
    g_autofree char *wanted = name_fold(search->source);
    if (g_str_equal(own, wanted))
        g_ptr_array_add(search->found, table);
}

static GPtrArray *find_tables(const struct menu *menu) {
    struct table_search search = {menu->source->name, g_ptr_array_new()};
    show_visit(menu->live->show, add_if_of_source, &search);
    return search.found;
}

static struct scope *scope_of(const struct menu *menu, GHashTable *variables) {
    g_autoptr(GHashTable) datasets = datasets_create();
    g_hash_table_insert(datasets, name_fold(menu->source->name),
                        menu->dataset ? dataset_ref(menu->dataset) : NULL);
    return scope_create(variables, datasets);
}

/* Why one of the show's tables could not be drawn from these rows, or NULL. */
static char *find_problem(const struct menu *menu) {
    g_autoptr(GPtrArray) tables = find_tables(menu);
    g_autoptr(Scope) scope = scope_of(menu, NULL);
    struct placeholder_values values = {.scope = scope, .wall_time = clock_wall()};
    for (guint i = 0; i < tables->len; i++) {
        g_autoptr(GError) error = NULL;
        g_autoptr(Table) table = table_fill(tables->pdata[i], &values, &error);
        if (!table)
            return g_strdup(error->message);
    }
    return NULL;
}

/* The first that shows it, which settles the roles of its columns. */
static struct table_spec first_table(const struct menu *menu) {
    g_autoptr(GPtrArray) tables = find_tables(menu);
    return tables->len > 0 && !menu->problem ? *(struct table_spec *)tables->pdata[0]
                                             : (struct table_spec){.source = menu->source->name};
}

GArray *menu_items(const struct menu *menu, GHashTable *variables) {
    struct table_spec table = first_table(menu);
    g_autoptr(Scope) scope = scope_of(menu, variables);
    return table_items(&table,
                       &(struct placeholder_values){.scope = scope, .wall_time = clock_wall()});
}

static void find_roles(struct menu *menu) {
    struct table_spec table = first_table(menu);
    g_autoptr(GArray) columns = table_columns_find(&table, menu->dataset, VALUE_ROOT, NULL);
    for (size_t i = 0; grid_cell(menu->grid, 0, i); i++) {
        const char *header = grid_cell(menu->grid, 0, i);
        enum column_role role = columns->len == 0 ? column_role_of(header, NULL) : ROLE_PLAIN;
        for (guint k = 0; k < columns->len; k++) {
            struct source_column *column = &g_array_index(columns, struct source_column, k);
            if (g_strcmp0(column->header, header) == 0) {
                role = column->is_shown ? column->role : ROLE_PLAIN;
                column->header = NULL; /* a repeat of it is not shown */
            }
        }
        g_array_append_val(menu->roles, role);
    }
}

static void forget_content(struct menu *menu) {
    g_clear_pointer(&menu->version, g_free);
    g_clear_pointer(&menu->problem, g_free);
    g_clear_pointer(&menu->dataset, dataset_unref);
    g_clear_pointer(&menu->file, csv_file_destroy);
    json_array_clear(menu->grid);
    g_array_set_size(menu->roles, 0);
}

/* `path` has the same bytes, for the worker. */
static void take_content(struct menu *menu, GBytes *bytes, const char *path) {
    const struct source_spec *source = menu->source;
    g_autoptr(GError) error = NULL;
    forget_content(menu);
    menu->version = content_version(bytes);
    if (g_bytes_get_size(bytes) > 0)
        menu->dataset = parse(source, path, &error);
    if (menu->dataset && dataset_format(menu->dataset) != DATA_CSV)
        (void)refuse(&error, "it is not read as CSV");
    if (!error)
        menu->file =
            csv_file_read(bytes, source->path ? source->path : "", source->encoding, &error);
    if (error) {
        menu->problem = g_utf8_make_valid(error->message, -1);
        return;
    }
    json_array_append_new(menu->grid, csv_file_header(menu->file));
    if (!menu->dataset)
        return;
    value_foreach(menu->dataset, VALUE_ROOT, row) {
        json_t *cells = json_array();
        value_foreach(menu->dataset, row, cell) {
            json_array_append_new(cells, json_string(value_text(menu->dataset, cell)));
        }
        json_array_append_new(menu->grid, cells);
    }
    menu->problem = find_problem(menu);
    find_roles(menu);
}

static void read_content(struct menu *menu) {
    g_autofree char *path = path_of(menu->live, menu->source);
    struct stat status;
    char *text = NULL;
    gsize size = 0;
    const char *problem = NULL;
    if (is_out_of_bounds(menu->live, menu->source))
        problem = "the page does not follow a symbolic link in a content folder";
    else if (!path || stat(path, &status) < 0)
        problem = path && errno != ENOENT ? g_strerror(errno)
                  : menu->source->url     ? SOURCE_IS_UNFETCHED
                                          : NULL;
    else if (!S_ISREG(status.st_mode) || (uint64_t)status.st_size > DATA_MAX_BYTES)
        problem = "it is not a plain file of at most " G_STRINGIFY(DATA_MAX_MEGABYTES) " MiB";
    else if (!g_file_get_contents(path, &text, &size, NULL))
        problem = "the page is not allowed to read it";
    g_autoptr(GBytes) bytes = g_bytes_new_take(text, size);
    take_content(menu, bytes, path);
    if (problem) {
        menu->problem = g_strdup(problem);
        g_clear_pointer(&menu->file, csv_file_destroy);
    }
}

static struct menu *menu_create(const struct live_show *live, const struct source_spec *source) {
    struct menu menu = {.live = live,
                        .source = source,
                        .grid = json_array(),
                        .roles = g_array_new(FALSE, FALSE, sizeof(enum column_role))};
    return g_memdup2(&menu, sizeof menu);
}

struct menu *menu_open(const struct live_show *live, const char *id, GError **error) {
    for (size_t i = 0; i < live->show->sources.count; i++) {
        const struct source_spec *source = &live->show->sources.items[i];
        g_autofree char *own = menu_id(source);
        if (g_str_equal(own, id) && is_csv(live, source)) {
            struct menu *menu = menu_create(live, source);
            read_content(menu);
            return menu;
        }
    }
    (void)content_refuse(error, CONTENT_NOT_FOUND, "The show has no such table.");
    return NULL;
}

void menu_destroy(struct menu *menu) {
    if (!menu)
        return;
    forget_content(menu);
    json_decref(menu->grid);
    g_array_unref(menu->roles);
    g_free(menu);
}

int menu_column(const struct menu *menu, enum column_role role) {
    for (guint i = 0; i < menu->roles->len; i++) {
        if (g_array_index(menu->roles, enum column_role, i) == role)
            return (int)i;
    }
    return -1;
}

static bool read_back(struct menu *trial, GBytes *bytes, GError **error) {
    g_autofree char *path = NULL;
    g_auto(Descriptor) fd = g_file_open_tmp("swelter-menu-XXXXXX", &path, error);
    if (fd < 0)
        return false;
    bool written = file_write(path, g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes), error);
    if (written)
        take_content(trial, bytes, path);
    unlink(path);
    return written;
}

/* The new file, which `trial` is left holding. */
static GBytes *compose(const struct menu *menu, const json_t *grid, struct menu *trial,
                       GError **error) {
    /* Quotes settle what a bare 4,50 leaves open. */
    for (int quote_all = 0; quote_all <= 1; quote_all++) {
        g_autoptr(GBytes) bytes = csv_file_write(menu->file, grid, quote_all, error);
        if (!bytes || !read_back(trial, bytes, error))
            return NULL;
        if (json_equal(trial->grid, grid) && (!trial->problem || menu->problem))
            return g_steal_pointer(&bytes);
    }
    if (trial->problem)
        (void)manage_refuse(error, MANAGE_BAD_TABLE, "The screen could not show this: %s.",
                            trial->problem);
    else
        (void)manage_refuse(error, MANAGE_BAD_TABLE,
                            "The screen would read this differently, perhaps with another row as "
                            "its header. Give every column a name, such as Name or Price.");
    return NULL;
}

bool menu_save(struct menu *menu, const json_t *grid, const char *version, GError **error) {
    const char *path = menu->source->path;
    if (menu_why_not(menu->source))
        return content_refuse(error, CONTENT_READ_ONLY, "This table cannot be changed from here.");
    if (!g_str_equal(version, menu->version))
        return content_refuse(error, CONTENT_CONFLICT,
                              "Someone else has changed this meanwhile. Load it again.");
    if (!menu->file)
        return manage_refuse(error, MANAGE_UNREADABLE,
                             "Saving would lose what the file holds, which cannot be read: %s.",
                             menu->problem);
    g_autoptr(Menu) trial = menu_create(menu->live, menu->source);
    g_autoptr(GBytes) bytes = compose(menu, grid, trial, error);
    g_autofree char *parent = g_path_get_dirname(path);
    g_autofree char *name = g_path_get_basename(path);
    g_auto(Descriptor) folder = bytes ? folder_open(parent, true, error) : -1;
    if (folder < 0 || !folder_write(folder, name, bytes, version, error))
        return false;
    struct menu old = *menu;
    *menu = *trial;
    *trial = old;
    return true;
}
