#include "show/companions.h"
#include "show/parse.h"

#include "base/placeholder.h"
#include "stage/load_key.h"
#include "web/content/file_name.h"
#include "web/content/folder.h"
#include "web/content/lettering.h"
#include "web/content/spec_writer.h"

#include <fcntl.h>
#include <sys/stat.h>

static struct tree *parse_tree(const char *text, bool *has_comments) {
    g_autoptr(GBytes) bytes = g_bytes_new(text, strlen(text));
    return tree_parse(bytes, has_comments, NULL);
}

static char *written(const struct tree *tree) {
    g_autoptr(GBytes) bytes = tree_write(tree, NULL);
    assert_non_null(bytes);
    return g_strndup(g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes));
}

static void a_playlist_comes_back_as_it_was_typed(void **state) {
    static const char text[] = "x-look: &look {Fit: cover, zoom: true}\n"
                               "slides:\n"
                               "- café.png\n"
                               "- <<: *look\n"
                               "  image: 'a: b.jpg'\n"
                               "  overlays:\n"
                               "  - text: |\n"
                               "      No. #1\n"
                               "      4.20\n"
                               "    color: \"#fff\"\n"
                               "  when:\n";
    bool has_comments = true;
    g_autoptr(Tree) tree = parse_tree(text, &has_comments);
    g_autofree char *again = written(tree);
    assert_string_equal(again, text);
    assert_false(has_comments);
    tree_unref(parse_tree("slides: [a.png] # the poster\n", &has_comments));
    assert_true(has_comments);
    assert_null(parse_tree("slides: [a.png", NULL));
    assert_null(parse_tree("slides: &a [*a]", NULL));
}

static void a_change_leaves_aliases_alone(void **state) {
    g_autoptr(Tree) tree =
        parse_tree("a: &a {Hidden: yes, fit: cover}\nb: {<<: *a, fit: none}", NULL);
    struct tree *copy = tree_copy_map(tree_get(tree, "b"));
    assert_string_equal(tree_get_text(tree_get(tree, "b"), "hidden"), "yes");
    tree_set(copy, "hidden", NULL);
    tree_set(tree, "b", copy);
    g_autofree char *text = written(tree);
    assert_string_equal(text, "a: &a {Hidden: yes, fit: cover}\nb: {fit: none}\n");
}

static char *random_text(GRand *random) {
    static const char *const pieces[] = {
        "$",      "{",      "}",    "${$}", "${time}", "#",     " ",   ": ",   "- ", "\"",
        "'",      "\\",     "\n",   "\t",   "~",       "*",     "&",   "null", "é",  "\U0001F600",
        "\u00a0", "\u2028", "\x01", "---",  ".",       "depth", "mov", ".png"};
    GString *text = g_string_new(NULL);
    for (int count = g_rand_int_range(random, 1, 7); count > 0; count--)
        g_string_append(text, pieces[g_rand_int_range(random, 0, G_N_ELEMENTS(pieces))]);
    return g_string_free(text, FALSE);
}

static void any_text_stays_text(void **state) {
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (int round = 0; round < 2000; round++) {
        g_autofree char *text = random_text(random), *escaped = lettering_escape(text);
        g_autoptr(Tree) tree = parse_tree("slides: [{overlays: {}}]", NULL);
        struct tree *slide = tree_get(tree, "slides")->items->pdata[0];
        tree_set(slide, "label", tree_word(text));
        tree_set(tree_get(slide, "overlays"), "text", tree_text(escaped));
        g_autofree char *yaml = written(tree), *back = lettering_unescape(escaped);
        struct show *show = parse_cleanly(yaml);
        const struct slide_spec *spec = show->display.slides->items;
        g_autofree char *shown =
            placeholder_expand(spec->overlays.items->source, &(struct placeholder_values){0});
        assert_string_equal(spec->label, text);
        assert_string_equal(back, text);
        assert_false(lettering_is_custom(escaped));
        if (!g_regex_match_simple("\\$\\{[\\w.-][^{}]*}", text, 0, 0))
            assert_string_equal(shown, text);
        show_unref(show);
    }
}

static char *same_path(void *data, const char *path) {
    return g_strdup(path);
}

static char *look_of(const struct show *show) {
    const struct slide_spec *spec = show->display.slides->items;
    struct entry entry = {.path = spec->path, .spec = spec, .maps = spec->maps};
    g_autoptr(Tree) config = parse_tree("sources: {menu: /menu.csv}", NULL);
    tree_set(config, "slides", write_look(&(struct spec_writer){same_path, NULL, 1, NULL}, &entry));
    return written(config);
}

static void only_a_plain_name_is_filled_in(void **state) {
    static const char *const cases[][2] = {
        {"${soup} at ${time}, ${date}", "${soup} at ${time}, ${date}"},
        {"$${photo.title} ${menu.Flat white.price}", "$${photo.title} ${menu.Flat white.price}"},
        {"$5 ${ ${} ${a b} ${soup", "$5 ${$}{ ${$}{} ${$}{a b} ${$}{soup"},
        {"${${soup}} ${$} ${time:%A}", "${$}{${soup}} ${$}{$} ${$}{time:%A}"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *escaped = lettering_escape(cases[i][0]);
        g_autofree char *back = lettering_unescape(escaped);
        assert_string_equal(escaped, cases[i][1]);
        assert_string_equal(back, cases[i][0]);
    }
    assert_true(lettering_is_custom("${time:%A}") && lettering_is_custom("${$}{soup}"));
}

static void a_new_folder_keeps_the_setgid_bit_whatever_the_umask(void **state) {
    g_autofree char *path = g_dir_make_tmp(NULL, NULL);
    assert_int_equal(chmod(path, 02775), 0);
    mode_t mask = umask(027);
    g_auto(Descriptor) top = folder_open(path, false, NULL);
    g_auto(Descriptor) made = folder_open_child(top, "side", true, NULL);
    assert_int_equal(umask(mask), 027);
    struct stat status;
    assert_int_equal(fstat(made, &status), 0);
    assert_int_equal(status.st_mode & 07777, 02775);
    folder_remove(top, "side");
    assert_int_equal(rmdir(path), 0);
}

static void a_look_is_written_with_all_that_it_inherits(void **state) {
    struct show *show = parse_cleanly(
        "sources: {menu: /menu.csv}\n"
        "defaults: {fit: cover, crop: [70%, 40%], background: teal, grain: true, zoom: {to: 1.3},\n"
        "  maps: {depth: auto, haze: {file: /h.png, channel: red, invert: true}}, parallax: "
        "orbit,\n"
        "  haze: {preset: jet, speed: 3, area: {x: 20%}}, table: {theme: chalk, accent: red}}\n"
        "slides:\n"
        "- image: /a.jpg\n"
        "  table: {source: menu, title: Lunch, columns: [name, {Glas: price}], where: {a: b}}\n"
        "  overlays:\n"
        "  - {image: /logo.png, anchor: top-right, width: 90, height: 9%, fit: cover, radius: 4}\n"
        "  - {text: Hi, x: 5%, font: Inter Bold, size: 30, color: '#f008', align: left, scroll: "
        "9,\n"
        "     when: [{days: sat-mon, hours: 11am-10am, from: 2027-01-02T09:00, if: open},\n"
        "            {yearly: 12-01 to 01-06, except: 2026-12-24, is: {a: [b, c]}}]}\n"
        "  - {qr: x, depth: 30%, opacity: 0.5, tap: next}\n");
    g_autofree char *first = look_of(show);
    struct show *again = parse_cleanly(first);
    const struct slide_spec *a = show->display.slides->items, *b = again->display.slides->items;
    assert_int_equal(b->overlays.count, 4);
    for (size_t i = 0; i < a->overlays.count; i++)
        assert_true(load_key_same_overlay(&a->overlays.items[i], &b->overlays.items[i]));
    assert_true(b->fit == FIT_COVER && b->background == 0x008080 && b->crop.right == a->crop.right);
    assert_true(b->maps[MAP_DEPTH].is_auto && b->maps[MAP_HAZE].invert);
    assert_true(b->effects.haze.preset == HAZE_JET && b->effects.haze.areas->items->x == 0.2);
    assert_true(b->effects.parallax.path == PATH_ORBIT && b->effects.parallax.auto_strength);
    assert_true(b->effects.zoom.to == 1.3 && b->effects.grain == a->effects.grain);
    const struct window *windows = b->overlays.items[2].when->windows;
    assert_true(windows[0].days == 0x61 && windows[0].hours.items->last == 600);
    assert_true(windows[0].from.minute == 540 && windows[1].yearly.items->last == 106);
    g_autofree char *second = look_of(again);
    assert_string_equal(first, second);
    show_unref(show);
    show_unref(again);
}

static void odd_names_become_those_of_slides(void **state) {
    static const char *const cases[][2] = {
        {"Sunny day \U0001F600.PNG", "Sunny day \U0001F600.PNG"},
        {"image", "image.png"},
        {".hidden.png", "hidden.png"},
        {".png", "upload.png"},
        {"playlist.yaml", "playlist.yaml.png"},
        {"x.depth.png", "x-depth.png"},
        {"x.maps", "x-maps.png"},
        {"a.png.part", "a.png.part.png"},
        {"12:30?.png", "12_30_.png"},
        {"cafe\u0301.png", "caf\u00e9.png"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *name = file_name_clean(cases[i][0], FORMAT_PNG);
        assert_string_equal(name, cases[i][1]);
    }
    g_autofree char *paged = file_name_clean("scan.jpg", FORMAT_PDF);
    assert_string_equal(paged, "scan.jpg.pdf");
    for (enum file_format format = 0; format < FORMAT_COUNT; format++) {
        g_autofree char *name = file_name_clean("upload", format);
        assert_int_equal(file_is_named_like_media(name) || format == FORMAT_PDF,
                         file_format_refusal(format) == NULL);
    }
    g_autoptr(GRand) random = g_rand_new_with_seed(2);
    for (int round = 0; round < 2000; round++) {
        g_autofree char *piece = random_text(random), *filler = g_strnfill(round % 300, 'x');
        g_autofree char *given = g_strconcat(filler, piece, NULL);
        g_autofree char *name = file_name_clean(given, FORMAT_PNG);
        assert_true(g_utf8_validate(name, -1, NULL) && strlen(name) < 140);
        assert_true(file_is_named_like_media(name) && !file_is_junk(name) && !file_map_kinds(name));
    }
}

static void a_name_that_would_clash_gets_a_number(void **state) {
    static const char *const taken[] = {"a.png", "A 2.PNG", "IMG.HEIC", "b.depth.png", "c.txt"};
    static const char *const cases[][2] = {{"a.png", "a 3.png"},
                                           {"a.pdf", "a.pdf"},
                                           {"IMG.mov", "IMG 2.mov"},
                                           {"b.jpg", "b 2.jpg"},
                                           {"c.jpg", "c 2.jpg"}};
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    for (size_t i = 0; i < G_N_ELEMENTS(taken); i++)
        g_ptr_array_add(names, (void *)taken[i]);
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *name = file_name_unique(cases[i][0], names);
        assert_string_equal(name, cases[i][1]);
    }
}

static void a_folder_keeps_to_itself(void **state) {
    g_autofree char *path = g_dir_make_tmp("swelter-XXXXXX", NULL);
    g_auto(Descriptor) top = folder_open(path, false, NULL);
    g_auto(Descriptor) folder = folder_open_child(top, "in", true, NULL);
    g_autoptr(GBytes) text = g_bytes_new_static("text", 4);
    g_autofree char *version = content_version(text);
    assert_true(folder_write(top, "outside", text, NULL, NULL));
    assert_int_equal(symlinkat("../outside", folder, "link") | symlinkat("..", folder, "up"), 0);
    assert_null(folder_read(folder, "link", 9, NULL));
    assert_null(folder_read(folder, "../outside", 9, NULL));
    assert_int_equal(folder_open_parent(folder, "up/outside", NULL), -1);
    assert_int_equal(folder_open_parent(folder, "../outside", NULL), -1);
    assert_false(folder_write(folder, "link", text, version, NULL));
    assert_false(folder_write(folder, "new", text, version, NULL));

    struct draft *draft = draft_create(folder, NULL);
    close(openat(folder, ".swelter-draft-left", O_CREAT | O_WRONLY | O_CLOEXEC, 0600));
    folder_sweep_drafts(folder);
    assert_true(folder_has(folder, draft->name));
    assert_false(folder_has(folder, ".swelter-draft-left"));
    draft_destroy(draft);

    folder_remove(top, "in");
    assert_true(folder_has(top, "outside") && !folder_has(top, "in"));
    folder_remove(top, "outside");
    assert_int_equal(rmdir(path), 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_playlist_comes_back_as_it_was_typed),
        cmocka_unit_test(a_change_leaves_aliases_alone),
        cmocka_unit_test(any_text_stays_text),
        cmocka_unit_test(only_a_plain_name_is_filled_in),
        cmocka_unit_test(a_new_folder_keeps_the_setgid_bit_whatever_the_umask),
        cmocka_unit_test(a_look_is_written_with_all_that_it_inherits),
        cmocka_unit_test(odd_names_become_those_of_slides),
        cmocka_unit_test(a_name_that_would_clash_gets_a_number),
        cmocka_unit_test(a_folder_keeps_to_itself),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
