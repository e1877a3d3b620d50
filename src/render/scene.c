/* The geometry and timing of a scene: what lies where, what is hidden and what moves. */
#include "render/scene.h"

#include "base/random.h"
#include "render/grain.h"
#include "render/region.h"
#include "render/sample_margin.h"
#include "render/transition.h"

#include <math.h>
#include <string.h>

const struct picture *slide_picture(const struct scene_slide *slide) {
    static const struct picture black;
    return slide->picture ? slide->picture : &black;
}

double slide_zoom_progress(const struct scene_slide *slide, usec time) {
    usec elapsed = MAX(0, time - slide->began);
    /* A slide that stays longer, such as a lone one, has its camera go back and forth. */
    if (effects_push(&slide->effects) && slide->zoom_length > 0)
        return (1 - cos(M_PI * (double)(elapsed % (2 * slide->zoom_length)) /
                        (double)slide->zoom_length)) /
               2;
    return elapsed < slide->zoom_length ? (double)elapsed / (double)slide->zoom_length : 1;
}

struct viewpoint slide_viewpoint(const struct scene_slide *slide, const struct scene *scene) {
    struct viewpoint viewpoint = {.x = scene->pointer_x - 0.5, .y = scene->pointer_y - 0.5};
    enum camera_path path = slide->effects.parallax.path;
    double drifting = 1 - scene->steering;
    if (path == PATH_SWAY)
        return viewpoint;
    struct point sway = camera_path_at(PATH_SWAY, 0, scene->drift_time);
    struct point own = camera_path_at(path, slide->seed, scene->drift_time);
    viewpoint.x += drifting * (own.x - sway.x);
    viewpoint.y += drifting * (own.y - sway.y);
    if (path == PATH_PUSH) {
        viewpoint.push = drifting * ((2 * slide_zoom_progress(slide, scene->time)) - 1);
        viewpoint.toward_x = slide_picture(slide)->framing.subject_x;
        viewpoint.toward_y = slide_picture(slide)->framing.subject_y;
    }
    return viewpoint;
}

bool slide_is_coarse(const struct scene_slide *slide, const struct scene *scene) {
    const struct effects *effects = &slide->effects;
    bool zooms = effects->zoom.enabled &&
                 (effects_push(effects) || scene->time - slide->began < slide->zoom_length);
    bool sways = effects->parallax.strength > 0 && !scene->is_pointer_held;
    return scene->is_coarse && (zooms || sways || effects->haze.preset != HAZE_NONE);
}

struct rect slide_moving_area(const struct scene_slide *slide, const struct view *view) {
    const struct picture *picture = slide_picture(slide);
    const struct effects *effects = &slide->effects;
    struct rect area = picture->loaded_rect;
    if (effects->zoom.enabled || effects->parallax.strength > 0)
        return area;
    if (effects->haze.preset == HAZE_NONE)
        return (struct rect){0};
    if (effects->haze.preset == HAZE_WATER) {
        int horizon = (int)floor(effects->haze.horizon * view->height);
        struct rect below = {0, horizon, view->width, view->height - horizon};
        area = rect_intersect(area, view_turn(view, below));
    }
    return picture->haze.pixels ? rect_intersect(area, picture->hazy) : area;
}

bool overlay_scrolls(const struct scene_overlay *overlay) {
    return overlay->sprite->period > 0;
}

bool overlay_shimmers(const struct scene_overlay *overlay, const struct scene_slide *slide) {
    return slide && slide->effects.haze.preset != HAZE_NONE && overlay->haze > 0 &&
           !overlay_scrolls(overlay);
}

bool overlay_floats(const struct scene_overlay *overlay, const struct scene_slide *slide) {
    return slide && slide->effects.parallax.strength > 0 && overlay->has_depth &&
           !overlay_scrolls(overlay);
}

void overlay_shift(const struct scene_overlay *overlay, const struct scene_slide *slide,
                   const struct scene *scene, const struct view *view, double shift[2]) {
    shift[0] = shift[1] = 0;
    if (!slide || !overlay_floats(overlay, slide))
        return;
    const struct parallax *parallax = &slide->effects.parallax;
    struct viewpoint viewpoint = slide_viewpoint(slide, scene);
    struct rect box = overlay->sprite->box;
    const double centre[] = {box.x + (box.width / 2.0), box.y + (box.height / 2.0)};
    for (int turned = 0; turned < 2; turned++) {
        struct axis axis = view_axis(view, turned);
        double offset =
            viewpoint_offset(&viewpoint, axis, slide_picture(slide)->area, turned, centre[turned]);
        shift[turned] = (axis.flipped ? 2 : -2) * offset * parallax_travel(parallax, axis.length) *
                        (overlay->depth - parallax->focus);
    }
}

struct rect overlay_bounds(const struct scene_overlay *overlay, const struct scene_slide *slide,
                           const struct scene *scene, const struct view *view) {
    const struct sprite *sprite = overlay->sprite;
    if (overlay_scrolls(overlay))
        return sprite->box;
    bool shimmers = overlay_shimmers(overlay, slide);
    if (!shimmers && !overlay_floats(overlay, slide))
        return sprite->area;
    double shift[2];
    overlay_shift(overlay, slide, scene, view, shift);
    return rect_grow(
        rect_move(sprite->area, (int)lround(shift[0]), (int)lround(shift[1])),
        sample_margin_of_haze(&slide->effects.haze, shimmers ? overlay->haze : 0, view) + 1);
}

struct rect layer_rect(const struct scene_layer *layer, const struct view *view) {
    return view_turn(view, rect_move(view_canvas(&layer->view), layer->x, layer->y));
}

double layer_radius(const struct scene_layer *layer) {
    return CLAMP(layer->radius, 0, MIN(layer->view.width, layer->view.height) / 2.0);
}

/* The side of the square at each corner that is not wholly opaque. */
static int layer_corner_size(const struct scene_layer *layer) {
    return (int)ceil(layer_radius(layer) - 0.5);
}

void layers_hide(const struct scene_layer *layers, size_t count, const struct view *view,
                 pixman_region32_t *region) {
    for (size_t i = 0; i < count; i++) {
        struct rect rect = layer_rect(&layers[i], view);
        int corner = layer_corner_size(&layers[i]);
        struct rect inner = rect_grow(rect, -corner);
        region_remove(region, (struct rect){rect.x, inner.y, rect.width, inner.height});
        if (corner > 0)
            region_remove(region, (struct rect){inner.x, rect.y, inner.width, rect.height});
    }
}

/* Integers up to 2^53, which serials and spans of time are, survive as doubles. */
static uint64_t hash_numbers(uint64_t hash, const double *numbers, size_t count) {
    for (size_t i = 0; i < count; i++) {
        uint64_t bits = 0;
        memcpy(&bits, &numbers[i], sizeof bits);
        hash = random_mix(hash, bits);
    }
    return hash;
}

#define HASH(start, ...)                                                                           \
    hash_numbers(start, (const double[]){__VA_ARGS__},                                             \
                 G_N_ELEMENTS(((const double[]){__VA_ARGS__})))

/* Where hashes start, so that parts of different kinds never count as the same. */
enum role {
    ROLE_BARS,
    ROLE_PICTURE,
    ROLE_EFFECTS,
    ROLE_GRAIN,
    ROLE_TRANSITION,
    ROLE_CROSS_FADE,
    ROLE_SLIDE_OVERLAY,
    ROLE_LAYER_OVERLAY,
    ROLE_SCENE_OVERLAY,
    ROLE_SLIDE_LAYER,
    ROLE_SCENE_LAYER,
};

/* A visit, at one of the scene's layers. */
struct visit {
    const struct scene *scene;
    scene_visitor *visitor;
    void *data;
    const struct view *view;
    int x, y;      /* of the layer on the scene's turned canvas */
    uint64_t hash; /* tells the layer from the others */
};

/* `part` has the layer's own coordinates. */
static void report(const struct visit *visit, struct scene_part part) {
    struct rect rect = part.rect;
    part.hash = HASH(random_mix(visit->hash, part.hash), rect.x, rect.y, rect.width, rect.height);
    part.rect = rect_move(rect, visit->x, visit->y);
    part.moving = rect_move(part.moving, visit->x, visit->y);
    visit->visitor(&part, visit->data);
}

static void visit_overlay(const struct visit *visit, const struct scene_overlay *overlay,
                          const struct scene_slide *slide, uint64_t hash,
                          const pixman_region32_t *visible) {
    bool moves = overlay_scrolls(overlay) || overlay_shimmers(overlay, slide);
    struct rect bounds = overlay_bounds(overlay, slide, visit->scene, visit->view);
    double shift[2];
    overlay_shift(overlay, slide, visit->scene, visit->view, shift);
    hash = HASH(hash, overlay->has_depth ? overlay->depth : -1, shift[0], shift[1]);
    report(visit, (struct scene_part){
                      .visible = visible,
                      .rect = bounds,
                      .moving = moves || overlay_floats(overlay, slide) ? bounds : (struct rect){0},
                      .hash = HASH(hash, (double)overlay->sprite->image.serial, overlay->opacity,
                                   overlay->behind, moves ? (double)visit->scene->time : 0),
                  });
}

static void visit_overlays(const struct visit *visit, enum role role,
                           const struct scene_overlay *overlays, size_t count,
                           const pixman_region32_t *visible) {
    for (size_t i = 0; i < count; i++)
        visit_overlay(visit, &overlays[i], NULL, random_mix(role, i), visible);
}

static void visit_picture(const struct visit *visit, const struct scene_slide *slide,
                          const pixman_region32_t *visible) {
    const struct scene *scene = visit->scene;
    const struct picture *picture = slide_picture(slide);
    const struct effects *effects = &slide->effects;
    report(visit, (struct scene_part){.visible = visible,
                                      .rect = view_turn(visit->view, view_canvas(visit->view)),
                                      .hash = HASH(ROLE_BARS, (double)picture->backdrop.serial,
                                                   picture->background, scene->view.rotation)});
    report(visit, (struct scene_part){.visible = visible,
                                      .rect = picture->loaded_rect,
                                      .hash = random_mix(ROLE_PICTURE, picture->colour.serial)});

    usec elapsed = MAX(0, scene->time - slide->began);
    double parallax = effects->parallax.strength;
    struct viewpoint from = slide_viewpoint(slide, scene);
    struct scene_slide later = *slide;
    if (scene->time - slide->began >= slide->zoom_length)
        later.effects.zoom.enabled = false;
    report(visit,
           (struct scene_part){
               .visible = visible,
               .rect = slide_moving_area(slide, visit->view),
               .moving = slide_moving_area(&later, visit->view),
               .hash = HASH(ROLE_EFFECTS, effects->haze.preset != HAZE_NONE ? (double)elapsed : 0,
                            effects->zoom.enabled ? slide_zoom_progress(slide, scene->time) : 0,
                            parallax * from.x, parallax * from.y, parallax * from.push,
                            slide_is_coarse(slide, scene)),
           });
    if (effects->grain > 0)
        report(visit, (struct scene_part){
                          .visible = visible,
                          .rect = picture->loaded_rect,
                          .moving = picture->loaded_rect,
                          .hash = HASH(ROLE_GRAIN, effects->grain, (double)grain_frame(elapsed))});
}

/* The old slide needs no parts of its own: wherever it shows is drawn again in every frame. */
static void visit_transition(const struct visit *visit, const struct scene_layer *layer,
                             const pixman_region32_t *visible) {
    struct rect canvas = view_turn(visit->view, view_canvas(visit->view));
    struct rect region = rect_move(region_bounds(visible), -visit->x, -visit->y);
    if (!layer->transition || rect_is_empty(region))
        return;
    usec elapsed = layer_transition_time(layer, visit->scene->time);
    report(visit,
           (struct scene_part){.visible = visible,
                               .rect = transition_unsettled(layer->transition, elapsed, region),
                               .moving = canvas,
                               .hash = random_mix(ROLE_TRANSITION, (uint64_t)elapsed)});
}

/* What lies over any layers shows in `visible`, and the slide's picture in `uncovered`. */
static void visit_layer(const struct visit *visit, const struct scene_layer *layer,
                        const pixman_region32_t *visible, const pixman_region32_t *uncovered) {
    const struct scene_slide *slide = &layer->slide;
    visit_picture(visit, slide, uncovered);
    for (size_t i = 0; i < slide->overlay_count; i++)
        visit_overlay(visit, &slide->overlays[i], slide, random_mix(ROLE_SLIDE_OVERLAY, i),
                      slide->overlays[i].behind ? uncovered : visible);
    visit_overlays(visit, ROLE_LAYER_OVERLAY, layer->overlays, layer->overlay_count, visible);
}

/* A layer is known by its place, so that another one's coming or going does not change it. Only
 * in its rounded corners, where others show through, does its order in the list count too. */
static void visit_layers(const struct visit *parent, enum role role,
                         const struct scene_layer *layers, size_t count,
                         const pixman_region32_t *visible) {
    for (size_t i = 0; i < count; i++) {
        const struct scene_layer *layer = &layers[i];
        struct rect rect = layer_rect(layer, parent->view);
        g_auto(pixman_region32_t) shown = region_within(visible, rect);
        layers_hide(layer + 1, count - i - 1, parent->view, &shown);
        g_auto(pixman_region32_t) corners = region_within(&shown, rect);
        layers_hide(layer, 1, parent->view, &corners);
        pixman_region32_subtract(&shown, &shown, &corners);

        struct visit visit = *parent;
        visit.view = &layer->view;
        visit.x = rect.x;
        visit.y = rect.y;
        visit.hash = HASH(role, rect.x, rect.y, rect.width, rect.height);
        visit_transition(&visit, layer, &shown);
        visit_layer(&visit, layer, &shown, &shown);
        visit.hash = HASH(visit.hash, layer_radius(layer), (double)i);
        visit_transition(&visit, layer, &corners);
        visit_layer(&visit, layer, &corners, &corners);
    }
}

/* Where a slide's overlays lie over the scene's further layers, its transition fades them. */
static void visit_cross_fade(const struct visit *visit, const struct scene_slide *slide,
                             const pixman_region32_t *tile) {
    const struct scene *scene = visit->scene;
    g_auto(pixman_region32_t) visible = region_of((struct rect){0});
    for (size_t i = 1; i < scene->layer_count; i++)
        region_add(&visible, layer_rect(&scene->layers[i], visit->view));
    pixman_region32_intersect(&visible, &visible, tile);
    uint64_t hash =
        HASH(ROLE_CROSS_FADE, (double)layer_transition_time(scene->layers, scene->time));
    for (size_t i = 0; i < slide->overlay_count; i++) {
        if (slide->overlays[i].behind)
            continue;
        struct rect bounds = overlay_bounds(&slide->overlays[i], slide, scene, visit->view);
        report(visit, (struct scene_part){
                          .visible = &visible, .rect = bounds, .moving = bounds, .hash = hash});
    }
}

void scene_visit(const struct scene *scene, scene_visitor *visitor, void *data) {
    const struct view *view = &scene->view;
    const struct scene_layer *first = scene->layers;
    const struct scene_slide *slide = &first->slide;
    const struct visit visit = {.scene = scene, .visitor = visitor, .data = data, .view = view};
    struct rect tile = view_turn(view, view->tile);
    g_auto(pixman_region32_t) visible = region_of(tile);
    visit_overlays(&visit, ROLE_SCENE_OVERLAY, scene->overlays, scene->overlay_count, &visible);
    visit_layers(&visit, ROLE_SCENE_LAYER, first + 1, scene->layer_count - 1, &visible);
    if (first->transition) {
        visit_cross_fade(&visit, &first->old, &visible);
        visit_cross_fade(&visit, slide, &visible);
    }

    g_auto(pixman_region32_t) uncovered = region_of(tile);
    layers_hide(first + 1, scene->layer_count - 1, view, &uncovered);
    visit_transition(&visit, first, &uncovered);
    visit_layers(&visit, ROLE_SLIDE_LAYER, slide->layers, slide->layer_count, &uncovered);
    layers_hide(slide->layers, slide->layer_count, view, &uncovered);
    visit_layer(&visit, first, &visible, &uncovered);
}

static void note_motion(const struct scene_part *part, void *data) {
    if (region_touches(part->visible, part->moving))
        *(bool *)data = true;
}

bool scene_is_moving(const struct scene *scene) {
    bool moving = false;
    scene_visit(scene, note_motion, &moving);
    return moving;
}
