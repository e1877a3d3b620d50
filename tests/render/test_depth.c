/* Layered pictures, with all that can be laid on them, at random. */
#include "unit.h"

#include "base/random.h"
#include "render/fixtures.h"
#include "render/region.h"
#include "render/sample_margin.h"

#include <math.h>
#include <string.h>

enum { ROUNDS = 40 };

struct trial {
    uint64_t seed;
    struct artwork artwork;
    struct picture picture;
    struct sprite title;
    struct scene_overlay overlays[2];
    struct scene_layer layer;
    struct scene scene;
};

static int pick(struct trial *trial, int low, int high) {
    return random_between(&trial->seed, low, high);
}

static double share(struct trial *trial) {
    return pick(trial, 0, 4) / 4.0;
}

static void look_elsewhere(struct trial *trial) {
    trial->scene.time += pick(trial, 1, 900) * USEC_PER_MSEC;
    trial->scene.drift_time = trial->scene.time;
    trial->scene.pointer_x = share(trial);
    trial->scene.pointer_y = share(trial);
    trial->scene.steering = share(trial);
}

static void begin(struct trial *trial, int round) {
    *trial = (struct trial){.seed = (uint64_t)round};
    int width = pick(trial, 1, 500), height = pick(trial, 1, 300);
    struct view view = view_for_panel(width, height, 90 * pick(trial, 0, 3), NULL);
    struct effects effects =
        effects_with(pick(trial, HAZE_NONE, HAZE_STEAM), pick(trial, 1, 10) / 100.0);
    effects.parallax.layers = true;
    effects.parallax.focus = share(trial);
    effects.parallax.path = pick(trial, PATH_SWAY, PATH_RANDOM);
    effects.zoom = (struct zoom){pick(trial, 0, 1), 1, 1 + share(trial), 0.8, 0.1};
    effects.grain = pick(trial, 0, 3) ? 0 : 0.1;
    double scale = (effects.zoom.enabled ? effects.zoom.to : 1) * STEADY_OVERSAMPLE;
    trial->artwork =
        artwork_create((int)(view.width * scale), (int)(view.height * scale), trial->seed);
    trial->picture = picture_from(&trial->artwork, &view, &effects);
    trial->title = sprite_create(&view, (struct rect){view.width / 4, view.height / 3, 90, 40},
                                 sample_margin_of_sprite(&effects.haze, 0.5, &view));
    for (int i = 0; i < 2; i++)
        trial->overlays[i] = (struct scene_overlay){.sprite = &trial->title,
                                                    .opacity = 0.7,
                                                    .behind = true,
                                                    .haze = pick(trial, 0, 1) / 2.0,
                                                    .has_depth = pick(trial, 0, 1),
                                                    .depth = share(trial)};
    trial->layer = (struct scene_layer){.view = view,
                                        .slide = {.picture = &trial->picture,
                                                  .effects = effects,
                                                  .zoom_length = 3 * USEC_PER_SEC,
                                                  .overlays = trial->overlays,
                                                  .overlay_count = 2}};
    trial->scene = scene_of(&trial->layer, 0);
    look_elsewhere(trial);
}

static void end(struct trial *trial) {
    artwork_finish(&trial->artwork);
    picture_finish(&trial->picture);
    sprite_finish(&trial->title);
}

static void a_part_is_drawn_as_in_the_whole(void **state) {
    struct renderer *quick = renderer_create(2, NULL), *reference = renderer_create(1, "scalar");
    for (int round = 0; round < ROUNDS; round++) {
        struct trial trial;
        begin(&trial, round);
        struct image whole = draw_once(reference, &trial.scene);
        struct image parts = image_create(whole.width, whole.height, 4, 0);
        struct frame frame = frame_of(&parts, 0);
        int x = pick(&trial, 0, whole.width), y = pick(&trial, 0, whole.height);
        for (int i = 0; i < 4; i++) {
            g_auto(pixman_region32_t) part =
                region_of((struct rect){i & 1 ? x : 0, i & 2 ? y : 0, i & 1 ? whole.width - x : x,
                                        i & 2 ? whole.height - y : y});
            renderer_paint(quick, &trial.scene, &frame,
                           (struct rect){0, 0, whole.width, whole.height}, &part);
        }
        assert_true(isinf(psnr_between(&whole, &parts)));
        image_finish(&whole);
        image_finish(&parts);
        end(&trial);
    }
    renderer_destroy(quick);
    renderer_destroy(reference);
}

static void nothing_stale_is_left_as_the_camera_moves(void **state) {
    struct renderer *renderer = renderer_create(1, NULL);
    for (int round = 0; round < ROUNDS; round++) {
        struct trial trial;
        begin(&trial, ROUNDS + round);
        struct compositor *compositor = compositor_create(renderer);
        struct image screen = draw_once(renderer, &trial.scene);
        for (int i = 0; i < 4; i++) {
            struct frame frame = frame_of(&screen, MIN(i, 1));
            /* The second and third frames differ in time alone, and the last in neither. */
            if (i == 1)
                look_elsewhere(&trial);
            trial.scene.time += i == 2 ? USEC_PER_SEC / 10 : 0;
            compositor_draw(compositor, &trial.scene, &frame);
            struct image fresh = draw_once(renderer, &trial.scene);
            assert_true(isinf(psnr_between(&fresh, &screen)));
            image_finish(&fresh);
        }
        assert_true(scene_is_moving(&trial.scene));
        compositor_destroy(compositor);
        image_finish(&screen);
        end(&trial);
    }
    renderer_destroy(renderer);
}

static void fill_at_random(struct trial *trial, const struct image *image, bool is_small) {
    for (size_t i = 0; i < image->size; i++)
        ((uint8_t *)image->mapping)[i] =
            (uint8_t)(i % 2 && is_small ? pick(trial, -1, 0) : pick(trial, 0, 255));
}

/* Moves the pixels to the heap, where a sanitizer sees a read beyond them, and makes them white. */
static void *whiten(struct image *image) {
    struct image layout = image_layout(image->width, image->height, image->pixel_size, image->pad);
    void *memory = memset(g_malloc(layout.size), 0xff, layout.size);
    image_finish(image);
    *image = layout;
    image_borrow(image, memory);
    return memory;
}

/* A worker that a file has taken over can write anything into the tables. */
static void nonsense_in_the_layers_reads_only_their_own_pixels(void **state) {
    struct renderer *renderer = renderer_create(1, NULL);
    for (int round = 0; round < ROUNDS; round++) {
        struct trial trial;
        begin(&trial, (2 * ROUNDS) + round);
        struct depth_layers *layers = &trial.picture.layers;
        trial.layer.slide.effects.grain = trial.layer.slide.effects.haze.opacity = 0;
        trial.layer.slide.overlay_count = 0;
        fill_at_random(&trial, &layers->cells, false);
        fill_at_random(&trial, &layers->origins, round % 2);
        fill_at_random(&trial, &layers->depth, false);
        for (int i = 0; i < MAX_DEPTH_LAYERS; i++)
            layers->depths[i] = (uint8_t)pick(&trial, 0, 255);
        void *pixels[] = {whiten(&trial.picture.colour), whiten(&layers->colour)};
        struct image frame = draw_once(renderer, &trial.scene);
        for (int i = 0; i < frame.width * frame.height; i++)
            assert_int_equal(*pixel_of(&frame, i % frame.width, i / frame.width) & 0xffffff,
                             0xffffff);
        image_finish(&frame);
        end(&trial);
        g_free(pixels[0]);
        g_free(pixels[1]);
    }
    renderer_destroy(renderer);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_part_is_drawn_as_in_the_whole),
        cmocka_unit_test(nothing_stale_is_left_as_the_camera_moves),
        cmocka_unit_test(nonsense_in_the_layers_reads_only_their_own_pixels),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
