#include "daemon/stage_assignment.h"

/* Gives `screen` a stage, given the screens in `done` that already have theirs. */
static void assign(struct stage_assignment *screen, const GPtrArray *done,
                   const struct stage_options *options, const struct moment *moment) {
    struct stage *own = screen->stage;
    struct stage *leader = NULL;
    bool own_is_taken = false;
    for (guint i = 0; i < done->len; i++) {
        const struct stage_assignment *other = done->pdata[i];
        own_is_taken = own_is_taken || other->stage == own;
        if (screen->is_independent || other->is_independent)
            continue;
        if (stage_has_setup(other->stage, &screen->setup)) {
            screen->stage = other->stage;
            return;
        }
        if (stage_has_slides(other->stage, &screen->setup))
            leader = other->stage;
    }
    if (own && !own_is_taken) {
        stage_configure(own, &screen->setup);
    } else {
        screen->stage = stage_create(options, &screen->setup, moment);
        leader = leader ? leader : own;
    }
    /* A mirror of another size has pictures of its own, but keeps in step. */
    if (leader)
        stage_follow(screen->stage, leader);
}

/* Screens that are showing something come first, so that new ones join them. */
static int rank(const struct stage_assignment *screen) {
    return (screen->is_showing ? 0 : 4) + (screen->stage ? 0 : 2) + (screen->is_connected ? 0 : 1);
}

static int compare_ranks(const void *a, const void *b) {
    return rank(*(struct stage_assignment *const *)a) - rank(*(struct stage_assignment *const *)b);
}

void stages_assign(struct stage_assignment *screens, size_t count,
                   const struct stage_options *options, const struct moment *moment) {
    g_autoptr(GPtrArray) unused = g_ptr_array_new();
    g_autoptr(GPtrArray) waiting = g_ptr_array_new();
    g_autoptr(GPtrArray) done = g_ptr_array_new();
    for (size_t i = 0; i < count; i++) {
        g_ptr_array_add(waiting, &screens[i]);
        if (screens[i].stage && !g_ptr_array_find(unused, screens[i].stage, NULL))
            g_ptr_array_add(unused, screens[i].stage);
    }
    g_ptr_array_sort(waiting, compare_ranks);
    for (guint i = 0; i < waiting->len; i++) {
        struct stage_assignment *screen = waiting->pdata[i];
        assign(screen, done, options, moment);
        g_ptr_array_add(done, screen);
        g_ptr_array_remove(unused, screen->stage);
    }
    for (guint i = 0; i < unused->len; i++)
        stage_destroy(unused->pdata[i]);
}
