/* The choice of step, on a simulated box. */
#include "unit.h"

#include "base/random.h"
#include "output/pace.h"

#include <glib.h>

#define MS USEC_PER_MSEC

struct box {
    struct pace pace;
    usec drawing;      /* with full detail */
    int coarse_share;  /* of that, in percent */
    int jitter;        /* the most that is added to it, in percent */
    usec waited, link; /* before drawing, and after it where that is not measured */
    uint64_t seed;
    int frames, late, changes;
};

static struct box box_of(double refresh, usec drawing) {
    struct box box = {.drawing = drawing, .coarse_share = 55};
    pace_init(&box.pace, refresh);
    return box;
}

static struct pace_step step_of(const struct box *box) {
    return box->pace.steps[box->pace.current];
}

static usec drawing_at(const struct box *box, struct pace_step step) {
    return step.is_coarse ? box->drawing * box->coarse_share / 100 : box->drawing;
}

/* Returns how long the frame before it stayed. */
static usec show_frame(struct box *box) {
    int before = box->pace.current;
    struct pace_step step = step_of(box);
    usec period = box->pace.period;
    usec drawing = drawing_at(box, step) * (100 + random_between(&box->seed, 0, box->jitter)) / 100;
    usec refreshes = MAX(step.divisor, ((box->waited + drawing + box->link) / period) + 1);
    pace_note(&box->pace, (struct pace_frame){.interval = refreshes * period,
                                              .waited = box->waited,
                                              .drawing = drawing,
                                              .is_late = refreshes > step.divisor});
    box->frames++;
    box->late += refreshes > step.divisor;
    box->changes += box->pace.current != before;
    return refreshes * period;
}

/* The counts are of this run alone. */
static void run(struct box *box, double seconds) {
    box->frames = box->late = box->changes = 0;
    for (usec time = 0; usec_to_seconds(time) < seconds;)
        time += show_frame(box);
}

#define assert_step(box, wanted_divisor, coarse)                                                   \
    do {                                                                                           \
        assert_int_equal(step_of(box).divisor, wanted_divisor);                                    \
        assert_int_equal(step_of(box).is_coarse, coarse);                                          \
    } while (0)

static void test_the_steps_of_each_mode(void **state) {
    static const struct {
        double refresh;
        const char *steps;
    } modes[] = {
        {60, "1 2 2c 3 3c 4 4c 5 5c 6 6c "},
        {59.94, "1 2 2c 3 3c 4 4c 5 5c 6 6c "},
        {50, "1 2 2c 3 3c 4 4c 5 5c "},
        {29.97, "1 1c 2 2c 3 3c "},
        {24, "1 1c 2 2c "},
        {120, "1 2 4 4c 6 6c 8 8c 10 10c 12 12c "},
        {144, "1 2 5 5c 7 7c 10 10c 12 12c 14 14c "},
        {1, "1 1c "},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(modes); i++) {
        struct box box = box_of(modes[i].refresh, 0);
        g_autoptr(GString) text = g_string_new(NULL);
        for (int step = 0; step < box.pace.step_count; step++)
            g_string_append_printf(text, "%d%s ", box.pace.steps[step].divisor,
                                   box.pace.steps[step].is_coarse ? "c" : "");
        assert_string_equal(text->str, modes[i].steps);
    }
}

static void test_it_finds_the_step_for_a_cost_and_returns_from_it(void **state) {
    static const struct {
        int milliseconds, divisor;
        bool is_coarse;
    } costs[] = {{16, 1, false}, {17, 2, false}, {32, 2, false}, {35, 2, true},
                 {70, 3, true},  {100, 4, true}, {170, 6, true}, {900, 6, true}};
    for (size_t i = 0; i < G_N_ELEMENTS(costs); i++) {
        struct box box = box_of(60, costs[i].milliseconds * MS);
        run(&box, MAX(2.5, costs[i].milliseconds / 100.0));
        assert_step(&box, costs[i].divisor, costs[i].is_coarse);
        assert_in_range(box.changes, 0, 2);
        box.drawing = 5 * MS;
        run(&box, 4.5);
        assert_step(&box, 1, false);
        assert_in_range(box.changes, 0, 2);
    }
}

static void test_hiccups_are_no_reason_to_step_down(void **state) {
    struct box box = box_of(60, 8 * MS);
    for (int round = 0; round < 20; round++) {
        box.drawing = round % 2 ? 40 * MS : 3000 * MS;
        run(&box, 0.5);
        assert_true(box.late > 0);
        box.drawing = 8 * MS;
        run(&box, 2);
        assert_step(&box, 1, false);
        assert_int_equal(box.pace.changed_at, 0);
    }
}

static void test_a_cost_at_the_limit_does_not_flap(void **state) {
    struct box box = box_of(60, 15 * MS);
    box.jitter = 20;
    run(&box, 3600);
    assert_step(&box, 2, false);
    assert_int_equal(box.changes, 1);
}

static void test_a_slow_link_keeps_its_detail_and_is_tried_less_and_less(void **state) {
    struct box box = box_of(60, 2 * MS);
    box.link = 40 * MS;
    run(&box, 600);
    run(&box, 3600);
    assert_step(&box, 3, false);
    assert_true(box.late < box.frames / 50);
}

static void test_detail_returns_where_it_costs_less_than_feared(void **state) {
    struct box box = box_of(60, 36 * MS);
    box.coarse_share = 80;
    run(&box, 5);
    assert_step(&box, 2, true);
    box.drawing = 24 * MS;
    run(&box, 20);
    assert_step(&box, 2, false);
}

static void test_waiting_for_another_screen_is_no_room(void **state) {
    struct box box = box_of(60, 10 * MS);
    box.waited = 10 * MS;
    run(&box, 600);
    assert_step(&box, 2, false);
    assert_int_equal(box.changes, 1);
}

static void test_heavy_transitions_between_light_slides_end_at_one_rate(void **state) {
    struct box box = box_of(60, 0);
    for (int slide = 0; slide < 100; slide++) {
        box.drawing = 10 * MS;
        run(&box, 10);
        int changes = box.changes;
        box.drawing = 20 * MS;
        run(&box, 1.5);
        if (slide > 5)
            assert_int_equal(changes + box.changes + box.late, 0);
    }
}

static void test_old_mistakes_are_forgotten(void **state) {
    struct box box = box_of(60, 2 * MS);
    box.link = 20 * MS;
    run(&box, 1000);
    box.link = 0;
    run(&box, 200);
    assert_step(&box, 1, false);
    box.drawing = 20 * MS;
    run(&box, 2);
    assert_step(&box, 2, false);
    box.drawing = 2 * MS;
    run(&box, 2.5);
    assert_step(&box, 1, false);
}

static void change_load(struct box *box) {
    box->drawing = random_between(&box->seed, 100, 2000 << random_between(&box->seed, 0, 6));
    box->coarse_share = random_between(&box->seed, 50, 75);
    box->jitter = random_between(&box->seed, 0, 15);
    box->waited = random_between(&box->seed, 0, 2000);
}

/* The best step with plenty of room, or else the last. */
static int roomy_step(const struct box *box) {
    int step = 0;
    for (; step < box->pace.step_count - 1; step++) {
        struct pace_step tried = box->pace.steps[step];
        usec cost = box->waited + (drawing_at(box, tried) * (100 + box->jitter) / 100);
        if (cost * 2 < box->pace.period * tried.divisor)
            break;
    }
    return step;
}

static void test_whatever_came_before_it_settles_on_a_good_step(void **state) {
    static const double refreshes[] = {24, 30, 50, 59.94, 60, 75, 120, 144};
    for (uint64_t seed = 0; seed < 200; seed++) {
        struct box box = box_of(refreshes[seed % G_N_ELEMENTS(refreshes)], 0);
        box.seed = seed;
        for (int phase = 0; phase < 12; phase++) {
            change_load(&box);
            run(&box, random_between(&box.seed, 1, 100) / 10.0);
        }
        run(&box, 270);
        run(&box, 130);
        bool is_last = box.pace.current == box.pace.step_count - 1;
        /* Each mistaken step up is two changes. */
        if (box.changes > 4 || (!is_last && box.late > box.frames / 25) ||
            box.pace.current > roomy_step(&box))
            fail_msg("seed %d: step %d, %d changes, %d of %d frames late", (int)seed,
                     box.pace.current, box.changes, box.late, box.frames);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_the_steps_of_each_mode),
        cmocka_unit_test(test_it_finds_the_step_for_a_cost_and_returns_from_it),
        cmocka_unit_test(test_hiccups_are_no_reason_to_step_down),
        cmocka_unit_test(test_a_cost_at_the_limit_does_not_flap),
        cmocka_unit_test(test_a_slow_link_keeps_its_detail_and_is_tried_less_and_less),
        cmocka_unit_test(test_detail_returns_where_it_costs_less_than_feared),
        cmocka_unit_test(test_waiting_for_another_screen_is_no_room),
        cmocka_unit_test(test_heavy_transitions_between_light_slides_end_at_one_rate),
        cmocka_unit_test(test_old_mistakes_are_forgotten),
        cmocka_unit_test(test_whatever_came_before_it_settles_on_a_good_step),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
