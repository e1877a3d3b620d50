/* A table laid out as pages of boxes. */
#pragma once

#include "media/worker/table/columns.h"

struct layout {
    struct theme theme;
    double width, height; /* in units */
    double scale;         /* pixels to a unit */
    double trim;          /* how large the frame is, from 1 on a whole screen down to 0 */
    struct area band;     /* from the board's corner to past the title */
    bool is_mirrored;
    int pages;

    struct typesetter *typesetter;
    struct body *body;
    struct columns columns;
    GArray *fixed; /* the boxes of every page */
    struct area pager;
};

/* For a board of that many pixels. `logo_aspect` is 0 for no logo. It borrows the table and the
 * context. */
struct layout *layout_create(const struct table *table, int width, int height, double logo_aspect,
                             const struct load_context *context);
void layout_destroy(struct layout *layout);

/* Its boxes, in the order of painting. They borrow from the layout. */
GArray *layout_page(const struct layout *layout, int page);
