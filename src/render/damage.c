#include "render/damage.h"

/* A part of the scene that shows. A description is a list of these, sorted by hash. */
struct mark {
    uint64_t hash;
    pixman_region32_t region;
};

static void clear_mark(void *data) {
    pixman_region32_fini(&((struct mark *)data)->region);
}

static int compare_marks(const void *a, const void *b) {
    const struct mark *first = a, *second = b;
    return (first->hash > second->hash) - (first->hash < second->hash);
}

static void add_mark(const struct scene_part *part, void *marks) {
    if (!region_touches(part->visible, part->rect))
        return;
    struct mark mark = {.hash = part->hash, .region = region_within(part->visible, part->rect)};
    g_array_append_val(marks, mark);
}

GArray *damage_describe(const struct scene *scene) {
    GArray *marks = g_array_new(FALSE, FALSE, sizeof(struct mark));
    g_array_set_clear_func(marks, clear_mark);
    scene_visit(scene, add_mark, marks);
    g_array_sort(marks, compare_marks);
    return marks;
}

/* Adds where each of `marks` shows, and does not show in `others`. */
static void add_unmatched(pixman_region32_t *damage, const GArray *marks, const GArray *others) {
    guint next = 0;
    for (guint i = 0; i < marks->len; i++) {
        const struct mark *mark = &g_array_index(marks, struct mark, i);
        g_auto(pixman_region32_t) rest = region_of((struct rect){0});
        pixman_region32_copy(&rest, &mark->region);
        while (next < others->len && g_array_index(others, struct mark, next).hash < mark->hash)
            next++;
        if (next < others->len && g_array_index(others, struct mark, next).hash == mark->hash)
            pixman_region32_subtract(&rest, &rest,
                                     &g_array_index(others, struct mark, next++).region);
        pixman_region32_union(damage, damage, &rest);
    }
}

pixman_region32_t damage_between(const GArray *before, const GArray *after) {
    pixman_region32_t damage = region_of((struct rect){0});
    add_unmatched(&damage, before, after);
    add_unmatched(&damage, after, before);
    return damage;
}
