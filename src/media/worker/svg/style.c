#include "media/worker/svg/style.h"

#include "media/worker/svg/css.h"
#include "media/worker/svg/tree.h"

#include <math.h>
#include <string.h>

#define DEFAULT_FONT_SIZE 12
#define FONT_SIZE_STEP 1.2

struct style {
    GHashTable *values; /* NULL while there are none */
    xmlNode *parent;
};

static void free_style(void *data) {
    struct style *style = data;
    g_clear_pointer(&style->values, g_hash_table_unref);
    g_free(style);
}

static void add_style(GPtrArray *styles, xmlNode *node) {
    node->_private = g_new0(struct style, 1);
    g_ptr_array_add(styles, node->_private);
}

static void put(xmlNode *node, const char *name, const char *value) {
    struct style *style = node->_private;
    if (!style)
        return;
    if (!style->values)
        style->values = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    g_hash_table_replace(style->values, g_strdup(name), g_strdup(value));
}

static void put_font(xmlNode *node, const char *value) {
    g_auto(GStrv) parts = g_regex_split_simple(
        "^(.*?)(?<![^ ])([0-9.]+(?:[a-z]{2,3}|%)|[a-z-]*(?:small|large|medium)[a-z]*)"
        "(?:\\s*/\\s*\\S+)?\\s+(.+)$",
        value, G_REGEX_DOTALL, 0);
    if (g_strv_length(parts) < 4)
        return;
    put(node, "font-size", parts[2]);
    put(node, "font-family", parts[3]);
    put(node, "font-style", "normal");
    put(node, "font-weight", "normal");
    g_auto(GStrv) words = css_split(parts[1], CSS_SPACE);
    for (char **word = words; *word; word++) {
        if (svg_word_in(*word, "italic oblique"))
            put(node, "font-style", *word);
        else if (svg_word_in(*word, "bold bolder lighter") || g_ascii_isdigit(**word))
            put(node, "font-weight", *word);
    }
}

static void store(xmlNode *node, const char *name, const char *value) {
    if (g_str_equal(name, "font"))
        put_font(node, value);
    put(node,
        g_str_equal(name, "background")             ? "background-color"
        : g_str_equal(name, "text-decoration-line") ? "text-decoration"
                                                    : name,
        value);
}

static void write_out(xmlNode *node, const char *name, const char *value) {
    const char *old = svg_get(node, "style");
    /* Twice, since librsvg refuses some properties when they are marked as important. */
    g_autofree char *style =
        g_strdup_printf("%s;%s:%s;%s:%s!important", old ? old : "", name, value, name, value);
    svg_set(node, "style", style);
}

void svg_style_set(xmlNode *node, const char *name, const char *value) {
    write_out(node, name, value);
    store(node, name, value);
}

static void apply(xmlNode *node, const GPtrArray *declarations, bool important,
                  GHashTable *conditional) {
    for (guint i = 0; i < declarations->len; i++) {
        const struct css_declaration *declaration = declarations->pdata[i];
        const char *name = declaration->name;
        /* Figma and others write a plain colour first, which librsvg then keeps. */
        if (declaration->is_important != important ||
            (css_calls(declaration->value, SVG_NEW_COLOURS) && svg_style_own(node, name)))
            continue;
        store(node, name, declaration->value);
        if (declaration->is_conditional)
            g_hash_table_insert(conditional, declaration->name, declaration->value);
        else
            g_hash_table_remove(conditional, name);
    }
}

static void cascade(xmlNode *node, const struct svg_sheet *sheet, GHashTable *conditional) {
    g_autoptr(GPtrArray) rules = svg_sheet_match(sheet, node);
    const char *text = svg_get(node, "style");
    g_autoptr(GPtrArray) own = css_declarations(text ? text : "");
    for (int important = 0; important < 2; important++) {
        for (guint i = 0; i < rules->len; i++)
            apply(node, ((struct svg_rule *)rules->pdata[i])->declarations, important, conditional);
        apply(node, own, important, conditional);
    }
    GHashTableIter each;
    g_hash_table_iter_init(&each, conditional);
    for (void *name = NULL, *value = NULL; g_hash_table_iter_next(&each, &name, &value);)
        write_out(node, name, value);
    g_hash_table_remove_all(conditional);
}

GPtrArray *svg_styles_create(xmlNode *root, const struct svg_sheet *sheet) {
    GPtrArray *styles = g_ptr_array_new_with_free_func(free_style);
    g_autoptr(GHashTable) conditional = g_hash_table_new(g_str_hash, g_str_equal);
    for (xmlNode *node = root; node; node = svg_next_element(root, node)) {
        add_style(styles, node);
        cascade(node, sheet, conditional);
    }
    return styles;
}

static void write_all_out(xmlNode *node) {
    g_autofree const char **names = svg_style_names(node);
    for (const char **name = names; *name; name++) {
        if (!g_str_equal(*name, "font"))
            write_out(node, *name, svg_style_declared(node, *name));
    }
}

void svg_style_copy(GPtrArray *styles, const xmlNode *original, xmlNode *copy) {
    add_style(styles, copy);
    g_autofree const char **names = svg_style_names(original);
    for (const char **name = names; *name; name++)
        put(copy, *name, svg_style_declared(original, *name));
    write_all_out(copy);
}

void svg_style_keep(xmlNode *node, const struct svg_sheet *sheet) {
    g_autoptr(GPtrArray) rules = svg_sheet_match(sheet, node);
    for (guint i = 0; i < rules->len; i++) {
        const GPtrArray *declarations = ((struct svg_rule *)rules->pdata[i])->declarations;
        for (guint j = 0; j < declarations->len; j++) {
            const char *name = ((struct css_declaration *)declarations->pdata[j])->name;
            if (!svg_style_declared(node, name))
                write_out(node, name,
                          svg_get(node, name)                   ? svg_get(node, name)
                          : g_str_equal(name, "font-size")      ? "100%"
                          : g_str_equal(name, "baseline-shift") ? "0"
                                                                : "inherit");
        }
    }
    write_all_out(node);
}

bool svg_style_exists(const xmlNode *node) {
    return node->_private != NULL;
}

xmlNode *svg_style_parent(const xmlNode *node) {
    const struct style *style = node->_private;
    if (style && style->parent)
        return style->parent;
    return node->parent && node->parent->type == XML_ELEMENT_NODE ? node->parent : NULL;
}

void svg_style_set_parent(xmlNode *node, xmlNode *parent) {
    ((struct style *)node->_private)->parent = parent;
}

const char **svg_style_names(const xmlNode *node) {
    const struct style *style = node->_private;
    if (!style || !style->values)
        return g_new0(const char *, 1);
    const char **names = (const char **)g_hash_table_get_keys_as_array(style->values, NULL);
    /* They must outlast a change of their values. */
    for (const char **name = names; *name; name++)
        *name = g_intern_string(*name);
    return names;
}

const char *svg_style_declared(const xmlNode *node, const char *name) {
    const struct style *style = node->_private;
    return style && style->values ? g_hash_table_lookup(style->values, name) : NULL;
}

const char *svg_style_own(const xmlNode *node, const char *name) {
    const char *value = svg_style_declared(node, name);
    return value ? value : svg_get(node, name);
}

const char *svg_style_inherited(const xmlNode *node, const char *name) {
    for (; node; node = svg_style_parent(node)) {
        const char *value = svg_style_own(node, name);
        if (value && !svg_word_in(value, "inherit unset"))
            return value;
    }
    return NULL;
}

bool svg_style_is_neutral(const char *value) {
    return !value || !*value || (css_length(value, 1, 1) == 0 && !strchr(value, ' ')) ||
           svg_word_in(value, "none normal auto baseline alphabetic initial inherit unset");
}

bool svg_style_is_displayed(const xmlNode *node) {
    while (node && !svg_word_in(svg_style_own(node, "display"), "none"))
        node = svg_style_parent(node);
    return node == NULL;
}

double svg_style_font_size(const xmlNode *node) {
    double scale = 1;
    for (; node; node = svg_style_parent(node)) {
        const char *value = svg_style_own(node, "font-size");
        double size = css_length(value, 1, 1);
        if (svg_word_in(value, "larger smaller"))
            scale *= *value == 'l' ? FONT_SIZE_STEP : 1 / FONT_SIZE_STEP;
        else if (size >= 0 && !isnan(css_length(value, NAN, NAN)))
            return scale * size;
        else if (size >= 0)
            scale *= size;
    }
    return scale * DEFAULT_FONT_SIZE;
}

double svg_style_viewport(const xmlNode *node, int axis) {
    for (node = svg_style_parent(node); node; node = svg_style_parent(node)) {
        if (!svg_is_any(node, "svg symbol"))
            continue;
        const char *box = svg_get(node, "viewBox");
        g_auto(GStrv) numbers = css_split(box ? box : "", CSS_SPACE ",");
        double size =
            css_length(g_strv_length(numbers) == 4 ? numbers[2 + axis]
                                                   : svg_get(node, axis == 0 ? "width" : "height"),
                       NAN, NAN);
        if (size > 0)
            return size;
    }
    return NAN;
}
