#include "media/worker/svg/text_places.h"

#include "media/worker/svg/css.h"
#include "media/worker/svg/placeholders.h"
#include "media/worker/svg/style.h"
#include "media/worker/svg/text_font.h"
#include "media/worker/svg/tree.h"

#include <math.h>
#include <pango/pango.h>
#include <string.h>

enum { X, Y, DX, DY, PLACE_COUNT };
static const char *const place_names[] = {"x", "y", "dx", "dy"};

struct letter {
    gunichar character;
    xmlNode *piece;
    /* As they were written, and the elements that they were written on. */
    const char *places[PLACE_COUNT];
    const xmlNode *owners[PLACE_COUNT];
    double extra[2]; /* added to dx and dy */
    bool begins_run;
};

/* An element's lists, and how many letters have taken from them. */
struct lists {
    GStrv values[PLACE_COUNT];
    guint lengths[PLACE_COUNT], used;
};

static void free_lists(void *data) {
    for (int i = 0; i < PLACE_COUNT; i++)
        g_strfreev(((struct lists *)data)->values[i]);
    g_free(data);
}

bool svg_text_is_right_to_left(const char *text) {
    for (; *text; text = g_utf8_next_char(text)) {
        GUnicodeScript script = g_unichar_get_script(g_utf8_get_char(text));
        if (script == G_UNICODE_SCRIPT_ARABIC || script == G_UNICODE_SCRIPT_HEBREW ||
            script == G_UNICODE_SCRIPT_SYRIAC || script == G_UNICODE_SCRIPT_THAANA ||
            script == G_UNICODE_SCRIPT_NKO)
            return true;
    }
    return false;
}

bool svg_text_is_vertical(const xmlNode *node) {
    return svg_word_in(svg_style_inherited(node, "writing-mode"),
                       "tb tb-rl vertical-rl vertical-lr sideways-rl sideways-lr");
}

/* Those have their own warnings, and places that mean something else. */
static bool is_left_alone(xmlNode *text) {
    xmlNode *node = text;
    while (node && !svg_is_any(node, "textPath tref"))
        node = svg_next_element(text, node);
    return node || svg_text_is_vertical(text);
}

static void add_letters(GArray *letters, xmlNode *piece, bool *ends_in_spare_space) {
    const xmlNode *parent = piece->parent;
    bool keeps_space =
        xmlNodeGetSpacePreserve(parent) == 1 ||
        svg_word_in(svg_style_inherited(parent, "white-space"), "pre pre-wrap break-spaces");
    const char *change = svg_style_inherited(parent, "text-transform");
    const char *content = (const char *)piece->content;
    g_autofree char *text = svg_word_in(change, "uppercase")   ? g_utf8_strup(content, -1)
                            : svg_word_in(change, "lowercase") ? g_utf8_strdown(content, -1)
                                                               : g_strdup(content);
    for (const char *at = text; *at; at = g_utf8_next_char(at)) {
        bool is_space = g_ascii_isspace(*at);
        bool begins_word = letters->len == 0 ||
                           g_array_index(letters, struct letter, letters->len - 1).character == ' ';
        if (is_space && !keeps_space && begins_word)
            continue;
        struct letter letter = {.character = is_space ? ' ' : g_utf8_get_char(at), .piece = piece};
        if (begins_word && svg_word_in(change, "capitalize"))
            letter.character = g_unichar_totitle(letter.character);
        g_array_append_val(letters, letter);
        *ends_in_spare_space = is_space && !keeps_space;
    }
}

static struct lists *lists_of(GHashTable *all, xmlNode *node, bool first_only) {
    struct lists *lists = g_hash_table_lookup(all, node);
    if (lists)
        return lists;
    lists = g_new0(struct lists, 1);
    for (int i = 0; i < PLACE_COUNT; i++) {
        const char *text = svg_is(node, "a") ? NULL : svg_get(node, place_names[i]);
        lists->values[i] = css_split(text ? text : "", CSS_SPACE ",");
        lists->lengths[i] = MIN(g_strv_length(lists->values[i]), first_only ? 1 : G_MAXUINT);
    }
    g_hash_table_insert(all, node, lists);
    return lists;
}

/* The innermost element that has a value for a letter decides. The places in a live text were
 * made for the letters of its placeholder, so only the first of each list counts. */
static void take_places(struct letter *letter, const xmlNode *text, GHashTable *all) {
    for (xmlNode *node = letter->piece->parent; node != text->parent; node = node->parent) {
        struct lists *lists = lists_of(all, node, svg_get(text, SVG_LIVE_MARK) != NULL);
        for (int i = 0; i < PLACE_COUNT; i++) {
            if (letter->places[i] || lists->used >= lists->lengths[i])
                continue;
            const char *value = lists->values[i][lists->used];
            letter->places[i] = i >= DX && svg_style_is_neutral(value) ? "" : value;
            letter->owners[i] = node;
        }
        lists->used++;
    }
    for (int i = DX; i < PLACE_COUNT; i++)
        letter->places[i] = letter->places[i] && *letter->places[i] ? letter->places[i] : NULL;
}

static double baseline_of(const xmlNode *parent, const xmlNode *text) {
    const char *baseline = svg_style_own(parent, "alignment-baseline");
    if (svg_word_in(baseline, "inherit"))
        baseline = svg_style_inherited(parent, "alignment-baseline");
    if (svg_style_is_neutral(baseline) && !svg_word_in(baseline, "alphabetic"))
        baseline = svg_style_inherited(parent, "dominant-baseline");
    if (svg_word_in(baseline, "no-change") && parent != text)
        baseline = svg_style_inherited(parent->parent, "dominant-baseline");
    double down = svg_font_baseline(parent, baseline);
    for (const xmlNode *node = parent; node != text->parent; node = node->parent) {
        const char *shift = svg_style_own(node, "baseline-shift");
        double size = svg_style_font_size(node), length = css_length(shift, size, size);
        if (svg_word_in(shift, "sub super"))
            down += svg_font_height(node) / (g_str_equal(shift, "sub") ? 2 : -2);
        else if (!isnan(length))
            down -= length;
    }
    return down;
}

static double spacing_of(const xmlNode *node, const char *name) {
    double size = svg_style_font_size(node);
    double spacing = css_length(svg_style_inherited(node, name), size, size);
    return isnan(spacing) ? 0 : spacing;
}

/* librsvg lays each run out alone, so what belongs between two is lost. */
static void add_gap(struct letter *letter, const struct letter *before) {
    const xmlNode *left = before->piece->parent, *right = letter->piece->parent;
    if (before->character == ' ')
        letter->extra[X] = spacing_of(left, "word-spacing");
    letter->begins_run = letter->begins_run || letter->extra[X] != 0;
    if (letter->places[X])
        letter->extra[X] = 0;
    else if (letter->begins_run)
        letter->extra[X] += spacing_of(left, "letter-spacing") +
                            (letter->places[Y] ? 0
                                               : svg_font_kerning(left, before->character, right,
                                                                  letter->character));
}

static void find_runs(GArray *letters, const xmlNode *text, const char *whole) {
    g_autofree PangoLogAttr *breaks = g_new0(PangoLogAttr, letters->len + 1);
    pango_get_log_attrs(whole, -1, -1, pango_language_get_default(), breaks, (int)letters->len + 1);
    double baseline = 0, applied = 0;
    for (guint i = 0; i < letters->len; i++) {
        struct letter *letter = &g_array_index(letters, struct letter, i);
        bool begins_piece = i == 0 || letter->piece != letter[-1].piece;
        if (begins_piece)
            baseline = baseline_of(letter->piece->parent, text);
        /* An accent stays with its letter. */
        if (!breaks[i].is_cursor_position && !begins_piece)
            continue;
        letter->begins_run = begins_piece;
        for (int place = 0; place < PLACE_COUNT; place++)
            letter->begins_run = letter->begins_run || letter->places[place];
        letter->extra[Y] = baseline - (letter->places[Y] ? 0 : applied);
        applied = baseline;
        if (i > 0)
            add_gap(letter, letter - 1);
    }
}

static void write_place(xmlNode *span, const struct letter *letter, int place) {
    const char *value = letter->places[place];
    double extra = place >= DX ? letter->extra[place - DX] : 0;
    double size = value ? svg_style_font_size(letter->owners[place]) : 0;
    double length = css_length(value, size, svg_style_viewport(span, place % 2));
    /* As it was written if that is right, since a `use` may give it another font size. */
    if (extra == 0 && (isnan(length) || size == svg_style_font_size(span->parent)))
        svg_set(span, place_names[place], value);
    else
        svg_set_number(span, place_names[place], extra + (isnan(length) ? 0 : length));
}

static char *decoration_of(const xmlNode *node) {
    static const char *const lines[] = {"underline", "overline", "line-through"};
    GString *all = g_string_new(NULL);
    for (; node; node = svg_style_parent(node)) {
        const char *value = svg_style_own(node, "text-decoration");
        for (size_t i = 0; value && i < G_N_ELEMENTS(lines); i++) {
            if (strstr(value, lines[i]) && !strstr(all->str, lines[i]))
                g_string_append_printf(all, " %s", lines[i]);
        }
    }
    return g_string_free(all, all->len == 0);
}

/* No rule was meant for a span that is made here, and it changes what ":first-child" means. */
static void style_spans(xmlNode *text, const struct svg_sheet *sheet) {
    for (xmlNode *node = text; (node = svg_next_element(text, node));) {
        bool is_new = !svg_style_exists(node);
        if (is_new || sheet->counts_siblings)
            svg_style_keep(node, sheet);
        g_autofree char *decoration = is_new ? decoration_of(node->parent) : NULL;
        if (decoration)
            svg_style_set(node, "text-decoration", decoration);
    }
}

static void write_run(const struct letter *letter, const char *run, bool is_last) {
    xmlNode *piece = letter->piece;
    xmlNode *span = xmlNewDocNode(piece->doc, piece->parent->ns, (const xmlChar *)"tspan", NULL);
    xmlAddPrevSibling(piece, span);
    for (int place = 0; place < PLACE_COUNT; place++)
        write_place(span, letter, place);
    g_autofree char *decoration = decoration_of(piece->parent);
    if (!span->properties && !decoration && is_last) {
        xmlUnlinkNode(span);
        xmlFreeNode(span);
        xmlNodeSetContent(piece, (const xmlChar *)run);
        return;
    }
    xmlAddChild(span, xmlNewDocText(piece->doc, (const xmlChar *)run));
}

static void write_runs(GArray *letters) {
    const struct letter *all = (struct letter *)(void *)letters->data;
    for (guint start = 0, end = 0; start < letters->len; start = end) {
        g_autoptr(GString) run = g_string_new(NULL);
        do
            g_string_append_unichar(run, all[end++].character);
        while (end < letters->len && !all[end].begins_run);
        bool is_last = end == letters->len || all[end].piece != all[start].piece;
        write_run(&all[start], run->str, is_last);
    }
}

static void clear_places(xmlNode *text) {
    for (xmlNode *node = text; node; node = svg_next_element(text, node)) {
        for (int place = 0; place < PLACE_COUNT; place++)
            svg_set(node, place_names[place], NULL);
        xmlNodeSetSpacePreserve(node, 1);
        if (svg_style_inherited(node, "baseline-shift"))
            svg_style_set(node, "baseline-shift", "0");
        if (svg_style_inherited(node, "dominant-baseline"))
            svg_style_set(node, "dominant-baseline", "auto");
    }
    /* librsvg adds up those of the groups too, which a browser ignores. */
    for (xmlNode *node = svg_style_parent(text); node; node = svg_style_parent(node)) {
        if (!svg_style_is_neutral(svg_style_own(node, "baseline-shift")))
            svg_style_set(node, "baseline-shift", "0");
    }
}

/* Whether a line is in several runs, which librsvg would put in the order of the file. */
static bool has_split_line(const GArray *letters) {
    for (guint i = 1; i < letters->len; i++) {
        const struct letter *letter = &g_array_index(letters, struct letter, i);
        bool begins_line = letter->places[X] && letter->piece != letter[-1].piece;
        bool is_gap = letter->character == ' ' && (i + 1 == letters->len || letter[1].places[X]);
        if (letter->begins_run && !begins_line && !is_gap)
            return true;
    }
    return false;
}

bool svg_text_place(xmlNode *text, const struct svg_sheet *sheet) {
    if (is_left_alone(text))
        return true;
    g_autoptr(GPtrArray) pieces = svg_text_pieces(text);
    g_autoptr(GArray) letters = g_array_new(FALSE, FALSE, sizeof(struct letter));
    bool ends_in_spare_space = false;
    for (guint i = 0; i < pieces->len; i++) {
        if (svg_style_is_displayed(((xmlNode *)pieces->pdata[i])->parent))
            add_letters(letters, pieces->pdata[i], &ends_in_spare_space);
    }
    if (ends_in_spare_space)
        g_array_set_size(letters, letters->len - 1);
    if (letters->len == 0)
        return true;
    g_autoptr(GHashTable) lists = g_hash_table_new_full(NULL, NULL, NULL, free_lists);
    g_autoptr(GString) whole = g_string_new(NULL);
    for (guint i = 0; i < letters->len; i++) {
        take_places(&g_array_index(letters, struct letter, i), text, lists);
        g_string_append_unichar(whole, g_array_index(letters, struct letter, i).character);
    }
    find_runs(letters, text, whole->str);
    if (svg_text_is_right_to_left(whole->str) && has_split_line(letters))
        return false;
    for (guint i = 0; i < pieces->len; i++)
        xmlNodeSetContent(pieces->pdata[i], (const xmlChar *)"");
    clear_places(text);
    write_runs(letters);
    style_spans(text, sheet);
    return true;
}
