#include "base/random.h"
#include "render/bitmap_font.h"
#include "render/plain_card.h"
#include "render/plain_text.h"
#include "unit.h"

#include <glib.h>
#include <stdlib.h>

#define RED 0xb3121b
#define WHITE 0xffffffff

static struct picture draw(int width, int height, const char *title, const char *body) {
    struct view view = view_for_panel(width, height, 0, NULL);
    struct picture picture;
    assert_true(plain_card_draw(&view, view.tile, RED, title, body, &picture));
    return picture;
}

static uint32_t pixel(const struct picture *picture, int x, int y) {
    return *(uint32_t *)image_at(&picture->colour, x - picture->loaded_rect.x,
                                 y - picture->loaded_rect.y);
}

/* The bounds of what differs from a card with no text. */
static struct rect ink(int width, int height, const char *title, const char *body) {
    struct picture card = draw(width, height, title, body), empty = draw(width, height, "", NULL);
    struct rect bounds = {0};
    for (int y = 0; y < height; y++) {
        if (memcmp(image_at(&card.colour, 0, y), image_at(&empty.colour, 0, y), width * 4) == 0)
            continue;
        int left = 0, right = width - 1;
        while (pixel(&card, left, y) == pixel(&empty, left, y))
            left++;
        while (pixel(&card, right, y) == pixel(&empty, right, y))
            right--;
        bounds = rect_bound(bounds, (struct rect){left, y, right - left + 1, 1});
    }
    picture_finish(&card);
    picture_finish(&empty);
    return bounds;
}

static bool look_alike(int width, int height, const char *one, const char *other) {
    struct picture a = draw(width, height, one, NULL), b = draw(width, height, other, NULL);
    bool same = memcmp(a.colour.mapping, b.colour.mapping, a.colour.size) == 0;
    picture_finish(&a);
    picture_finish(&b);
    return same;
}

static char *repeat(const char *part, const char *last) {
    GString *text = g_string_new(NULL);
    while (text->len + strlen(part) + strlen(last) <= 4096)
        g_string_append(text, part);
    return g_string_free(g_string_append(text, last), FALSE);
}

/* `expected` lists the glyphs from left to right. */
static void assert_set_as(const char *typed, const gunichar *expected) {
    uint16_t got[256] = {0}, wanted[256] = {0};
    struct plain_text *text = plain_text_create(typed, false);
    plain_text_set(text, plain_text_line(text, 0, 256), got);
    plain_text_destroy(text);
    for (int pen = 0; *expected; expected++) {
        struct glyph glyph = bitmap_font_glyph(*expected);
        for (int x = 0; x < glyph.width; x++)
            wanted[pen + glyph.offset + x] |= glyph.columns[x];
        pen += glyph.advance;
    }
    assert_memory_equal(got, wanted, sizeof(got));
}

/* `expected` lists the number of characters on each line. */
static void assert_wraps(const char *typed, int width, const char *expected) {
    struct plain_text *text = plain_text_create(typed, false);
    g_autoptr(GString) got = g_string_new(NULL);
    for (int at = 0; at < plain_text_length(text);) {
        struct plain_line line = plain_text_line(text, at, width);
        g_string_append_printf(got, "%s%d", at ? " " : "", line.end - line.start);
        at = line.next;
    }
    plain_text_destroy(text);
    assert_string_equal(got->str, expected);
}

static void glyphs_stand_upright(void **state) {
    struct glyph letter = bitmap_font_glyph('L');
    assert_int_equal(letter.advance, 8);
    assert_int_equal(letter.columns[1], 0x3ff0);
    assert_int_equal(letter.columns[6], 0x2000);
    assert_int_equal(bitmap_font_glyph(0x706b).advance, 16);
}

static void a_card_is_a_field_with_a_border(void **state) {
    struct picture card = draw(1920, 1080, "Fire", NULL);
    assert_true(rect_equal(card.area, (struct rect){0, 0, 1920, 1080}));
    assert_true(rect_equal(card.source_rect, card.area));
    assert_int_equal(pixel(&card, 26, 540), 0xff000000 | RED);
    assert_int_equal(pixel(&card, 27, 540), WHITE);
    assert_int_equal(pixel(&card, 960, 1043), WHITE);
    assert_int_equal(pixel(&card, 960, 1042), 0xff000000 | RED);
    picture_finish(&card);
}

static void short_text_is_large_and_centred(void **state) {
    struct rect bounds = ink(1920, 1080, "HELLO", NULL);
    assert_in_range(bounds.height, 160, 280);
    assert_in_range(bounds.x + (bounds.width / 2), 950, 970);
    assert_in_range(bounds.y + (bounds.height / 2), 515, 565);
    assert_true(ink(1920, 1080, "HELLO", "and more").height > bounds.height + 60);
}

static void lines_break_where_a_reader_expects(void **state) {
    assert_wraps("one two three", 64, "7 5");
    assert_wraps("one two three", 56, "7 5");
    assert_wraps("  one\t two \r\n\r\nx\n", 200, "7 0 1");
    assert_wraps("abcdefghij k", 32, "4 4 4");
    assert_wraps("a 10\u00a0kg", 48, "1 5");
    assert_wraps("火事です逃げて", 48, "3 3 1");
    assert_wraps("火事だ。逃げ", 48, "2 3 1");
    assert_wraps("火事「出口」", 48, "2 2 2");
    assert_wraps("불이 났어요", 80, "2 3");
    assert_wraps("xx\u0301xx", 16, "3 2");
}

static void right_to_left_text_is_ordered_and_joined(void **state) {
    assert_set_as("\u05d0\u05e9 12", U"12 \u05e9\u05d0");
    assert_set_as("a \u05d0\u05e9 b", U"a \u05e9\u05d0 b");
    assert_set_as("\u05d0(\u05e9)", U"(\u05e9)\u05d0");
    assert_set_as("\u05d0\u05b5\u05e9", U"\u05e9\u05d0\u05b5");
    assert_set_as("\u062d\u0631\u064a\u0642", U"\ufed6\ufef3\ufeae\ufea3");
    assert_set_as("\u0644\u0627", U"\ufefb");
}

static void marks_sit_on_their_letters(void **state) {
    assert_set_as("e\u0301", U"\u00e9");
    assert_set_as("x\u0301y", U"x\u0301y");
    assert_int_equal(bitmap_font_glyph(0x301).advance, 0);
    assert_int_equal(bitmap_font_glyph(0x5b8).advance, 0);
    assert_int_equal(bitmap_font_glyph(0x64e).advance, 0);
    assert_false(look_alike(320, 200, "x\u0301y", "xy"));
}

static void what_the_font_lacks_is_a_box(void **state) {
    assert_false(rect_is_empty(ink(320, 200, "\U0001f525", NULL)));
    assert_true(look_alike(320, 200, "\U0001f525", "\U0010fffd"));
    assert_true(look_alike(320, 200, "\U0001f525", "\x01"));
    assert_true(look_alike(320, 200, "\u26a0\ufe0f a\u200db", "\u26a0 ab"));
    assert_true(look_alike(320, 200, "\U0001d405ire", "Fire"));
    assert_true(look_alike(320, 200, "a\xff", "a\ufffd"));
}

static void the_longest_text_is_shown_to_its_end(void **state) {
    const char *parts[] = {"word ", "W", "火", "a\n", "\u05d0\u05e9 "};
    for (size_t i = 0; i < G_N_ELEMENTS(parts); i++) {
        g_autofree char *one = repeat(parts[i], "1"), *other = repeat(parts[i], "2");
        assert_false(look_alike(640, 480, one, other));
        assert_false(look_alike(1920, 1080, one, other));
    }
}

static void a_tiny_screen_shows_the_start(void **state) {
    g_autofree char *one = repeat("word ", "1"), *other = repeat("word ", "2");
    assert_true(look_alike(64, 64, one, other));
    other[0] = 'l';
    assert_false(look_alike(64, 64, one, other));
}

static void assert_inside_border(int width, int height, const char *title, const char *body) {
    struct rect bounds = ink(width, height, title, body);
    struct rect inside = rect_grow((struct rect){0, 0, width, height}, -MIN(width, height) / 16);
    assert_false(rect_is_empty(bounds));
    assert_true(rect_equal(rect_intersect(bounds, inside), bounds));
}

static void any_text_stays_inside_the_border(void **state) {
    static const gunichar starts[] = {0x01,  0x20,   0x61,   0x300,  0x5b0,  0x5d0,  0x627,
                                      0x93a, 0x200b, 0x2028, 0x2060, 0x3001, 0x706b, 0x1f525};
    uint64_t seed = 1;
    for (int round = 0; round < 150; round++) {
        g_autoptr(GString) text = g_string_new("A");
        size_t length = (size_t)1 << random_between(&seed, 0, 12);
        while (text->len < length)
            g_string_append_unichar(text,
                                    starts[random_between(&seed, 0, G_N_ELEMENTS(starts) - 1)] +
                                        random_between(&seed, 0, 12));
        assert_inside_border(random_between(&seed, 64, 500), random_between(&seed, 64, 500),
                             text->str, round % 2 ? text->str : NULL);
    }
    g_autofree char *longest = repeat("word ", "");
    assert_inside_border(64, 64, longest, longest);
    assert_inside_border(3840, 64, "Fire", longest);
    assert_inside_border(64, 2160, longest, "Fire");
    assert_inside_border(3840, 2160, longest, longest);
}

static void turned_tiles_of_a_wall_are_parts_of_one_card(void **state) {
    const char *title = "Leave by the north door", *body = "火事です";
    for (int i = 0; i < 16; i++) {
        struct wall wall = {
            .columns = 2, .rows = 2, .column = 1 + (i & 1), .row = 1 + (i >> 1 & 1), .gap = 7};
        struct view view = view_for_panel(321, 200, i / 4 * 90, &wall);
        struct picture whole = draw(view.width, view.height, title, body), tile;
        assert_true(plain_card_draw(&view, view.tile, RED, title, body, &tile));
        assert_true(rect_equal(tile.loaded_rect, view_turn(&view, view.tile)));
        assert_int_equal(tile.colour.width, 321);
        for (int y = view.tile.y; y < view.tile.y + view.tile.height; y++) {
            for (int x = view.tile.x; x < view.tile.x + view.tile.width; x++) {
                struct rect at = view_turn(&view, (struct rect){x, y, 1, 1});
                int blue = (int)(pixel(&tile, at.x, at.y) & 0xff);
                assert_true(abs(blue - (int)(pixel(&whole, x, y) & 0xff)) <= 1);
            }
        }
        picture_finish(&whole);
        picture_finish(&tile);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(glyphs_stand_upright),
        cmocka_unit_test(a_card_is_a_field_with_a_border),
        cmocka_unit_test(short_text_is_large_and_centred),
        cmocka_unit_test(lines_break_where_a_reader_expects),
        cmocka_unit_test(right_to_left_text_is_ordered_and_joined),
        cmocka_unit_test(marks_sit_on_their_letters),
        cmocka_unit_test(what_the_font_lacks_is_a_box),
        cmocka_unit_test(the_longest_text_is_shown_to_its_end),
        cmocka_unit_test(a_tiny_screen_shows_the_start),
        cmocka_unit_test(any_text_stays_inside_the_border),
        cmocka_unit_test(turned_tiles_of_a_wall_are_parts_of_one_card),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
