#include "render/scratch.h"

#include <string.h>

/* Rows are painted into a ring, which stays in the processor's cache. Those of a still are read
 * where they lie. */
struct row_cache {
    struct span columns;   /* none until the piece first uses it */
    int first, next;       /* the rows that it holds */
    const uint32_t **rows; /* from `depth` rows above the area to as many below it */
    uint32_t *ring;
    size_t ring_size;
};

void scratch_init(struct scratch *scratch, const struct kernels *kernels) {
    *scratch = (struct scratch){.kernels = kernels, .rows = g_ptr_array_new_with_free_func(g_free)};
}

void scratch_finish(struct scratch *scratch) {
    scratch_reserve(scratch, 0, 0);
    g_ptr_array_unref(scratch->rows);
}

void scratch_reserve(struct scratch *scratch, int width, size_t cache_count) {
    if (width + SCRATCH_MARGIN > scratch->row_length) {
        scratch->row_length = width + SCRATCH_MARGIN;
        g_ptr_array_set_size(scratch->rows, 0);
    }
    for (size_t i = cache_count; i < scratch->cache_count; i++) {
        g_free((void *)scratch->caches[i].rows);
        g_free(scratch->caches[i].ring);
    }
    scratch->caches = g_renew(struct row_cache, scratch->caches, cache_count);
    for (size_t i = scratch->cache_count; i < cache_count; i++)
        scratch->caches[i] = (struct row_cache){0};
    scratch->cache_count = cache_count;
}

void scratch_begin_piece(struct scratch *scratch, struct rect piece) {
    scratch->piece = piece;
    for (size_t i = 0; i < scratch->cache_count; i++)
        scratch->caches[i].columns = (struct span){0};
}

uint32_t *scratch_take_row(struct scratch *scratch) {
    if (scratch->rows_taken == scratch->rows->len)
        g_ptr_array_add(scratch->rows, g_new0(uint32_t, scratch->row_length));
    return scratch->rows->pdata[scratch->rows_taken++];
}

void scratch_return_rows(struct scratch *scratch, int count) {
    scratch->rows_taken -= count;
}

static bool covers(struct span columns, struct span span) {
    return span.x >= columns.x && span.x + span.count <= columns.x + columns.count;
}

static void start_cache(struct row_cache *cache, const struct cached_painter *source,
                        struct rect piece, struct span span) {
    struct rect area = source->area;
    struct span whole = {.x = area.x, .count = area.width};
    int start = piece.x - source->origin;
    cache->columns = span_between(whole, start, start + piece.width);
    /* A layer that slides sideways with an old slide does not lie under the piece. */
    if (!covers(cache->columns, span))
        cache->columns = whole;
    cache->first = cache->next = area.y;
    g_free((void *)cache->rows);
    cache->rows = g_new0(const uint32_t *, area.height + (2 * source->depth));
    size_t width = (size_t)cache->columns.count;
    if (width * (size_t)MIN(source->depth, area.height) <= cache->ring_size)
        return;
    /* The depth grows from frame to frame at first. Pages that are not used cost nothing. */
    g_free(cache->ring);
    cache->ring_size = width * (size_t)area.height;
    cache->ring = g_new(uint32_t, cache->ring_size);
}

struct cached_rows scratch_cached_rows(struct scratch *scratch, const struct cached_painter *source,
                                       struct span span, int first, int last) {
    struct row_cache *cache = &scratch->caches[source->cache];
    struct rect area = source->area;
    if (!covers(cache->columns, span))
        start_cache(cache, source, scratch->piece, span);
    int top = MAX(first, area.y), end = MIN(last + 1, area.y + area.height);
    if (top < cache->first || top > cache->next)
        cache->first = cache->next = top;

    const uint32_t **rows = cache->rows + source->depth;
    struct span columns = cache->columns;
    for (; cache->next < end; cache->next++) {
        int index = cache->next - area.y;
        uint32_t *slot = cache->ring + ((size_t)(index % source->depth) * (size_t)columns.count);
        columns.y = cache->next;
        rows[index] = painter_pixels(source->painter, scratch, columns, slot);
    }
    cache->first = MAX(cache->first, cache->next - source->depth);
    return (struct cached_rows){.rows = rows + (first - area.y), .skip = span.x - columns.x};
}
