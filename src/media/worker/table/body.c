#include "media/worker/table/body.h"

#include <math.h>

/* In proportion to a name. */
#define HEADING_SIZE 1.2
#define UNDERLINE 0.3
#define BANNER_PADDING 0.06
#define BANNER_INSET 0.42
#define BELOW_HEADING 0.3

int table_find_role(const struct table *table, enum column_role role) {
    for (size_t i = 0; i < table->column_count; i++)
        if (table->columns[i].role == role)
            return (int)i;
    return -1;
}

static int compare_entries(const void *first, const void *second) {
    const struct entry *a = first, *b = second;
    return a->section != b->section ? a->section - b->section : a->row - b->row;
}

void body_init(struct body *body, const struct table *table, const struct theme *theme,
               struct typesetter *typesetter) {
    *body = (struct body){.table = table,
                          .theme = theme,
                          .typesetter = typesetter,
                          .entries = g_new0(struct entry, table->row_count + 1),
                          .count = (int)table->row_count,
                          .sections = g_new0(const struct phrase *, table->row_count + 1)};
    int section = table_find_role(table, ROLE_SECTION);
    int sold_out = table_find_role(table, ROLE_SOLD_OUT);
    g_autoptr(GHashTable) numbers = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (int row = 0; row < body->count; row++) {
        const char *name = section < 0 ? "" : table_cell(table, row, section);
        g_autofree char *key = g_strstrip(g_utf8_casefold(name, -1));
        int number = GPOINTER_TO_INT(g_hash_table_lookup(numbers, key));
        if (number == 0) {
            body->sections[body->section_count] = phrase_get(typesetter, FACE_HEADING, name);
            number = ++body->section_count;
            g_hash_table_insert(numbers, g_steal_pointer(&key), GINT_TO_POINTER(number));
        }
        body->entries[row] =
            (struct entry){row, number - 1, sold_out >= 0 && *table_cell(table, row, sold_out)};
    }
    qsort(body->entries, body->count, sizeof *body->entries, compare_entries);
}

void body_destroy(struct body *body) {
    body->kind->finish(body);
    g_free(body->entries);
    g_free(body->sections);
    g_free(body);
}

double body_inset(const struct body *body, double size) {
    return body->theme->has_banners ? BANNER_INSET * size : 0;
}

double body_write_heading(const struct body *body, int section, const struct pen *pen,
                          const struct paragraph *labels, int label_count) {
    if (!body->sections[section] && label_count == 0)
        return 0;
    double em = pen->size, inset = body_inset(body, em);
    double end = label_count > 0 ? labels[0].x - (0.3 * em) : pen->width - inset;
    struct paragraph name = {body->sections[section], .x = inset, .width = end - inset,
                             .size = HEADING_SIZE * em, .ink = INK_HEADING};
    name.align = body->is_centred ? 0.5 : 0;
    /* One that shrinks a little to stay on a line keeps its baseline, level with its neighbours. */
    double baseline = paragraph_ascent(name);
    double below = name.phrase ? name.phrase->descent * name.size : 0;
    if (name.phrase && name.phrase->width * name.size * 0.8 < name.width)
        name.size = MIN(name.size, name.width / MAX(name.phrase->width, 0.1));
    paragraph_keep_words(&name);
    struct extent extent = paragraph_measure(name);
    baseline = MAX(baseline, extent.last_baseline);
    for (int i = 0; i < label_count; i++) {
        struct extent label = paragraph_measure(labels[i]);
        baseline = MAX(baseline, label.last_baseline);
        below = MAX(below, label.height - label.last_baseline);
    }

    bool has_banner = body->theme->has_banners;
    baseline += has_banner ? BANNER_PADDING * em : 0;
    double bottom = baseline + below + ((has_banner ? BANNER_PADDING : UNDERLINE) * em);
    double top = has_banner ? 0 : baseline + below;
    pen_add(pen, (struct layout_box){has_banner ? BOX_BANNER : BOX_UNDERLINE,
                                     {0, top, pen->width, bottom - top},
                                     .size = em});
    name.y = baseline - extent.last_baseline;
    pen_write(pen, name);
    for (int i = 0; i < label_count; i++) {
        struct paragraph label = labels[i];
        label.y = baseline - paragraph_measure(label).last_baseline;
        pen_write(pen, label);
    }
    return bottom + ((BELOW_HEADING + (has_banner ? 0.12 : 0)) * em);
}
