#include "render/damage.h"

#include "base/random.h"
#include "render/painter.h"
#include "render/transition.h"

#include <string.h>

/* Something that is drawn: where, and a hash of all that its pixels depend on. */
struct mark {
    struct rect rect;
    uint64_t hash;
};

void damage_add(struct damage *damage, struct rect rect) {
    if (rect_is_empty(rect))
        return;
    for (int i = 0; i < damage->count; i++) {
        if (damage->count == DAMAGE_MAX_RECTS ||
            !rect_is_empty(rect_intersect(rect, damage->rects[i]))) {
            rect = rect_bound(rect, damage->rects[i]);
            damage->rects[i] = damage->rects[--damage->count];
            i = -1;
        }
    }
    damage->rects[damage->count++] = rect;
}

struct rect damage_bounds(const struct damage *damage) {
    struct rect bounds = {0};
    for (int i = 0; i < damage->count; i++)
        bounds = rect_bound(bounds, damage->rects[i]);
    return bounds;
}

/* Integers up to 2^53, which serials and spans of time are, survive as doubles. */
static uint64_t hash_numbers(const double *numbers, size_t count) {
    uint64_t hash = 0;
    for (size_t i = 0; i < count; i++) {
        uint64_t bits = 0;
        memcpy(&bits, &numbers[i], sizeof bits);
        hash = random_mix(hash, bits);
    }
    return hash;
}

#define HASH(...)                                                                                  \
    hash_numbers((const double[]){__VA_ARGS__}, G_N_ELEMENTS(((const double[]){__VA_ARGS__})))

static void add_mark(GArray *marks, const struct scene *scene, struct rect rect, uint64_t hash) {
    struct mark mark = {rect_intersect(rect, view_turn(&scene->view, scene->view.tile)), hash};
    g_array_append_val(marks, mark);
}

static void describe_overlays(GArray *marks, const struct scene *scene,
                              const struct scene_slide *slide, const struct scene_overlay *overlays,
                              size_t count) {
    for (size_t i = 0; i < count; i++) {
        const struct scene_overlay *overlay = &overlays[i];
        usec time = overlay_is_moving(slide, overlay) ? scene->time : 0;
        add_mark(marks, scene, overlay_bounds(scene, slide, overlay),
                 HASH((double)overlay->sprite->image.serial, overlay->opacity, overlay->behind,
                      (double)time));
    }
}

static void describe_slide(GArray *marks, const struct scene *scene,
                           const struct scene_slide *slide) {
    const struct picture *picture = slide->picture;
    const struct effects *effects = &slide->effects;
    add_mark(marks, scene, view_turn(&scene->view, scene->view.tile),
             HASH((double)picture->backdrop.serial, picture->background, scene->view.rotation));
    add_mark(marks, scene, picture->loaded_rect, picture->colour.serial);
    usec elapsed = MAX(0, scene->time - slide->began);
    double parallax = effects->parallax.strength;
    add_mark(marks, scene, slide_moving_area(slide, &scene->view),
             HASH(effects->haze.preset != HAZE_NONE ? (double)elapsed : 0,
                  effects->zoom.enabled ? (double)MIN(elapsed, slide->zoom_length) : 0,
                  parallax * scene->pointer_x, parallax * scene->pointer_y));
}

GArray *damage_describe(const struct scene *scene) {
    GArray *marks = g_array_new(FALSE, FALSE, sizeof(struct mark));
    struct transition_pose pose = {0};
    if (scene->layers->transition)
        pose = transition_pose(scene->layers->transition, scene->time - scene->layers->slide.began,
                               view_turn(&scene->view, scene->view.tile));
    g_free(pose.columns);
    add_mark(marks, scene, pose.unsettled, scene->layers->transition ? (uint64_t)scene->time : 0);
    describe_slide(marks, scene, &scene->layers->slide);
    describe_overlays(marks, scene, &scene->layers->slide, scene->layers->slide.overlays,
                      scene->layers->slide.overlay_count);
    describe_overlays(marks, scene, NULL, scene->overlays, scene->overlay_count);
    return marks;
}

static struct mark mark_at(const GArray *marks, guint index) {
    return index < marks->len ? g_array_index(marks, struct mark, index) : (struct mark){0};
}

struct damage damage_between(const GArray *before, const GArray *after) {
    struct damage damage = {0};
    for (guint i = 0; i < MAX(before->len, after->len); i++) {
        struct mark old = mark_at(before, i), new = mark_at(after, i);
        if (old.hash != new.hash || !rect_equal(old.rect, new.rect)) {
            damage_add(&damage, old.rect);
            damage_add(&damage, new.rect);
        }
    }
    return damage;
}
