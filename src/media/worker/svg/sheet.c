#include "media/worker/svg/sheet.h"

#include "media/worker/svg/css.h"
#include "media/worker/svg/links.h"
#include "media/worker/svg/selector.h"
#include "media/worker/svg/tree.h"

#include <string.h>

#define MAX_DEPTH 8
#define MAX_IMPORTS 16
#define MAX_IMPORT_BYTES ((size_t)16 << 20)

struct reader {
    struct svg_sheet *sheet;
    const struct source_request *request;
    const char *link; /* of the file that is being read, or NULL */
    int depth, imports;
    bool is_conditional;
};

static void read_rules(struct reader *reader, const char *text);

static void free_rule(void *data) {
    struct svg_rule *rule = data;
    g_free(rule->selector);
    g_ptr_array_unref(rule->declarations);
    g_free(rule);
}

static void free_font_face(void *data) {
    struct svg_font_face *face = data;
    g_ptr_array_unref(face->declarations);
    g_free(face->sheet);
    g_free(face);
}

static void add_rule(const struct reader *reader, const char *selectors, const char *body) {
    struct svg_sheet *sheet = reader->sheet;
    g_autoptr(GPtrArray) declarations = css_declarations(body);
    bool is_conditional = reader->is_conditional || css_calls(selectors, "is where");
    for (guint i = 0; i < declarations->len; i++)
        ((struct css_declaration *)declarations->pdata[i])->is_conditional = is_conditional;
    if (*css_find(body, "{") || css_calls(selectors, "has"))
        source_warn(reader->request->context, "CSS rules inside other rules, and :has(), are "
                                              "ignored; write plain rules, one after another");
    if (strpbrk(selectors, "+~") || strstr(selectors, "-child") || strstr(selectors, "-of-type"))
        sheet->counts_siblings = true;
    g_auto(GStrv) list = css_split(selectors, ",");
    for (char **selector = list; *selector; selector++) {
        struct svg_rule *rule = g_new(struct svg_rule, 1);
        *rule = (struct svg_rule){.selector = g_strdup(*selector),
                                  .specificity = selector_specificity(*selector),
                                  .order = sheet->rules->len,
                                  .declarations = g_ptr_array_ref(declarations)};
        g_ptr_array_add(sheet->rules, rule);
        g_autofree char *key = selector_key(*selector);
        if (!g_hash_table_contains(sheet->by_key, key))
            g_hash_table_insert(sheet->by_key, g_strdup(key), g_ptr_array_new());
        g_ptr_array_add(g_hash_table_lookup(sheet->by_key, key), rule);
    }
}

static void import(struct reader *reader, const char *written) {
    if (!written || ++reader->imports > MAX_IMPORTS)
        return;
    g_autofree char *link = svg_link_join(reader->link, written);
    const char *fault = NULL;
    g_autoptr(GBytes) bytes = svg_link_read(link, reader->request->path, MAX_IMPORT_BYTES, &fault);
    /* Those on the web are nearly always for a font, which has its own warning. */
    if (!bytes && !strstr(link, "//fonts."))
        source_warn(reader->request->context, "the style sheet \"%.200s\" %s", link, fault);
    if (!bytes || g_bytes_get_size(bytes) == 0)
        return;
    g_autofree char *text =
        g_utf8_make_valid(g_bytes_get_data(bytes, NULL), (gssize)g_bytes_get_size(bytes));
    struct reader inner = *reader;
    inner.link = link;
    /* librsvg looks for every sheet beside the SVG. */
    inner.is_conditional = reader->is_conditional || !g_str_equal(link, written);
    read_rules(&inner, text + (g_str_has_prefix(text, "\xef\xbb\xbf") ? 3 : 0));
    reader->imports = inner.imports;
}

/* As on a screen in a light theme, with no pointer. */
static bool media_applies(const struct reader *reader, const char *query) {
    if (g_regex_match_simple("width|height|orientation|aspect-ratio", query, 0, 0))
        source_warn(reader->request->context,
                    "styles for some screen sizes only (@media) are ignored; remove the condition");
    return g_regex_match_simple("(^|,)(\\s|only|screen|all|and|\\(\\s*prefers-color-scheme\\s*:"
                                "\\s*light\\s*\\))*+(,|$)",
                                query, G_REGEX_CASELESS, 0);
}

static void read_at_rule(struct reader *reader, const char *head, const char *body) {
    size_t length = strcspn(head, CSS_SPACE "(\"'");
    g_autofree char *name = g_ascii_strdown(head, (gssize)length);
    const char *rest = head + length + strspn(head + length, CSS_SPACE);
    if (g_str_equal(name, "@font-face")) {
        struct svg_font_face *face = g_new(struct svg_font_face, 1);
        *face = (struct svg_font_face){.declarations = css_declarations(body),
                                       .sheet = g_strdup(reader->link)};
        g_ptr_array_add(reader->sheet->font_faces, face);
    } else if (g_str_equal(name, "@import")) {
        g_autofree char *link = css_url(rest);
        import(reader, link);
    } else if (g_str_equal(name, "@layer") ||
               (g_str_equal(name, "@supports") && !g_str_has_prefix(rest, "not")) ||
               (g_str_equal(name, "@media") && media_applies(reader, rest))) {
        bool was_conditional = reader->is_conditional;
        reader->is_conditional = true;
        read_rules(reader, body);
        reader->is_conditional = was_conditional;
    }
}

static void read_rules(struct reader *reader, const char *text) {
    if (reader->depth >= MAX_DEPTH)
        return;
    reader->depth++;
    g_autofree char *clean = css_without_comments(text);
    for (const char *at = clean + strspn(clean, CSS_SPACE); *at; at += strspn(at, CSS_SPACE)) {
        const char *open = css_find(at, *at == '@' ? "{;" : "{");
        const char *close = *open == '{' ? css_find(open + 1, "}") : open;
        g_autofree char *head = g_strndup(at, (size_t)(open - at));
        g_autofree char *body =
            close > open ? g_strndup(open + 1, (size_t)(close - open - 1)) : g_strdup("");
        if (*head == '@')
            read_at_rule(reader, head, body);
        else
            add_rule(reader, head, body);
        at = *close ? close + 1 : close;
    }
    reader->depth--;
}

static void read_element(struct reader *reader, xmlNode *style) {
    const char *media = svg_get(style, "media");
    if (media && !media_applies(reader, media) &&
        g_regex_match_simple("^(?!.*(not|,)).*(print|speech|dark)", media, G_REGEX_CASELESS, 0))
        xmlNodeSetContent(style, NULL);
    xmlChar *text = xmlNodeGetContent(style);
    if (text)
        read_rules(reader, (const char *)text);
    xmlFree(text);
}

struct svg_sheet *svg_sheet_read(xmlNode *root, const struct source_request *request) {
    struct svg_sheet *sheet = g_new(struct svg_sheet, 1);
    *sheet = (struct svg_sheet){.rules = g_ptr_array_new_with_free_func(free_rule),
                                .by_key = g_hash_table_new_full(g_str_hash, g_str_equal, g_free,
                                                                (GDestroyNotify)g_ptr_array_unref),
                                .font_faces = g_ptr_array_new_with_free_func(free_font_face)};
    struct reader reader = {.sheet = sheet, .request = request};
    for (const xmlNode *node = root->doc->children; node != root; node = node->next) {
        bool is_link = node->type == XML_PI_NODE && node->content &&
                       g_str_equal(svg_name(node), "xml-stylesheet");
        const char *href = is_link ? strstr((const char *)node->content, "href=") : NULL;
        g_autofree char *link = href ? css_url(href + strlen("href=")) : NULL;
        import(&reader, link);
    }
    for (xmlNode *node = root; node; node = svg_next_element(root, node)) {
        if (svg_is(node, "style"))
            read_element(&reader, node);
    }
    return sheet;
}

void svg_sheet_free(struct svg_sheet *sheet) {
    g_hash_table_unref(sheet->by_key);
    g_ptr_array_unref(sheet->rules);
    g_ptr_array_unref(sheet->font_faces);
    g_free(sheet);
}

static void add_matches(const struct svg_sheet *sheet, const char *prefix, const char *name,
                        xmlNode *node, GPtrArray *found) {
    g_autofree char *key = g_strconcat(prefix, name, NULL);
    const GPtrArray *rules = g_hash_table_lookup(sheet->by_key, key);
    for (guint i = 0; rules && i < rules->len; i++) {
        if (selector_matches(((struct svg_rule *)rules->pdata[i])->selector, node))
            g_ptr_array_add(found, rules->pdata[i]);
    }
}

static int compare_rules(const void *first, const void *second) {
    const struct svg_rule *a = *(struct svg_rule *const *)first;
    const struct svg_rule *b = *(struct svg_rule *const *)second;
    if (a->specificity != b->specificity)
        return a->specificity < b->specificity ? -1 : 1;
    return (a->order > b->order) - (a->order < b->order);
}

GPtrArray *svg_sheet_match(const struct svg_sheet *sheet, xmlNode *node) {
    GPtrArray *found = g_ptr_array_new();
    if (sheet->rules->len == 0)
        return found;
    add_matches(sheet, "", "", node, found);
    add_matches(sheet, "", svg_name(node), node, found);
    if (svg_get(node, "id"))
        add_matches(sheet, "#", svg_get(node, "id"), node, found);
    const char *classes = svg_get(node, "class");
    g_auto(GStrv) names = css_split(classes ? classes : "", CSS_SPACE);
    for (char **name = names; *name; name++)
        add_matches(sheet, ".", *name, node, found);
    g_ptr_array_sort(found, compare_rules);
    return found;
}
