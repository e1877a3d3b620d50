#include "unit.h"

#include "base/random.h"
#include "media/worker/canvas.h"
#include "media/worker/table/board.h"
#include "media/worker/table/cells.h"
#include "media/worker/table/layout.h"

#include <math.h>

#define SLACK 1e-3
#define THEME_COUNT (THEME_DINER + 1)
#define PICK(seed, array) (array)[random_between((seed), 0, G_N_ELEMENTS(array) - 1)]

static const struct load_context full_hd = {.view = {.width = 1920, .height = 1080}};
static const struct load_context zone = {.view = {.screen_side = 1080}};

#ifdef __SANITIZE_ADDRESS__
#include <sanitizer/lsan_interface.h>

/* fontconfig holds its memory by offsets, which the leak checker cannot follow. */
const char *__lsan_default_suppressions(void) {
    return "leak:libfontconfig";
}
#endif

static void prices_keep_their_characters(void **state) {
    static const char *const cases[][3] = {
        {"4.5", NULL, "4.5"},
        {"4.5", "", "4.5"},
        {"4.5", "£", "£4.50"},
        {"4,5", "# €", "4,50 €"},
        {" 4,50 ", "# €", "4,50 €"},
        {"12", "£", "£12"},
        {"1,250", "¥", "¥1,250"},
        {"1.250,5", "€#,-", "€1.250,50,-"},
        {"£4.5", "£", "£4.5"},
        {"from 3", "£", "from 3"},
        {"4/6", "£", "4/6"},
        {"4.", "£", "4."},
        {"market price", "£", "market price"},
        {"", "£", ""},
        {"3", "%s#", "%s3"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *price = cell_format_price(cases[i][0], cases[i][1]);
        assert_string_equal(price, cases[i][2]);
    }
}

static void tags_split_between_codes_and_not_within_phrases(void **state) {
    static const char *const cases[][2] = {
        {"V, GF;N/ VG", "V|GF|N|VG"},
        {"V  GF", "V|GF"},
        {"v gf", "v|gf"},
        {"1 3 7", "1|3|7"},
        {"no egg", "no egg"},
        {"gluten free, V,,V", "gluten free|V"},
        {"小麦、卵", "小麦|卵"},
        {" ", ""},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(GPtrArray) tags = g_ptr_array_new_with_free_func(g_free);
        cell_split_tags(cases[i][0], tags);
        g_ptr_array_add(tags, NULL);
        g_autofree char *joined = g_strjoinv("|", (char **)tags->pdata);
        assert_string_equal(joined, cases[i][1]);
    }
}

static void text_is_legible_on_any_background(void **state) {
    uint64_t seed = 1;
    for (int i = 0; i < 500; i++) {
        uint32_t ground = (uint32_t)random_next(&seed) | 0xff000000;
        struct theme theme = theme_resolve(
            &(struct table_style){.theme = i % THEME_COUNT, .background = {true, ground}});
        for (int ink = INK_TEXT; ink <= INK_TAG; ink++)
            assert_true(ink_contrast(theme.inks[ink], ground) >= 4.5);
    }
}

static void columns_break_between_sections_and_pages_fill_evenly(void **state) {
    struct flow_row rows[22];
    for (int i = 0; i < 22; i++)
        rows[i] = (struct flow_row){.height = 10, .section = i >= 6, .heading = 10};
    struct flow flow = {rows, 14, .height = 110, .columns = 2};
    int count = 0;
    g_autofree int *at_section = flow_break(&flow, &count);
    assert_int_equal(count, 2);
    assert_int_equal(at_section[1], 6);

    flow = (struct flow){rows + 6, 16, .height = 80, .columns = 2};
    g_autofree int *even = flow_break(&flow, &count);
    assert_int_equal(count, 4);
    assert_memory_equal(even, ((int[]){0, 4, 8, 12, 16}), 5 * sizeof(int));
}

/* Ordinary, or with `is_awkward` sometimes far too long, unbroken or in another script. */
static char *make_words(uint64_t *seed, int most, bool is_awkward) {
    static const char *const plain[] = {"Tea",     "soup", "Crème", "with",
                                        "toasted", "<b>",  "&",     "42"};
    static const char *const odd[] = {"שקשוקה",
                                      "بالطحينة",
                                      "醤油ラーメンと餃子",
                                      "a\nb",
                                      "🌶",
                                      "Z̴͑͗̈́a͎͙̙l",
                                      "Donaudampfschifffahrtsgesellschaftskapitänsmützenschnitzel"};
    GString *text = g_string_new(NULL);
    bool is_endless = is_awkward && random_between(seed, 0, 40) == 0;
    for (int i = is_endless ? 90 : random_between(seed, 1, most); i > 0; i--)
        g_string_append_printf(text, "%s ",
                               is_awkward && random_between(seed, 0, 5) == 0 ? PICK(seed, odd)
                                                                             : PICK(seed, plain));
    return g_string_free(text, FALSE);
}

static char *make_cell(uint64_t *seed, enum column_role role, bool is_first, bool is_awkward) {
    static const char *const prices[] = {"", "3", "4.5", "12,50", "4/6", "market price"};
    static const char *const tags[] = {"", "", "V", "V GF", "gluten free, nuts, celery, mustard"};
    if (role == ROLE_SOLD_OUT)
        return g_strdup(random_between(seed, 0, 4) ? "" : "1");
    if (role == ROLE_NAME || is_first)
        return make_words(seed, 4, is_awkward);
    if (random_between(seed, 0, 4) == 0)
        return g_strdup("");
    if (role == ROLE_DESCRIPTION || role == ROLE_PLAIN ||
        (is_awkward && random_between(seed, 0, 30) == 0))
        return make_words(seed, role == ROLE_DESCRIPTION ? 14 : 2, is_awkward);
    if (role == ROLE_SECTION)
        return g_strdup_printf("Section %d", random_between(seed, 1, 4));
    return g_strdup(role == ROLE_PRICE ? PICK(seed, prices) : PICK(seed, tags));
}

static struct table make_table(uint64_t seed, int rows, bool is_grid, bool is_awkward) {
    static const enum column_role others[] = {ROLE_SECTION, ROLE_DESCRIPTION, ROLE_PRICE,
                                              ROLE_PRICE,   ROLE_PRICE,       ROLE_TAGS,
                                              ROLE_PLAIN,   ROLE_SOLD_OUT};
    struct table table = {.style.theme = random_between(&seed, 0, THEME_COUNT - 1),
                          .row_count = rows,
                          .columns = g_new0(struct table_column, TABLE_MAX_COLUMNS)};
    table.columns[table.column_count++].role = is_grid ? ROLE_PLAIN : ROLE_NAME;
    for (size_t i = 0; i < G_N_ELEMENTS(others); i++)
        if (others[i] == ROLE_SOLD_OUT || random_between(&seed, 0, 2))
            table.columns[table.column_count++].role = others[i];
    for (size_t i = 0; i < table.column_count; i++)
        table.columns[i].heading = make_words(&seed, 1, is_awkward);
    table.cells = g_new0(char *, (rows * table.column_count) + 1);
    for (size_t i = 0; i < rows * table.column_count; i++)
        table.cells[i] = make_cell(&seed, table.columns[i % table.column_count].role,
                                   i % table.column_count == 0, is_awkward);
    for (int text = TABLE_TITLE; text <= TABLE_EMPTY; text++)
        if (random_between(&seed, 0, 2))
            table.style.texts[text] = make_words(&seed, 4, is_awkward);
    return table;
}

static void finish_table(struct table *table) {
    for (size_t i = 0; i < table->column_count; i++)
        g_free(table->columns[i].heading);
    for (int text = 0; text < TABLE_TEXT_COUNT; text++)
        g_free(table->style.texts[text]);
    g_free(table->columns);
    g_strfreev(table->cells);
}

static bool overlap(struct area a, struct area b) {
    return MIN(a.x + a.width, b.x + b.width) - MAX(a.x, b.x) > SLACK &&
           MIN(a.y + a.height, b.y + b.height) - MAX(a.y, b.y) > SLACK;
}

static void check_geometry(const struct layout *layout, const GArray *boxes, int seed) {
    for (guint i = 0; i < boxes->len; i++) {
        const struct layout_box *a = &g_array_index(boxes, struct layout_box, i);
        if (!(a->area.x >= 0 && a->area.y >= 0 && a->area.width >= 0 && a->area.height >= 0 &&
              a->area.x + a->area.width <= layout->width &&
              a->area.y + a->area.height <= layout->height))
            fail_msg("seed %d: a box of kind %d leaves the board", seed, a->kind);
        for (guint j = 0; j < i; j++) {
            const struct layout_box *b = &g_array_index(boxes, struct layout_box, j);
            bool is_on_banner = b->kind == BOX_BANNER && a->kind == BOX_TEXT && a->row == NO_ROW;
            if (!is_on_banner && overlap(a->area, b->area))
                fail_msg("seed %d: boxes of kinds %d and %d, inks %d and %d, overlap", seed,
                         a->kind, b->kind, a->ink, b->ink);
        }
    }
}

static int count_letters(const char *text, int start, int end) {
    int count = 0;
    text = g_utf8_offset_to_pointer(text, start);
    for (int i = start; i < end && *text; i++, text = g_utf8_next_char(text))
        count += !g_ascii_isspace(*text);
    return count;
}

/* Returns the size of the smallest name. */
static double check_pages(const struct layout *layout, const struct table *table, int seed) {
    int *letters = g_new0(int, table->row_count + 1);
    double smallest = INFINITY;
    for (int page = 0; page < layout->pages; page++) {
        g_autoptr(GArray) boxes = layout_page(layout, page);
        check_geometry(layout, boxes, seed);
        bool has_row = false;
        for (guint i = 0; i < boxes->len; i++) {
            const struct layout_box *box = &g_array_index(boxes, struct layout_box, i);
            if (!box->is_name)
                continue;
            letters[box->row] += count_letters(box->phrase->text, box->line.start, box->line.end);
            smallest = MIN(smallest, box->size);
            has_row = true;
        }
        assert_int_equal(has_row, table->row_count > 0);
    }
    for (size_t row = 0; row < table->row_count; row++)
        assert_int_equal(letters[row], count_letters(table_cell(table, row, 0), 0, INT_MAX));
    g_free(letters);
    return smallest;
}

static void any_table_is_placed_whole_in_any_space_without_overlap(void **state) {
    static const int sides[] = {1, 90, 200, 400, 700, 1080, 1080, 1920, 1920, 5760};
    for (int i = 0; i < 150; i++) {
        uint64_t seed = i;
        struct table table = make_table(i, random_between(&seed, 0, 30), i % 4 == 0, true);
        if (i % 7 == 0)
            table.style.size = (struct length){LENGTH_PIXELS, random_between(&seed, 0, 300)};
        int width = PICK(&seed, sides), height = PICK(&seed, sides);
        struct layout *layout =
            layout_create(&table, width, height, random_between(&seed, 0, 2) * 1.5, &zone);
        check_pages(layout, &table, i);
        layout_destroy(layout);
        finish_table(&table);
    }
}

static void names_keep_the_least_size_at_any_resolution(void **state) {
    for (int i = 0; i < 24; i++) {
        uint64_t seed = i;
        struct table table = make_table(i, i ? random_between(&seed, 1, 90) : 600, false, false);
        double least = i % 3 == 2 ? 43.2 : 32;
        if (i % 3 == 2)
            table.style.size = (struct length){LENGTH_PERCENT, 4};
        int width = i % 2 ? 1920 : 1080, height = i % 2 ? 1080 : 1920;
        struct layout *layout = layout_create(&table, width, height, 0, &full_hd);
        assert_true(check_pages(layout, &table, i) >= least - SLACK);
        struct load_context small = {.view = {.width = width * 2 / 3, .height = height * 2 / 3}};
        struct layout *other =
            layout_create(&table, small.view.width, small.view.height, 0, &small);
        assert_int_equal(other->pages, layout->pages);
        assert_float_equal(other->columns.size, layout->columns.size, SLACK);
        layout_destroy(other);
        layout_destroy(layout);
        finish_table(&table);
    }
}

static GArray *find_names(const struct table *table) {
    struct layout *layout = layout_create(table, 1920, 1080, 0, &full_hd);
    g_autoptr(GArray) boxes = layout_page(layout, layout->pages - 1);
    GArray *names = g_array_new(FALSE, FALSE, sizeof(struct area));
    for (guint i = 0; i < boxes->len; i++) {
        const struct layout_box *box = &g_array_index(boxes, struct layout_box, i);
        if (!box->is_name)
            continue;
        assert_int_equal(box->is_struck,
                         *table_cell(table, box->row, table->column_count - 1) != 0);
        g_array_append_val(names, box->area);
    }
    layout_destroy(layout);
    return names;
}

static void selling_out_moves_no_name(void **state) {
    for (int i = 0; i < 12; i++) {
        struct table table = make_table(i, 25, false, false);
        g_autoptr(GArray) before = find_names(&table);
        for (size_t row = 1; row <= table.row_count; row++) {
            char **cell = &table.cells[(row * table.column_count) - 1];
            g_free(*cell);
            *cell = g_strdup("1");
        }
        g_autoptr(GArray) after = find_names(&table);
        assert_int_equal(after->len, before->len);
        for (guint j = 0; j < after->len; j++)
            assert_float_equal(g_array_index(after, struct area, j).y,
                               g_array_index(before, struct area, j).y, SLACK);
        finish_table(&table);
    }
}

/* Of a section, a name and a price, row by row. */
static struct table make_menu(const char *cells) {
    struct table table = {.column_count = 3,
                          .columns = g_new0(struct table_column, 3),
                          .cells = g_strsplit(cells, "|", -1)};
    table.row_count = g_strv_length(table.cells) / 3;
    table.columns[0] = (struct table_column){ROLE_SECTION, g_strdup("")};
    table.columns[1] = (struct table_column){ROLE_NAME, g_strdup("")};
    table.columns[2] = (struct table_column){ROLE_PRICE, g_strdup("")};
    return table;
}

static void a_section_is_grouped_and_headed_on_each_page(void **state) {
    struct table table = make_menu("Hot|Tea|1|Cold|Juice|2|Hot|Mocha|3|hot|Chai|4");
    table.style.theme = THEME_CLEAN;
    table.style.size = (struct length){LENGTH_PIXELS, 60};
    struct layout *layout = layout_create(&table, 600, 260, 0, &zone);
    g_autoptr(GString) read = g_string_new(NULL);
    for (int page = 0; page < layout->pages; page++) {
        g_autoptr(GArray) boxes = layout_page(layout, page);
        for (guint i = 0; i < boxes->len; i++)
            if (g_array_index(boxes, struct layout_box, i).phrase)
                g_string_append_printf(read, "%s ",
                                       g_array_index(boxes, struct layout_box, i).phrase->text);
    }
    assert_string_equal(read->str, "Hot Tea 1 Hot Mocha 3 Hot Chai 4 Cold Juice 2 ");
    layout_destroy(layout);
    finish_table(&table);
}

static void prices_line_up_on_the_side_that_most_names_end_on(void **state) {
    static const char *const menus[] = {"|Tea|1||Mocha|12.50||קפה|3", "|תה|1||Mocha|12.50||קפה|3"};
    for (int is_mirrored = 0; is_mirrored < 2; is_mirrored++) {
        struct table table = make_menu(menus[is_mirrored]);
        struct layout *layout = layout_create(&table, 1080, 1920, 0, &zone);
        g_autoptr(GArray) boxes = layout_page(layout, 0);
        double edge = 0;
        int prices = 0;
        for (guint i = 0; i < boxes->len; i++) {
            const struct layout_box *box = &g_array_index(boxes, struct layout_box, i);
            if (box->ink != INK_PRICE)
                continue;
            double outer = box->area.x + (is_mirrored ? 0 : box->area.width);
            edge = prices++ == 0 ? outer : edge;
            assert_float_equal(outer, edge, SLACK);
        }
        assert_int_equal(prices, 3);
        assert_int_equal(edge < 540, is_mirrored);
        layout_destroy(layout);
        finish_table(&table);
    }
}

static void draw_crop(const struct artwork *artwork, struct rect crop, struct image *image) {
    assert_true(canvas_create(image, crop.width, crop.height, 4, 0, NULL));
    assert_true(artwork->draw(artwork, crop, image, NULL));
}

/* cairo rounds the edge of a shape that it clips a little differently. With 1.18, so does the faint
 * last column of a line of text that the crop cuts. Anything that moved would change far more. */
static void assert_crop_matches(const struct image *part, const struct image *whole,
                                struct rect crop) {
    int worst = 0, unlike = 0;
    for (int y = 0; y < crop.height; y++) {
        for (int x = 0; x < 4 * crop.width; x++) {
            int difference = abs(image_at(part, 0, y)[x] - image_at(whole, crop.x, crop.y + y)[x]);
            worst = MAX(worst, difference);
            unlike += difference > 4;
        }
    }
    assert_in_range(worst, 0, 64);
    assert_in_range(unlike, 0, 24);
}

static void a_crop_matches_the_whole_and_only_a_panel_is_seen_through(void **state) {
    const struct load_context context = {.view = {.width = 640, .height = 360}};
    const struct rect crop = {211, 7, 429, 290};
    for (int i = 0; i < 2 * THEME_COUNT; i++) {
        struct table table = make_table(i, 12, false, false);
        table.style.theme = i % THEME_COUNT;
        table.is_over_picture = i >= THEME_COUNT;
        struct board_request request = {&table, .width = 640, .height = 360, .page = 7,
                                        .context = &context};
        struct artwork artwork;
        int pages = 0, opaque = 0;
        assert_true(board_make(&artwork, &request, &pages, NULL));
        scoped_image whole = {0};
        scoped_image part = {0};
        draw_crop(&artwork, (struct rect){0, 0, 640, 360}, &whole);
        draw_crop(&artwork, crop, &part);
        assert_crop_matches(&part, &whole, crop);
        for (int pixel = 0; pixel < 640 * 360; pixel++)
            opaque += image_at(&whole, pixel % 640, pixel / 640)[3] == 255;
        if (table.is_over_picture) {
            assert_int_equal(image_at(&whole, 0, 0)[3], 0);
            assert_in_range(image_at(&whole, 3, 180)[3], 210, 225);
        } else {
            assert_int_equal(opaque, 640 * 360);
        }
        artwork.destroy(artwork.data);
        finish_table(&table);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(prices_keep_their_characters),
        cmocka_unit_test(tags_split_between_codes_and_not_within_phrases),
        cmocka_unit_test(text_is_legible_on_any_background),
        cmocka_unit_test(columns_break_between_sections_and_pages_fill_evenly),
        cmocka_unit_test(any_table_is_placed_whole_in_any_space_without_overlap),
        cmocka_unit_test(names_keep_the_least_size_at_any_resolution),
        cmocka_unit_test(selling_out_moves_no_name),
        cmocka_unit_test(a_section_is_grouped_and_headed_on_each_page),
        cmocka_unit_test(prices_line_up_on_the_side_that_most_names_end_on),
        cmocka_unit_test(a_crop_matches_the_whole_and_only_a_panel_is_seen_through),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
