/* However a frame comes about, it is the same frame. */
#include "unit.h"

#include "base/random.h"
#include "render/fixtures.h"
#include "render/formats.h"
#include "render/sample_margin.h"

#include <glib.h>
#include <math.h>

enum { WIDTH = 701, HEIGHT = 463 };

struct set {
    struct picture old, new;
    struct sprite title, ticker;
    struct scene_overlay slide_overlay, show_overlay;
    struct transition_plan *plan;
    struct scene_layer layer;
    struct scene scene;
};

static struct effects random_effects(uint64_t *seed) {
    int preset = random_between(seed, -3, HAZE_WATER);
    struct effects effects = effects_with(MAX(0, preset), random_between(seed, 0, 3) ? 0 : 0.1);
    effects.haze.amplitude = random_between(seed, 0, 1) ? NAN : HAZE_MAX_AMPLITUDE;
    effects.zoom = (struct zoom){random_between(seed, 0, 4) == 0, 1, 1.5, 0.2, 1};
    return effects;
}

static void set_init(struct set *set, const struct artwork art[2], uint64_t seed) {
    struct view view = {.width = WIDTH,
                        .height = HEIGHT,
                        .tile = {0, 0, WIDTH, HEIGHT},
                        .rotation = 90 * random_between(&seed, 0, 3)};
    struct effects old = random_effects(&seed), new = random_effects(&seed);
    struct transition transition = transition_of(random_between(&seed, 0, TRANSITION_FADE));
    transition.direction = random_between(&seed, 0, 3);
    transition.column_width = random_between(&seed, 1, 20);
    *set = (struct set){
        .old = picture_from(&art[0], &view, &old),
        .new = picture_from(&art[1], &view, &new),
        .title = sprite_create(&view, (struct rect){-20, 50, 300, 90},
                               sample_margin_of_sprite(&new.haze, 1, &view)),
        .ticker = sprite_create(&view, (struct rect){30, 405, 250, 30}, 4),
        .slide_overlay = {&set->title, 0.8, true, 1, 0, 0},
        .show_overlay = {&set->ticker, 1, false, 0, 77.7, 0},
        .plan = transition_plan_create(&transition, &view, seed, USEC_PER_SEC),
    };
    set->ticker.box = view_turn(&view, (struct rect){30, 400, 640, 40});
    set->ticker.period = 290;
    set->ticker.band = 0x80000000;
    set->layer = (struct scene_layer){
        .view = view,
        .slide = {.picture = &set->new,
                  .effects = new,
                  .zoom_length = USEC_PER_SEC,
                  .overlays = &set->slide_overlay,
                  .overlay_count = 1},
        .old = {.picture = &set->old,
                .effects = old,
                .began = -USEC_PER_SEC,
                .zoom_length = 3 * USEC_PER_SEC},
    };
    set->scene = scene_of(&set->layer, 0);
    set->scene.overlays = &set->show_overlay;
}

static void set_finish(struct set *set) {
    picture_finish(&set->old);
    picture_finish(&set->new);
    sprite_finish(&set->title);
    sprite_finish(&set->ticker);
    transition_plan_destroy(set->plan);
}

static void assert_same_view(const struct image *part, const struct view *part_view,
                             const struct image *whole, const struct view *view) {
    struct rect tile = part_view->tile;
    for (int y = tile.y; y < tile.y + tile.height; y++) {
        for (int x = tile.x; x < tile.x + tile.width; x++) {
            if (seen_at(part, part_view, x, y) != seen_at(whole, view, x, y))
                fail_msg("they differ at %d, %d", x, y);
        }
    }
}

static void test_threads_kernels_ages_and_tiles_change_nothing(void **state) {
    struct artwork art[] = {artwork_create(WIDTH, HEIGHT, 1), artwork_create(WIDTH, HEIGHT, 9)};
    struct renderer *plain = renderer_create(1, "scalar");
    for (uint64_t seed = 0; seed < 24; seed++) {
        struct set set;
        set_init(&set, art, seed);
        struct scene *scene = &set.scene;
        struct renderer *renderer = renderer_create(1 + (int)(seed % 5), NULL);
        struct compositor *compositor = compositor_create(renderer);
        struct rect size = view_turn(&scene->view, scene->view.tile);
        struct image buffers[] = {image_create(size.width, size.height, 4, 0),
                                  image_create(size.width, size.height, 4, 9)};
        for (int index = 0, flips = 0; index < 8; index++) {
            scene->time = index * 210000;
            scene->pointer_x = scene->pointer_y = (index & 2) / 2.0;
            set.layer.transition = scene->time < USEC_PER_SEC ? set.plan : NULL;
            scene->overlay_count = index % 4 != 2;
            struct frame frame = frame_of(&buffers[flips % 2], flips < 2 ? 0 : 2);
            flips += !rect_is_empty(compositor_draw(compositor, scene, &frame));
            struct image fresh = draw_once(plain, scene);
            assert_same_view(&buffers[(flips + 1) % 2], &scene->view, &fresh, &scene->view);

            struct scene_layer layer = set.layer;
            layer.view.tile = (struct rect){index * 50, 300 - (index * 40), 333, 150};
            struct scene tile = *scene;
            tile.view = layer.view;
            tile.layers = &layer;
            struct image part = draw_once(renderer, &tile);
            assert_same_view(&part, &tile.view, &fresh, &scene->view);
            image_finish(&part);
            image_finish(&fresh);
        }
        image_finish(&buffers[0]);
        image_finish(&buffers[1]);
        compositor_destroy(compositor);
        renderer_destroy(renderer);
        set_finish(&set);
    }
    renderer_destroy(plain);
    artwork_finish(&art[0]);
    artwork_finish(&art[1]);
}

static struct picture frozen(struct renderer *renderer, const struct scene *scene,
                             struct scene_slide slide) {
    struct scene_layer layer = {.view = scene->view, .slide = slide};
    struct scene alone = scene_of(&layer, scene->time);
    struct picture still;
    assert_true(renderer_freeze(renderer, &alone, scene->view.tile, &still));
    return still;
}

/* Of live slides only what is in view is painted, while stills are read where they lie. */
static void test_a_melt_of_live_slides_is_that_of_their_stills(void **state) {
    struct artwork art[] = {artwork_create(WIDTH, HEIGHT, 1), artwork_create(WIDTH, HEIGHT, 9)};
    struct renderer *renderer = renderer_create(2, NULL);
    for (uint64_t seed = 0; seed < 24; seed++) {
        struct set set;
        set_init(&set, art, seed);
        struct transition transition = transition_of(seed % 2 ? TRANSITION_DOOM : TRANSITION_MELT);
        transition.direction = (enum direction)(seed / 2 % 4);
        transition.column_width = 5;
        transition_plan_destroy(set.plan);
        set.layer.transition = set.plan =
            transition_plan_create(&transition, &set.scene.view, seed, USEC_PER_SEC);
        struct scene scene = scene_of(&set.layer, 50000 + ((usec)seed * 38000));
        struct picture old = frozen(renderer, &scene, set.layer.old),
                       new = frozen(renderer, &scene, set.layer.slide);
        struct image live = draw_once(renderer, &scene);
        set.layer.old = (struct scene_slide){.picture = &old};
        set.layer.slide = (struct scene_slide){.picture = &new};
        struct image still = draw_once(renderer, &scene);
        assert_same_view(&live, &scene.view, &still, &scene.view);
        image_finish(&live);
        image_finish(&still);
        picture_finish(&old);
        picture_finish(&new);
        set_finish(&set);
    }
    renderer_destroy(renderer);
    artwork_finish(&art[0]);
    artwork_finish(&art[1]);
}

static void test_a_ticker_moves_left_and_alone_is_redrawn(void **state) {
    for (int rotation = 0; rotation < 360; rotation += 90) {
        struct view view = {
            .width = 200, .height = 100, .tile = {0, 0, 200, 100}, .rotation = rotation};
        struct sprite ticker = sprite_create(&view, (struct rect){0, 70, 60, 20}, 4);
        ticker.box = view_turn(&view, (struct rect){0, 70, 200, 20});
        ticker.period = 75;
        struct scene_layer layer = {.view = view,
                                    .slide.picture = &(struct picture){.background = 0x204060}};
        struct scene scene = scene_of(&layer, 0);
        scene.overlays = &(struct scene_overlay){.sprite = &ticker, .opacity = 1, .scroll = 10};
        scene.overlay_count = 1;
        struct renderer *renderer = renderer_create(1, NULL);
        struct compositor *compositor = compositor_create(renderer);
        struct image before = draw_once(renderer, &scene), after = draw_once(renderer, &scene);
        struct frame frame = frame_of(&after, 1);
        compositor_draw(compositor, &scene, &frame);
        assert_true(rect_is_empty(compositor_draw(compositor, &scene, &frame)));
        scene.time = (75 * 1000000LL + 13) * USEC_PER_SEC / 10;
        assert_true(rect_equal(compositor_draw(compositor, &scene, &frame), ticker.box));
        for (int x = 0; x < 200; x++)
            assert_int_equal(seen_at(&after, &view, x, 80),
                             seen_at(&before, &view, (x + 13) % 75, 80));
        assert_int_not_equal(seen_at(&before, &view, 5, 80), 0x204060);
        image_finish(&before);
        image_finish(&after);
        compositor_destroy(compositor);
        renderer_destroy(renderer);
        sprite_finish(&ticker);
    }
}

static void test_dithering_keeps_each_level_on_average(void **state) {
    for (uint32_t level = 0; level < 256; level++) {
        uint16_t block[16];
        const uint32_t row[4] = {level << 16, level << 16, level << 16, level << 16};
        for (int y = 0; y < 4; y++)
            frame_store(&(struct frame){(uint8_t *)block, 4, 4, 8, PIXEL_RGB565, 0}, 0, y, row, 4);
        double sum = 0;
        for (int i = 0; i < 16; i++) {
            assert_int_equal(block[i] & 0x7ff, 0);
            sum += (block[i] >> 11) * 255.0 / 31;
        }
        assert_true(fabs((sum / 16) - level) < 0.5);
    }
}

static void test_the_order_of_bytes(void **state) {
    static const struct {
        enum pixel_format format;
        uint8_t bytes[5];
    } cases[] = {{PIXEL_ARGB8888, {0, 0, 255, 255}}, {PIXEL_XBGR8888, {255, 0, 0, 255}},
                 {PIXEL_RGB888, {0, 0, 255}},        {PIXEL_BGR888, {255}},
                 {PIXEL_RGB565, {0, 0xf8}},          {PIXEL_BGR565, {0x1f}}};
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        uint8_t bytes[5] = {0};
        frame_store(&(struct frame){bytes, 1, 1, 4, cases[i].format, 0}, 0, 0,
                    &(uint32_t){0x33ff0000}, 1);
        assert_memory_equal(bytes, cases[i].bytes, sizeof bytes);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_threads_kernels_ages_and_tiles_change_nothing),
        cmocka_unit_test(test_a_melt_of_live_slides_is_that_of_their_stills),
        cmocka_unit_test(test_a_ticker_moves_left_and_alone_is_redrawn),
        cmocka_unit_test(test_dithering_keeps_each_level_on_average),
        cmocka_unit_test(test_the_order_of_bytes),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
