/*
 * A slide is painted whole, with all its overlays in their order, and layers then take the place of
 * parts of it. Each of those is given the overlays that lie over it. That looks the same as
 * stacking them in the scene's order, and leaves the slide's pixels around a layer as they were.
 */
#include "render/scene_painter.h"

#include "render/layer_painter.h"
#include "render/overlay_painter.h"
#include "render/picture_painter.h"
#include "render/transition.h"
#include "render/transition_kind.h"

/* The build, at one of the scene's layers. */
struct build {
    struct scene_painter *tree;
    struct paint_context context;
    int x, y; /* of the layer on the scene's turned canvas */
};

/* What lies over a list of layers. */
struct cover {
    const struct scene_slide *slide;
    const struct scene_slide *old; /* NULL unless it is fading out */
    uint8_t weight;
};

static const struct painter *slide_painter(const struct build *build,
                                           const struct scene_slide *slide, struct rect region);

static const struct painter *with_overlays(const struct build *build, const struct painter *ground,
                                           const struct scene_overlay *overlays, size_t count,
                                           struct rect region) {
    const struct paint_context *context = &build->context;
    return overlay_painter(context, ground, overlays_prepare(context, overlays, count, region));
}

/* The layer's slide, or the transition between its two. */
static const struct painter *slides_painter(const struct build *build,
                                            const struct scene_layer *layer, struct rect region) {
    const struct paint_context *context = &build->context;
    const struct painter *slide = slide_painter(build, &layer->slide, region);
    if (!layer->transition || rect_is_empty(region))
        return slide;
    struct transition_painter *painter = transition_painter(
        context, layer->transition, layer_transition_time(layer, context->time), region);
    painter->slide = slide;
    painter->old.painter = slide_painter(build, &layer->old, painter->old.area);
    if (painter->old.depth > 0) {
        struct scene_painter *tree = build->tree;
        painter->old.cache = tree->cache_count++;
        painter->old.origin = build->x;
        tree->cached = rect_bound(tree->cached, rect_move(region, build->x, build->y));
    }
    return &painter->base;
}

/* For `region` of the canvas that holds the layer. */
static const struct painter *placed_layer(const struct build *parent,
                                          const struct scene_layer *layer, struct rect region) {
    struct rect rect = layer_rect(layer, parent->context.view);
    struct build build = *parent;
    build.context.view = &layer->view;
    build.x += rect.x;
    build.y += rect.y;
    build.context.origin = build.x;
    region = rect_move(region, -rect.x, -rect.y);
    const struct painter *content = with_overlays(&build, slides_painter(&build, layer, region),
                                                  layer->overlays, layer->overlay_count, region);
    return layer_offset_painter(&parent->context, layer, content);
}

static const struct painter *with_cover(const struct build *build, const struct painter *ground,
                                        const struct cover *cover, struct rect region) {
    const struct paint_context *context = &build->context;
    struct overlay_stack stack = overlays_prepare_slide(context, cover->slide, NULL, region);
    if (!cover->old)
        return overlay_painter(context, ground, stack);
    struct overlay_stack old = overlays_prepare_slide(context, cover->old, NULL, region);
    return overlay_fade_painter(context, ground, old, stack, cover->weight);
}

/* The bounds of what these layers leave to be seen of `rect` within `region`. */
static struct rect visible_part(const struct build *build, const pixman_region32_t *region,
                                struct rect rect, const struct scene_layer *layers, size_t count) {
    g_auto(pixman_region32_t) visible = region_within(region, rect);
    layers_hide(layers, count, build->context.view, &visible);
    return region_bounds(&visible);
}

static const struct painter *with_layers(const struct build *build, const struct painter *ground,
                                         const struct scene_layer *layers, size_t count,
                                         const struct cover *cover,
                                         const pixman_region32_t *region) {
    for (size_t i = 0; i < count; i++) {
        const struct scene_layer *layer = &layers[i];
        struct rect rect = layer_rect(layer, build->context.view);
        struct rect visible = visible_part(build, region, rect, layer + 1, count - i - 1);
        if (rect_is_empty(visible))
            continue;
        const struct painter *over =
            with_cover(build, placed_layer(build, layer, visible), cover, visible);
        ground = layer_outline_painter(&build->context, layer, over, ground);
    }
    return ground;
}

static const struct painter *slide_painter(const struct build *build,
                                           const struct scene_slide *slide, struct rect region) {
    const struct paint_context *context = &build->context;
    g_auto(pixman_region32_t) whole = region_of(region);
    struct rect visible = visible_part(build, &whole, region, slide->layers, slide->layer_count);
    const struct painter *picture = picture_painter(context, slide, visible);
    const struct painter *ground =
        overlay_painter(context, picture, overlays_prepare_slide(context, slide, picture, visible));
    return with_layers(build, ground, slide->layers, slide->layer_count,
                       &(struct cover){.slide = slide}, &whole);
}

static struct cover cover_of(const struct scene_layer *layer, usec time) {
    if (!layer->transition)
        return (struct cover){.slide = &layer->slide};
    double share =
        (double)layer_transition_time(layer, time) / (double)MAX(1, layer->transition->length);
    return (struct cover){.slide = &layer->slide,
                          .old = &layer->old,
                          .weight = (uint8_t)CLAMP((share * 256) + 0.5, 0, 255)};
}

void scene_painter_init(struct scene_painter *painter, const struct scene *scene,
                        const pixman_region32_t *region) {
    *painter = (struct scene_painter){.memory = g_ptr_array_new_with_free_func(g_free)};
    const struct build build = {.tree = painter,
                                .context = {.view = &scene->view,
                                            .time = scene->time,
                                            .scene = scene,
                                            .cache_count = &painter->cache_count,
                                            .memory = painter->memory}};
    const struct scene_layer *first = scene->layers;
    size_t further = scene->layer_count - 1;
    struct rect bounds = region_bounds(region);
    struct cover cover = cover_of(first, scene->time);
    const struct painter *root =
        slides_painter(&build, first, visible_part(&build, region, bounds, first + 1, further));
    root = with_layers(&build, root, first + 1, further, &cover, region);
    root = with_overlays(&build, root, first->overlays, first->overlay_count, bounds);
    painter->root = with_overlays(&build, root, scene->overlays, scene->overlay_count, bounds);
}

void scene_painter_finish(struct scene_painter *painter) {
    g_ptr_array_unref(painter->memory);
}
