/* The compositor against the formulas of docs/effects.md, stated again in floating point. */
#include "unit.h"

#include "render/fixtures.h"
#include "render/sample_margin.h"

#include <glib.h>
#include <math.h>

enum { WIDTH = 640, HEIGHT = 360 };
#define MIN_PSNR 55
#define YEAR (USEC_PER_SEC * 365 * 86400)

struct shift {
    double u, v;
};

static struct shift water_at(double u, double v, double t) {
    double g = MAX(0, (v - 0.5) / 0.5), r = sqrt(g);
    double tall = MIN(0.0002 + (0.0017 * g), 0.63 * r / 205);
    return (struct shift){g > 0 ? (0.0003 + (0.0015 * g)) * sin((90 * r) - (2.8 * t)) : 0,
                          tall * (sin((110 * r) - (4.3 * t)) + (0.5 * sin((190 * r) - (4.7 * t))) +
                                  sin((35 * u) - t))};
}

static struct shift haze_at(enum haze_preset preset, double u, double v, double t) {
    switch (preset) {
    case HAZE_WAVE:
        return (struct shift){0.003 * sin((100 * v) + (1.8 * t)), 0};
    case HAZE_HEAT:
        return (struct shift){0.001 * sin((190 * v) + (17 * t)),
                              0.0009 * sin((100 * u) + (19 * t))};
    case HAZE_JET:
        return (struct shift){0.0025 * sin((25 * u) - (38 * t)), 0.0016 * sin((40 * v) + (26 * t))};
    case HAZE_FLAME:
        return (struct shift){0.0021 * sin((120 * u) + (19 * t)),
                              0.0028 * (sin((120 * v) + (17 * t)) + sin((35 * v) + (26 * t)) +
                                        sin((90 * v) + (12 * t)))};
    case HAZE_WATER:
        return water_at(u, v, t);
    default:
        return (struct shift){0, 0};
    }
}

/* Beyond its edges an image is clamped, or with `clear` transparent. */
static double sample(const struct image *image, double x, double y, int channel, bool clear) {
    double sum = 0;
    for (int corner = 0; corner < 4; corner++) {
        int column = (int)floor(x - 0.5) + (corner & 1), row = (int)floor(y - 0.5) + (corner >> 1);
        int inside_x = CLAMP(column, 0, image->width - 1),
            inside_y = CLAMP(row, 0, image->height - 1);
        if (!clear || (inside_x == column && inside_y == row))
            sum += (1 - fabs(x - 0.5 - column)) * (1 - fabs(y - 0.5 - row)) *
                   image_at(image, inside_x, inside_y)[channel];
    }
    return sum;
}

static uint32_t expected_at(const struct artwork *art, const struct scene *scene,
                            const struct sprite *title, int x, int y) {
    const struct effects *effects = &scene->layers->slide.effects;
    const struct zoom *zoom = &effects->zoom;
    double t = usec_to_seconds(scene->time), u = (x + 0.5) / WIDTH, v = (y + 0.5) / HEIGHT;
    double scale = zoom->enabled ? zoom->from + ((zoom->to - zoom->from) * t / 10) : 1;
    double map_x = (zoom->toward_x + ((u - zoom->toward_x) / scale)) * art->colour.width;
    double map_y = (zoom->toward_y + ((v - zoom->toward_y) / scale)) * art->colour.height;
    double hazy = *image_at(&art->haze, (int)map_x, (int)map_y) / 255.0;
    double depth =
        (*image_at(&art->depth, (int)map_x, (int)map_y) / 255.0) - effects->parallax.focus;
    struct shift haze = haze_at(effects->haze.preset, u, v, t);
    double from_x =
        map_x +
        (((haze.u * hazy) + (effects->parallax.strength * (scene->pointer_x - 0.5) * depth)) /
         scale * art->colour.width);
    double from_y =
        map_y +
        (((haze.v * hazy) + (effects->parallax.strength * (scene->pointer_y - 0.5) * depth)) /
         scale * art->colour.height);

    const struct scene_overlay *overlay = scene->layers->slide.overlays;
    double ink_x = x + 0.5 - title->area.x + (overlay->haze * haze.u * WIDTH);
    double ink_y = y + 0.5 - title->area.y + (overlay->haze * haze.v * HEIGHT);
    double strength =
        overlay->opacity * (1 - (sample(&art->colour, from_x, from_y, 3, false) / 255));
    double cover = strength * sample(&title->image, ink_x, ink_y, 3, true) / 255;
    uint32_t pixel = 0;
    for (int channel = 0; channel < 3; channel++)
        pixel |=
            (uint32_t)lround((sample(&art->colour, from_x, from_y, channel, false) * (1 - cover)) +
                             (strength * sample(&title->image, ink_x, ink_y, channel, true)))
            << 8 * channel;
    return pixel;
}

static void compare(struct effects effects, int rotation, usec time) {
    const struct rect title_area = {100, 140, 400, 120};
    double source_rect = effects.zoom.enabled ? MAX(effects.zoom.from, effects.zoom.to) : 1;
    struct artwork art = artwork_create((int)(WIDTH * source_rect), (int)(HEIGHT * source_rect), 7);
    struct view upright = view_for_panel(WIDTH, HEIGHT, 0, NULL), view = upright;
    view.rotation = rotation;
    struct picture picture = picture_from(&art, &view, &effects);
    struct sprite title =
        sprite_create(&view, title_area, sample_margin_of_sprite(&effects.haze, 0.6, &view));
    struct sprite upright_title = sprite_create(&upright, title_area, 0);
    struct scene_overlay overlay = {&title, .opacity = 0.9, .behind = true, .haze = 0.6};
    struct scene_layer layer = {.view = view,
                                .slide = {.picture = &picture,
                                          .effects = effects,
                                          .zoom_length = 10 * USEC_PER_SEC,
                                          .overlays = &overlay,
                                          .overlay_count = 1}};
    struct scene scene = scene_of(&layer, time);
    scene.pointer_x = 0.95;
    scene.pointer_y = 0.1;

    struct renderer *renderer = renderer_create(2, NULL);
    struct image frame = draw_once(renderer, &scene);
    struct image seen = image_create(WIDTH, HEIGHT, 4, 0),
                 expected = image_create(WIDTH, HEIGHT, 4, 0);
    for (int i = 0; i < WIDTH * HEIGHT; i++) {
        *pixel_of(&seen, i % WIDTH, i / WIDTH) = seen_at(&frame, &view, i % WIDTH, i / WIDTH);
        *pixel_of(&expected, i % WIDTH, i / WIDTH) =
            expected_at(&art, &scene, &upright_title, i % WIDTH, i / WIDTH);
    }
    double psnr = psnr_between(&seen, &expected);
    print_message("preset %d, parallax %g, zoom %d, turned %d: %.1f dB\n", effects.haze.preset,
                  effects.parallax.strength, effects.zoom.enabled, rotation, psnr);
    assert_true(psnr >= MIN_PSNR);
    image_finish(&seen);
    image_finish(&expected);
    image_finish(&frame);
    renderer_destroy(renderer);
    sprite_finish(&title);
    sprite_finish(&upright_title);
    picture_finish(&picture);
    artwork_finish(&art);
}

static void test_every_preset_in_every_rotation(void **state) {
    for (enum haze_preset preset = HAZE_NONE; preset <= HAZE_WATER; preset++) {
        compare(effects_with(preset, 0.015), 90 * (int)(preset % 4), 1234567);
        compare(effects_with(preset, 0), 90 * (int)((preset + 1) % 4), 7654321);
    }
}

static void test_phases_hold_after_a_year(void **state) {
    compare(effects_with(HAZE_FLAME, 0), 0, YEAR + 333333);
}

static void test_the_strongest_parallax_with_a_focus(void **state) {
    struct effects effects = effects_with(HAZE_WAVE, PARALLAX_MAX_STRENGTH);
    effects.parallax.focus = 0.6;
    compare(effects, 180, 0);
}

static void test_zoom_alone_and_with_the_rest(void **state) {
    for (int rotation = 0; rotation < 360; rotation += 90) {
        struct effects effects =
            rotation % 180 ? effects_with(HAZE_HEAT, 0.015) : effects_with(HAZE_NONE, 0);
        effects.zoom = (struct zoom){true, rotation < 180 ? 1 : 1.5, 1.25, 0.7, 0.4};
        compare(effects, rotation, 3700000);
    }
}

/* A picture whose blue rises downward must still do so, however hard it is shaken. */
static void test_no_wave_folds_the_picture(void **state) {
    struct view view = view_for_panel(64, 256, 0, NULL);
    struct artwork art = artwork_create(64, 256, 0);
    for (int i = 0; i < 64 * 256; i++) {
        *pixel_of(&art.colour, i % 64, i / 64) = (uint32_t)i / 64;
        *image_at(&art.haze, i % 64, i / 64) = 255;
    }
    struct renderer *renderer = renderer_create(1, NULL);
    for (int turn = 0; turn < 60; turn++) {
        struct effects effects = effects_with(HAZE_HEAT + (turn % 5), 0);
        effects.haze.amplitude = HAZE_MAX_AMPLITUDE;
        effects.haze.horizon = turn / 70.0;
        struct picture picture = picture_from(&art, &view, &effects);
        struct scene_layer layer = {.view = view,
                                    .slide = {.picture = &picture, .effects = effects}};
        struct scene scene = scene_of(&layer, turn * 77777);
        struct image frame = draw_once(renderer, &scene);
        for (int i = 64; i < 64 * 256; i++)
            assert_true(seen_at(&frame, &view, i % 64, i / 64) >=
                        seen_at(&frame, &view, i % 64, (i / 64) - 1));
        image_finish(&frame);
        picture_finish(&picture);
    }
    renderer_destroy(renderer);
    artwork_finish(&art);
}

/* The blue of this picture says where each pixel looked. */
static void test_shared_lookups_keep_outlines_and_thin_lines(void **state) {
    struct view view = view_for_panel(256, 32, 0, NULL);
    struct artwork art = artwork_create(256, 32, 0);
    for (int i = 0; i < 256 * 32; i++) {
        int x = i % 256, y = i / 256;
        *pixel_of(&art.colour, x, y) = (uint32_t)x;
        *image_at(&art.depth, x, y) = x == 40 + y || (x > 100 + y && x < 200 - y) ? 255 : 0;
    }
    struct effects effects = effects_with(HAZE_NONE, 1.0 / 16);
    struct picture picture = picture_from(&art, &view, &effects);
    struct scene_layer layer = {.view = view, .slide = {.picture = &picture, .effects = effects}};
    struct scene scene = scene_of(&layer, 0);
    scene.pointer_x = 1;
    scene.pointer_y = 0.5;
    struct renderer *renderer = renderer_create(1, NULL);
    struct image frame = draw_once(renderer, &scene);
    for (int i = 0; i < 256 * 32; i++) {
        int x = i % 256, y = i / 256;
        assert_int_equal(seen_at(&frame, &view, x, y), x + (*image_at(&art.depth, x, y) ? 8 : 0));
    }
    image_finish(&frame);
    renderer_destroy(renderer);
    picture_finish(&picture);
    artwork_finish(&art);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_every_preset_in_every_rotation),
        cmocka_unit_test(test_phases_hold_after_a_year),
        cmocka_unit_test(test_the_strongest_parallax_with_a_focus),
        cmocka_unit_test(test_zoom_alone_and_with_the_rest),
        cmocka_unit_test(test_shared_lookups_keep_outlines_and_thin_lines),
        cmocka_unit_test(test_no_wave_folds_the_picture),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
