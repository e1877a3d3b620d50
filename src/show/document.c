#include "show/document.h"

#include "base/file_format.h"
#include "show/listing.h"

#include <string.h>

static struct config_file *latest_file(const struct reader *reader) {
    return reader->files->pdata[reader->files->len - 1];
}

static struct place mark_place(const struct reader *reader, yaml_mark_t mark) {
    return (struct place){(int)mark.line + 1, (int)mark.column + 1, latest_file(reader)->name};
}

static bool check_encoding(struct reader *reader, const char *text, size_t length) {
    const char *bad = NULL;
    if (g_utf8_validate_len(text, length, &bad))
        return true;
    if (!file_format_is_text(text, length)) {
        reader_report(reader, SEVERITY_ERROR, (struct place){.file = latest_file(reader)->name},
                      "not a config, and %s", file_format_refusal(FORMAT_UNKNOWN));
        return false;
    }
    yaml_mark_t mark = {0};
    for (const char *at = text; at < bad; at = g_utf8_next_char(at)) {
        mark.line += *at == '\n';
        mark.column = *at == '\n' ? 0 : mark.column + 1;
    }
    reader_report(reader, SEVERITY_ERROR, mark_place(reader, mark),
                  "this file is not UTF-8 text; save it with the encoding UTF-8");
    return false;
}

static const char *hint_for(const char *line, const char *problem) {
    if (memchr(line, '\t', strspn(line, " \t-")))
        return "; this line is indented with a tab, and YAML takes only spaces";
    if (g_str_has_prefix(line, "```"))
        return "; remove the ``` lines that were copied with the config";
    if (strstr(line, "\u201c") || strstr(line, "\u201d"))
        return "; this line has curly quotes, and YAML takes straight ones";
    if (strstr(line, "${") || strstr(problem, "mapping values"))
        return "; check the indentation, and put quotes around a text with \": \" or \"${\" in it";
    return strstr(line, " #") ? "; a # starts a comment, so put a colour in quotes" : "";
}

static void report_syntax(struct reader *reader, const yaml_parser_t *parser) {
    const struct config_file *file = latest_file(reader);
    /* It hides a key, which YAML notices only on the next line. */
    for (size_t i = 0; i <= parser->problem_mark.line && i < file->line_count; i++) {
        const char *line = file->lines[i], *space = strstr(line, "\u00a0");
        if (space && (space == line + strspn(line, " -") || space[-1] == ':')) {
            struct place place = {(int)i + 1, (int)g_utf8_pointer_to_offset(line, space) + 1,
                                  file->name};
            reader_report(reader, SEVERITY_ERROR, place,
                          "this is a non-breaking space, where a plain one belongs");
            return;
        }
    }
    const char *problem = parser->problem ? parser->problem : "out of memory";
    size_t count = file->line_count;
    const char *hint = "";
    if (parser->problem_mark.line < count)
        hint = hint_for(file->lines[parser->problem_mark.line], problem);
    if (!*hint && parser->context && parser->context_mark.line < count)
        hint = hint_for(file->lines[parser->context_mark.line], problem);
    reader_report(reader, SEVERITY_ERROR, mark_place(reader, parser->problem_mark), "%s%s%s%s",
                  problem, parser->context ? " " : "", parser->context ? parser->context : "",
                  hint);
}

/* How much there would be with every alias written out, found before any of it is built. */
struct size_count {
    GHashTable *sizes; /* of finished anchors */
    struct {
        char *anchor;
        size_t values_before;
    } open[CONFIG_MAX_DEPTH];
    int depth, documents;
    size_t values;
};

/* libyaml looks anchors up in a list. */
#define MAX_ANCHORS 1000

static void note_anchor(struct size_count *size_count, char *anchor, size_t size) {
    if (anchor)
        g_hash_table_insert(size_count->sizes, anchor, GSIZE_TO_POINTER(size));
}

static const char *count_event(struct size_count *size_count, const yaml_event_t *event) {
    size_t size = 0;
    switch (event->type) {
    case YAML_DOCUMENT_START_EVENT:
        size_count->documents++;
        break;
    case YAML_SCALAR_EVENT:
        if (size_count->documents > 1 && event->data.scalar.length > 0)
            return "a second document starts above this line; remove the ---";
        size = 1 + (event->data.scalar.length / 64);
        note_anchor(size_count, g_strdup((char *)event->data.scalar.anchor), size);
        break;
    case YAML_ALIAS_EVENT:
        size = GPOINTER_TO_SIZE(g_hash_table_lookup(size_count->sizes, event->data.alias.anchor));
        if (size == 0)
            return "this alias names no finished anchor; a text that starts with * needs quotes";
        break;
    case YAML_SEQUENCE_START_EVENT:
    case YAML_MAPPING_START_EVENT:
        if (size_count->depth == CONFIG_MAX_DEPTH)
            return "nested more than " G_STRINGIFY(CONFIG_MAX_DEPTH) " levels deep";
        /* Both kinds of event begin with the anchor. */
        size_count->open[size_count->depth].anchor =
            g_strdup((char *)event->data.mapping_start.anchor);
        size_count->open[size_count->depth++].values_before = size_count->values++;
        break;
    case YAML_SEQUENCE_END_EVENT:
    case YAML_MAPPING_END_EVENT:
        g_assert(size_count->depth > 0); /* libyaml ends only what it began */
        size_count->depth--;
        note_anchor(size_count, size_count->open[size_count->depth].anchor,
                    size_count->values - size_count->open[size_count->depth].values_before);
        break;
    default:
        break;
    }
    size_count->values += size;
    if (g_hash_table_size(size_count->sizes) > MAX_ANCHORS)
        return "more than " G_STRINGIFY(MAX_ANCHORS) " anchors";
    return size_count->values > CONFIG_MAX_VALUES
               ? "more than " G_STRINGIFY(CONFIG_MAX_VALUES) " values, with aliases written out"
               : NULL;
}

static bool check_size(struct reader *reader, yaml_parser_t *parser) {
    g_autoptr(GHashTable) sizes = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    struct size_count size_count = {.sizes = sizes};
    bool valid = true;
    for (bool ended = false; !ended && valid;) {
        yaml_event_t event;
        if (!yaml_parser_parse(parser, &event)) {
            report_syntax(reader, parser);
            valid = false;
            break;
        }
        const char *excess = count_event(&size_count, &event);
        if (excess)
            reader_report(reader, SEVERITY_ERROR, mark_place(reader, event.start_mark), "%s",
                          excess);
        valid = !excess;
        ended = event.type == YAML_STREAM_END_EVENT;
        yaml_event_delete(&event);
    }
    while (size_count.depth > 0)
        g_free(size_count.open[--size_count.depth].anchor);
    return valid;
}

static bool load_document(struct reader *reader, yaml_parser_t *parser) {
    struct config_file *file = latest_file(reader);
    if (!yaml_parser_load(parser, &file->document)) {
        report_syntax(reader, parser);
        return false;
    }
    for (yaml_node_t *node = file->document.nodes.start; node < file->document.nodes.top; node++)
        node->end_mark.index = GPOINTER_TO_SIZE(file);
    return true;
}

static bool with_parser(struct reader *reader, const char *text,
                        bool (*use)(struct reader *, yaml_parser_t *)) {
    yaml_parser_t parser;
    yaml_parser_initialize(&parser);
    yaml_parser_set_input_string(&parser, (const unsigned char *)text, strlen(text));
    bool done = use(reader, &parser);
    yaml_parser_delete(&parser);
    return done;
}

static gboolean join_surrogates(const GMatchInfo *match, GString *result, void *unused) {
    g_autofree char *escape = g_match_info_fetch(match, 0);
    if (escape[1] == 'u')
        g_string_append_printf(result, "\\U%08lx",
                               0x10000 + ((strtoul(escape + 2, NULL, 16) & 0x3ff) << 10) +
                                   (strtoul(escape + 8, NULL, 16) & 0x3ff));
    else
        g_string_append(result, escape);
    return FALSE;
}

/* JSON escapes an emoji as two halves, which is the one thing in it that libyaml refuses. */
static char *as_yaml(const char *text) {
    if (text[strspn(text, " \t\r\n")] != '{')
        return g_strdup(text);
    g_autoptr(GRegex) escapes =
        g_regex_new("\\\\(\\\\|u[dD][89abAB][[:xdigit:]]{2}\\\\u[dD][c-fC-F][[:xdigit:]]{2})",
                    G_REGEX_RAW, 0, NULL);
    return g_regex_replace_eval(escapes, text, -1, 0, 0, join_surrogates, NULL, NULL);
}

yaml_node_t *document_open(struct reader *reader, const char *path, const char *text,
                           size_t length) {
    struct config_file *file = g_new0(struct config_file, 1);
    file->name = reader->files->len > 0 ? g_intern_string(path) : NULL;
    file->folder = g_path_get_dirname(path);
    g_ptr_array_add(reader->files, file);
    if (length > CONFIG_MAX_BYTES) {
        reader_report(reader, SEVERITY_ERROR, (struct place){.file = file->name},
                      "a config may be at most 4 MiB");
        return NULL;
    }
    if (!check_encoding(reader, text, length))
        return NULL;
    g_autofree char *whole = g_strndup(text, length);
    const char *start = g_str_has_prefix(whole, "\ufeff") ? whole + strlen("\ufeff") : whole;
    file->lines = g_regex_split_simple("\\r\\n?|\\n", start, G_REGEX_RAW, 0);
    file->line_count = g_strv_length(file->lines);
    g_autofree char *yaml = as_yaml(start);
    bool loaded = with_parser(reader, yaml, check_size) && with_parser(reader, yaml, load_document);
    return loaded ? yaml_document_get_root_node(&file->document) : NULL;
}

void document_close(void *data) {
    struct config_file *file = data;
    yaml_document_delete(&file->document);
    g_strfreev(file->lines);
    g_free(file->folder);
    g_free(file);
}
