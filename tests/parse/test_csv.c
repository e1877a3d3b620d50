#include "parse/fixtures.h"

#include <string.h>

static const struct data_options csv = {.name = "menu.csv"};

static void test_delimiters(void **state) {
    const char *tea = "[{Dish=Tea|Cost=4,50}]";
    check_parsed("Dish;Cost\nTea;4,50\n", csv, tea);
    check_parsed("Dish\tCost\rTea\t4,50\r", csv, tea);
    check_parsed("Dish, Cost\r\nTea, \"4,50\"", csv, tea);
    check_parsed("sep=|\r\nDish|Cost\r\nTea|4,50\r\n", csv, tea);
    check_parsed("Menu, winter\nDish;Cost\nTea;4,50\n", csv, tea);
    check_parsed("Day,Classes\nMon,a;b;c\nTue,d;e;f\n", csv,
                 "[{Day=Mon|Classes=a;b;c}{Day=Tue|Classes=d;e;f}]");
}

static void test_one_column(void **state) {
    check_parsed("Price\n4,50\n3,20\n", csv, "[{Price=4,50}{Price=3,20}]");
    check_parsed("Name\nSmith, Jo\nDoe, Al\n", csv, "[{Name=Smith, Jo}{Name=Doe, Al}]");
    check_parsed("Notice\nHello, all\nBye\n", csv, "[{Notice=Hello, all}{Notice=Bye}]");
    check_parsed("Notice\n\"Hello, all\"\n", csv, "[{Notice=Hello, all}]");
    check_parsed("Drinks\n\nItem\nTea\n", csv, "[{Item=Tea}]");
    check_parsed(",Notice,\n,Hello,\n", csv, "[{Notice=Hello}]");
}

static void test_headers(void **state) {
    check_parsed("Price list,,\nMain Street,Open late,\nItem,Price,Kcal\nTea,4.00,2\n", csv,
                 "[{Item=Tea|Price=4.00|Kcal=2}]");
    check_parsed("Cafe, Main Street\nDish,Price\nTea,4\n", csv, "[{Dish=Tea|Price=4}]");
    check_parsed("Classes,,\n,Mon,Tue\n9:00,Yoga,Spin\n", csv, "[{=9:00|Mon=Yoga|Tue=Spin}]");
    check_parsed("Key,Value\nName,Jo\n", csv, "[{Key=Name|Value=Jo}]");
    check_parsed("a,,a,b\n1,x,2,\n", csv, "[{a=1|=x|a=2|b=}]");
    check_parsed("Name,Price", csv, "[]");
    check_refused(",,\n,,\n", csv, "empty");
}

static void test_cells_stay_as_typed(void **state) {
    check_parsed("a,b,c\n007,\u00a0£4.50\u202f,=1+1\n", csv, "[{a=007|b=£4.50|c==1+1}]");
    check_parsed("a,b\n\"x\r\ny\",\"say \"\"hi\"\"\"\n", csv, "[{a=x\ny|b=say \"hi\"}]");
    check_parsed("a,b\n12\" pizza,9\n\"Big\" bun,3\n", csv,
                 "[{a=12\" pizza|b=9}{a=\"Big\" bun|b=3}]");
    check_parsed("a,b\nx\033[1m\ty,z\n\032", csv, "[{a=x y|b=z}]");
}

static void test_errors_name_the_row(void **state) {
    check_refused("Menu\r\n\r\nName,Price\r\n\"a\r\nb\",1\r\n\"Tea,2\r\nPie,3\r\n", csv,
                  "row 5: a cell starts with a quote");
    check_refused("Name,Price\n\"Tea,2\nPie,\"3\"\n", csv, "row 2: a cell starts with a quote");
    check_refused("sep=;\nName;Price\nTea;2;x\n", csv, "row 2: it has more cells");
    check_refused("Name,Note,Price\nTea,hot,2\nPie,sw", csv, "row 3: it is cut short");
    check_parsed("a,b\nx\ny", csv, "[{a=x|b=}{a=y|b=}]");
    check_parsed("a,b\nx,1\ny\n", csv, "[{a=x|b=1}{a=y|b=}]");
}

static void test_a_price_is_never_split(void **state) {
    static const char *const split[] = {
        "Name,Price\nTea,4,50\n",
        "Name,Price,\nTea,4,50\n",
        "Dish,Cost\nTea,4,50\nPie,3,20\n",
        "Dish,Cost,,\nTea,4,50,\n",
        "Name,Price,Tags\nTea,4,50\n",
        "Name,Price,Kcal\nTea,4,50,\n",
        "Name,Price,Notes\nTea,4,50\nPie,3.20,new\n",
        "Name,Price,Kcal\nTea,4,50\nPie,3\n",
        "Name,Price,Tags,Hidden\nTea,€4,50,vegan\n",
        "Name,Price,Notes\nTea,4,50 €\n",
        "Dish,Cost,Notes\nTea,4,50,\n",
        "Dish,Cost,Notes\nTea,4,50\nPie,3.20,new\n",

    };
    for (size_t i = 0; i < G_N_ELEMENTS(split); i++)
        check_refused(split[i], csv, "4,50");
    check_refused("Name,Price,Tags\nWine,£1,200\n", csv, "row 2: the comma in £1,200");
    check_parsed("Name,Price,Stock\nTea,4,50\n", csv, "[{Name=Tea|Price=4|Stock=50}]");
    check_parsed("Name,Price,Tags\nTea,\"4\",12\n", csv, "[{Name=Tea|Price=4|Tags=12}]");
    check_parsed("Item,Price S,Price L\nPie,8,12\n", csv, "[{Item=Pie|Price S=8|Price L=12}]");
    check_parsed("Floor,Room\n4,50\n3,closed\n", csv, "[{Floor=4|Room=50}{Floor=3|Room=closed}]");
}

static void test_limits(void **state) {
    g_autofree char *most = repeat("a,b\n", "x,y\n", 20000, ""),
                    *expected = repeat("[", "{a=x|b=y}", 20000, "]");
    check_parsed(most, csv, expected);
    g_autofree char *longer = g_strconcat(most, "x,y\n", NULL);
    check_refused(longer, csv, "row 20002: a table may have at most 20000 rows");
    g_autofree char *widest = repeat("a", ",a", 255, "\n"), *wider = repeat("a", ",a", 256, "\n");
    check_parsed(widest, csv, "[]");
    check_refused(wider, csv, "at most 256 columns");
    g_autofree char *padded = repeat("a,b", ",", 16000, "\nx,y\n");
    check_parsed(padded, csv, "[{a=x|b=y}]");
}

struct style {
    GRand *random;
    char delimiter;
    const char *line_end;
    bool quotes_all, has_spaces, pads_titles;
    int gap, trailing; /* where an empty column is, and how many end each row */
};

static void save_row(GString *file, const struct style *style, const char *const cells[3]) {
    for (int i = 0; i < 3 + style->trailing; i++) {
        if (i > 0)
            g_string_append_printf(file, "%c%s", style->delimiter, style->has_spaces ? " " : "");
        if (i == style->gap)
            g_string_append_c(file, style->delimiter);
        g_autoptr(GString) cell = g_string_new(i < 3 ? cells[i] : "");
        const char *quote =
            style->quotes_all || strchr(cell->str, style->delimiter) || strpbrk(cell->str, "\"\n")
                ? "\""
                : "";
        g_string_replace(cell, "\"", "\"\"", 0);
        g_string_append_printf(file, "%s%s%s%s", quote, cell->str,
                               g_rand_int_range(style->random, 0, 9) ? "" : "\u00a0", quote);
    }
    g_string_append(file, style->line_end);
    if (g_rand_int_range(style->random, 0, 5) == 0)
        g_string_append(file, style->line_end);
}

#define PICK(random, list) (list)[g_rand_int_range(random, 0, G_N_ELEMENTS(list))]

static void check_saved(GRand *random) {
    static const char *const headers[][3] = {{"Name", "Description", "Price"},
                                             {"Dish", "With", "Cost"}};
    static const char *const words[] = {"Tea",   "Fish, chips", "12\" pizza", "a; b; c",
                                        "Crème", "two\nlines",  "抹茶"};
    static const char *const prices[] = {"4,50", "£4.50", "3.2", "1.200,00 €", "7"};
    static const char *const titles[] = {"Menu", "Winter, 2026", "Price list"};
    static const char *const line_ends[] = {"\n", "\r\n", "\r"};
    struct style style = {.random = random};
    style.delimiter = ",;\t"[g_rand_int_range(random, 0, 3)];
    style.line_end = PICK(random, line_ends);
    style.quotes_all = g_rand_boolean(random);
    style.has_spaces = g_rand_boolean(random);
    style.pads_titles = g_rand_boolean(random);
    style.gap = g_rand_int_range(random, -3, 3);
    style.trailing = g_rand_int_range(random, 0, 3);
    g_autoptr(GString) file = g_string_new(g_rand_boolean(random) ? "\ufeff" : "");
    for (int left = g_rand_int_range(random, 0, 3); left > 0; left--) {
        const char *title[3] = {PICK(random, titles), "", ""};
        if (style.pads_titles)
            save_row(file, &style, title);
        else
            g_string_append_printf(file, "%s%s", title[0], style.line_end);
    }
    const char *const *header = PICK(random, headers);
    save_row(file, &style, header);
    g_autoptr(GString) expected = g_string_new("[");
    for (int left = g_rand_int_range(random, 2, 8); left > 0; left--) {
        const char *row[3];
        for (int i = 0; i < 3; i++) {
            row[i] = i < 2 ? PICK(random, words) : PICK(random, prices);
            g_string_append_printf(expected, "%c%s=%s", i ? '|' : '{', header[i], row[i]);
        }
        g_string_append_c(expected, '}');
        save_row(file, &style, row);
    }
    check_parsed(file->str, csv, g_string_append_c(expected, ']')->str);
}

static void test_any_way_of_saving_gives_the_same(void **state) {
    g_autoptr(GRand) random = g_rand_new_with_seed(17);
    for (int i = 0; i < 1000; i++)
        check_saved(random);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_delimiters),
        cmocka_unit_test(test_one_column),
        cmocka_unit_test(test_headers),
        cmocka_unit_test(test_cells_stay_as_typed),
        cmocka_unit_test(test_errors_name_the_row),
        cmocka_unit_test(test_a_price_is_never_split),
        cmocka_unit_test(test_limits),
        cmocka_unit_test(test_any_way_of_saving_gives_the_same),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
