#include "unit.h"

#include "base/columns.h"
#include "base/placeholder.h"
#include "base/rows.h"

static struct dataset *weather(void) {
    g_autoptr(DatasetBuilder) builder = dataset_builder_create(DATA_JSON);
    dataset_open(builder, VALUE_RECORD, NULL);
    dataset_open(builder, VALUE_RECORD, "current");
    dataset_add(builder, "temperature", "11.50");
    dataset_add(builder, "pm25", "1");
    dataset_add(builder, "pm2.5", "2");
    dataset_close(builder);
    dataset_open(builder, VALUE_LIST, "days");
    for (int i = 0; i < 2; i++) {
        dataset_open(builder, VALUE_RECORD, NULL);
        dataset_add(builder, "high", i == 0 ? "1" : "0");
        dataset_close(builder);
    }
    dataset_close(builder);
    dataset_close(builder);
    return dataset_builder_finish(builder, USEC_NEVER, NULL);
}

static struct scope *scope_with(const char *name, const char *value) {
    g_autoptr(GHashTable) variables = variables_create();
    g_autoptr(GHashTable) datasets = datasets_create();
    g_hash_table_insert(variables, g_strdup(name), g_strdup(value));
    g_hash_table_insert(datasets, g_strdup("menu"),
                        dataset_of_rows(DATA_CSV,
                                        "Section|Item|Price|Hidden\nCoffee|Flat white|3,80\n"
                                        "|No. 5|${x}\n|Secret|9|yes\n|Price|1"));
    g_hash_table_insert(datasets, g_strdup("rooms"),
                        dataset_of_rows(DATA_CSV, "room|host\n1|Sales\n0|Legal"));
    g_hash_table_insert(datasets, g_strdup("weather"), weather());
    g_hash_table_insert(datasets, g_strdup("gone"), NULL);
    return scope_create(variables, datasets);
}

static void assert_expansions(const char *const (*cases)[2], size_t count,
                              const struct placeholder_values *values) {
    for (size_t i = 0; i < count; i++) {
        g_autofree char *text = placeholder_expand(cases[i][0], values);
        assert_string_equal(text, cases[i][1]);
    }
}

static void names_reach_into_sources(void **state) {
    static const char *const cases[][2] = {
        {"${menu.Flat white.price}", "3,80"},
        {"${Menu.flat_white.PRICE}", "3,80"},
        {"${menu.No. 5.price}", "${x}"},
        {"${menu.price}", "3,80  •  ${x}  •  1"},
        {"${menu.Price.price}", "1"},
        {"${menu}", "Flat white  •  No. 5  •  Price"},
        {"${rooms.0} ${rooms.1.host}", "Legal Sales"},
        {"${weather.current.temperature} °C", "11.50 °C"},
        {"${weather.current.temperature:round} ${rooms.0:round}", "12 Legal"},
        {"${weather.current.pm25} ${weather.current.pm2.5}", "1 2"},
        {"${weather.days.0.high} ${weather.days.high}", "1 1  •  0"},
        {"${menu.Tea.price}${weather.days.2.high}${gone.x}", ""},
    };
    g_autoptr(Scope) scope = scope_with("x", "never");
    assert_expansions(cases, G_N_ELEMENTS(cases), &(struct placeholder_values){.scope = scope});
    assert_true(scope_is_true(scope, "menu"));
    assert_false(scope_is_true(scope, "gone"));
}

static void a_variable_outranks_a_cell_however_it_is_spelt(void **state) {
    g_autoptr(Scope) scope = scope_with("menu.flat-white.Price", "2");
    assert_string_equal(scope_lookup(scope, "menu.Flat white.price"), "2");
    assert_true(variable_check_name("menu.Fish & chips.sold out", NULL));
    assert_false(variable_check_name("sold out", NULL));
}

static void a_column_is_cut_between_its_cells(void **state) {
    g_autoptr(GString) rows = g_string_new("title");
    for (int i = 0; i < 1000; i++)
        g_string_append(rows, "\nÉté à l'étranger");
    g_autoptr(GHashTable) datasets = datasets_create();
    g_hash_table_insert(datasets, g_strdup("news"), dataset_of_rows(DATA_FEED, rows->str));
    g_autoptr(Scope) scope = scope_create(NULL, datasets);
    const char *text = scope_lookup(scope, "news.title");
    assert_in_range(strlen(text), VARIABLE_MAX_VALUE - 30, VARIABLE_MAX_VALUE);
    assert_true(g_str_has_suffix(text, "étranger"));
}

static void a_caption_leaves_out_what_it_lacks(void **state) {
    static const char *const cases[][2] = {
        {"${photo.title} — ${photo.place}", "Dunes"},
        {"${photo.place} — ${photo.title}", "Dunes"},
        {"${photo.title} by ${photo.author}, ${photo.date:%Y}", "Dunes, 2019"},
        {"${photo.title} (${photo.place})", "Dunes"},
        {"© ${photo.author}", ""},
        {"${photo.place}\n${photo.date}\nBy ${photo.author}", "7 March 2019"},
        {"Now ${gone.temperature} °C", ""},
        {"Price: ${unset}, ${unset}", "Price: , "},
        {"${photo.description}", "mine"},
    };
    struct photo photo = {{[PHOTO_TITLE] = g_strdup("Dunes"),
                           [PHOTO_DESCRIPTION] = g_strdup("its own"),
                           [PHOTO_TAKEN] = g_strdup("2019-03-07T18:00:00")}};
    g_autoptr(Scope) scope = scope_with("photo.description", "mine");
    assert_expansions(cases, G_N_ELEMENTS(cases),
                      &(struct placeholder_values){.scope = scope, .photo = &photo});
    photo_finish(&photo);
}

static void a_price_column_gives_its_size(void **state) {
    static const char *const cases[][2] = {{"PRICE", ""},
                                           {"price small", "small"},
                                           {"Price (12 oz)", "12 oz"},
                                           {"price_large", "large"},
                                           {"Glass price", "Glass"},
                                           {"Price (£)", "£"}};
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *size = NULL;
        assert_int_equal(column_role_of(cases[i][0], &size), ROLE_PRICE);
        assert_string_equal(size, cases[i][1]);
    }
    assert_int_equal(column_role_of("Priceless", NULL), ROLE_PLAIN);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(names_reach_into_sources),
        cmocka_unit_test(a_variable_outranks_a_cell_however_it_is_spelt),
        cmocka_unit_test(a_column_is_cut_between_its_cells),
        cmocka_unit_test(a_caption_leaves_out_what_it_lacks),
        cmocka_unit_test(a_price_column_gives_its_size),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
