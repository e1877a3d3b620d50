#include "render/fixtures.h"

#include "base/random.h"
#include "depth/layers.h"
#include "render/sample_margin.h"

#include <glib.h>
#include <math.h>
#include <string.h>

struct image image_create(int width, int height, int pixel_size, int pad) {
    struct image image = image_layout(width, height, pixel_size, pad);
    if (!image_allocate(&image))
        abort();
    return image;
}

uint32_t *pixel_of(const struct image *image, int x, int y) {
    return (void *)image_at(image, x, y);
}

static double lattice(uint64_t seed, int x, int y) {
    return (double)(random_mix(seed, (uint64_t)x << 32 | (uint32_t)y) & 0xffff) / 0x8000 - 1;
}

/* From -1 to 1, and smooth across `cell` pixels. */
static double noise(uint64_t seed, int x, int y, int cell) {
    int column = x / cell, row = y / cell;
    double across = (double)(x % cell) / cell, down = (double)(y % cell) / cell;
    across *= across * (3 - (2 * across));
    down *= down * (3 - (2 * down));
    double top =
        (lattice(seed, column, row) * (1 - across)) + (lattice(seed, column + 1, row) * across);
    double bottom = (lattice(seed, column, row + 1) * (1 - across)) +
                    (lattice(seed, column + 1, row + 1) * across);
    return (top * (1 - down)) + (bottom * down);
}

static uint8_t level(double value) {
    return (uint8_t)CLAMP(value, 1, 255);
}

struct artwork artwork_create(int width, int height, uint64_t seed) {
    struct artwork artwork = {image_create(width, height, 4, 0), image_create(width, height, 1, 0),
                              image_create(width, height, 1, 0)};
    int large = MAX(8, width / 8);
    for (int y = 0; y < height; y++) {
        for (int x = 0; x < width; x++) {
            double shape = noise(seed, x, y, large);
            double tint = noise(seed + 1, x, y, large / 2);
            bool near = shape > 0.3;
            double light = 128 + (50 * shape) + (25 * noise(seed + 2, x, y, 13)) +
                           (14 * noise(seed + 3, x, y, 3)) - (near ? 70 : 0);
            *pixel_of(&artwork.colour, x, y) = (near ? 0xff000000 : 0) |
                                               level(light + (50 * tint)) << 16 |
                                               level(light) << 8 | level(light - (50 * tint));
            *image_at(&artwork.depth, x, y) =
                level(near ? 200 + (60 * shape) : 20 + (150.0 * y / height) + (20 * tint));
            *image_at(&artwork.haze, x, y) = level(near ? 30 : 160 + (95 * tint));
        }
    }
    return artwork;
}

void artwork_finish(struct artwork *artwork) {
    image_finish(&artwork->colour);
    image_finish(&artwork->depth);
    image_finish(&artwork->haze);
}

static struct image turned(const struct image *upright, int rotation, int pad) {
    struct view view = {
        .width = upright->width, .height = upright->height, .tile = {0}, .rotation = rotation};
    struct rect size = view_turn(&view, view_canvas(&view));
    struct image image = image_create(size.width, size.height, upright->pixel_size, pad);
    for (int y = 0; y < upright->height; y++) {
        for (int x = 0; x < upright->width; x++) {
            struct rect to = view_turn(&view, (struct rect){x, y, 1, 1});
            memcpy(image_at(&image, to.x, to.y), image_at(upright, x, y), (size_t)image.pixel_size);
        }
    }
    return image;
}

struct picture picture_from(const struct artwork *artwork, const struct view *view,
                            const struct effects *effects) {
    struct rect area = view_turn(view, view_canvas(view));
    struct sample_margin margin = sample_margin_of_picture(effects, view, view_canvas(view));
    struct picture picture = {
        .area = area,
        .loaded_rect = area,
        .hazy = area,
        .colour = turned(&artwork->colour, view->rotation, margin.pad),
        .occludes = true,
        .depth = turned(&artwork->depth, view->rotation, margin.pad),
        .haze = turned(&artwork->haze, view->rotation, 0),
    };
    picture.source_rect = (struct rect){0, 0, picture.colour.width, picture.colour.height};
    image_extend_edges(&picture.colour);
    image_mirror_edges(&picture.depth);
    if (!effects->parallax.layers)
        return picture;
    struct layer_motion motion = layer_motion_of(&effects->parallax, margin.haze, view,
                                                 (double)picture.colour.width / area.width);
    image_mirror_edges(&picture.colour);
    if (!depth_layers_make(&picture, &motion))
        abort();
    return picture;
}

struct sprite sprite_create(const struct view *view, struct rect area, int pad) {
    struct image upright = image_create(area.width, area.height, 4, 0);
    for (int y = 0; y < area.height; y++) {
        for (int x = 0; x < area.width; x++) {
            uint32_t alpha = (uint32_t)CLAMP(60 + (500 * sin((x + (y / 3.0)) / 7)), 0, 255);
            *pixel_of(&upright, x, y) = alpha << 24 | alpha << 16 | alpha * 3 / 4 << 8 | alpha / 4;
        }
    }
    struct sprite sprite = {.image = turned(&upright, view->rotation, pad),
                            .area = view_turn(view, area),
                            .box = view_turn(view, area)};
    image_finish(&upright);
    return sprite;
}

struct effects effects_with(enum haze_preset preset, double parallax) {
    return (struct effects){.haze = {preset, NAN, NAN, NAN, 0.5, 0.7, NULL},
                            .parallax.strength = parallax};
}

struct transition transition_of(enum transition_type type) {
    return (struct transition){.type = type,
                               .column_width = 2,
                               .spread = 100,
                               .roughness = 50,
                               .speed = 360,
                               .smooth = true};
}

struct scene scene_of(const struct scene_layer *layer, usec time) {
    return (struct scene){.view = layer->view, .time = time, .layers = layer, .layer_count = 1};
}

struct frame frame_of(const struct image *image, int age) {
    struct frame frame = image_frame(image);
    frame.age = age;
    return frame;
}

uint32_t seen_at(const struct image *frame, const struct view *view, int x, int y) {
    struct rect at = view_turn(view, (struct rect){x, y, 1, 1}), tile = view_turn(view, view->tile);
    return *pixel_of(frame, at.x - tile.x, at.y - tile.y) & 0xffffff;
}

struct image draw_once(struct renderer *renderer, const struct scene *scene) {
    struct picture still = {0};
    if (!renderer_freeze(renderer, scene, scene->view.tile, &still))
        abort();
    return still.colour;
}

double psnr_between(const struct image *a, const struct image *b) {
    double sum = 0;
    for (int y = 0; y < a->height; y++) {
        for (int i = 0; i < 4 * a->width; i++) {
            int difference = i % 4 == 3 ? 0 : image_at(a, 0, y)[i] - image_at(b, 0, y)[i];
            sum += difference * difference;
        }
    }
    return 10 * log10(255.0 * 255 * 3 * a->width * a->height / sum);
}
