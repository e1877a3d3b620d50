/* Scripts of commands and times, run against a player whose loads take no time. */
#include "unit.h"

#include "base/placeholder.h"
#include "base/random.h"
#include "player/player.h"
#include "player/pointer.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Saturday 26 December 2026, 07:00 UTC, which is a multiple of a minute. */
#define MORNING (INT64_C(1798268400) * USEC_PER_SEC)

struct rig {
    struct player player;
    struct moment moment;
    usec offset;
    char broken; /* the slide that fails to load */
};

static int one_page(void *data, const char *path) {
    return 1;
}

/* Slides are named by single letters, and each lasts 10 s unless the config says otherwise. */
static struct playlist *playlist_of(const char *config) {
    g_autoptr(GRegex) slide = g_regex_new("@(\\w)", 0, 0, NULL);
    g_autofree char *text =
        g_regex_replace(slide, config, -1, 0, "name: \\1, image: \\1.png", 0, NULL);
    g_autoptr(GPtrArray) problems = problems_create();
    struct show *show = show_parse("/absent/show.yaml", text, strlen(text), problems);
    if (!show) {
        fail_msg("%s", problem_format(problems_first_error(problems)));
        abort();
    }
    struct file_source files = {.list = listing_source_direct, .count_pages = one_page};
    struct playlist *playlist = playlist_build(show, show->display.slides, &files);
    show_unref(show);
    return playlist;
}

static bool load(struct rig *rig, const struct entry *entry) {
    bool is_broken = rig->broken && entry->name[0] == rig->broken;
    if (is_broken)
        player_failed(&rig->player, entry, ERROR_LASTING, "broken", &rig->moment);
    else if (entry != &player_card)
        player_loaded(&rig->player, entry, entry->name[0] == 'v' ? 3 * USEC_PER_SEC : 0, 0,
                      &rig->moment);
    return !is_broken;
}

static void settle(struct rig *rig, usec now) {
    struct player *player = &rig->player;
    rig->moment.now = now;
    rig->moment.wall = now + rig->offset;
    rig->moment.local = local_time_at(rig->moment.wall);
    const struct entry *retry =
        health_take_retry(&player->play_order.health, player->play_order.playlist, now);
    if (retry)
        load(rig, retry);
    for (int turns = 0;; turns++) {
        assert_true(turns < 100);
        player_update(player, &rig->moment);
        const struct entry *entry = player->upcoming.entry;
        if (!entry || player->upcoming.start > now)
            return;
        if (load(rig, entry))
            player_advance(player, &rig->moment, now);
    }
}

/* Wakes only when the player asks to be woken, as the daemon does. */
static void run_until(struct rig *rig, usec time) {
    const struct player *player = &rig->player;
    for (;;) {
        usec next = MIN(player->wake, player->upcoming.entry ? player->upcoming.start : USEC_NEVER);
        next = MIN(next, health_next_retry(&player->play_order.health));
        if (next > time)
            break;
        assert_true(next > rig->moment.now);
        settle(rig, next);
    }
    rig->moment.now = time;
    rig->moment.wall = time + rig->offset;
}

static void rig_init(struct rig *rig, const char *config, usec wall, uint64_t seed) {
    *rig = (struct rig){.offset = wall, .moment.scope = scope_create(NULL, NULL)};
    struct playlist *playlist = playlist_of(config);
    player_init(&rig->player, playlist, seed);
    playlist_unref(playlist);
}

static void rig_finish(struct rig *rig) {
    player_finish(&rig->player);
    scope_unref(rig->moment.scope);
}

static const char *showing(const struct rig *rig) {
    const struct entry *entry = rig->player.current.entry;
    return entry == &player_card ? "card" : entry->name;
}

static const struct script {
    const char *name, *config;
    /* "12=b" runs to 12 s and expects b. The other words are commands; ">b" is goto. */
    const char *steps;
    const char *reloaded;
} scripts[] = {
    {"turns", "slides: [{@a}, {@b, duration: 5}]", "0=a 9.99=a 10=b 14.99=b 15=a 1510=b", NULL},
    {"next and previous wrap", "slides: [{@a}, {@b}, {@c}]",
     "3=a next 3=b 12.9=b 13=c next 13=a previous 13=c previous 13=b", NULL},
    {"pause keeps the rest of the time", "slides: [{@a}, {@b}]",
     "4=a pause 100=a resume 105.9=a 106=b pause next 500=a resume 509=a 510=b", NULL},
    {"hidden", "slides: [{@a}, {@h, hidden: true}, {@b}]",
     "10=b 20=a >h 20=h 29=h 30=b >h 31=h previous 31=b", NULL},
    {"goto the current slide renews it", "slides: [{@a}, {@b}]", "8=a >a 17=a 18=b", NULL},
    {"a broken slide leaves no gap", "slides: [{@a}, {@b}, {@c}]",
     "!b 10=c 20=a next 20=c previous 20=a >b 20=a !- 190=c 200=a 210=b 220=c", NULL},
    {"all broken, then mended", "slides: [{@a}]", "!a 0=card 4=card !- 5=a", NULL},
    {"fallback", "{slides: [{@a, when: {if: x}}], fallback: [{@f}, {@g}]}",
     "0=f 10=g 12=g set 12=a 50=a unset 50=f", NULL},
    {"a window ends at once", "slides: [{@a, duration: 1h, when: {hours: 06:00-07:01}}, {@b}]",
     "59.99=a 60=b 5000=b", NULL},
    {"also when paused", "slides: [{@a, when: {hours: 06:00-07:01}}]",
     "pause 59=a 60=card 9000=card", NULL},
    {"goto outranks a schedule", "slides: [{@a}, {@b, when: {days: mon}}]", "25=a >b 34=b 35=a",
     NULL},
    {"a clip sets its length", "slides: [{@v}, {@b}]", "2.9=v 3=b 13=v 16=b", NULL},
    {"unless it has its own", "slides: [{@v, duration: 7}, {@b}]", "6.9=v 7=b", NULL},
    {"a lone clip ends its lap", "slides: [{@v}, {@b, when: {if: x}}]", "10=v set 11.9=v 12=b",
     NULL},
    {"reload keeps the place", "slides: [{@a}, {@b}, {@c}]", "13=b reload 19.9=b 20=d 30=c",
     "slides: [{@c}, {@b}, {@d}]"},
    {"reload takes the slide away", "slides: [{@a}, {@b}, {@c}]", "13=b reload 13=c 23=d",
     "slides: [{@d}, {@a}, {@c}]"},
    {"reload shortens the slide", "slides: [{@a, duration: 1h}, {@b}]", "3=a reload 4.9=a 5=b",
     "slides: [{@a, duration: 5}, {@b}]"},
    {"every", "slides: [{@a}, {@b}, {@c, every: 2}]", "10=b 20=c 30=a 40=b 50=a 60=b 70=c", NULL},
    {"one slide plays on through the rounds", "slides: [{@a}, {@b, every: 3}]",
     "9=a 10=b 20=a 49.9=a 50=b 60=a next 60=b", NULL},
    {"rounds with nothing in them", "slides: [{@a, every: 50}, {@b, every: 100}]",
     "10=b 20=a 39.9=a 40=b", NULL},
    {"sync: every", "{sync: true, slides: [{@a}, {@b, every: 3}]}", "9=a 10=b 20=a 49.9=a 50=b",
     NULL},
    {"sync: a broken slot holds", "{sync: true, slides: [{@a}, {@b}, {@c}]}", "!b 19.9=a 20=c 30=a",
     NULL},
    {"sync: next rejoins", "{sync: true, slides: [{@a}, {@b}, {@c}]}", "12=b next 12=c 29=c 30=a",
     NULL},
    {"sync: goto rejoins", "{sync: true, slides: [{@a}, {@b}, {@c}]}", "15=b >a 24.9=a 25=c", NULL},
    {"sync: pause rejoins", "{sync: true, slides: [{@a}, {@b}, {@c}]}",
     "5=a pause 55=a resume 55=c", NULL},
    {"sync: a clip takes its duration", "{sync: true, slides: [{@v}, {@b}]}", "9=v 10=b", NULL},
};

static void command(struct rig *rig, const struct script *script, const char *word) {
    struct player *player = &rig->player;
    if (word[0] == '>') {
        player_go_to(player, playlist_find(player->play_order.playlist, word + 1), &rig->moment);
    } else if (g_str_equal(word, "next") || g_str_equal(word, "previous")) {
        player_step(player, word[0] == 'n' ? 1 : -1, &rig->moment);
    } else if (g_str_equal(word, "pause") || g_str_equal(word, "resume")) {
        player_set_paused(player, word[0] == 'p', rig->moment.now);
    } else if (g_str_equal(word, "reload")) {
        struct playlist *playlist = playlist_of(script->reloaded);
        player_set_playlist(player, playlist);
        playlist_unref(playlist);
    } else {
        g_hash_table_insert(scope_variables(rig->moment.scope), g_strdup("x"),
                            g_strdup(word[0] == 's' ? "1" : ""));
        player_reconsider(player);
    }
    settle(rig, rig->moment.now);
}

static void test_scripts(void **state) {
    for (size_t i = 0; i < G_N_ELEMENTS(scripts); i++) {
        struct rig rig;
        rig_init(&rig, scripts[i].config, MORNING, 0);
        g_auto(GStrv) words = g_strsplit(scripts[i].steps, " ", 0);
        if (words[0][0] == '!')
            rig.broken = words[0][1];
        settle(&rig, 0);
        for (char **word = words; *word; word++) {
            const char *expected = strchr(*word, '=');
            if (expected)
                run_until(&rig, llround(g_ascii_strtod(*word, NULL) * USEC_PER_SEC));
            else if (**word == '!')
                rig.broken = (*word)[1];
            else
                command(&rig, &scripts[i], *word);
            if (expected && !g_str_equal(showing(&rig), expected + 1))
                fail_msg("%s: at %s, %s is up", scripts[i].name, *word, showing(&rig));
        }
        rig_finish(&rig);
    }
}

static void test_a_late_slide_gets_its_whole_time(void **state) {
    struct rig rig;
    rig_init(&rig, "slides: [{@a}, {@b}]", MORNING, 0);
    settle(&rig, 0);
    rig.moment.now = 10 * USEC_PER_SEC + 9000;
    player_advance(&rig.player, &rig.moment, USEC_PER_SEC);
    assert_int_equal(rig.player.current.start, 10 * USEC_PER_SEC);
    rig.moment.now = 23 * USEC_PER_SEC;
    player_advance(&rig.player, &rig.moment, rig.moment.now);
    assert_int_equal(rig.player.upcoming.start, 33 * USEC_PER_SEC);
    rig_finish(&rig);
}

static void test_a_slide_keeps_its_turn_while_a_card_stands_in(void **state) {
    struct rig rig;
    rig_init(&rig, "slides: [{@a}, {@b}]", MORNING, 0);
    settle(&rig, 0);
    player_stand_in(&rig.player, &player_card, &rig.moment);
    assert_string_equal(showing(&rig), "card");
    settle(&rig, USEC_PER_SEC);
    assert_string_equal(showing(&rig), "a");
    rig_finish(&rig);
}

static void test_shuffle_plays_each_once_and_none_twice_running(void **state) {
    for (uint64_t seed = 0; seed < 20; seed++) {
        struct rig rig;
        rig_init(&rig, "{shuffle: true, slides: [{@a}, {@b}, {@c}, {@d}]}", MORNING, seed);
        settle(&rig, 0);
        char last = 0;
        unsigned openers = 0;
        for (int pass = 0; pass < 50; pass++) {
            unsigned seen = 0;
            for (int place = 0; place < 4; place++) {
                run_until(&rig, ((pass * 4) + place) * (10 * USEC_PER_SEC));
                assert_int_not_equal(showing(&rig)[0], last);
                last = showing(&rig)[0];
                seen |= 1U << (last - 'a');
                openers |= place == 0 ? seen : 0;
            }
            assert_int_equal(seen, 0xf);
        }
        assert_int_equal(openers, 0xf);
        rig_finish(&rig);
    }
}

static void test_synchronised_boxes_agree_whenever_they_start(void **state) {
    const char *config =
        "{sync: true, shuffle: true, slides: [{@a, duration: 7}, {@b, duration: 1.3},"
        " {@c, when: {hours: 07:02-07:05}}, {@d, duration: 4}]}";
    uint64_t random = 1;
    for (int round = 0; round < 30; round++) {
        usec delay = random_between(&random, 1, 200000000);
        struct rig first;
        struct rig second;
        rig_init(&first, config, MORNING, 1);
        rig_init(&second, config, MORNING + delay, 2);
        settle(&first, 0);
        settle(&second, 0);
        for (usec time = 0; time < 400 * USEC_PER_SEC;
             time += random_between(&random, 1, 9000000)) {
            run_until(&first, time + delay);
            run_until(&second, time);
            assert_string_equal(showing(&first), showing(&second));
            assert_int_equal(first.player.current.start, second.player.current.start + delay);
            assert_int_equal(player_transition_seed(&first.player, &first.player.current),
                             player_transition_seed(&second.player, &second.player.current));
        }
        rig_finish(&first);
        rig_finish(&second);
    }
}

static void test_a_step_of_the_clock_moves_schedules_and_not_durations(void **state) {
    struct rig rig;
    rig_init(&rig, "slides: [{@a}, {@b, when: {hours: 12:00-13:00}}]", MORNING, 0);
    settle(&rig, 0);
    rig.offset += 5 * (3600 * USEC_PER_SEC);
    settle(&rig, USEC_PER_SEC);
    assert_string_equal(showing(&rig), "a");
    run_until(&rig, 10 * USEC_PER_SEC);
    assert_string_equal(showing(&rig), "b");
    rig.offset = MORNING;
    settle(&rig, 11 * USEC_PER_SEC);
    assert_string_equal(showing(&rig), "a");
    rig_finish(&rig);
}

static void test_the_pointer_never_jumps(void **state) {
    struct pointer pointer = {0};
    struct point last = pointer_at(&pointer, 0, 0);
    for (usec now = 0; now < 40 * USEC_PER_SEC; now += 1000) {
        if (now == 3 * USEC_PER_SEC)
            pointer_steer(&pointer, (struct point){0, 2}, now, 0);
        struct point point = pointer_at(&pointer, now, 0);
        assert_true(hypot(point.x - last.x, point.y - last.y) < 0.02);
        if (now == 5 * USEC_PER_SEC)
            assert_true(point.x == 0 && point.y == 1);
        last = point;
    }
    struct point drifting = pointer_at(&(struct pointer){0}, (40 * USEC_PER_SEC) - 1000, 0);
    assert_true(last.x == drifting.x && last.y == drifting.y);
}

int main(void) {
    setenv("TZ", "UTC", 1);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_scripts),
        cmocka_unit_test(test_a_late_slide_gets_its_whole_time),
        cmocka_unit_test(test_a_slide_keeps_its_turn_while_a_card_stands_in),
        cmocka_unit_test(test_shuffle_plays_each_once_and_none_twice_running),
        cmocka_unit_test(test_synchronised_boxes_agree_whenever_they_start),
        cmocka_unit_test(test_a_step_of_the_clock_moves_schedules_and_not_durations),
        cmocka_unit_test(test_the_pointer_never_jumps),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
