#include "unit.h"

#include "base/random.h"
#include "render/fixtures.h"
#include "render/region.h"
#include "render/sample_margin.h"

#include <math.h>
#include <string.h>
#include <sys/mman.h>

/* Large enough to be shared between threads. */
enum { WIDTH = 610, HEIGHT = 370, MARGIN = 100, MAX_ZONES = 16, BUFFERS = 3 };
enum { RED = 0xff0000, GREEN = 0xff00, BLUE = 0xff, WHITE = 0xffffff, UNTOUCHED = 0x123456 };

#define LENGTH USEC_PER_SEC
#define COUNT_ROW(CONSTANT, name) 1 +
enum { TRANSITION_COUNT = TRANSITION_TYPES(COUNT_ROW) 0 };

/* What a random layer points to. */
struct contents {
    struct picture pictures[2];
    struct sprite sprites[5];
    struct scene_overlay overlays[5]; /* two on each slide, and the layer's own ticker */
    struct transition_plan *plan;
};

/* The scene's layers, the new slide's and the old slide's. */
struct board {
    struct scene_layer layers[3][MAX_ZONES + 1];
    struct contents contents[3][MAX_ZONES + 1];
    struct scene scene;
};

static struct view view_of(int width, int height, int rotation) {
    return (struct view){
        .width = width, .height = height, .tile = {0, 0, width, height}, .rotation = rotation};
}

static bool chance(uint64_t *seed, int one_in) {
    return random_between(seed, 1, one_in) == 1;
}

static struct rect random_rect(uint64_t *seed, const struct view *view, int share) {
    struct rect rect = {0};
    rect.width = random_between(seed, 1, 1 + (view->width / share));
    rect.height = random_between(seed, 1, 1 + (view->height / share));
    rect.x = random_between(seed, -rect.width / 2, view->width - (rect.width / 2));
    rect.y = random_between(seed, -rect.height / 2, view->height - (rect.height / 2));
    return rect;
}

/* Random pictures are cut from this, which is slow to make. */
static struct artwork large;

static int make_artwork(void **state) {
    large = artwork_create(WIDTH + MARGIN, HEIGHT + MARGIN, 1);
    return 0;
}

static int free_artwork(void **state) {
    artwork_finish(&large);
    return 0;
}

static struct image part_of(const struct image *image, int x, int y, const struct view *view) {
    struct image part = *image;
    part.pixels = image_at(image, x, y);
    part.width = view->width;
    part.height = view->height;
    return part;
}

static struct scene_slide random_slide(struct contents *contents, int index,
                                       const struct view *view, uint64_t *seed) {
    struct effects effects = effects_with(chance(seed, 3) ? HAZE_FLAME : HAZE_NONE, 0);
    effects.parallax.strength = chance(seed, 4) ? 0.05 : 0;
    effects.zoom = (struct zoom){chance(seed, 6), 1, 1.3, 0.2, 1};
    int x = random_between(seed, 0, MARGIN - 1), y = random_between(seed, 0, MARGIN - 1);
    struct artwork artwork = {part_of(&large.colour, x, y, view), part_of(&large.depth, x, y, view),
                              part_of(&large.haze, x, y, view)};
    contents->pictures[index] = picture_from(&artwork, view, &effects);
    for (int i = 2 * index; i < (2 * index) + 2; i++) {
        contents->sprites[i] = sprite_create(view, random_rect(seed, view, 2),
                                             sample_margin_of_sprite(&effects.haze, 1, view));
        contents->overlays[i] = (struct scene_overlay){
            .sprite = &contents->sprites[i], .opacity = 0.9, .behind = chance(seed, 3)};
        contents->overlays[i].haze = chance(seed, 2);
    }
    struct scene_slide slide = {.effects = effects,
                                .zoom_length = 2 * LENGTH,
                                .overlays = &contents->overlays[2 * index],
                                .overlay_count = random_between(seed, 0, 2)};
    slide.picture = chance(seed, 8) ? NULL : &contents->pictures[index];
    return slide;
}

static struct scene_layer random_layer(struct contents *contents, struct rect rect, int rotation,
                                       uint64_t *seed) {
    struct scene_layer layer = {
        .view = view_of(rect.width, rect.height, rotation), .x = rect.x, .y = rect.y};
    layer.slide = random_slide(contents, 0, &layer.view, seed);
    layer.old = random_slide(contents, 1, &layer.view, seed);
    layer.slide.began = random_between(seed, 0, LENGTH);

    struct transition transition = transition_of(random_between(seed, 0, TRANSITION_COUNT - 1));
    transition.direction = random_between(seed, 0, 3);
    transition.duration = LENGTH;
    contents->plan = transition_plan_create(&transition, &layer.view, *seed, USEC_NEVER);

    struct sprite *ticker = &contents->sprites[4];
    *ticker = sprite_create(&layer.view, random_rect(seed, &layer.view, 3), 4);
    ticker->period = WIDTH;
    ticker->band = 0x80000000;
    contents->overlays[4] = (struct scene_overlay){.sprite = ticker, .opacity = 1, .scroll = 33};
    layer.overlays = &contents->overlays[4];
    layer.overlay_count = chance(seed, 4);
    return layer;
}

/* Every layer of the three lists but the first is a zone. */
static struct board *board_create(uint64_t seed, int zones) {
    struct board *board = g_new0(struct board, 1);
    struct view view = view_of(WIDTH, HEIGHT, 90 * (int)(seed % 4));
    struct scene_layer *first = board->layers[0];
    *first = random_layer(board->contents[0], view.tile, view.rotation, &seed);
    for (int list = 0; list < 3; list++) {
        for (int i = 1; i <= zones; i++) {
            struct rect rect = random_rect(&seed, &view, zones < MAX_ZONES ? 1 : 3);
            struct scene_layer *layer = &board->layers[list][i];
            *layer = random_layer(&board->contents[list][i], rect, view.rotation, &seed);
            layer->radius = chance(&seed, 2) ? random_between(&seed, 0, 600) / 7.0 : 0;
        }
    }
    first->slide.layers = &board->layers[1][1];
    first->old.layers = &board->layers[2][1];
    first->slide.layer_count = first->old.layer_count = zones;
    board->scene = scene_of(first, 0);
    board->scene.layer_count = 1 + zones;
    return board;
}

static void board_set_time(struct board *board, usec time) {
    board->scene.time = time;
    for (int list = 0; list < 3; list++) {
        for (int i = 0; i <= MAX_ZONES; i++) {
            struct scene_layer *layer = &board->layers[list][i];
            const struct transition_plan *plan = board->contents[list][i].plan;
            bool runs = plan && time < layer->slide.began + transition_plan_length(plan);
            layer->transition = runs ? plan : NULL;
        }
    }
}

static void board_destroy(struct board *board) {
    for (int list = 0; list < 3; list++) {
        for (int i = 0; i <= MAX_ZONES; i++) {
            struct contents *contents = &board->contents[list][i];
            for (size_t k = 0; k < G_N_ELEMENTS(contents->pictures); k++)
                picture_finish(&contents->pictures[k]);
            for (size_t k = 0; k < G_N_ELEMENTS(contents->sprites); k++)
                sprite_finish(&contents->sprites[k]);
            transition_plan_destroy(contents->plan);
        }
    }
    g_free(board);
}

/* `part` shows `part_view`, whose origin lies at (x, y) of `view`. */
static void assert_shows(const struct image *whole, const struct view *view,
                         const struct image *part, const struct view *part_view, int x, int y) {
    struct rect both = rect_intersect(view->tile, rect_move(part_view->tile, x, y));
    if (rect_is_empty(both))
        return;
    struct rect here = view_turn(view, both), tile = view_turn(view, view->tile);
    struct rect there = view_turn(part_view, rect_move(both, -x, -y));
    struct rect part_tile = view_turn(part_view, part_view->tile);
    for (int row = 0; row < here.height; row++) {
        const uint32_t *a = pixel_of(whole, here.x - tile.x, here.y - tile.y + row);
        const uint32_t *b = pixel_of(part, there.x - part_tile.x, there.y - part_tile.y + row);
        for (int column = 0; column < here.width; column++) {
            if ((a[column] ^ b[column]) & WHITE)
                fail_msg("they differ at %d, %d when turned", here.x + column, here.y + row);
        }
    }
}

static void change_something(struct board *board, int zones, uint64_t *seed) {
    int list = random_between(seed, 0, 1), index = random_between(seed, 1, zones);
    struct scene_layer *layer = &board->layers[list][index], *other = &board->layers[list][zones];
    struct scene_layer saved = *layer;
    struct transition_plan *plan = board->contents[list][index].plan;
    switch (random_between(seed, 0, 6)) {
    case 0:
        board->scene.layer_count = 1 + index;
        break;
    case 1:
        board->layers[0][0].slide.layer_count = index - 1;
        break;
    case 2:
        layer->x += 7;
        break;
    case 3:
        layer->radius = random_between(seed, 0, 50);
        break;
    case 4:
        layer->slide.overlay_count = random_between(seed, 0, 2);
        break;
    case 5:
        board->scene.pointer_x = 1 - board->scene.pointer_x;
        break;
    default:
        *layer = *other;
        *other = saved;
        board->contents[list][index].plan = board->contents[list][zones].plan;
        board->contents[list][zones].plan = plan;
    }
}

static void test_frames_drawn_by_age_and_in_tiles_equal_full_repaints(void **state) {
    struct renderer *plain = renderer_create(1, NULL);
    for (uint64_t round = 0; round < 28; round++) {
        int zones = round % 7 == 6 ? MAX_ZONES : 1 + (int)(round % 3);
        struct board *board = board_create(round, zones);
        const struct scene *scene = &board->scene;
        struct renderer *renderer = renderer_create(1 + (int)(round % 3), NULL);
        struct compositor *compositor = compositor_create(renderer);
        struct rect size = view_turn(&scene->view, scene->view.tile);
        struct image buffers[BUFFERS];
        for (int i = 0; i < BUFFERS; i++)
            buffers[i] = image_create(size.width, size.height, 4, 0);
        uint64_t seed = round;
        int count = 1 + (int)(round % BUFFERS), flips = 0;
        for (usec time = 0; time < 3 * LENGTH; time += random_between(&seed, 1, LENGTH / 3)) {
            change_something(board, zones, &seed);
            board_set_time(board, time);
            struct frame frame = frame_of(&buffers[flips % count], flips < count ? 0 : count);
            flips += !rect_is_empty(compositor_draw(compositor, scene, &frame));
            struct image fresh = draw_once(plain, scene);
            assert_shows(&fresh, &scene->view, &buffers[(flips - 1) % count], &scene->view, 0, 0);

            struct scene tile = *scene;
            tile.view.tile = (struct rect){.x = random_between(&seed, 0, 400), 0, 210, 120};
            tile.view.tile.y = random_between(&seed, 0, 250);
            struct image part = draw_once(renderer, &tile);
            assert_shows(&fresh, &scene->view, &part, &tile.view, 0, 0);
            image_finish(&part);
            image_finish(&fresh);
        }
        for (int i = 0; i < BUFFERS; i++)
            image_finish(&buffers[i]);
        compositor_destroy(compositor);
        renderer_destroy(renderer);
        board_destroy(board);
    }
    renderer_destroy(plain);
}

static void test_a_layer_equals_a_small_screen(void **state) {
    struct renderer *renderer = renderer_create(2, NULL);
    for (uint64_t seed = 100; seed < 132; seed++) {
        struct board *board = board_create(seed, 2);
        bool on_slide = seed & 4;
        struct scene_layer *first = board->layers[0], *top = &board->layers[on_slide][2];
        first->slide.overlay_count = first->old.overlay_count = first->overlay_count = 0;
        top->radius = 0;
        for (usec time = LENGTH / 3; time < 2 * LENGTH; time += LENGTH / 3) {
            board_set_time(board, time);
            if (on_slide) {
                board->scene.layer_count = 1;
                first->transition = NULL;
            }
            struct scene_layer alone = *top;
            alone.x = alone.y = 0;
            struct scene small = scene_of(&alone, time);
            struct image whole = draw_once(renderer, &board->scene);
            struct image part = draw_once(renderer, &small);
            assert_shows(&whole, &first->view, &part, &top->view, top->x, top->y);
            image_finish(&whole);
            image_finish(&part);
        }
        board_destroy(board);
    }
    renderer_destroy(renderer);
}

static struct picture freeze_slide(struct renderer *renderer, const struct scene *scene,
                                   const struct scene_slide *slide) {
    struct scene_layer layer = {.view = scene->view, .slide = *slide};
    struct scene alone = scene_of(&layer, scene->time);
    struct picture still = {0};
    assert_true(renderer_freeze(renderer, &alone, scene->view.tile, &still));
    return still;
}

static void test_a_slides_layers_go_through_its_transition(void **state) {
    struct renderer *renderer = renderer_create(2, NULL);
    for (uint64_t seed = 200; seed < 240; seed++) {
        struct board *board = board_create(seed, 2);
        struct scene *scene = &board->scene;
        scene->layer_count = 1;
        board_set_time(board, scene->layers->slide.began + (LENGTH * (usec)(1 + (seed % 3)) / 5));
        struct image live = draw_once(renderer, scene);
        struct scene_layer *first = board->layers[0];
        struct picture old = freeze_slide(renderer, scene, &first->old);
        struct picture new = freeze_slide(renderer, scene, &first->slide);
        first->old = (struct scene_slide){.picture = &old};
        first->slide = (struct scene_slide){.picture = &new, .began = first->slide.began};
        struct image flat = draw_once(renderer, scene);
        assert_shows(&live, &scene->view, &flat, &scene->view, 0, 0);
        image_finish(&live);
        image_finish(&flat);
        picture_finish(&old);
        picture_finish(&new);
        board_destroy(board);
    }
    renderer_destroy(renderer);
}

static struct scene_layer plain_layer(const struct picture *picture, struct rect rect,
                                      int rotation) {
    return (struct scene_layer){.view = view_of(rect.width, rect.height, rotation),
                                .x = rect.x,
                                .y = rect.y,
                                .slide.picture = picture};
}

static void fill(const struct image *image, uint32_t pixel) {
    for (int i = 0; i < image->width * image->height; i++)
        *pixel_of(image, i % image->width, i / image->width) = pixel;
}

static struct sprite plain_sprite(const struct view *view, struct rect area, uint32_t colour) {
    struct sprite sprite = sprite_create(view, area, 0);
    fill(&sprite.image, 0xff000000 | colour);
    return sprite;
}

static const struct picture red = {.background = RED}, green = {.background = GREEN};

static void test_the_order_of_layers_and_overlays(void **state) {
    struct renderer *renderer = renderer_create(1, NULL);
    for (int rotation = 0; rotation < 360; rotation += 90) {
        /* Each starts ten pixels to the right of the one beneath it. */
        struct scene_layer layers[] = {plain_layer(NULL, (struct rect){0, 0, 60, 8}, rotation),
                                       plain_layer(&green, (struct rect){30, 0, 90, 8}, rotation)};
        struct scene_layer own = plain_layer(&red, (struct rect){20, -5, 40, 20}, rotation);
        const struct view *view = &layers[0].view;
        struct sprite sprites[] = {plain_sprite(view, (struct rect){10, 0, 50, 8}, BLUE),
                                   plain_sprite(view, (struct rect){40, 0, 20, 8}, WHITE),
                                   plain_sprite(view, (struct rect){50, 0, 10, 8}, RED | BLUE)};
        const struct scene_overlay overlays[] = {{&sprites[0], .opacity = 1, .behind = true},
                                                 {&sprites[1], .opacity = 1},
                                                 {&sprites[2], .opacity = 1}};
        layers[0].slide = (struct scene_slide){
            .overlays = overlays, .overlay_count = 2, .layers = &own, .layer_count = 1};
        struct scene scene = scene_of(layers, LENGTH / 4);
        scene.layer_count = 2;
        scene.overlays = &overlays[2];
        scene.overlay_count = 1;
        struct image frame = draw_once(renderer, &scene);
        const uint32_t expected[] = {0, BLUE, RED, GREEN, WHITE, RED | BLUE};
        for (int x = 0; x < 60; x++)
            assert_int_equal(seen_at(&frame, view, x, 3), expected[x / 10]);
        image_finish(&frame);

        /* A quarter of the way through a melt, the white overlay is fading in, and then out. */
        struct transition melt = transition_of(TRANSITION_MELT);
        melt.duration = LENGTH;
        struct transition_plan *plan = transition_plan_create(&melt, view, 1, USEC_NEVER);
        layers[0].transition = plan;
        for (int leaving = 0; leaving < 2; leaving++) {
            frame = draw_once(renderer, &scene);
            for (int y = 0; y < 8; y++) {
                assert_int_equal(seen_at(&frame, view, 35, y), GREEN);
                assert_int_equal(seen_at(&frame, view, 45, y), leaving ? 0xbfffbf : 0x40ff40);
            }
            image_finish(&frame);
            layers[0].old = layers[0].slide;
            layers[0].slide = (struct scene_slide){0};
        }
        transition_plan_destroy(plan);
        for (size_t i = 0; i < G_N_ELEMENTS(sprites); i++)
            sprite_finish(&sprites[i]);
    }
    renderer_destroy(renderer);
}

static double share_inside(struct rect rect, double radius, int x, int y) {
    int inside = 0;
    for (int i = 0; i < 256; i++) {
        int column = i % 16, row = i / 16;
        double dx = fabs(x + ((column + 0.5) / 16) - rect.x - (rect.width / 2.0));
        double dy = fabs(y + ((row + 0.5) / 16) - rect.y - (rect.height / 2.0));
        inside += hypot(MAX(0, dx - (rect.width / 2.0) + radius),
                        MAX(0, dy - (rect.height / 2.0) + radius)) <= radius;
    }
    return inside / 256.0;
}

static void test_rounded_corners_cover_their_share_of_each_pixel(void **state) {
    const struct rect rect = {3, 5, 50, 31};
    const double radii[] = {0, 4, 9.3, 1000};
    struct renderer *renderer = renderer_create(1, NULL);
    for (int i = 0; i < 16; i++) {
        struct scene_layer layers[] = {plain_layer(&red, (struct rect){0, 0, 60, 40}, i / 4 * 90),
                                       plain_layer(&green, rect, i / 4 * 90)};
        layers[1].radius = radii[i % 4];
        struct scene scene = scene_of(layers, 0);
        scene.layer_count = 2;
        struct image frame = draw_once(renderer, &scene);
        for (int at = 0; at < 60 * 40; at++) {
            uint32_t seen = seen_at(&frame, &scene.view, at % 60, at / 60);
            double share = share_inside(rect, MIN(radii[i % 4], 15.5), at % 60, at / 60);
            assert_true(fabs(((seen >> 8 & 0xff) / 255.0) - share) < 0.07);
            assert_in_range((seen >> 16) + (seen >> 8 & 0xff), 255, 256);
        }
        image_finish(&frame);
    }
    renderer_destroy(renderer);
}

static void assert_draws_only(struct compositor *compositor, const struct scene *scene,
                              const struct image *buffer, struct rect rect) {
    fill(buffer, UNTOUCHED);
    struct frame frame = frame_of(buffer, 1);
    struct rect drawn = compositor_draw(compositor, scene, &frame);
    assert_true(rect_is_empty(rect) ? rect_is_empty(drawn)
                                    : rect_equal(drawn, view_turn(&scene->view, rect)));
    for (int y = 0; y < scene->view.height; y++) {
        for (int x = 0; x < scene->view.width; x++)
            assert_int_equal(seen_at(buffer, &scene->view, x, y) != UNTOUCHED,
                             rect_contains(rect, x, y));
    }
}

static void test_only_what_changes_and_shows_is_drawn(void **state) {
    const struct rect screen = {0, 0, 90, 60}, left = {0, 0, 30, 60}, right = {30, 0, 60, 60};
    struct artwork artwork = artwork_create(screen.width, screen.height, 1);
    struct renderer *renderer = renderer_create(1, NULL);
    for (int rotation = 0; rotation < 360; rotation += 90) {
        struct scene_layer layers[] = {plain_layer(NULL, screen, rotation),
                                       plain_layer(&red, left, rotation),
                                       plain_layer(&red, right, rotation)};
        struct scene scene = scene_of(layers, 0);
        scene.layer_count = 3;
        layers[0].slide.effects = effects_with(HAZE_HEAT, 0);
        struct picture hazy = picture_from(&artwork, &scene.view, &layers[0].slide.effects);
        layers[0].slide.picture = layers[0].old.picture = &hazy;
        struct transition melt = transition_of(TRANSITION_MELT);
        struct transition_plan *plan = transition_plan_create(&melt, &scene.view, 1, USEC_NEVER);
        layers[0].transition = plan;
        struct image buffer = image_create(hazy.area.width, hazy.area.height, 4, 0);
        struct compositor *compositor = compositor_create(renderer);

        /* Reading the hidden picture would now be a fault. */
        assert_int_equal(mprotect(hazy.colour.mapping, hazy.colour.size, PROT_NONE), 0);
        assert_draws_only(compositor, &scene, &buffer, screen);
        assert_false(scene_is_moving(&scene));
        scene.time += LENGTH;
        assert_draws_only(compositor, &scene, &buffer, (struct rect){0});
        layers[0].transition = NULL;
        layers[1].slide.picture = &green;
        assert_draws_only(compositor, &scene, &buffer, left);
        assert_int_equal(mprotect(hazy.colour.mapping, hazy.colour.size, PROT_READ), 0);

        layers[1] = layers[2];
        scene.layer_count = 2;
        for (int i = 0; i < 2; i++) {
            scene.time += LENGTH;
            assert_true(scene_is_moving(&scene));
            assert_draws_only(compositor, &scene, &buffer, left);
        }
        compositor_destroy(compositor);
        image_finish(&buffer);
        transition_plan_destroy(plan);
        picture_finish(&hazy);
    }
    renderer_destroy(renderer);
    artwork_finish(&artwork);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_frames_drawn_by_age_and_in_tiles_equal_full_repaints),
        cmocka_unit_test(test_a_layer_equals_a_small_screen),
        cmocka_unit_test(test_a_slides_layers_go_through_its_transition),
        cmocka_unit_test(test_the_order_of_layers_and_overlays),
        cmocka_unit_test(test_rounded_corners_cover_their_share_of_each_pixel),
        cmocka_unit_test(test_only_what_changes_and_shows_is_drawn),
    };
    return cmocka_run_group_tests(tests, make_artwork, free_artwork);
}
