/*
 * All that one frame depends on. A scene only borrows what it points to, for the length of a call.
 * Its times are on any one clock; a time before `began` counts as `began`.
 *
 * From the bottom up:
 *
 *     layers[0]'s picture              |
 *     that slide's `behind` overlays   |  these go through
 *     that slide's own layers          |  layers[0]'s transition
 *     the scene's further layers
 *     that slide's other overlays      |  and so do these
 *     the scene's overlays
 */
#pragma once

#include "base/camera.h"
#include "base/picture.h"
#include "base/view.h"

struct scene_overlay {
    const struct sprite *sprite;
    double opacity;
    bool behind;
    double haze;
    double scroll;  /* real pixels a second */
    usec began;     /* when the ticker had not yet moved; it may be decades ago */
    bool has_depth; /* it is `behind` what is nearer than `depth`, and moves as that depth does */
    double depth;
};

struct scene_slide {
    const struct picture *picture; /* NULL: no slide */
    struct effects effects;
    usec began;
    usec zoom_length; /* the zoom holds its end after this long, and a push turns back */
    uint64_t seed;    /* of a random camera path */
    const struct scene_overlay *overlays;
    size_t overlay_count;
    /* The slide's own zones. Only the slides of the scene's layers[0] have any. */
    const struct scene_layer *layers;
    size_t layer_count;
};

/* A transition with its pattern and its length settled; see render/transition.h. */
struct transition_plan;

/* An opaque rectangle that is drawn as if it were a small screen. Its pictures, sprites and
 * transition are in the turned coordinates of its own view. */
struct scene_layer {
    /* `tile` is the part that is loaded and may be drawn. The rotation is the scene's. */
    struct view view;
    int x, y;      /* within the scene's canvas, in viewer coordinates; it may reach outside */
    double radius; /* of its corners, in real pixels */
    struct scene_slide slide;
    /* While a transition runs, which it does from that delay after `slide.began`; else NULL. */
    const struct transition_plan *transition;
    usec transition_delay;
    struct scene_slide old;
    /* These lie over the slides, and take no part in the transition. */
    const struct scene_overlay *overlays;
    size_t overlay_count;
};

struct scene {
    struct view view;
    usec time;
    /* The sway, `drift_time` into its path, but for the share of it that is being steered. */
    double pointer_x, pointer_y, steering;
    usec drift_time;
    /* Pictures may be sampled coarsely while they move. Parallax does not while the pointer is
     * held. */
    bool is_coarse, is_pointer_held;
    /* There is at least one. The first has the scene's view, and so covers the canvas. */
    const struct scene_layer *layers;
    size_t layer_count;
    const struct scene_overlay *overlays;
    size_t overlay_count;
};

/* Whether time alone changes the frame. Parallax counts, because the pointer drifts. */
bool scene_is_moving(const struct scene *scene);

/* Where things lie, in turned coordinates. `view` is that of the layer or scene that holds them. */
struct pixman_region32;

/* Black, for no slide. */
const struct picture *slide_picture(const struct scene_slide *slide);
/* From 0 to 1. */
double slide_zoom_progress(const struct scene_slide *slide, usec time);
struct viewpoint slide_viewpoint(const struct scene_slide *slide, const struct scene *scene);
/* A picture that has come to rest never is. */
bool slide_is_coarse(const struct scene_slide *slide, const struct scene *scene);
/* The part of the picture that the effects move. */
struct rect slide_moving_area(const struct scene_slide *slide, const struct view *view);

/* `slide` is NULL for an overlay that belongs to none. */
bool overlay_scrolls(const struct scene_overlay *overlay);
bool overlay_shimmers(const struct scene_overlay *overlay, const struct scene_slide *slide);
bool overlay_floats(const struct scene_overlay *overlay, const struct scene_slide *slide);
/* How far its depth has moved it, along each turned axis. */
void overlay_shift(const struct scene_overlay *overlay, const struct scene_slide *slide,
                   const struct scene *scene, const struct view *view, double shift[2]);
struct rect overlay_bounds(const struct scene_overlay *overlay, const struct scene_slide *slide,
                           const struct scene *scene, const struct view *view);

static inline usec layer_transition_time(const struct scene_layer *layer, usec time) {
    return time - layer->slide.began - layer->transition_delay;
}

struct rect layer_rect(const struct scene_layer *layer, const struct view *view);
/* No more than fits the layer. */
double layer_radius(const struct scene_layer *layer);
/* Takes what these layers hide out of `region`. */
void layers_hide(const struct scene_layer *layers, size_t count, const struct view *view,
                 struct pixman_region32 *region);

/* Something that is drawn. A pixel changes only if the parts that show in it do. */
struct scene_part {
    /* The part shows where `rect` meets `visible`: the tile, less what layers hide. */
    const struct pixman_region32 *visible;
    struct rect rect;
    struct rect moving; /* what time alone may still change */
    uint64_t hash;      /* of all that its pixels depend on */
};

typedef void scene_visitor(const struct scene_part *part, void *data);

void scene_visit(const struct scene *scene, scene_visitor *visitor, void *data);
