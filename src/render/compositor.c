#include "render/compositor.h"

#include "render/damage.h"

#include <math.h>
#include <string.h>

/* No output has more buffers. */
#define MAX_AGE 3
/* A pointer is held once it has stayed this long within this share of the screen. */
#define HOLD_TIME (250 * USEC_PER_MSEC)
#define HOLD_DISTANCE 0.001

struct compositor {
    struct renderer *renderer;
    GArray *description;
    struct rect tile;
    pixman_region32_t history[MAX_AGE]; /* what each frame changed, the newest first */
    int remembered;
    struct point pointer;
    usec pointer_since;
};

struct compositor *compositor_create(struct renderer *renderer) {
    struct compositor *compositor = g_new0(struct compositor, 1);
    compositor->renderer = renderer;
    for (int age = 0; age < MAX_AGE; age++)
        pixman_region32_init(&compositor->history[age]);
    return compositor;
}

void compositor_destroy(struct compositor *compositor) {
    if (!compositor)
        return;
    g_clear_pointer(&compositor->description, g_array_unref);
    for (int age = 0; age < MAX_AGE; age++)
        pixman_region32_fini(&compositor->history[age]);
    g_free(compositor);
}

static void remember(struct compositor *compositor, const pixman_region32_t *changed) {
    pixman_region32_fini(&compositor->history[MAX_AGE - 1]);
    memmove(compositor->history + 1, compositor->history, (MAX_AGE - 1) * sizeof *changed);
    compositor->history[0] = region_within(changed, compositor->tile);
    compositor->remembered = MIN(compositor->remembered + 1, MAX_AGE);
}

static bool follow_pointer(struct compositor *compositor, const struct scene *scene) {
    struct point last = compositor->pointer;
    if (1 - scene->steering > HOLD_DISTANCE ||
        hypot(scene->pointer_x - last.x, scene->pointer_y - last.y) > HOLD_DISTANCE) {
        compositor->pointer = (struct point){scene->pointer_x, scene->pointer_y};
        compositor->pointer_since = scene->time;
    }
    return scene->time - compositor->pointer_since >= HOLD_TIME;
}

static struct rect draw_changes(struct compositor *compositor, const struct scene *scene,
                                const struct frame *frame) {
    struct rect tile = view_turn(&scene->view, scene->view.tile);
    g_autoptr(GArray) before = compositor->description;
    compositor->description = damage_describe(scene);
    if (!rect_equal(tile, compositor->tile))
        compositor->remembered = 0;
    compositor->tile = tile;

    bool known = before && compositor->remembered > 0;
    g_auto(pixman_region32_t) changed =
        known ? damage_between(before, compositor->description) : region_of(tile);
    if (!pixman_region32_not_empty(&changed) && frame->age != 0)
        return (struct rect){0};
    remember(compositor, &changed);

    bool stale = frame->age == 0 || frame->age > compositor->remembered;
    g_auto(pixman_region32_t) owed = region_of(stale ? tile : (struct rect){0});
    for (int age = 0; !stale && age < frame->age; age++)
        pixman_region32_union(&owed, &owed, &compositor->history[age]);
    renderer_paint(compositor->renderer, scene, frame, tile, &owed);
    return rect_move(frame->age == 0 ? tile : region_bounds(&changed), -tile.x, -tile.y);
}

struct rect compositor_draw(struct compositor *compositor, const struct scene *scene,
                            const struct frame *frame) {
    struct scene seen = *scene;
    seen.is_pointer_held = follow_pointer(compositor, scene);
    return draw_changes(compositor, &seen, frame);
}
