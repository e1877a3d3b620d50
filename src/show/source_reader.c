#include "show/source_reader.h"

#include "base/placeholder.h"
#include "show/files.h"

#include <string.h>

#define NUMBER_ROOM sizeof "_999"
#define MAX_INTERVAL (366 * 86400)

static const char *const formats[] = {"auto", "csv", "json", "feed", "calendar", NULL};

static const struct source_spec default_source = {
    .days = 1, .every = USEC_PER_SEC * 15 * 60, .timeout = 30 * USEC_PER_SEC};

static void read_url(struct reader *reader, yaml_node_t *node, const struct key *key, void *field) {
    char *text = NULL;
    read_text(reader, node, key, &text);
    if (!text)
        return;
    g_strstrip(text);
    const char *scheme = g_uri_peek_scheme(text);
    /* Calendar programs give out their https addresses under this name. */
    if (g_strcmp0(scheme, "webcal") == 0)
        text = reader_keep(reader, g_strconcat("https", strchr(text, ':'), NULL));
    else if ((g_strcmp0(scheme, "http") != 0 && g_strcmp0(scheme, "https") != 0) ||
             !strstr(text, "://"))
        reader_error(reader, node, "url starts with https:// or http://; for a path, write file");
    *(char **)field = text;
}

static void read_file(struct reader *reader, yaml_node_t *node, const struct key *key,
                      void *field) {
    const char *text = node->type == YAML_SCALAR_NODE ? (char *)node->data.scalar.value : "";
    if (strstr(text, "://"))
        reader_error(reader, node, "an address goes under \"sources\", as \"NAME: {url: ...}\"");
    else
        read_path(reader, node, key, field);
}

void read_encoding(struct reader *reader, yaml_node_t *node, const struct key *key, void *field) {
    char **encoding = field;
    read_text(reader, node, &(struct key){.name = key->name, .min = 1, .max = 40}, encoding);
    g_autofree char *tried =
        *encoding ? g_convert("", 0, "UTF-8", *encoding, NULL, NULL, NULL) : NULL;
    if (*encoding && !tried)
        reader_error(reader, node,
                     "no encoding is named \"%s\"; some are windows-1252, utf-16 and shift_jis",
                     *encoding);
}

#define AT(member) offsetof(struct source_spec, member)

enum { KEY_FILE = 1, KEY_URL = 2, KEYS_OF_URL = 4 | 8 | 16 | 32 };

static const struct key source_keys[] = {
    {"file", read_file, AT(path), 0, 0, NULL},
    {"url", read_url, AT(url), 1, 4096, NULL},
    {"every", read_duration, AT(every), 1, MAX_INTERVAL, NULL},
    {"timeout", read_duration, AT(timeout), 0.1, 600, NULL},
    {"header_file", read_path, AT(header_file), 0, 0, NULL},
    {"ca", read_path, AT(ca), 0, 0, NULL},
    {"stale", read_duration, AT(stale), 1, MAX_INTERVAL, NULL},
    {"format", read_choice, AT(format), 0, 0, formats},
    {"encoding", read_encoding, AT(encoding), 0, 0, NULL},
    {"days", read_integer, AT(days), 1, 366, NULL},
    {0},
};

static struct source_spec *add_source(struct reader *reader, yaml_node_t *node) {
    struct source_list *list = reader->sources;
    int most = reader->in_playlist ? MAX_PLAYLIST_SOURCES : MAX_CONFIG_SOURCES, alike = 0;
    for (size_t i = 0; i < list->count; i++)
        alike += list->items[i].is_of_playlist == reader->in_playlist;
    if (alike == most) {
        reader_error(reader, node, "%s take at most %d sources and tables' files",
                     reader->in_playlist ? "a show's playlists" : "a config and its includes",
                     most);
        return NULL;
    }
    if (!list->items)
        list->items = reader_allocate(reader, MAX_SOURCES, sizeof *list->items);
    struct source_spec *source = &list->items[list->count++];
    *source = default_source;
    source->name = reader_keep(reader, g_strdup(""));
    source->place = node_place(node);
    source->is_of_playlist = reader->in_playlist;
    return source;
}

const struct source_spec *reader_find_source(const struct reader *reader, const char *name) {
    g_autofree char *first = g_strndup(name, strcspn(name, "."));
    g_autofree char *wanted = name_fold(first);
    for (size_t i = 0; i < reader->sources->count; i++) {
        g_autofree char *key = name_fold(reader->sources->items[i].name);
        if (g_str_equal(key, wanted))
            return &reader->sources->items[i];
    }
    return NULL;
}

static void check_source(struct reader *reader, yaml_node_t *node, struct source_spec *source,
                         uint32_t given) {
    if (!(given & KEY_FILE) == !(given & KEY_URL))
        reader_error(reader, node, "a source takes either a file or a url");
    else if (source->path && given & KEYS_OF_URL)
        reader_warning(reader, node,
                       "every, timeout, header_file and ca work only with a url; a file is read "
                       "whenever it changes");
    else if (source->url && source->stale && source->stale <= source->every)
        reader_warning(reader, node,
                       "stale is no longer than every, so this will be hidden before each fetch");
}

static void read_source(struct reader *reader, yaml_node_t *name, yaml_node_t *value, void *data) {
    const char *typed = (const char *)name->data.scalar.value;
    g_autoptr(GError) error = NULL;
    if (!variable_check_name(typed, &error))
        reader_error(reader, name, "%s", error->message);
    else if (strchr(typed, '.') || g_ascii_strcasecmp(typed, "photo") == 0)
        reader_error(reader, name, "a source's name can have no dot, and cannot be \"photo\"");
    else if (reader_find_source(reader, typed))
        reader_error(reader, name, "\"%s\" differs from another source only in case, _ or -",
                     typed);
    struct source_spec *source = add_source(reader, name);
    if (!source)
        return;
    source->name = reader_keep(reader, g_strdup(typed));
    value = reader_alone(reader, value);
    if (value->type != YAML_SCALAR_NODE || node_is_null(value))
        check_source(reader, value, source,
                     reader_mapping(reader, value, "a source", source_keys, source));
    else if (strstr((const char *)value->data.scalar.value, "://"))
        read_url(reader, value, &source_keys[1], &source->url);
    else
        read_path(reader, value, source_keys, &source->path);
}

void read_sources(struct reader *reader, yaml_node_t *node, const struct key *key, void *field) {
    reader_each_pair(reader, node, key->name, false, read_source, NULL);
}

/* In place, since tables point to it. It has room for a number. */
static void make_unique(const struct reader *reader, char *name, const char *stem) {
    g_autofree char *unique = g_strdup(stem);
    for (int number = 2; reader_find_source(reader, unique); number++) {
        g_free(unique);
        unique = g_strdup_printf("%s_%d", stem, number);
    }
    g_strlcpy(name, unique, strlen(stem) + NUMBER_ROOM);
}

const struct source_spec *reader_source_of_file(struct reader *reader, yaml_node_t *node,
                                                char *path, char *encoding) {
    for (size_t i = 0; i < reader->sources->count; i++) {
        const struct source_spec *source = &reader->sources->items[i];
        if (g_strcmp0(source->path, path) == 0 &&
            (!encoding || g_strcmp0(source->encoding, encoding) == 0))
            return source;
    }
    g_autofree char *base = g_path_get_basename(path);
    g_autofree char *stem = g_strdelimit(file_stem(base), ".", '_');
    /* The config's own menu.csv is "menu", even if a folder before it has one too. */
    const struct source_spec *rival = reader_find_source(reader, stem);
    if (rival && rival->is_of_playlist && !reader->in_playlist) {
        g_autofree char *own = g_strdup(rival->name);
        make_unique(reader, rival->name, own);
    }
    char *name = reader_allocate(reader, strlen(stem) + (NUMBER_ROOM * MAX_CONFIG_SOURCES), 1);
    make_unique(reader, name, stem);
    struct source_spec *source = add_source(reader, node);
    if (source) {
        source->name = name;
        source->path = path;
        source->encoding = encoding;
    }
    return source;
}
