#include "media/worker/svg/placeholders.h"

#include "media/worker/svg/tree.h"

#include <string.h>

/* An editor splits a text wherever it was kerned or restyled, even inside a placeholder. That then
 * belongs to the piece in which it begins. Returns where a piece from `start` to `end` really ends.
 */
static size_t end_of_piece(const char *whole, size_t start, size_t end) {
    for (const char *at = strstr(whole + start, "${"); at && at < whole + end;
         at = strstr(at, "${")) {
        at = strchr(at, '}');
        if (!at)
            break;
        end = MAX(end, (size_t)(at + 1 - whole));
    }
    return MAX(start, end);
}

/* XML has no way to write these, even escaped. */
static char *without_controls(const char *text) {
    GString *clean = g_string_new(NULL);
    for (; *text; text = g_utf8_next_char(text)) {
        gunichar character = g_utf8_get_char(text);
        bool barred = character < ' ' || character == 0xfffe || character == 0xffff;
        g_string_append_unichar(clean, barred && character != '\n' ? ' ' : character);
    }
    return g_string_free(clean, FALSE);
}

static void fill_element(xmlNode *text, const struct placeholder_values *values, GString *live) {
    g_autoptr(GPtrArray) pieces = svg_text_pieces(text);
    g_autoptr(GString) whole = g_string_new(NULL);
    for (guint i = 0; i < pieces->len; i++)
        g_string_append(whole, (const char *)((xmlNode *)pieces->pdata[i])->content);
    if (!strstr(whole->str, "${"))
        return;
    svg_set(text, SVG_LIVE_MARK, "");
    /* The brace closes any placeholder that was left open, which would swallow the next text's. */
    g_string_append_printf(live, "%s}\n", whole->str);
    size_t start = 0, written_end = 0;
    for (guint i = 0; i < pieces->len; i++) {
        xmlNode *piece = pieces->pdata[i];
        written_end += strlen((const char *)piece->content);
        size_t end = end_of_piece(whole->str, start, written_end);
        g_autofree char *own = g_strndup(whole->str + start, end - start);
        g_autofree char *expanded = placeholder_expand(own, values);
        g_autofree char *clean = without_controls(expanded);
        xmlNodeSetContent(piece, (const xmlChar *)clean);
        start = end;
    }
}

char *svg_fill_placeholders(xmlNode *root, const struct placeholder_values *values) {
    GString *live = g_string_new(NULL);
    for (xmlNode *node = root; node; node = svg_next(root, node, !svg_is(node, "text"))) {
        if (svg_is(node, "text"))
            fill_element(node, values, live);
    }
    return g_string_free(live, live->len == 0);
}
