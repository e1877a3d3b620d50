/* An image seen through haze, parallax and zoom. */
#pragma once

#include "base/camera.h"
#include "render/painter.h"

#define WARP_ROWS_AHEAD 3

struct warp_source {
    const struct image *colour, *haze, *depth;
    struct rect area, source_rect; /* as in struct picture */
    int overhang;                  /* how far beyond the image it is drawn */
    double haze_share;
    struct effects effects;
    double seconds, zoom_progress;
    struct viewpoint viewpoint;
    double overscan; /* enlarges it about its centre; 0 is 1 */
    bool exact;      /* no pixels share a lookup, as lettering needs */
    double shift[2]; /* moves it by less than a pixel along each turned axis */
};

/* The tables of one turned axis, by position along it. */
struct warp_tables {
    int32_t *source; /* the image's nearest pixel when nothing moves */
    int16_t *start, *parallax, *wave[2], *cross;
    double step; /* the image's pixels for each of the screen's */
};

/* Columns of the screen that are neighbours in the image too: 16 at most. */
struct warp_run {
    int32_t x, source;
};

/* Painters that draw other pixels in the same way read it, and change nothing. */
struct warp {
    struct painter base;
    struct warp_source source;
    struct rect rect;
    struct warp_tables axes[2];
    int crossed; /* the axis that the product of the `cross` tables moves */
    struct warp_columns columns;
    const struct warp_groups *groups; /* or NULL */
    /* NULL unless the image is scaled. Each block starts a run, and one more block ends them. */
    const struct warp_run *runs;
    const int *first_runs;
    uint8_t *white;
};

/* `region` is not empty. Unless the warp is `exact`, it is widened to whole blocks. Those are
 * counted from the picture's edge, so that every part of a frame has the same ones. */
const struct warp *warp_create(const struct paint_context *context,
                               const struct warp_source *source, struct rect region);

/* Paints any span with `paint_whole`, which is given only spans that split no block. */
void warp_paint_blocks(const struct warp *warp, const struct painter *painter,
                       paint_function *paint_whole, struct scratch *scratch, struct span span,
                       uint32_t *out);

/* A map of the image under `span`; white for NULL. `staging` is a scratch row that may be used. */
const uint8_t *warp_map_row(const struct warp *warp, const struct image *map, struct span span,
                            void *staging);
/* All but the maps and the groups of the row that draws `span`. */
struct warp_row warp_row_of(const struct warp *warp, struct span span);

/* Turns it to another span of that row, drawn from `image`, in which the source lies at x, y. */
static inline void warp_row_aim(struct warp_row *row, const struct warp *warp, struct span span,
                                const struct image *image, int x, int y) {
    const struct warp_tables *columns = &warp->axes[0];
    int at = span.x - warp->rect.x;
    row->source = pixels_at(image, x + columns->source[0] + at,
                            y + warp->axes[1].source[span.y - warp->rect.y]);
    row->stride = (int16_t)(image->stride / 4);
    row->source_ahead = WARP_ROWS_AHEAD * image->stride;
    row->x = at;
}

/* For drawing the same from a map that is padded as the image is. */
struct map_view warp_map_view(const struct warp *warp, struct span span, const struct image *map,
                              int x, int y);

/* The image's pixel that is seen `position` pixels into `rect` if it has this depth, but for haze.
 */
static inline int warp_source_at(const struct warp *warp, int turned, int position, int depth) {
    const struct warp_tables *tables = &warp->axes[turned];
    int shift = tables->start[position] + (tables->parallax[position] * depth >> 9);
    return tables->source[position] + ((shift + (SUBPIXELS / 2)) >> SUBPIXEL_BITS);
}
