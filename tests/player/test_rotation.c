#include "unit.h"

#include "base/random.h"
#include "player/player.h"
#include "player/timeline.h"

#include <glib/gstdio.h>
#include <stdlib.h>

/* The folder f has a.png to d.png, a PDF of two pages, and a clip. */
static const char *const names[] = {"a.png", "b.png", "c.png",      "d.png",
                                    "e.pdf", "v.mp4", PLAYLIST_NAME};
static char *top;

static void write_file(const char *name, const char *text) {
    g_autofree char *path = g_build_filename(top, "f", name, NULL);
    assert_true(g_file_set_contents(path, text, -1, NULL));
}

static int two_pages(void *data, const char *path) {
    return 2;
}

static void find_facts(void *data, struct file_facts *files, size_t count) {
    for (size_t i = 0; i < count; i++) {
        bool is_clip = g_str_has_suffix(files[i].path, ".mp4");
        files[i].clip_length = is_clip ? 3500 * USEC_PER_MSEC : 0;
        files[i].taken = g_str_has_suffix(files[i].path, "c.png") ? 1000 : 0;
    }
}

static struct playlist *playlist_of(const char *config, const char *folder_playlist) {
    write_file(PLAYLIST_NAME, folder_playlist);
    g_autofree char *path = g_build_filename(top, "show.yaml", NULL);
    g_autoptr(GPtrArray) problems = problems_create();
    struct show *show = show_parse_with(
        path, config, strlen(config), (struct show_parts){.list = listing_source_direct}, problems);
    if (!show || problems->len > 0) {
        fail_msg("%s", problem_format(problems->pdata[0]));
        abort();
    }
    struct file_source source = {
        .list = listing_source_direct, .count_pages = two_pages, .find_facts = find_facts};
    struct playlist *playlist = playlist_build(show, show->display.slides, &source);
    show_unref(show);
    return playlist;
}

/* The first letters of the slides that play in turn. */
static char *play(const char *config, const char *folder_playlist, char broken, size_t count) {
    struct playlist *playlist = playlist_of(config, folder_playlist);
    g_autoptr(Scope) scope = scope_create(NULL, NULL);
    struct moment moment = {.scope = scope};
    struct player player;
    player_init(&player, playlist, 7);
    GString *played = g_string_new(NULL);
    while (played->len < count) {
        player_update(&player, &moment);
        const struct entry *entry = player.upcoming.entry;
        if (entry->name[0] == broken) {
            player_failed(&player, entry, ERROR_LASTING, "broken", &moment);
            continue;
        }
        moment.now = moment.wall = player.upcoming.start;
        player_advance(&player, &moment, moment.now);
        g_string_append_c(played, entry->name[0]);
    }
    player_finish(&player);
    playlist_unref(playlist);
    return g_string_free(played, FALSE);
}

static void folders_take_their_turns(void **state) {
    static const char *const cases[][4] = {
        {"slides: [{name: m}, {folder: f, take: 1}]", "", "", "mambmcmdmeemvma"},
        {"slides: [{name: m}, {folder: f, take: 4}]", "", "", "mabcdmeevabmcd"},
        {"slides: [{name: m}, {name: n}, {folder: f, take: 1, every: 2}]", "", "", "mnamnmnbmnmnc"},
        {"slides: [{name: m}, {folder: f, take: 1}]", "", "b", "mamcmdmeemvma"},
        {"slides: [{folder: f, take: 1}]", "", "", "abcdeeva"},
        {"slides: [{folder: f, order: oldest}]", "slides: [v.mp4]", "", "vc"},
        {"slides: [f]", "slides: [d.png, {name: x, every: 2}, {image: a.png, hidden: true}]", "",
         "dxbceevdbceevdx"},
        {"slides: [{name: m}, {folder: f, take: 2}]", "slides: [{image: a.png, when: {if: x}}]", "",
         "mbcmdeemvb"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *played = play(cases[i][0], cases[i][1], *cases[i][2], strlen(cases[i][3]));
        assert_string_equal(played, cases[i][3]);
    }
}

static void a_new_file_makes_no_other_repeat_or_miss_its_turn(void **state) {
    static const char config[] = "slides: [{name: m}, {folder: f, take: 1}]";
    g_autoptr(Scope) scope = scope_create(NULL, NULL);
    g_autoptr(GString) played = g_string_new(NULL);
    struct moment moment = {.scope = scope};
    struct playlist *playlist = playlist_of(config, "slides: [{image: a.png, hidden: true}]");
    struct player player;
    player_init(&player, playlist, 7);
    while (played->len < 22) {
        if (played->len == 15) {
            playlist_unref(playlist);
            playlist = playlist_of(config, "");
            player_set_playlist(&player, playlist);
        }
        player_update(&player, &moment);
        moment.now = moment.wall = player.upcoming.start;
        player_advance(&player, &moment, moment.now);
        g_string_append_c(played, player.current.entry->name[0]);
    }
    assert_string_equal(played->str, "mbmcmdmeemvmbmcmdmeemv");
    player_finish(&player);
    playlist_unref(playlist);
}

static void a_shuffled_folder_gives_each_file_its_turn(void **state) {
    g_autofree char *played = play("slides: [{name: m}, {folder: f, take: 1, order: shuffle}]",
                                   "slides: [{image: e.pdf, hidden: true}]", 0, 200);
    g_autoptr(GHashTable) orders = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (const char *round = played; *round; round += 10) {
        for (const char *letter = "abcdv"; *letter; letter++)
            assert_non_null(memchr(round, *letter, 10));
        g_hash_table_add(orders, g_strndup(round, 10));
    }
    assert_true(g_hash_table_size(orders) > 10);
}

/* The timeline jumps to any time by a sum, and the oracle lays every pass end to end. */
static void the_timeline_agrees_with_playing_it_through(void **state) {
    static const char *const orders[] = {"name", "shuffle", "newest"};
    g_autoptr(Scope) scope = scope_create(NULL, NULL);
    for (uint64_t round = 0, seed = 1; round < 60; round++) {
        int numbers[6];
        for (size_t i = 0; i < G_N_ELEMENTS(numbers); i++)
            numbers[i] = random_between(&seed, 1, 7);
        g_autofree char *config = g_strdup_printf(
            "{sync: true, shuffle: %s, slides: [{name: m, every: %d, duration: %d}, "
            "{folder: f, take: %d, every: %d, order: %s}]}",
            round % 4 ? "no" : "yes", numbers[0], numbers[1], numbers[2], numbers[3],
            orders[round % 3]);
        g_autofree char *listed = g_strdup_printf(
            "slides: [{image: b.png, every: %d, duration: %d}]", numbers[4], numbers[5]);
        struct playlist *playlist = playlist_of(config, listed);
        struct play_order oracle, tested;
        play_order_init(&oracle, 1);
        play_order_init(&tested, 2);
        play_order_set_playlist(&oracle, playlist);
        play_order_set_playlist(&tested, playlist);
        usec start = 0;
        for (int64_t pass = 0; pass < 40; pass++) {
            const GPtrArray *entries = play_order_entries(&oracle, LOOP_SLIDES, pass);
            for (guint i = 0; i < entries->len; i++) {
                struct moment moment = {.now = start, .wall = start, .scope = scope};
                struct timeline_view view = timeline_look(&tested, LOOP_SLIDES, &moment, start);
                start += play_order_length(&oracle, entries->pdata[i]);
                assert_ptr_equal(view.now.entry, entries->pdata[i]);
                assert_int_equal(view.slot_end, start);
            }
        }
        struct moment today = {.wall = INT64_C(1798268400) * USEC_PER_SEC, .scope = scope};
        struct timeline_view view = timeline_look(&tested, LOOP_SLIDES, &today, 0);
        assert_true(view.now.start <= 0 && view.slot_end > 0 && view.next.start >= view.slot_end);
        assert_int_equal(play_order_length(&tested, playlist_find(playlist, "v.mp4")), 3500000);
        play_order_finish(&oracle);
        play_order_finish(&tested);
        playlist_unref(playlist);
    }
}

static int make_folder(void **state) {
    top = g_dir_make_tmp("swelter-XXXXXX", NULL);
    g_autofree char *folder = g_build_filename(top, "f", NULL);
    int result = g_mkdir(folder, 0700);
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++)
        write_file(names[i], "");
    return result;
}

static int remove_folder(void **state) {
    g_autofree char *folder = g_build_filename(top, "f", NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
        g_autofree char *path = g_build_filename(folder, names[i], NULL);
        g_remove(path);
    }
    int result = g_rmdir(folder) || g_rmdir(top);
    g_free(top);
    return result;
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(folders_take_their_turns),
        cmocka_unit_test(a_new_file_makes_no_other_repeat_or_miss_its_turn),
        cmocka_unit_test(a_shuffled_folder_gives_each_file_its_turn),
        cmocka_unit_test(the_timeline_agrees_with_playing_it_through),
    };
    return cmocka_run_group_tests(tests, make_folder, remove_folder);
}
