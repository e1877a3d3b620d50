/* One thread's working memory, which lasts from frame to frame. */
#pragma once

#include "render/painter.h"

/* A row is this much longer than any span. */
#define SCRATCH_MARGIN 64

struct scratch {
    const struct kernels *kernels;
    struct rect piece; /* of the frame: what the thread is painting, from the top down */
    GPtrArray *rows;
    guint rows_taken;
    int row_length;
    struct row_cache *caches;
    size_t cache_count;
};

void scratch_init(struct scratch *scratch, const struct kernels *kernels);
void scratch_finish(struct scratch *scratch);
/* Before each frame: makes room for spans of `width`, and keeps just that many row caches. */
void scratch_reserve(struct scratch *scratch, int width, size_t cache_count);
void scratch_begin_piece(struct scratch *scratch, struct rect piece);

/* A row that is long enough for any span. Rows are given back in the reverse order. */
uint32_t *scratch_take_row(struct scratch *scratch);
void scratch_return_rows(struct scratch *scratch, int count);

/* A painter whose rows are each read by many rows of the frame. */
struct cached_painter {
    const struct painter *painter;
    struct rect area; /* that it was made for */
    int depth;        /* the most rows that are asked for at once */
    size_t cache;     /* which of each thread's caches is its own */
    int origin;       /* its x = 0, in the coordinates of a piece */
};

/* Row `first + i` starts at `rows[i] + skip`. Entries for rows outside the area are NULL. */
struct cached_rows {
    const uint32_t *const *rows;
    int skip;
};

/* The columns of `span` in rows `first` to `last`, of which at least one is in the area. Each row
 * is painted once, as long as the calls go downward. */
struct cached_rows scratch_cached_rows(struct scratch *scratch, const struct cached_painter *source,
                                       struct span span, int first, int last);
