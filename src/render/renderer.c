/* Cuts what has to be painted into pieces, and hands them to the threads. */
#include "render/renderer.h"

#include "render/cpu.h"
#include "render/formats.h"
#include "render/pool.h"
#include "render/scene_painter.h"
#include "render/scratch.h"

/* Memory, not arithmetic, is the limit beyond this. */
#define MAX_DEFAULT_THREADS 4
/* Less than this is done sooner than another thread wakes. */
#define MIN_PIECE 100000
/* A thread that is held up then delays only a small part of the frame. */
#define BANDS_PER_THREAD 8

struct renderer {
    const struct kernels *kernels;
    struct pool *pool;
    struct scratch *scratches; /* one for each thread */
};

struct renderer *renderer_create(int threads, const char *cpu) {
    const struct kernels *kernels = NULL;
    for (const struct kernels *const *set = cpu_kernels(); *set; set++) {
        if (!cpu || g_ascii_strcasecmp(cpu, (*set)->name) == 0)
            kernels = *set;
    }
    if (!kernels)
        return NULL;
    if (threads == 0)
        threads = MIN((int)g_get_num_processors(), MAX_DEFAULT_THREADS);
    struct renderer *renderer = g_new(struct renderer, 1);
    *renderer = (struct renderer){.kernels = kernels,
                                  .pool = pool_create(threads),
                                  .scratches = g_new(struct scratch, threads)};
    for (int i = 0; i < pool_threads(renderer->pool); i++)
        scratch_init(&renderer->scratches[i], kernels);
    return renderer;
}

void renderer_destroy(struct renderer *renderer) {
    if (!renderer)
        return;
    for (int i = 0; i < pool_threads(renderer->pool); i++)
        scratch_finish(&renderer->scratches[i]);
    pool_destroy(renderer->pool);
    g_free(renderer->scratches);
    g_free(renderer);
}

struct job {
    struct renderer *renderer;
    const struct frame *frame;
    struct rect area;
    struct scene_painter painter;
    GArray *pieces;
};

static void paint_piece(void *data, int index, int thread) {
    const struct job *job = data;
    const struct frame *frame = job->frame;
    struct scratch *scratch = &job->renderer->scratches[thread];
    struct rect piece = g_array_index(job->pieces, struct rect, index);
    bool direct = frame->format == PIXEL_XRGB8888;
    scratch_begin_piece(scratch, piece);
    uint32_t *unconverted = scratch_take_row(scratch);
    for (struct span span = {piece.x, piece.y, piece.width}; span.y < piece.y + piece.height;
         span.y++) {
        int x = span.x - job->area.x, y = span.y - job->area.y;
        uint32_t *out =
            direct ? (uint32_t *)(void *)(frame->pixels + (y * frame->stride)) + x : unconverted;
        if (direct)
            prefetch_narrow(out, span.count, frame->stride);
        painter_paint(job->painter.root, scratch, span, out);
        if (!direct)
            frame_store(frame, x, y, out, span.count);
    }
    scratch_return_rows(scratch, 1);
}

static void cut_up(struct job *job, struct rect rect, int threads) {
    /* Bands, one above another, would each fill their row caches afresh. */
    bool strips = !rect_is_empty(rect_intersect(rect, job->painter.cached));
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
                    struct rect area, const pixman_region32_t *damage) {
    g_autoptr(GArray) pieces = g_array_new(FALSE, FALSE, sizeof(struct rect));
    struct job job = {.renderer = renderer, .frame = frame, .area = area, .pieces = pieces};
    scene_painter_init(&job.painter, scene, damage);

    int threads = pool_threads(renderer->pool);
    struct rect widest = rect_bound(area, view_turn(&scene->view, view_canvas(&scene->view)));
    for (int i = 0; i < threads; i++)
        scratch_reserve(&renderer->scratches[i], widest.width, job.painter.cache_count);
    int count = 0;
    const pixman_box32_t *boxes = pixman_region32_rectangles(damage, &count);
    for (int i = 0; i < count; i++)
        cut_up(&job, rect_from_box(&boxes[i]), threads);
    pool_run(renderer->pool, paint_piece, &job, (int)pieces->len);
    scene_painter_finish(&job.painter);
}

bool renderer_freeze(struct renderer *renderer, const struct scene *scene, struct rect region,
                     struct picture *still) {
    struct rect area = view_turn(&scene->view, region);
    struct image image = image_layout(area.width, area.height, 4, 0);
    if (!image_allocate(&image))
        return false;
    struct frame frame = image_frame(&image);
    g_auto(pixman_region32_t) whole = region_of(area);
    renderer_paint(renderer, scene, &frame, area, &whole);
    *still = (struct picture){.area = area,
                              .loaded_rect = area,
                              .colour = image,
                              .source_rect = {0, 0, area.width, area.height}};
    return true;
}
