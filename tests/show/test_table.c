#include "show/parse.h"

#include "base/rows.h"
#include "show/table_rows.h"

#define TUESDAY (INT64_C(1798545600) * USEC_PER_SEC)

/* Its columns as role:heading, and then its rows; or the error. It goes by way of a worker's form.
 */
static char *describe(const char *keys, const char *rows, const char *variable) {
    static const char *const roles[] = {
        "", "section:", "name:", "text:", "price:", "tags:", "sold"};
    g_autofree char *config = g_strdup_printf("slides: [{table: {source: m.csv, %s}}]", keys);
    struct show *show = parse_cleanly(config);
    g_autoptr(GHashTable) variables = variables_create();
    g_autoptr(GHashTable) datasets = datasets_create();
    g_hash_table_insert(variables, g_strdup(variable), g_strdup("yes"));
    g_hash_table_insert(datasets, g_strdup("m"), dataset_of_rows(DATA_CSV, rows));
    g_autoptr(Scope) scope = scope_create(variables, datasets);
    g_autoptr(GError) error = NULL;
    g_autoptr(Table) filled =
        table_fill(show->display.slides->items->table,
                   &(struct placeholder_values){.scope = scope, .wall_time = TUESDAY}, &error);
    show_unref(show);
    if (!filled)
        return g_strdup(error->message);
    g_autoptr(GBytes) packed = table_pack(filled);
    g_autoptr(Table) table = table_unpack(packed);
    GString *text = g_string_new(NULL);
    for (size_t k = 0; k < table->column_count; k++)
        g_string_append_printf(text, "%s%s%s", k ? "|" : "", roles[table->columns[k].role],
                               table->columns[k].heading);
    for (size_t i = 0; i < table->row_count * table->column_count; i++)
        g_string_append_printf(text, "%c%s", i % table->column_count ? '|' : '\n', table->cells[i]);
    return g_string_free(text, FALSE);
}

static void rows_and_columns_are_chosen(void **state) {
    static const char *const cases[][4] = {
        {"",
         "SECTION|Item|Price small|Notes|Sold "
         "out|hidden\nHot\n|Tea|4,50|x|FALSCH\n|Pie|1||x\n|Old|2|||1",
         "x", "section:SECTION|name:Item|price:small|sold\nHot|Tea|4,50|\nHot|Pie|1|1"},
        {"where: {meal: Lunch}", "section|name|meal\nA|Egg|breakfast\n|Soup|lunch, dinner\n|Air",
         "x", "section:section|name:name|sold\nA|Soup|"},
        {"where: {day: '${time:%A}'}, limit: 1", "name|day\nA|monday\nB|tuesday\nC|tuesday", "x",
         "name:name|sold\nB|"},
        {"columns: {Gericht: name, Preis: price Glas, Cost price: none}",
         "Gericht|Preis|Cost price\nWein|4|1", "x", "name:name|price:Glas|sold\nWein|4|"},
        {"columns: {name: Dish}", "Item|Dish|Price\n7|Tea|3", "x", "name:name|price:|sold\nTea|3|"},
        {"", "name\nCafe\u0301", "x", "name:name|sold\nCaf\u00e9|"},
        {"", "Time|Team|Score|Team|Score\n3|A|1|B|2", "x", "Time|Team|Score|Team|Score\n3|A|1|B|2"},
        {"", "Name|Size|Small|Cost price\nLatte|8 oz|3|1", "x",
         "name:Name|price:Small|sold\nLatte (8 oz)|3|"},
        {"currency: £", "Item|Price (£)\nStarters\nSoup|12\nMains\nPie|13,5", "x",
         "name:Item|price:|section:|sold\nSoup|12,00|Starters|\nPie|13,5|Mains|"},
        {"", "section|name\nPizza|Chicken\nCurry|Chicken", "m.Curry.Chicken.hidden",
         "section:section|name:name|sold\nPizza|Chicken|"},
        {"", "name\nPizza 1/2\nPizza 12", "m.Pizza 12.hidden", "name:name|sold\nPizza 1/2|"},
        {"where: {shops: 12}", "name|shops\nA|12, 14\nB|12,14", "x", "name:name|sold\nA|"},
        {"", "Drink|Price\nTea|3", "x", "name:Drink|price:|sold\nTea|3|"},
        {"", "Time|Name|Room\n9|Yoga|2", "x", "Time|Name|Room\n9|Yoga|2"},
        {"columns: [c, {a: First}]", "a|b|c|hidden\n1|2|3\n4|5|6|y", "x", "c|First\n3|1"},
        {"", "name|price\nFish & chips|9\nTea|3", "m.fish_chips.sold out",
         "name:name|price:|sold\nFish & chips|9|1\nTea|3|"},
        {"", "name|price\nPie|9\nTea|3", "m.Pie.hidden", "name:name|price:|sold\nTea|3|"},
        {"where: {mael: x}", "name|meal\nA|x", "x",
         "it has no column \"mael\"; its columns are: name, meal"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *text = describe(cases[i][0], cases[i][1], cases[i][2]);
        assert_string_equal(text, cases[i][3]);
    }
}

static void too_much_is_refused(void **state) {
    g_autoptr(GString) rows = g_string_new("name");
    for (int i = 0; i <= TABLE_MAX_ROWS; i++)
        g_string_append(rows, "\nTea");
    g_autofree char *many = describe("", rows->str, "x");
    assert_contains(many, "at most 2000 rows");
    g_string_printf(rows, "name\n%0*d", TABLE_MAX_CELL + 1, 0);
    g_autofree char *wide = describe("", rows->str, "x");
    assert_contains(wide, "has a cell of more than 2000 bytes");
}

static void slips_are_named(void **state) {
    assert_refused("{sources: {menu: m.csv}, slides: [{table: mneu}]}", "did you mean \"menu\"");
    assert_refused("slides: [{table: {title: Lunch}}]", "needs a source");
    assert_refused("slides: [{table: 'https://example.org/m.csv'}]", "under \"sources\"");
    assert_refused("{sources: {a: {url: 'ftp://example.org'}}, slides: []}", "https://");
    assert_refused("{sources: {a: {file: a.csv, encoding: ansi-ish}}, slides: []}", "windows-1252");
}

int main(void) {
    setenv("TZ", "UTC", 1);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(rows_and_columns_are_chosen),
        cmocka_unit_test(too_much_is_refused),
        cmocka_unit_test(slips_are_named),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
