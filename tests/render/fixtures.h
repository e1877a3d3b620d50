/* Pictures and scenes for the compositor's tests and benchmark. */
#pragma once

#include "render/compositor.h"
#include "render/transition.h"

/* Upright, and the size of the viewer's canvas. The colour's top byte is the occlusion. */
struct artwork {
    struct image colour, depth, haze;
};

/* Detail at every scale, with maps that have both soft and hard edges and are nowhere zero. */
struct artwork artwork_create(int width, int height, uint64_t seed);
void artwork_finish(struct artwork *artwork);

/* As the worker would deliver it for these effects. An artwork larger than the view is zoomed. */
struct picture picture_from(const struct artwork *artwork, const struct view *view,
                            const struct effects *effects);
/* Stripes like lettering, over `area` in viewer coordinates. */
struct sprite sprite_create(const struct view *view, struct rect area, int pad);

struct effects effects_with(enum haze_preset preset, double parallax);
struct transition transition_of(enum transition_type type);

/* A scene of this layer alone. */
struct scene scene_of(const struct scene_layer *layer, usec time);

struct image image_create(int width, int height, int pixel_size, int pad);
struct frame frame_of(const struct image *image, int age);
uint32_t *pixel_of(const struct image *image, int x, int y);
/* Of a frame that covers the turned tile, by viewer coordinates; without its top byte. */
uint32_t seen_at(const struct image *frame, const struct view *view, int x, int y);
/* The whole tile, drawn afresh. */
struct image draw_once(struct renderer *renderer, const struct scene *scene);
double psnr_between(const struct image *a, const struct image *b);
