/* What coarse sampling changes, and what it must leave alone. */
#include "unit.h"

#include "render/fixtures.h"
#include "render/painter.h"

enum { WIDTH = 161, HEIGHT = 90 };

struct set {
    struct renderer *renderer;
    struct artwork art;
    struct picture picture;
    struct scene_layer layer;
    struct scene scene;
};

static void set_init(struct set *set, struct view view, struct effects effects) {
    view.tile = view_canvas(&view);
    set->renderer = renderer_create(1, NULL);
    set->art = artwork_create(view.width, view.height, 1);
    set->picture = picture_from(&set->art, &view, &effects);
    set->layer = (struct scene_layer){
        .view = view,
        .slide = {.picture = &set->picture, .effects = effects, .zoom_length = USEC_PER_SEC}};
    set->scene = scene_of(&set->layer, USEC_PER_SEC / 2);
}

static void set_finish(struct set *set) {
    picture_finish(&set->picture);
    artwork_finish(&set->art);
    renderer_destroy(set->renderer);
}

static struct image draw(const struct set *set, bool is_coarse) {
    struct scene scene = set->scene;
    scene.is_coarse = is_coarse;
    return draw_once(set->renderer, &scene);
}

static uint32_t colour_at(const struct image *image, int x, int y) {
    return *pixel_of(image, x, y) & 0xffffff;
}

static int count_differences(const struct image *a, const struct image *b) {
    int count = 0;
    for (int y = 0; y < a->height; y++) {
        for (int x = 0; x < a->width; x++)
            count += colour_at(a, x, y) != colour_at(b, x, y);
    }
    return count;
}

static struct effects zooming(void) {
    return (struct effects){.zoom = {true, 1, 1.5, 0.2, 1}};
}

static void test_even_rows_stay_and_the_others_are_mixed_from_them(void **state) {
    const struct effects kinds[] = {effects_with(HAZE_HEAT, 0),
                                    effects_with(HAZE_NONE, 0.1),
                                    {.parallax = {.strength = 0.03, .focus = 0.8, .layers = true}},
                                    zooming()};
    for (size_t i = 0; i < 2 * G_N_ELEMENTS(kinds); i++) {
        struct set set;
        set_init(&set, (struct view){.width = WIDTH, .height = HEIGHT, .rotation = i % 2 ? 90 : 0},
                 kinds[i / 2]);
        struct image full = draw(&set, false), coarse = draw(&set, true);
        for (int y = 0; y < full.height; y++) {
            bool is_mixed = y % 2 == 1 && y + 1 < full.height;
            for (int x = 0; x < full.width; x++)
                assert_int_equal(colour_at(&coarse, x, y),
                                 is_mixed ? pixel_mix(colour_at(&full, x, y - 1),
                                                      colour_at(&full, x, y + 1), 128)
                                          : colour_at(&full, x, y));
        }
        assert_true(count_differences(&full, &coarse) > 0);
        image_finish(&full);
        image_finish(&coarse);
        set_finish(&set);
    }
}

static void test_threads_change_nothing_in_a_transition_or_in_steam(void **state) {
    struct set set;
    struct renderer *threaded = renderer_create(3, NULL);
    set_init(&set, (struct view){.width = 701, .height = 463}, effects_with(HAZE_STEAM, 0.05));
    set.layer.old = set.layer.slide;
    set.layer.old.effects.haze.preset = HAZE_HEAT;
    set.scene.is_coarse = true;
    for (int type = 0; type <= TRANSITION_FADE; type++) {
        struct transition transition = transition_of(type);
        transition.direction = type % 4;
        struct transition_plan *plan =
            transition_plan_create(&transition, &set.layer.view, 1, USEC_PER_SEC);
        set.layer.transition = transition_plan_length(plan) > 0 ? plan : NULL;
        struct image one = draw_once(set.renderer, &set.scene),
                     three = draw_once(threaded, &set.scene);
        assert_int_equal(count_differences(&one, &three), 0);
        image_finish(&one);
        image_finish(&three);
        transition_plan_destroy(plan);
    }
    renderer_destroy(threaded);
    set_finish(&set);
}

/* Draws the scene at that time over the frame before, and returns whether all has full detail. */
static bool shows_full_detail(struct set *set, struct compositor *compositor,
                              const struct image *buffer, int milliseconds) {
    struct frame frame = frame_of(buffer, 1);
    set->scene.time = milliseconds * USEC_PER_MSEC;
    compositor_draw(compositor, &set->scene, &frame);
    struct image full = draw(set, false);
    bool is_same = count_differences(buffer, &full) == 0;
    image_finish(&full);
    return is_same;
}

static void test_a_picture_that_comes_to_rest_has_full_detail(void **state) {
    const struct effects kinds[] = {zooming(), effects_with(HAZE_NONE, 0.1)};
    for (size_t i = 0; i < G_N_ELEMENTS(kinds); i++) {
        struct set set;
        set_init(&set, (struct view){.width = WIDTH, .height = HEIGHT}, kinds[i]);
        struct compositor *compositor = compositor_create(set.renderer);
        struct image buffer = image_create(WIDTH, HEIGHT, 4, 0);
        set.scene.is_coarse = true;
        set.scene.steering = 1;
        set.scene.pointer_x = 0.2;
        assert_false(shows_full_detail(&set, compositor, &buffer, 100));
        /* A step up shows even though nothing has moved. */
        set.scene.is_coarse = false;
        assert_true(shows_full_detail(&set, compositor, &buffer, 100));
        set.scene.is_coarse = true;
        set.scene.pointer_x = 0.9;
        assert_false(shows_full_detail(&set, compositor, &buffer, 700));
        assert_false(shows_full_detail(&set, compositor, &buffer, 800));
        assert_true(shows_full_detail(&set, compositor, &buffer, 1000));
        image_finish(&buffer);
        compositor_destroy(compositor);
        set_finish(&set);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_even_rows_stay_and_the_others_are_mixed_from_them),
        cmocka_unit_test(test_threads_change_nothing_in_a_transition_or_in_steam),
        cmocka_unit_test(test_a_picture_that_comes_to_rest_has_full_detail),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
