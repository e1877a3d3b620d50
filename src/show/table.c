#include "show/table.h"

/* The theme, whether it is over a picture, the texts, the colours, the size, columns and cells. */
#define PACKED_TYPE "(ubamaya(bu)(ud)a(us)as)"

struct table *table_create(const struct table_style *style, bool is_over_picture) {
    struct table *table = g_new(struct table, 1);
    *table = (struct table){.style = *style,
                            .is_over_picture = is_over_picture,
                            .columns = g_new0(struct table_column, TABLE_MAX_COLUMNS + 1)};
    for (int i = 0; i < TABLE_TEXT_COUNT; i++)
        table->style.texts[i] = g_strdup(style->texts[i]);
    return table;
}

void table_destroy(struct table *table) {
    for (int i = 0; i < TABLE_TEXT_COUNT; i++)
        g_free(table->style.texts[i]);
    for (size_t i = 0; i < table->column_count; i++)
        g_free(table->columns[i].heading);
    g_free(table->columns);
    g_strfreev(table->cells);
    g_free(table->left_out);
    g_free(table);
}

#define COLOURS(style)                                                                             \
    {&(style)->color, &(style)->heading_color, &(style)->accent, &(style)->background}

GBytes *table_pack(const struct table *table) {
    const struct table_style *style = &table->style;
    const struct colour *colours[] = COLOURS(style);
    GVariantBuilder texts = G_VARIANT_BUILDER_INIT(G_VARIANT_TYPE("amay"));
    GVariantBuilder paints = G_VARIANT_BUILDER_INIT(G_VARIANT_TYPE("a(bu)"));
    GVariantBuilder columns = G_VARIANT_BUILDER_INIT(G_VARIANT_TYPE("a(us)"));
    for (int i = 0; i < TABLE_TEXT_COUNT; i++)
        g_variant_builder_add(&texts, "m@ay",
                              style->texts[i] ? g_variant_new_bytestring(style->texts[i]) : NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(colours); i++)
        g_variant_builder_add(&paints, "(bu)", colours[i]->set, colours[i]->argb);
    for (size_t i = 0; i < table->column_count; i++)
        g_variant_builder_add(&columns, "(us)", table->columns[i].role, table->columns[i].heading);
    g_autoptr(GVariant) packed = g_variant_ref_sink(
        g_variant_new("(ubamaya(bu)(ud)a(us)@as)", style->theme, table->is_over_picture, &texts,
                      &paints, style->size.unit, style->size.value, &columns,
                      g_variant_new_strv((const char *const *)table->cells,
                                         (gssize)(table->row_count * table->column_count))));
    return g_variant_get_data_as_bytes(packed);
}

struct table *table_unpack(GBytes *bytes) {
    g_autoptr(GVariant) packed =
        g_variant_ref_sink(g_variant_new_from_bytes(G_VARIANT_TYPE(PACKED_TYPE), bytes, TRUE));
    g_autoptr(GVariantIter) texts = NULL;
    g_autoptr(GVariantIter) paints = NULL;
    g_autoptr(GVariantIter) columns = NULL;
    g_autoptr(Table) table = table_create(&(struct table_style){0}, false);
    struct table_style *style = &table->style;
    gboolean flag = FALSE;
    g_variant_get(packed, "(ubamaya(bu)(ud)a(us)^as)", &style->theme, &flag, &texts, &paints,
                  &style->size.unit, &style->size.value, &columns, &table->cells);
    table->is_over_picture = flag;
    for (int i = 0; i < TABLE_TEXT_COUNT; i++) {
        g_autoptr(GVariant) text = NULL;
        if (g_variant_iter_next(texts, "m@ay", &text) && text)
            style->texts[i] = g_variant_dup_bytestring(text, NULL);
    }
    struct colour *colours[] = COLOURS(style);
    for (size_t i = 0; i < G_N_ELEMENTS(colours); i++)
        colours[i]->set = g_variant_iter_next(paints, "(bu)", &flag, &colours[i]->argb) && flag;
    for (struct table_column *column = table->columns;
         table->column_count <= TABLE_MAX_COLUMNS &&
         g_variant_iter_next(columns, "(us)", &column->role, &column->heading);
         column++)
        table->column_count++;
    table->row_count = g_strv_length(table->cells) / MAX(1, table->column_count);
    return style->theme <= THEME_DINER ? g_steal_pointer(&table) : NULL;
}

char *table_live_text(const struct table_spec *spec) {
    GString *text = g_string_new(NULL);
    for (int i = 0; i <= TABLE_LAST_LIVE_TEXT; i++)
        g_string_append_printf(text, "%s\n", spec->style.texts[i] ? spec->style.texts[i] : "");
    for (size_t i = 0; i < spec->where.count; i++) {
        for (char **value = spec->where.items[i].values; *value; value++)
            g_string_append_printf(text, "%s=%s\n", spec->where.items[i].name, *value);
    }
    return g_string_free(text, FALSE);
}

static bool same_style(const struct table_style *a, const struct table_style *b) {
    const struct colour *first[] = COLOURS(a), *second[] = COLOURS(b);
    bool same =
        a->theme == b->theme && a->size.unit == b->size.unit && a->size.value == b->size.value;
    for (size_t i = 0; i < G_N_ELEMENTS(first); i++)
        same = same && first[i]->set == second[i]->set && first[i]->argb == second[i]->argb;
    for (int i = 0; i < TABLE_TEXT_COUNT; i++)
        same = same && g_strcmp0(a->texts[i], b->texts[i]) == 0;
    return same;
}

bool table_spec_equal(const struct table_spec *a, const struct table_spec *b) {
    if (a == b || !a || !b)
        return a == b;
    g_autofree char *first = table_live_text(a);
    g_autofree char *second = table_live_text(b);
    bool same = g_str_equal(a->source, b->source) && g_str_equal(first, second) &&
                same_style(&a->style, &b->style) && a->limit == b->limit &&
                a->spans_days == b->spans_days && a->is_slide == b->is_slide &&
                a->is_whole_slide == b->is_whole_slide && a->lists_columns == b->lists_columns &&
                a->column_count == b->column_count;
    for (size_t i = 0; same && i < a->column_count; i++)
        same = g_str_equal(a->columns[i].header, b->columns[i].header) &&
               g_str_equal(a->columns[i].meaning, b->columns[i].meaning);
    return same;
}
