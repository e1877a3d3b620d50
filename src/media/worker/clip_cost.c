#include "media/worker/clip_cost.h"

#include "media/worker/canvas.h"

#include <math.h>
#include <time.h>

#define SAMPLE_LENGTH USEC_PER_SEC
/* So much may be decoded only to reach a sample. */
#define MAX_LEAD_IN (4 * USEC_PER_SEC)
/* Shares of one core. Frames are converted on one thread, which needs room for the hard scenes; and
 * a lone core also has to draw the screen. */
#define BUDGET 0.75
#define BUDGET_OF_LONE_CORE 0.5

#define ORDINARY_RATE 31
#define ORDINARY_PIXELS (1920 * 1088)
#define ORDINARY_BIT_RATE 30000000
#define SMALL_PIXELS (1024 * 576)

/* A copy of such a clip would be hardly lighter, however weak the box. */
static bool is_ordinary(const struct video_facts *facts) {
    double pixels = (double)facts->width * facts->height;
    if (pixels * MAX(facts->rate, ORDINARY_RATE) <= SMALL_PIXELS * ORDINARY_RATE)
        return true;
    return g_str_equal(facts->codec, "h264") && facts->depth <= 8 && !facts->is_converted &&
           !facts->is_interlaced && pixels <= ORDINARY_PIXELS && facts->rate <= ORDINARY_RATE &&
           facts->bit_rate <= ORDINARY_BIT_RATE;
}

struct scaling clip_cost_copy_scaling(const struct worker_painter *painter) {
    const struct source *source = painter->source;
    struct scaling scaling = painter->composition.fitting.scaling;
    /* The blur is made from all of the picture, and the framing changes with a depth map. */
    bool is_whole =
        painter->blurred.pixels || painter->depth || painter->composition.framing.strength > 0;
    if (is_whole)
        scaling.crop = (struct rect){0, 0, scaling.width, scaling.height};
    if ((double)scaling.crop.width * scaling.crop.height <= source->width * source->height)
        return scaling;
    int width = (int)MAX(1, lround(source->width)), height = (int)MAX(1, lround(source->height));
    return (struct scaling){width, height, {0, 0, width, height}};
}

/* Unlike the time of day, this hardly depends on what else the box is doing. */
static usec processor_time(clockid_t clock) {
    struct timespec time = {0};
    clock_gettime(clock, &time);
    return (time.tv_sec * USEC_PER_SEC) + (time.tv_nsec / 1000);
}

/* With its decoder's threads, a clip may take up half of the cores. One that breaks off is left to
 * do so when it plays. */
static bool is_sample_over_budget(struct source *source, struct scaling scaling,
                                  struct image *frame) {
    int cores = (int)g_get_num_processors();
    usec until = MIN(source->length, source->end + SAMPLE_LENGTH);
    usec budget =
        (usec)((cores > 1 ? BUDGET : BUDGET_OF_LONE_CORE) * (double)(until - source->end));
    usec own_limit = processor_time(CLOCK_THREAD_CPUTIME_ID) + budget;
    usec limit = processor_time(CLOCK_PROCESS_CPUTIME_ID) +
                 (budget * MAX(1, MIN(source->video.threads, cores / 2)));
    while (source->end < until) {
        if (!source->kind->go_to(source, source->end, false, NULL) ||
            !source_draw(source, scaling, 0, frame, NULL))
            return false;
        if (processor_time(CLOCK_THREAD_CPUTIME_ID) > own_limit ||
            processor_time(CLOCK_PROCESS_CPUTIME_ID) > limit)
            return true;
    }
    return false;
}

/* The middle too, since a title or a fade from black costs next to nothing. */
static bool is_over_budget(struct source *source, struct scaling scaling) {
    scoped_image frame = {0};
    if (!canvas_create(&frame, scaling.crop.width, scaling.crop.height, 4, 0, NULL) ||
        !source_draw(source, scaling, 0, &frame, NULL))
        return false;
    if (is_sample_over_budget(source, scaling, &frame))
        return true;
    usec middle = source->length / 2;
    return middle > source->end &&
           source->kind->go_to(source, middle, middle > source->end + MAX_LEAD_IN, NULL) &&
           is_sample_over_budget(source, scaling, &frame);
}

enum copy_use clip_cost_judge(const struct worker_painter *painter) {
    enum copy_wish wish = painter->request->copy;
    struct source *source = painter->source;
    if (painter->is_copy)
        return COPY_USED;
    if (wish == COPY_NEVER || source->motion != MOTION_VIDEO || !source->opaque ||
        rect_is_empty(painter->composition.fitting.loaded_rect))
        return COPY_UNWANTED;
    if (wish != COPY_IF_HEAVY)
        return COPY_LACKING;
    if (is_ordinary(&source->video))
        return COPY_UNWANTED;
    return is_over_budget(source, clip_cost_copy_scaling(painter)) ? COPY_LACKING : COPY_NEEDLESS;
}
