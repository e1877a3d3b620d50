/* Each pixel of the two slides here says where it came from, so a frame gives every column's drop.
 */
#include "unit.h"

#include "render/fixtures.h"

#include <glib.h>
#include <math.h>

enum { WIDTH = 803, HEIGHT = 1080, NEW = 1 << 23 };

struct rig {
    struct view view;
    struct picture old, new;
    struct renderer *renderer;
    struct transition transition;
    struct transition_plan *plan;
};

static uint32_t label(int x, int y) {
    return (uint32_t)(x << 11 | y);
}

static struct picture labelled(const struct view *view, uint32_t mark) {
    struct artwork art = {image_create(view->width, view->height, 4, 0), image_create(1, 1, 1, 0),
                          image_create(1, 1, 1, 0)};
    for (int i = 0; i < view->width * view->height; i++)
        *pixel_of(&art.colour, i % view->width, i / view->width) =
            mark | label(i % view->width, i / view->width);
    struct picture picture = picture_from(&art, view, &(struct effects){0});
    artwork_finish(&art);
    return picture;
}

static struct rig rig_create(struct transition transition, int height, int rotation, usec limit) {
    struct view view = {
        .width = WIDTH, .height = height, .tile = {0, 0, WIDTH, height}, .rotation = rotation};
    return (struct rig){view,
                        labelled(&view, 0),
                        labelled(&view, NEW),
                        renderer_create(3, NULL),
                        transition,
                        transition_plan_create(&transition, &view, 42, limit)};
}

static void rig_finish(struct rig *rig) {
    picture_finish(&rig->old);
    picture_finish(&rig->new);
    renderer_destroy(rig->renderer);
    transition_plan_destroy(rig->plan);
}

static struct image frame_at(const struct rig *rig, double seconds) {
    struct scene_layer layer = {.view = rig->view,
                                .slide.picture = &rig->new,
                                .transition = rig->plan,
                                .old.picture = &rig->old};
    struct scene scene = scene_of(&layer, llround(seconds * USEC_PER_SEC));
    return draw_once(rig->renderer, &scene);
}

/* Checks that every line is the new slide down to some point and the old one, unstretched, from
 * there. */
static void read_drops(const struct rig *rig, double seconds, int *drops) {
    enum direction direction = rig->transition.direction;
    bool vertical = direction == DIRECTION_DOWN || direction == DIRECTION_UP;
    bool backward = direction == DIRECTION_UP || direction == DIRECTION_LEFT;
    int length = vertical ? rig->view.height : WIDTH;
    struct image frame = frame_at(rig, seconds);
    for (int line = 0; line < (vertical ? WIDTH : rig->view.height); line++) {
        drops[line] = 0;
        for (int step = 0; step < length; step++) {
            int at = backward ? length - 1 - step : step;
            uint32_t seen = seen_at(&frame, &rig->view, vertical ? line : at, vertical ? at : line);
            bool uncovered = seen & NEW && drops[line] == step;
            drops[line] += uncovered;
            at -= uncovered ? 0 : backward ? -drops[line] : drops[line];
            if (seen != ((uncovered ? NEW : 0) | (vertical ? label(line, at) : label(at, line))))
                fail_msg("line %d, step %d at %g s", line, step, seconds);
        }
    }
    image_finish(&frame);
}

static void test_melt_columns_follow_the_formula(void **state) {
    struct rig rig = rig_create(transition_of(TRANSITION_MELT), HEIGHT, 0, USEC_NEVER);
    int starts[WIDTH], drops[WIDTH];
    int latest = 0, earliest = -100;
    read_drops(&rig, 1, starts);
    for (int x = 0; x < WIDTH; x++) {
        starts[x] -= 360;
        latest = MIN(latest, starts[x]);
        earliest = MAX(earliest, starts[x]);
        assert_true(x == 0 || abs(starts[x] - starts[x - 1]) <= (x % 2 ? 0 : 25));
    }
    assert_int_equal(latest, -100);
    assert_int_equal(earliest, 0);
    const double times[] = {0, 0.05, 0.1234, 2, 3.1, 3.3};
    for (size_t i = 0; i < G_N_ELEMENTS(times); i++) {
        read_drops(&rig, times[i], drops);
        for (int x = 0; x < WIDTH; x++)
            assert_int_equal(drops[x], CLAMP((int)floor(starts[x] + (360 * times[i])), 0, HEIGHT));
    }
    assert_int_equal(transition_plan_length(rig.plan), ceil(1180e6 / 360));
    rig_finish(&rig);
}

static void test_doom_keeps_the_originals_steps(void **state) {
    struct transition transition = transition_of(TRANSITION_DOOM);
    transition.smooth = false;
    struct rig rig = rig_create(transition, 200, 0, USEC_NEVER);
    int rows[64] = {0}, waits[WIDTH], drops[WIDTH];
    for (int tic = 1; tic < 64; tic++)
        rows[tic] = MIN(200, rows[tic - 1] + (rows[tic - 1] < 16 ? rows[tic - 1] + 1 : 8));
    read_drops(&rig, 20.5 / 35, waits);
    for (int x = 0; x < WIDTH; x++) {
        waits[x] = 15 - ((waits[x] - 31) / 8);
        assert_in_range(waits[x], 0, 15);
        assert_true(x == 0 ||
                    abs(waits[x] - waits[x - 1]) <= (x * 160 / WIDTH != (x - 1) * 160 / WIDTH));
    }
    for (int tic = 0; tic <= 42; tic++) {
        read_drops(&rig, ceil(tic * 1e6 / 35) / 1e6, drops);
        for (int x = 0; x < WIDTH; x++)
            assert_int_equal(drops[x], rows[MAX(0, tic - waits[x])]);
    }
    assert_true(transition_plan_length(rig.plan) <= 1200000);
    rig_finish(&rig);

    rig = rig_create(transition_of(TRANSITION_DOOM), 200, 0, USEC_NEVER);
    read_drops(&rig, 20.51 / 35, drops);
    for (int x = 0; x < WIDTH; x++)
        assert_int_equal(drops[x], rows[20 - waits[x]] + 4);
    rig_finish(&rig);
}

static void test_every_direction_looks_the_same_on_a_turned_panel(void **state) {
    for (int kind = 0; kind < 8; kind++) {
        struct transition transition = transition_of(kind & 4 ? TRANSITION_DOOM : TRANSITION_MELT);
        transition.direction = kind & 3;
        transition.column_width = 4 + kind * 5;
        transition.duration = USEC_PER_SEC;
        int upright[WIDTH] = {0}, turned[WIDTH] = {0};
        for (int rotation = 0; rotation < 360; rotation += 90) {
            struct rig rig = rig_create(transition, 270, rotation, USEC_NEVER);
            read_drops(&rig, 0.55, rotation ? turned : upright);
            assert_in_range(upright[0], 1, (kind & 2 ? WIDTH : 270) - 1);
            if (rotation)
                assert_memory_equal(upright, turned, sizeof upright);
            rig_finish(&rig);
        }
    }
}

static void test_a_transition_is_sped_up_to_fit(void **state) {
    struct rig rig = rig_create(transition_of(TRANSITION_MELT), 270, 0, USEC_PER_SEC / 2);
    int drops[WIDTH] = {0};
    assert_int_equal(transition_plan_length(rig.plan), USEC_PER_SEC / 2);
    read_drops(&rig, 0.25, drops);
    assert_in_range(drops[0], 120, 150);
    read_drops(&rig, 0.5, drops);
    for (int x = 0; x < WIDTH; x++)
        assert_int_equal(drops[x], 270);
    rig_finish(&rig);
}

static void test_fade_and_cut(void **state) {
    struct rig rig = rig_create(transition_of(TRANSITION_FADE), 16, 0, USEC_NEVER);
    struct image frame = frame_at(&rig, 0.25);
    assert_int_equal(transition_plan_length(rig.plan), USEC_PER_SEC);
    assert_int_equal(seen_at(&frame, &rig.view, 3, 5), NEW / 4 | label(3, 5));
    image_finish(&frame);
    rig_finish(&rig);
    struct transition cut = transition_of(TRANSITION_CUT);
    cut.duration = USEC_PER_SEC;
    rig = rig_create(cut, 16, 0, USEC_NEVER);
    assert_int_equal(transition_plan_length(rig.plan), 0);
    rig_finish(&rig);
}

static void assert_shows_only(const struct rig *rig, double seconds, uint32_t mark) {
    struct image frame = frame_at(rig, seconds);
    for (int i = 0; i < WIDTH * rig->view.height; i++) {
        if (seen_at(&frame, &rig->view, i % WIDTH, i / WIDTH) !=
            (mark | label(i % WIDTH, i / WIDTH)))
            fail_msg("%d, %d at %g s", i % WIDTH, i / WIDTH, seconds);
    }
    image_finish(&frame);
}

static void test_drip_starts_on_the_old_slide_and_ends_on_the_new(void **state) {
    const int heights[] = {1, 37, 270, 600};
    for (int kind = 0; kind < 16; kind++) {
        struct transition transition = transition_of(TRANSITION_DRIP);
        transition.direction = kind & 3;
        struct rig rig =
            rig_create(transition, heights[(kind + (kind / 4)) % 4], kind / 4 * 90, USEC_NEVER);
        assert_shows_only(&rig, 0, 0);
        assert_shows_only(&rig, usec_to_seconds(transition_plan_length(rig.plan)), NEW);
        rig_finish(&rig);
    }
}

static struct image half_way(struct transition transition, const struct view *view) {
    struct artwork old = artwork_create(view->width, view->height, 1);
    struct artwork new = artwork_create(view->width, view->height, 2);
    const struct effects still = {0};
    struct rig rig = {*view,
                      picture_from(&old, view, &still),
                      picture_from(&new, view, &still),
                      renderer_create(1, NULL),
                      transition,
                      transition_plan_create(&transition, view, 42, USEC_NEVER)};
    struct image frame = frame_at(&rig, usec_to_seconds(transition_plan_length(rig.plan)) / 2);
    rig_finish(&rig);
    artwork_finish(&old);
    artwork_finish(&new);
    return frame;
}

/* Its grid lies along the panel's axes, so the edge is rounded a little differently. */
static void test_drip_looks_the_same_on_a_turned_panel(void **state) {
    const struct view view = {.width = 480, .height = 270, .tile = {0, 0, 480, 270}};
    for (int kind = 0; kind < 12; kind++) {
        struct transition transition = transition_of(TRANSITION_DRIP);
        transition.direction = kind & 3;
        struct view turned_view = view;
        turned_view.rotation = 90 + (kind / 4 * 90);
        struct image upright = half_way(transition, &view);
        struct image turned = half_way(transition, &turned_view);
        int differing = 0;
        for (int i = 0; i < view.width * view.height; i++) {
            int x = i % view.width, y = i / view.width;
            int green = (uint8_t)(seen_at(&upright, &view, x, y) >> 8);
            differing += abs(green - (uint8_t)(seen_at(&turned, &turned_view, x, y) >> 8)) > 8;
        }
        assert_in_range(differing, 0, view.width * view.height / 200);
        image_finish(&upright);
        image_finish(&turned);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_melt_columns_follow_the_formula),
        cmocka_unit_test(test_doom_keeps_the_originals_steps),
        cmocka_unit_test(test_every_direction_looks_the_same_on_a_turned_panel),
        cmocka_unit_test(test_a_transition_is_sped_up_to_fit),
        cmocka_unit_test(test_fade_and_cut),
        cmocka_unit_test(test_drip_starts_on_the_old_slide_and_ends_on_the_new),
        cmocka_unit_test(test_drip_looks_the_same_on_a_turned_panel),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
