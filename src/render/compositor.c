#include "render/renderer.h"

#include <string.h>

/* No output has more buffers. */
#define MAX_AGE 3

struct compositor {
    struct renderer *renderer;
    GArray *description;
    struct rect tile;
    struct damage history[MAX_AGE]; /* the newest first */
    int remembered;
};

struct compositor *compositor_create(struct renderer *renderer) {
    struct compositor *compositor = g_new0(struct compositor, 1);
    compositor->renderer = renderer;
    return compositor;
}

void compositor_destroy(struct compositor *compositor) {
    if (compositor && compositor->description)
        g_array_unref(compositor->description);
    g_free(compositor);
}

struct rect compositor_draw(struct compositor *compositor, const struct scene *scene,
                            const struct frame *frame) {
    struct rect tile = view_turn(&scene->view, scene->view.tile);
    const struct damage whole = {{tile}, 1};
    g_autoptr(GArray) before = compositor->description;
    compositor->description = damage_describe(scene);
    if (!rect_equal(tile, compositor->tile))
        compositor->remembered = 0;
    compositor->tile = tile;

    bool known = before && compositor->remembered > 0;
    struct damage changed = known ? damage_between(before, compositor->description) : whole;
    if (changed.count == 0 && frame->age != 0)
        return (struct rect){0};
    memmove(compositor->history + 1, compositor->history, (MAX_AGE - 1) * sizeof changed);
    compositor->history[0] = changed;
    compositor->remembered = MIN(compositor->remembered + 1, MAX_AGE);

    bool stale = frame->age == 0 || frame->age > compositor->remembered;
    struct damage owed = stale ? whole : changed;
    for (int age = 1; !stale && age < frame->age; age++) {
        for (int i = 0; i < compositor->history[age].count; i++)
            damage_add(&owed, compositor->history[age].rects[i]);
    }
    renderer_paint(compositor->renderer, scene, frame, tile, &owed);
    struct rect bounds = damage_bounds(frame->age == 0 ? &whole : &changed);
    return (struct rect){bounds.x - tile.x, bounds.y - tile.y, bounds.width, bounds.height};
}
