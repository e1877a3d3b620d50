/*
 * `drip`: the new slide pours down like thick paint, and the old one slides and stretches before
 * it.
 *
 *     new     new     new      The edge is where a distance field is 0: a wavy front, smoothly
 *     __    __   ____   _      joined to runs that each end in a drop. The field is worked out on
 *       \  /  \ /    \ /       a coarse grid and interpolated. Only cells near the edge are shaded;
 *       |  |  (_)    | |       the rest are a copy of the new slide or a stretch of the old one.
 *       (__)    old  (_)
 *
 * "Along" is the transition's direction, and "across" is the viewer's other axis. Progress runs
 * from 0 to 1. There is no trigonometry, so that every machine of a wall finds the same edge.
 */
#include "render/drip_painter.h"

#include "base/random.h"

#include <math.h>

#define SECONDS 2.8

/* Lengths are in pixels of a view whose shorter side is 1080, until they are scaled. */
#define MIN_SCALE 0.15f
#define MAX_RADIUS 74.0f
#define MAX_LENGTH 400.0f
#define MAX_ROOT 90.0f
#define ROOT_BLEND 150.0f
#define RUN_BLEND 44.0f
#define SHINE_WIDTH 13.0f
#define SHADOW_WIDTH 19.0f
#define STRETCH_LENGTH 480.0f
#define LAG 150.0f /* less than half of that, or the picture would fold */

#define STEM 0.72f  /* of the drop's width */
#define SLIDE 0.36f /* of the canvas, by the end */

#define MAX_CELL_BITS 4
#define MAX_NEAR 4

struct run {
    float centre, radius;
    float root;   /* how far the front is ahead here */
    float length; /* in the end */
    float delay;  /* the progress at which it starts to grow */
};

struct pattern {
    float scale;
    int cell_bits;
    int count;
    struct run runs[];
};

static float random_share(uint64_t *seed) {
    return (float)random_between(seed, 0, 1024) / 1024;
}

static float smooth_step(float x) {
    x = CLAMP(x, 0, 1);
    return x * x * (3 - (2 * x));
}

static double lay_out(struct transition_plan *plan, uint64_t seed) {
    const float min_radius = 26, min_gap = 64;
    float scale = MAX((float)MIN(plan->view.width, plan->view.height) / 1080, MIN_SCALE);
    float breadth = (float)plan->breadth / scale;
    int capacity = (int)(breadth / ((2 * min_radius) + min_gap)) + 4;
    struct pattern *pattern = g_malloc(sizeof *pattern + (capacity * sizeof(struct run)));
    *pattern = (struct pattern){.scale = scale, .cell_bits = 1};
    while (pattern->cell_bits < MAX_CELL_BITS && (float)(2 << pattern->cell_bits) <= 8 * scale)
        pattern->cell_bits++;
    /* A finer grid would cost nearly as much as the pixels. */
    if (scale >= 0.55f)
        pattern->cell_bits = MAX(pattern->cell_bits, 3);
    plan->pattern = pattern;
    plan->pace = 1 / SECONDS;

    /* The first run and the last lie outside the canvas, so that every point is between two. */
    float at = -(2 * MAX_RADIUS) - (min_gap * random_share(&seed));
    float share = random_share(&seed), root = random_share(&seed), centre = 0;
    while (centre <= breadth && pattern->count < capacity) {
        float size = random_share(&seed);
        float radius = min_radius + ((MAX_RADIUS - min_radius) * size * size);
        centre = at + radius;
        at = centre + radius + min_gap + (110 * random_share(&seed));
        /* Neighbours never have nearly the same length, which would look like a comb. */
        share = fmodf(share + 0.3f + (0.4f * random_share(&seed)), 1);
        root = (root + (2 * random_share(&seed))) / 3;
        pattern->runs[pattern->count++] = (struct run){
            .centre = centre,
            .radius = radius,
            .root = MAX_ROOT * root,
            .length = MAX_LENGTH * (0.2f + (0.8f * share * (0.4f + (0.6f * share)))),
            .delay = 0.25f * random_share(&seed) * (1 - share),
        };
    }
    return 1;
}

/* It starts with every drop and shadow out of sight, and gathers speed until all have left. */
static float front_at(const struct transition_plan *plan, float progress) {
    const struct pattern *pattern = plan->pattern;
    float start = -(MAX_ROOT + (0.2f * MAX_LENGTH) + (ROOT_BLEND / 4) + (2 * SHADOW_WIDTH));
    float end = ((float)plan->travel / pattern->scale) + (3 * SHINE_WIDTH);
    return start + ((end - start) * progress * (0.92f + (0.08f * progress)));
}

static float length_at(const struct run *run, float progress) {
    float growth = CLAMP((progress - run->delay) / 0.7f, 0, 1);
    return run->length * (0.2f + (0.8f * growth * (2 - growth)));
}

/* A turned coordinate on the direction's axis, as a distance from where the paint starts. */
static int along_of(const struct transition_plan *plan, int turned) {
    return plan->backward ? plan->travel - 1 - turned : turned;
}

static float across_of(const struct transition_plan *plan, float turned) {
    const struct pattern *pattern = plan->pattern;
    return ((plan->mirrored ? (float)plan->breadth - 1 - turned : turned) + 0.5f) / pattern->scale;
}

/* The part of `region` from `start` to `end` along, with room for the cells that reach in. */
static struct rect part_between(const struct transition_plan *plan, struct rect region, float start,
                                float end) {
    const struct pattern *pattern = plan->pattern;
    int margin = 2 << pattern->cell_bits;
    int first = (int)(start * pattern->scale) - margin, last = (int)(end * pattern->scale) + margin;
    int from = MIN(along_of(plan, first), along_of(plan, last)), size = last - first + 1;
    return rect_intersect(region, plan->axis ? (struct rect){region.x, from, region.width, size}
                                             : (struct rect){from, region.y, size, region.height});
}

static struct rect unsettled(const struct transition_plan *plan, double progress,
                             struct rect region) {
    const struct pattern *pattern = plan->pattern;
    float start = front_at(plan, (float)MIN(progress, 1)) - (2 * SHINE_WIDTH);
    return part_between(plan, region, start, (float)plan->travel / pattern->scale);
}

/* The distance to the edge, negative in the paint, and the way in which it grows. */
struct field {
    float distance, across, along;
};

/* The nearer of two edges, with the corner between them filled in over `width`. */
static inline struct field join(struct field a, struct field b, float width) {
    float apart = b.distance - a.distance;
    if (fabsf(apart) >= width)
        return apart > 0 ? a : b;
    float share = 0.5f - (apart * (0.5f / width));
    return (struct field){
        .distance = a.distance + (share * (apart - (width * (1 - share)))),
        .across = a.across + (share * (b.across - a.across)),
        .along = a.along + (share * (b.along - a.along)),
    };
}

/* A line along the direction, and the runs that are near enough to shape the edge on it. */
struct line {
    float front, slope;
    int count;
    struct near_run {
        float aside, drop, radius;
    } near[MAX_NEAR];
};

static inline struct field run_field(const struct near_run *run, float along) {
    float ahead = along - run->drop;
    float side = run->aside < 0 ? -1 : 1;
    if (ahead <= 0) {
        /* The drop narrows to the stem over four of its radii. */
        float width = 1 - ((1 - STEM) * smooth_step(ahead * -0.25f / run->radius));
        return (struct field){.distance = fabsf(run->aside) - (run->radius * width),
                              .across = side};
    }
    float distance = sqrtf((run->aside * run->aside) + (ahead * ahead)), inverse = 1 / distance;
    return (struct field){distance - run->radius, run->aside * inverse, ahead * inverse};
}

static struct field field_at(const struct line *line, float along) {
    struct field front = {.distance = along - line->front, .across = -line->slope, .along = 1};
    if (line->count == 0)
        return front;
    struct field runs = run_field(line->near, along);
    for (int i = 1; i < line->count; i++)
        runs = join(runs, run_field(&line->near[i], along), RUN_BLEND);
    return join(front, runs, ROOT_BLEND);
}

/* The last run whose centre is not beyond `across`, and which has another after it. */
static const struct run *run_before(const struct pattern *pattern, float across) {
    const struct run *run = pattern->runs;
    for (int count = pattern->count - 1; count > 1; count -= count / 2)
        run += run[count / 2].centre <= across ? count / 2 : 0;
    return run;
}

static struct line line_at(const struct transition_plan *plan, float progress, float across) {
    const struct pattern *pattern = plan->pattern;
    const struct run *left = run_before(pattern, across), *right = left + 1;
    float front = front_at(plan, progress), apart = right->centre - left->centre;
    float share = CLAMP((across - left->centre) / apart, 0, 1), rise = right->root - left->root;
    struct line line = {.front = front + left->root + (rise * smooth_step(share)),
                        .slope = rise * 6 * share * (1 - share) / apart};
    float nearest =
        MIN(across - left->centre - left->radius, right->centre - across - right->radius);
    const struct run *end = MIN(right + 2, pattern->runs + pattern->count);
    for (const struct run *run = left > pattern->runs ? left - 1 : left; run < end; run++) {
        float aside = across - run->centre;
        if (fabsf(aside) - run->radius > MAX(0, nearest) + RUN_BLEND + SHADOW_WIDTH)
            continue;
        line.near[line.count++] = (struct near_run){
            .aside = aside,
            .drop = front + run->root + length_at(run, progress) - run->radius,
            .radius = run->radius,
        };
    }
    return line;
}

/* How far the old slide has moved, in real pixels. It slides, but lags where the paint holds it. */
static float displacement_at(const struct transition_plan *plan, float progress, int along) {
    const struct pattern *pattern = plan->pattern;
    float from_front = ((float)along / pattern->scale) - front_at(plan, progress);
    float closeness = CLAMP(1 - (from_front / STRETCH_LENGTH), 0, 1);
    float lag = LAG * pattern->scale * smooth_step(progress / 0.6f);
    return (SLIDE * progress * progress * (float)plan->travel) +
           (lag * (1 - (closeness * closeness)));
}

/* Beyond these, a node is plainly inside or outside, whatever its exact distance. Inside, that
 * is a cell past the highlight, which would be mottled if its cells had a corner cut off. */
#define INSIDE (-2 * SHINE_WIDTH)
#define OUTSIDE SHADOW_WIDTH

static uint8_t shade_node(struct drip_node *node, struct field field,
                          const struct drip_pose *pose) {
    /* Where edges are joined the field is flatter, which would blur the outline. */
    float steepness = sqrtf((field.across * field.across) + (field.along * field.along));
    float inverse = 1 / CLAMP(steepness, 0.4f, 1);
    float distance = CLAMP(field.distance * inverse, INSIDE, OUTSIDE);
    /* The light comes from behind the paint and to its left, so shadows fall ahead and right. */
    float away = ((0.45f * field.across) + (0.89f * field.along)) * inverse;
    float shadow = CLAMP(1 - (distance / (SHADOW_WIDTH * (0.72f + (0.25f * away)))), 0, 1);
    float facing = 0.5f + (0.5f * inverse * ((-0.8f * field.across) + (0.6f * field.along)));
    facing = CLAMP(facing, 0, 1);
    *node = (struct drip_node){.distance = (int16_t)(distance * pose->units),
                               .shadow = (uint8_t)(shadow * shadow * (105 + (30 * away))),
                               .facing = (uint8_t)(20 + (130 * facing * facing))};
    bool near = abs(node->distance) <= (CELL_UNITS / 2) >> pose->grid.bits;
    return (distance < 0 || near ? SHOWS_NEW : 0) | (distance >= 0 || near ? SHOWS_OLD : 0) |
           (distance > -SHINE_WIDTH && node->shadow > 0 ? SHADED : 0);
}

static void fill_line(const struct transition_plan *plan, const struct drip_pose *pose,
                      const struct line *line, int index) {
    const struct pattern *pattern = plan->pattern;
    const struct drip_grid *grid = &pose->grid;
    int first = plan->axis ? grid->cells.y : grid->cells.x;
    int count = (plan->axis ? grid->cells.height : grid->cells.width) + 1;
    ptrdiff_t step = plan->axis ? grid->stride : 1;
    ptrdiff_t at = plan->axis ? index : index * grid->stride;
    float per_pixel = 1 / pattern->scale, nodes_per_unit = pose->units / CELL_UNITS;
    for (int i = 0; i < count;) {
        float along = ((float)along_of(plan, (first + i) << grid->bits) + 0.5f) * per_pixel;
        struct field field = field_at(line, along);
        bool inside = field.distance < 0;
        float spare = inside ? INSIDE - field.distance : field.distance - OUTSIDE;
        if (spare < 0) {
            grid->shows[at] = shade_node(&grid->nodes[at], field, pose);
            i++;
            at += step;
            continue;
        }
        /* The distance changes no faster than the position, so the next nodes are as plain. */
        struct drip_node plain = {.distance = (int16_t)((inside ? INSIDE : OUTSIDE) * pose->units)};
        for (int end = MIN(count, i + 1 + (int)(0.95f * spare * nodes_per_unit)); i < end; i++) {
            grid->nodes[at] = plain;
            grid->shows[at] = inside ? SHOWS_NEW : SHOWS_OLD;
            at += step;
        }
    }
}

static void fill_grid(struct drip_pose *pose, const struct paint_context *context,
                      const struct transition_plan *plan, float progress) {
    struct drip_grid *grid = &pose->grid;
    struct rect band = pose->band;
    int bits = grid->bits;
    grid->cells = (struct rect){.x = band.x >> bits, .y = band.y >> bits};
    grid->cells.width = ((band.x + band.width - 1) >> bits) + 1 - grid->cells.x;
    grid->cells.height = ((band.y + band.height - 1) >> bits) + 1 - grid->cells.y;
    grid->stride = grid->cells.width + 1;
    size_t size = (size_t)grid->stride * (size_t)(grid->cells.height + 1);
    grid->nodes = paint_allocate(context, size, sizeof *grid->nodes);
    uint8_t *shows = grid->shows = paint_allocate(context, size, 1);

    int first = plan->axis ? grid->cells.x : grid->cells.y;
    for (int i = 0; i <= (plan->axis ? grid->cells.width : grid->cells.height); i++) {
        struct line line = line_at(plan, progress, across_of(plan, (float)((first + i) << bits)));
        fill_line(plan, pose, &line, i);
    }
    /* A cell shows what any of its corners does. */
    size_t stride = (size_t)grid->stride;
    for (size_t at = 0; at + stride + 1 < size; at++)
        shows[at] |= shows[at + 1] | shows[at + stride] | shows[at + stride + 1];
}

static void fill_sources(struct drip_pose *pose, const struct paint_context *context,
                         const struct transition_plan *plan, float progress) {
    struct rect region = pose->region;
    int first = plan->axis ? region.y : region.x, count = plan->axis ? region.height : region.width;
    pose->sources = paint_allocate(context, count, sizeof *pose->sources);
    pose->weights = paint_allocate(context, count, sizeof *pose->weights);
    for (int i = 0; i < count; i++) {
        int along = along_of(plan, first + i);
        int position = MAX(0, (along * 256) - (int)(displacement_at(plan, progress, along) * 256));
        if (plan->backward)
            position = ((plan->travel - 1) * 256) - position;
        pose->sources[i] = position >> 8;
        pose->weights[i] = (position & 0xff) * 0x10001;
    }
}

static struct rect band_at(const struct transition_plan *plan, float progress, struct rect region) {
    const struct pattern *pattern = plan->pattern;
    float front = front_at(plan, progress), longest = 0;
    for (const struct run *run = pattern->runs; run < pattern->runs + pattern->count; run++)
        longest = MAX(longest, run->root + length_at(run, progress));
    float start = front - (2 * SHINE_WIDTH);
    struct rect band =
        part_between(plan, region, start, front + longest + (ROOT_BLEND / 4) + (2 * SHADOW_WIDTH));
    if (!rect_is_empty(band))
        return band;
    /* It still has to say on which side the region lies. */
    bool passed = rect_is_empty(unsettled(plan, progress, region));
    int at = passed != plan->backward ? plan->travel : 0;
    return (struct rect){.x = at, .y = at};
}

static void prepare(struct transition_painter *painter, const struct paint_context *context,
                    struct rect region) {
    const struct transition_plan *plan = painter->plan;
    const struct pattern *pattern = plan->pattern;
    /* Rounded, so that the first instant moves nothing at all. */
    float progress = (float)(round(MIN(painter->progress, 1) * 65536) / 65536);
    struct drip_pose *pose = paint_allocate(context, 1, sizeof *pose);
    *pose = (struct drip_pose){
        .band = band_at(plan, progress, region),
        .grid.bits = pattern->cell_bits,
        .units = pattern->scale * (float)(CELL_UNITS >> pattern->cell_bits),
        .region = region,
    };
    if (!rect_is_empty(pose->band))
        fill_grid(pose, context, plan, progress);
    pose->shine_width = (int)(SHINE_WIDTH * pose->units);
    fill_sources(pose, context, plan, progress);

    int count = plan->axis ? region.height : region.width;
    int first = pose->sources[0];
    int last = MIN(pose->sources[count - 1] + 1, plan->travel - 1);
    painter->base.paint = drip_paint;
    painter->pose = pose;
    painter->old.area = plan->axis
                            ? (struct rect){region.x, first, region.width, last - first + 1}
                            : (struct rect){first, region.y, last - first + 1, region.height};
    painter->old.depth = plan->axis ? 2 : 0;
}

const struct transition_kind transition_drip = {
    .moves = true, .lay_out = lay_out, .unsettled = unsettled, .prepare = prepare};
