#include "show/parse.h"

#include "show/colour.h"
#include "show/show.h"

#include <linux/input-event-codes.h>
#include <math.h>

static void assert_is_the_sample(const char *text) {
    struct show *show = parse_cleanly(text);
    const struct slide_spec *slide = show->display.slides->items;
    assert_true(show->shuffle);
    assert_int_equal(show->display.slides->count, 1);
    assert_string_equal(slide->path, "/shop/caf\u00e9.png");
    assert_int_equal(slide->duration, 1500 * USEC_PER_MSEC);
    assert_int_equal(slide->fit, FIT_COVER);
    assert_string_equal(slide->overlays.items->source, "\U0001f345 4.20");
    assert_int_equal(slide->overlays.items->color.argb, 0xff808080);
    assert_true(slide->overlays.items->placement.anchor_x == 0.5 &&
                slide->overlays.items->placement.anchor_y == 0.5);
    show_unref(show);
}

static void every_way_of_typing_and_saving_gives_the_same_show(void **state) {
    static const char *const spellings[] = {
        "shuffle: true\nslides:\n  - image: caf\u00e9.png\n    duration: 1.5s\n    fit: cover\n    "
        "overlays:\n      - text: \U0001f345 4.20\n        color: gray\n",
        "# Menu\n---\nSHUFFLE: Yes  \nSlides:\n- Image: 'caf\u00e9.png' # ours\n  Duration: 1,5 "
        "s\n  Fit: COVER\n  Overlays: {Text: \U0001f345 4.20, Colour: Grey, Anchor: Centre}\n...\n",
        "x-common: &c {duration: 1500 ms, fit: contain}\nshuffle: on\ndefaults: {overlays: [{text: "
        "\U0001f345 4.20, color: 'rgb(128 128 128)'}]}\nslides: {<<: *c, fit: cover, image: "
        "caf\u00e9.png}",
        "{\n\t\"shuffle\":true,\n\t\"slides\":[{\"image\":\"\\/shop\\/"
        "caf\\u00e9.png\",\"duration\":1.5,\"fit\":\"cover\",\n\t\t\"overlays\":[{\"text\":"
        "\"\\ud83c\\udf45 4.20\",\"color\":\"#808080\"}]}]\n}\n",
    };
    static const char *const line_ends[] = {"\n", "\r\n", "\r", "\n\n"};
    for (size_t i = 0; i < G_N_ELEMENTS(spellings); i++) {
        for (size_t saved = 0; saved < 2 * G_N_ELEMENTS(line_ends); saved++) {
            g_autoptr(GString) text = g_string_new(spellings[i]);
            g_string_replace(text, "\n", line_ends[saved / 2], 0);
            assert_is_the_sample(g_string_prepend(text, saved % 2 ? "\ufeff" : "")->str);
        }
    }
}

static void the_defaults(void **state) {
    struct show *show = parse_cleanly(
        "slides: [a.png, {haze: on, parallax: yes, zoom: true}]\nvariables: {p: 4.20, n: no}");
    const struct slide_spec *plain = show->display.slides->items, *lively = plain + 1;
    assert_int_equal(plain->duration, 10 * USEC_PER_SEC);
    assert_true(plain->fit == FIT_CONTAIN && plain->background == 0 &&
                plain->transition.type == TRANSITION_MELT);
    assert_true(plain->effects.haze.preset == HAZE_NONE && plain->effects.parallax.strength == 0);
    assert_true(lively->effects.haze.preset == HAZE_HEAT &&
                lively->effects.parallax.strength == 0.015 && lively->effects.zoom.to == 1.1);
    assert_string_equal(g_hash_table_lookup(show->variables, "p"), "4.20");
    assert_string_equal(g_hash_table_lookup(show->variables, "n"), "no");
    assert_string_equal(g_hash_table_lookup(show->input.keys, GINT_TO_POINTER(KEY_SPACE)),
                        "toggle");
    show_unref(show);
}

static void outputs_inherit_and_bindings_replace(void **state) {
    struct show *show =
        parse_cleanly("outputs: {HDMI-A-2: {rotate: 90}}\ndisplay: {mode: 1280 \u00d7 720 @ 59.94 "
                      "Hz}\nslides: [a.png]\ninput: {keys: {Page Down: goto a.png}}");
    const struct screen_spec *second = show_screen(show, "hdmi-a-2");
    assert_true(second->rotate == 90 && second->mode.height == 720 &&
                fabs(second->mode.refresh - 59.94) < 1e-9);
    assert_ptr_equal(second->slides, show_screen(show, "DP-1")->slides);
    assert_int_equal(g_hash_table_size(show->input.keys), 1);
    assert_string_equal(g_hash_table_lookup(show->input.keys, GINT_TO_POINTER(KEY_PAGEDOWN)),
                        "goto a.png");
    show_unref(show);
}

static void the_main_zone_takes_over_the_slides(void **state) {
    struct show *show = parse_cleanly("slides: [a.png, b.png]\nfallback: [c.png]\n"
                                      "zones: {bar: {}, big: {main: true}}\n"
                                      "outputs: {DP-1: {rotate: 90}}");
    const struct zone_spec *zone = show_main_zone(show, NULL);
    assert_string_equal(zone->name, "big");
    assert_int_equal(zone->slides.count, 2);
    assert_string_equal(zone->fallback.items->path, "/shop/c.png");
    assert_int_equal(show->display.slides->count + show->fallback.count, 0);
    assert_ptr_equal(show->outputs->slides, show->display.slides);
    show_unref(show);

    show = parse_cleanly("slides: [a.png]\nfallback: [c.png]\nzones: {big: {main: true}}\n"
                         "outputs: {DP-1: {zones: {}}}");
    assert_int_equal(show->outputs->slides->count + show->fallback.count, 2);
    assert_null(show_main_zone(show, NULL));
    assert_null(show_main_zone(show, "DP-1"));
    assert_non_null(show_main_zone(show, "DP-2"));
    show_unref(show);

    assert_refused("zones: {a: {main: true, slides: [a.png]}}", "cannot have its own");
    assert_refused("zones: {a: {main: true, fallback: [a.png]}}", "cannot have its own");
    assert_refused("zones: {a: {main: true}, b: {main: true}}", "only one zone");
    assert_refused("slides: [{zones: {a: {main: true}}}]", "top-level zones");
    assert_refused("outputs: {DP-1: {zones: {a: {main: true}}}}", "top-level zones");
    assert_refused("slides: [{zones: {b: {}}}]\nzones: {a: {main: true}}", "cannot have zones");
    assert_refused("fallback: [{zones: {b: {}}}]\nzones: {a: {main: true}}", "cannot have zones");
}

static void colours(void **state) {
    static const struct {
        const char *text;
        uint32_t argb;
    } cases[] = {{"#000a", 0xaa000000},
                 {"#FF8800", 0xffff8800},
                 {"#11223344", 0x44112233},
                 {"Dark Slate Grey", 0xff2f4f4f},
                 {"rgba(255, 0, 0, 0.5)", 0x80ff0000},
                 {"hsl(120deg 100% 25%)", 0xff008000},
                 {"transparent", 0}};
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        uint32_t argb = 1;
        assert_true(colour_parse(cases[i].text, &argb));
        assert_int_equal(argb, cases[i].argb);
    }
}

static void each_slip_is_named_with_its_place(void **state) {
    static const char *const cases[][2] = {
        {"", "show.yaml:1:1: the config has no \"slides\""},
        {"slides:\n  - image: a.png\n    duraton: 5",
         "show.yaml:3:5: unknown key \"duraton\" in a slide; did you mean \"duration\"?"},
        {"slides: [a]\nSlides: [b]",
         "show.yaml:2:1: \"Slides\" is repeated; it is already on line 1"},
        {"slides:\n\t- a.png", "indented with a tab"},
        {"slides:\n  - background: #ff0000",
         "show.yaml:2:16: background has no value, since # starts a comment"},
        {"slides:\r  - background: #ff0000\r", "since # starts a comment"},
        {"slides:\n  - caf\xe9.png", "show.yaml:2:8: this file is not UTF-8"},
        {"slides:\n\u00a0\u00a0- a.png\nsync: no", "non-breaking space"},
        {"slides: [{overlays: [{text: ${time}}]}]", "put quotes around"},
        {"slides:\n- overlays:\n  - text: Soup: leek", "put quotes around"},
        {"display:\n  rotate:\u00a090\n  mode: 640x480",
         "show.yaml:2:10: this is a non-breaking space"},
        {"```yaml\nslides: [a]\n```", "remove the ``` lines"},
        {"slides: [a]\n---\nslides: [b]", "a second document"},
        {"slides: [{duration: 0}]", "duration must be from"},
        {"slides: [{duration: soon}]", "a time such as"},
        {"slides: [{fit: fill}]", "contain, cover, stretch, none"},
        {"slides: [{haze: {amplitude: 0.021}}]", "from 0 to 0.02"},
        {"slides: [{parallax: {strength: nan}}]", "takes a number"},
        {"slides: [{image: a, folder: b}]", "only one of"},
        {"slides: [{name: a}, {name: a}]", "already used"},
        {"slides: ['https://example.org/a.png']", "only local files"},
        {"slides: [{overlays: [{text: a, qr: b}]}]", "exactly one of"},
        {"slides: [{overlays: [{text: a, width: 3cm}]}]", "pixels or a percentage"},
        {"slides: [{overlays: [{text: a, width: '1,200'}]}]", "could mean two things"},
        {"slides: [{overlays: [{text: a, color: redd}]}]", "CSS colour"},
        {"slides: [{overlays: [{text: a, tap: nxet}]}]", "did you mean \"next\""},
        {"slides: []\ninput: {keys: {spacebar: next}}", "no key is named"},
        {"slides: []\ninput: {keys: {a: status}}", "cannot be bound"},
        {"slides: []\ndisplay: {rotate: 45}", "0, 90, 180, 270"},
        {"slides: []\ndisplay: {mode: 1080p}", "such as 1920x1080"},
        {"slides: []\ndisplay: {wall: {columns: 2, column: 3}}", "outside a wall"},
        {"slides: []\nvariables: {time: x}", "built in"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++)
        assert_refused(cases[i][0], cases[i][1]);
}

static void assert_repetition_refused(const char *start, const char *item, int count,
                                      const char *end, const char *message) {
    g_autoptr(GString) text = g_string_new(start);
    for (int i = 0; i < count; i++)
        g_string_append(text, item);
    assert_refused(g_string_append(text, end)->str, message);
}

static void limits(void **state) {
    assert_repetition_refused("slides: [", "a,", 10001, "]", "at most 10000 slides");
    assert_repetition_refused("slides: []\noverlays: [", "{text: a},", 201, "]",
                              "at most 200 overlays");
    assert_repetition_refused("slides: ", "[", 100000, "", "32 levels");
    assert_repetition_refused("slides: []\n", "# padding\n", 420000, "", "4 MiB");
    assert_refused("slides: &a [*a]", "no finished anchor");
    g_autoptr(GString) bomb = g_string_new("x-0: &0 [a, a]\n");
    for (int i = 1; i < 60; i++)
        g_string_append_printf(bomb, "x-%d: &%d [*%d, *%d]\n", i, i, i - 1, i - 1);
    assert_refused(bomb->str, "aliases written out");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_way_of_typing_and_saving_gives_the_same_show),
        cmocka_unit_test(the_defaults),
        cmocka_unit_test(outputs_inherit_and_bindings_replace),
        cmocka_unit_test(the_main_zone_takes_over_the_slides),
        cmocka_unit_test(colours),
        cmocka_unit_test(each_slip_is_named_with_its_place),
        cmocka_unit_test(limits),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
