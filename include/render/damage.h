/* Finds what differs between two frames, by comparing a short description of each. */
#pragma once

#include "render/scene.h"

#include <glib.h>

#define DAMAGE_MAX_RECTS 8

/* Rectangles of the turned canvas that do not overlap. */
struct damage {
    struct rect rects[DAMAGE_MAX_RECTS];
    int count;
};

void damage_add(struct damage *damage, struct rect rect);
struct rect damage_bounds(const struct damage *damage);

/* The caller unrefs the description. */
GArray *damage_describe(const struct scene *scene);
struct damage damage_between(const GArray *before, const GArray *after);
