#include "parse/data.h"
#include "unit.h"
#include "web/manage/csv_file.h"

static GBytes *rewrite(const char *old, const json_t *grid, bool quote_all) {
    g_autoptr(GBytes) bytes = g_bytes_new_static(old, strlen(old));
    g_autoptr(CsvFile) file = csv_file_read(bytes, "menu.csv", NULL, NULL);
    return csv_file_write(file, grid, quote_all, NULL);
}

static void check_written(const char *old, const char *cells, const char *expected) {
    json_auto_t *grid = json_loads(cells, 0, NULL);
    g_autoptr(GBytes) bytes = rewrite(old, grid, false);
    g_autofree char *text = g_strndup(g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes));
    assert_string_equal(text, expected);
}

static void test_the_form_of_a_file_is_kept(void **state) {
    const char *tea = "[[\"Name\", \"Price\"], [\"Tea\", \"4,50\"], [\"Bun\", \"2\"]]";
    check_written("", tea, "Name,Price\nTea,\"4,50\"\nBun,2\n");
    check_written("\ufeffsep=|\r\nWinter|\r\n\r\nName|Price\r\nA|1\r\n", tea,
                  "\ufeffsep=|\r\nWinter|\r\n\r\nName|Price\r\nTea|4,50\r\nBun|2\r\n");
    check_written("Name\tPrice\rA\t1", tea, "Name\tPrice\rTea\t4,50\rBun\t2\r");
    check_written("Name;Price\r\n\"A\nB\";1\r\n", tea, "Name;Price\r\nTea;4,50\r\nBun;2\r\n");
    check_written(";Name;;Price;\n;A;;1;\n;;;;\n;B;;2;\n", tea,
                  ";Name;;Price;\n;Tea;;4,50;\n;;;;\n;Bun;;2;\n");
    check_written("Name;Price\n\nBun;2\n", tea, "Name;Price\nTea;4,50\n\nBun;2\n");
    check_written("Name\nA\n", tea, "Name,Price\nTea,\"4,50\"\nBun,2\n");
}

static void test_no_cell_is_a_formula(void **state) {
    check_written(
        "", "[[\"=a\", \"@b\", \"+c\"], [\"-1.5\", \"-1+2\", \"'=1\"], [\"'t\", \"a;=1\", \"+2\"]]",
        "'=a,'@b,'+c\n-1.5,'-1+2,''=1\n't,\"a;=1\",+2\n");
}

static json_t *random_cell(GRand *random) {
    static const char *const pieces[] = {"=", "'", "\"", ",", ";",  "\t", "\n", "\r",
                                         " ", "-", "@",  "4", "50", "é",  "|",  "x"};
    g_autoptr(GString) text = g_string_new(NULL);
    for (int count = g_rand_int_range(random, 0, 5); count > 0; count--)
        g_string_append(text, pieces[g_rand_int_range(random, 0, G_N_ELEMENTS(pieces))]);
    return json_string(text->str);
}

static void test_any_cells_are_read_back(void **state) {
    static const char *const forms[] = {"Name,Price,Tags\n", "Menu;;\r\nName;Price;Tags\r\n",
                                        "\ufeffName\t\tPrice\tTags\r"};
    g_autoptr(GRand) random = g_rand_new_with_seed(18);
    json_auto_t *columns = json_pack("[s, s, s]", "Name", "Price", "Tags");
    for (int round = 0; round < 300; round++) {
        json_auto_t *rows = json_array();
        for (int i = 0; i < 4; i++)
            json_array_append_new(rows, json_pack("[o, o, o]", random_cell(random),
                                                  random_cell(random), random_cell(random)));
        json_auto_t *grid = grid_from_request(columns, rows, NULL);
        g_autoptr(GBytes) bytes = rewrite(forms[round % 3], grid, true);
        g_autoptr(Dataset) dataset =
            data_parse(bytes, &(struct data_options){.name = "a.csv"}, NULL);
        assert_non_null(dataset);
        size_t row = 0;
        value_foreach(dataset, VALUE_ROOT, record) {
            size_t column = 0;
            row++;
            value_foreach(dataset, record, cell) {
                assert_string_equal(value_text(dataset, cell), grid_cell(grid, row, column++));
            }
            assert_int_equal(column, 3);
        }
        assert_int_equal(row + 1, json_array_size(grid));
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_the_form_of_a_file_is_kept),
        cmocka_unit_test(test_no_cell_is_a_formula),
        cmocka_unit_test(test_any_cells_are_read_back),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
