/* Cuts what has to be painted into pieces, and hands them to the threads. */
#include "render/renderer.h"

#include "render/formats.h"
#include "render/passage.h"
#include "render/pool.h"

#include <string.h>

/* Memory, not arithmetic, is the limit beyond this. */
#define MAX_DEFAULT_THREADS 4
/* Less than this is done sooner than another thread wakes. */
#define MIN_PIECE 100000
/* A thread that is held up then delays only a small part of the frame. */
#define BANDS_PER_THREAD 8

struct renderer {
    const struct kernels *kernels;
    struct pool *pool;
    struct brush *brushes;
};

struct renderer *renderer_create(int threads, const char *cpu) {
    const struct kernels *kernels = NULL;
    for (const struct kernels *const *set = kernels_available(); *set; set++) {
        if (!cpu || g_ascii_strcasecmp(cpu, (*set)->name) == 0)
            kernels = *set;
    }
    if (!kernels)
        return NULL;
    if (threads == 0)
        threads = MIN((int)g_get_num_processors(), MAX_DEFAULT_THREADS);
    struct renderer *renderer = g_new(struct renderer, 1);
    *renderer = (struct renderer){kernels, pool_create(threads), g_new0(struct brush, threads)};
    return renderer;
}

void renderer_destroy(struct renderer *renderer) {
    if (!renderer)
        return;
    for (int i = 0; i < pool_threads(renderer->pool); i++) {
        g_free(renderer->brushes[i].rows[0]);
        g_free(renderer->brushes[i].ring);
    }
    pool_destroy(renderer->pool);
    g_free(renderer->brushes);
    g_free(renderer);
}

const char *renderer_cpu(const struct renderer *renderer) {
    return renderer->kernels->name;
}

int renderer_threads(const struct renderer *renderer) {
    return pool_threads(renderer->pool);
}

static void ready_brush(struct brush *brush, const struct kernels *kernels, int width,
                        bool melting) {
    brush->kernels = kernels;
    if (!melting) {
        g_clear_pointer(&brush->ring, g_free);
        brush->ring_size = 0;
    }
    if (width + WARP_OVERRUN <= brush->row_length)
        return;
    brush->row_length = (width + (2 * WARP_OVERRUN)) / WARP_OVERRUN * WARP_OVERRUN;
    g_free(brush->rows[0]);
    brush->rows[0] = g_new0(uint32_t, (size_t)ROW_COUNT * brush->row_length);
    for (int row = 1; row < ROW_COUNT; row++)
        brush->rows[row] = brush->rows[row - 1] + brush->row_length;
}

struct job {
    struct renderer *renderer;
    const struct frame *frame;
    struct rect region;
    struct passage passage;
    struct overlay_stack overlays;
    GArray *pieces;
};

static void paint_piece(void *data, int index, int thread) {
    const struct job *job = data;
    const struct frame *frame = job->frame;
    struct brush *brush = &job->renderer->brushes[thread];
    struct rect piece = g_array_index(job->pieces, struct rect, index);
    bool direct = frame->format == PIXEL_XRGB8888;
    struct passage_walk walk;
    passage_walk_init(&walk, &job->passage, brush, piece);
    for (struct span span = {piece.x, piece.y, piece.width}; span.y < piece.y + piece.height;
         span.y++) {
        int x = span.x - job->region.x, y = span.y - job->region.y;
        uint32_t *out = direct ? (uint32_t *)(void *)(frame->pixels + (y * frame->stride)) + x
                               : brush->rows[ROW_CONVERT];
        if (direct)
            prefetch_narrow(out, span.count, frame->stride);
        passage_walk_to(&walk, brush, span.y);
        overlays_paint(&job->overlays, passage_paint, &walk, brush, brush->rows[ROW_SCENE], span,
                       out);
        if (!direct)
            frame_store(frame, x, y, out, span.count);
    }
    passage_walk_finish(&walk);
}

static void cut_up(struct job *job, struct rect rect, int threads) {
    bool strips = passage_prefers_strips(&job->passage);
    int most = strips || threads == 1 ? threads : threads * BANDS_PER_THREAD;
    int count = (int)CLAMP((int64_t)rect.width * rect.height / MIN_PIECE, 1, most);
    int size = strips ? rect.width : rect.height;
    /* Strips meet at the edges of cache lines. */
    int step = strips ? ((size / count) + 16) & ~15 : (size + count - 1) / count;
    for (int start = 0; start < size; start += step) {
        struct rect piece = strips ? (struct rect){rect.x + start, rect.y, step, rect.height}
                                   : (struct rect){rect.x, rect.y + start, rect.width, step};
        piece = rect_intersect(piece, rect);
        g_array_append_val(job->pieces, piece);
    }
}

void renderer_paint(struct renderer *renderer, const struct scene *scene, const struct frame *frame,
                    struct rect region, const struct damage *damage) {
    g_autoptr(GPtrArray) memory = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GArray) pieces = g_array_new(FALSE, FALSE, sizeof(struct rect));
    struct painting painting = {scene, memory};
    struct rect bounds = damage_bounds(damage);
    struct job job = {.renderer = renderer, .frame = frame, .region = region, .pieces = pieces};
    passage_prepare(&job.passage, &painting, bounds);
    job.overlays = overlays_prepare(&painting, NULL, bounds);

    int threads = renderer_threads(renderer);
    for (int i = 0; i < threads; i++)
        ready_brush(&renderer->brushes[i], renderer->kernels, bounds.width, job.passage.changing);
    for (int i = 0; i < damage->count; i++)
        cut_up(&job, damage->rects[i], threads);
    pool_run(renderer->pool, paint_piece, &job, (int)pieces->len);
}

bool renderer_freeze(struct renderer *renderer, const struct scene *scene, struct rect region,
                     struct picture *still) {
    struct rect area = view_turn(&scene->view, region);
    struct image image = image_layout(area.width, area.height, 4, 0);
    if (!image_allocate(&image))
        return false;
    struct frame frame = image_frame(&image);
    renderer_paint(renderer, scene, &frame, area, &(struct damage){{area}, 1});
    *still = (struct picture){.area = area,
                              .loaded_rect = area,
                              .colour = image,
                              .source_rect = {0, 0, area.width, area.height}};
    return true;
}
