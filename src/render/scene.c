#include "render/painter.h"

static bool is_in_view(const struct scene *scene, struct rect rect) {
    return !rect_is_empty(rect_intersect(rect, view_turn(&scene->view, scene->view.tile)));
}

static bool any_overlay_moves(const struct scene *scene, const struct scene_slide *slide,
                              const struct scene_overlay *overlays, size_t count) {
    for (size_t i = 0; i < count; i++) {
        if (overlay_is_moving(slide, &overlays[i]) &&
            is_in_view(scene, overlay_bounds(scene, slide, &overlays[i])))
            return true;
    }
    return false;
}

bool scene_is_moving(const struct scene *scene) {
    struct scene_slide slide = scene->layers->slide;
    if (scene->time - slide.began >= slide.zoom_length)
        slide.effects.zoom.enabled = false;
    return scene->layers->transition ||
           is_in_view(scene, slide_moving_area(&slide, &scene->view)) ||
           any_overlay_moves(scene, &slide, slide.overlays, slide.overlay_count) ||
           any_overlay_moves(scene, NULL, scene->overlays, scene->overlay_count);
}

void *painting_allocate(const struct painting *painting, size_t count, size_t size) {
    void *memory = g_malloc0_n(count, size);
    g_ptr_array_add(painting->memory, memory);
    return memory;
}
