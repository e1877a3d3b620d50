#include "media/worker/maps.h"

#include "media/worker/canvas.h"

#include <math.h>

/* An area is at full strength out to this share of its radius. */
#define AREA_CORE 0.4

static struct view crop_view(struct scaling scaling, int rotation) {
    return (struct view){
        .width = scaling.crop.width, .height = scaling.crop.height, .rotation = rotation};
}

bool map_draw(struct source *source, struct scaling scaling, int rotation, struct image *drawn,
              GError **error) {
    struct view view = crop_view(scaling, rotation);
    struct rect size = view_turn(&view, view_canvas(&view));
    image_finish(drawn);
    return canvas_create(drawn, size.width, size.height, 4, 0, error) &&
           source_draw(source, scaling, rotation, drawn, error);
}

static uint8_t channel_of(uint32_t pixel, enum channel channel) {
    static const int shifts[] = {
        [CHANNEL_RED] = 16, [CHANNEL_GREEN] = 8, [CHANNEL_BLUE] = 0, [CHANNEL_ALPHA] = 24};
    if (channel != CHANNEL_GREY)
        return (uint8_t)(pixel >> shifts[channel]);
    return (uint8_t)(((54 * (pixel >> 16 & 0xff)) + (183 * (pixel >> 8 & 0xff)) +
                      (19 * (pixel & 0xff)) + 128) >>
                     8);
}

bool map_extract(const struct image *drawn, const struct map_spec *spec, int pad, struct image *map,
                 GError **error) {
    if (!canvas_create(map, drawn->width, drawn->height, 1, pad, error))
        return false;
    for (int y = 0; y < map->height; y++) {
        const uint32_t *from = (const void *)image_at(drawn, 0, y);
        uint8_t *to = image_at(map, 0, y);
        for (int x = 0; x < map->width; x++)
            to[x] = channel_of(from[x], spec->channel) ^ (spec->invert ? 0xff : 0);
    }
    return true;
}

static double area_strength(const struct haze_area *area, const double place[2]) {
    double x = 2 * (place[0] - area->x) / area->width, y = 2 * (place[1] - area->y) / area->height;
    double square = (x * x) + (y * y);
    double share = square < 1 ? MIN(1, (1 - sqrt(square)) / (1 - AREA_CORE)) : 0;
    return share * share * (3 - (2 * share));
}

/* From 0 to 255, at a place from 0 to 1 across the upright picture. */
typedef double level_function(const void *data, const double place[2]);

static double level_of_areas(const void *data, const double place[2]) {
    const struct haze_areas *areas = data;
    double strength = 0;
    for (int i = 0; i < areas->count; i++)
        strength = fmax(strength, area_strength(&areas->items[i], place));
    return 255 * strength;
}

static double level_of_grid(const void *data, const double place[2]) {
    const struct grid *grid = data;
    float level = 0;
    grid_sample(grid, (float)(place[0] * grid->width), (float)(place[1] * grid->height), &level);
    return level;
}

static bool map_of(level_function *level_at, const void *data, struct scaling scaling, int rotation,
                   struct image *map, GError **error) {
    struct view view = crop_view(scaling, rotation);
    const struct axis axes[] = {view_axis(&view, 0), view_axis(&view, 1)};
    const double starts[] = {scaling.crop.x, scaling.crop.y};
    const double sizes[] = {scaling.width, scaling.height};
    if (!canvas_create(map, axes[0].length, axes[1].length, 1, 0, error))
        return false;
    for (int y = 0; y < map->height; y++) {
        for (int x = 0; x < map->width; x++) {
            double place[2] = {0};
            for (int i = 0; i < 2; i++) {
                double at = (i == 0 ? x : y) + 0.5;
                int axis = axes[i].viewer;
                place[axis] =
                    (starts[axis] + (axes[i].flipped ? axes[i].length - at : at)) / sizes[axis];
            }
            *image_at(map, x, y) = (uint8_t)(level_at(data, place) + 0.5);
        }
    }
    return true;
}

bool map_of_areas(const struct haze_areas *areas, struct scaling scaling, int rotation,
                  struct image *map, GError **error) {
    return map_of(level_of_areas, areas, scaling, rotation, map, error);
}

bool map_of_grid(const struct grid *grid, struct scaling scaling, int rotation, struct image *map,
                 GError **error) {
    return map_of(level_of_grid, grid, scaling, rotation, map, error);
}
