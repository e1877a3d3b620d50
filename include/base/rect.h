#pragma once

#include <stdbool.h>

struct rect {
    int x, y, width, height;
};

bool rect_is_empty(struct rect rect);
bool rect_equal(struct rect a, struct rect b);
bool rect_contains(struct rect rect, int x, int y);
struct rect rect_intersect(struct rect a, struct rect b);
/* The smallest rectangle around both; an empty one adds nothing. */
struct rect rect_bound(struct rect a, struct rect b);
struct rect rect_grow(struct rect rect, int margin);
