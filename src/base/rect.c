#include "base/rect.h"

#include <sys/param.h>

bool rect_is_empty(struct rect rect) {
    return rect.width <= 0 || rect.height <= 0;
}

bool rect_equal(struct rect a, struct rect b) {
    return a.x == b.x && a.y == b.y && a.width == b.width && a.height == b.height;
}

bool rect_contains(struct rect rect, int x, int y) {
    return x >= rect.x && x < rect.x + rect.width && y >= rect.y && y < rect.y + rect.height;
}

struct rect rect_intersect(struct rect a, struct rect b) {
    struct rect both = {.x = MAX(a.x, b.x), .y = MAX(a.y, b.y)};
    both.width = MIN(a.x + a.width, b.x + b.width) - both.x;
    both.height = MIN(a.y + a.height, b.y + b.height) - both.y;
    return rect_is_empty(both) ? (struct rect){0} : both;
}

struct rect rect_bound(struct rect a, struct rect b) {
    if (rect_is_empty(a) || rect_is_empty(b))
        return rect_is_empty(a) ? b : a;
    struct rect around = {.x = MIN(a.x, b.x), .y = MIN(a.y, b.y)};
    around.width = MAX(a.x + a.width, b.x + b.width) - around.x;
    around.height = MAX(a.y + a.height, b.y + b.height) - around.y;
    return around;
}

struct rect rect_grow(struct rect rect, int margin) {
    return (struct rect){rect.x - margin, rect.y - margin, rect.width + (2 * margin),
                         rect.height + (2 * margin)};
}
