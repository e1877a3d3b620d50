#include "depth/slab.h"

/* Pixels this close to something nearer have some of its colour, and hardly count for the fill. */
#define RIM 2
#define RIM_WEIGHT 0.02F
/* A quad with this many pixels of the slab needs nothing from further away. */
#define ENOUGH_PIXELS 3.0F

enum { FILL_OCCLUSION = 3, FILL_DEPTH, FILL_WEIGHT, FILL_CHANNELS };

static const struct quad *quad_at(const struct slab_source *source, int column, int row) {
    return &source->quads[((size_t)row * source->columns) + column];
}

static const uint8_t *clamped(const struct image *image, int x, int y) {
    return image_at(image, CLAMP(x, 0, image->width - 1), CLAMP(y, 0, image->height - 1));
}

static bool owns(const struct slab *slab, int depth) {
    return depth >= slab->low && depth <= slab->high;
}

/* A hidden place belongs to the slab if that is closer by than what is farther. So a wall goes on
 * behind a vase, and a stick does not. */
void slab_init(struct slab *slab, const struct slab_source *source, int index, int low, int high) {
    *slab = (struct slab){.source = source,
                          .index = index,
                          .low = low,
                          .high = high,
                          .presence = grid_create(source->columns, source->rows, 2)};
    for (int row = 0; row < source->rows; row++) {
        for (int column = 0; column < source->columns; column++) {
            const struct quad *quad = quad_at(source, column, row);
            bool own = quad->layers >> index & 1, farther = quad->farthest < low;
            float *at = grid_at(&slab->presence, column, row);
            at[0] = own ? 1 - (0.45F * (float)farther) : 0;
            at[1] = own || farther;
        }
    }
    grid_spread(&slab->presence);
}

void slab_finish(struct slab *slab) {
    grid_finish(&slab->presence);
    grid_finish(&slab->fill);
}

unsigned slab_coverage(const struct slab *slab, int column, int row) {
    const struct slab_source *source = slab->source;
    const struct quad *quad = quad_at(source, column, row);
    unsigned coverage = (quad->layers >> slab->index & 1 ? SLAB_SHOWS : 0) |
                        (quad->farthest < slab->low ? SLAB_LETS_THROUGH : 0);
    if (quad->nearest <= slab->high)
        return coverage;
    for (int y = MAX(0, row - 1); y < MIN(row + 2, source->rows); y++) {
        for (int x = MAX(0, column - 1); x < MIN(column + 2, source->columns); x++)
            coverage |= *grid_at(&slab->presence, x, y) > 0.5F ? SLAB_SHOWS : SLAB_LETS_THROUGH;
    }
    return coverage;
}

static bool is_on_rim(const struct slab_source *source, int x, int y) {
    const struct image *depth = &source->depth;
    int limit = *image_at(depth, x, y) + (2 * RIM * source->edge);
    return *clamped(depth, x - RIM, y) > limit || *clamped(depth, x + RIM, y) > limit ||
           *clamped(depth, x, y - RIM) > limit || *clamped(depth, x, y + RIM) > limit;
}

static void average_quad(const struct slab *slab, int column, int row, float *sums) {
    const struct slab_source *source = slab->source;
    for (int y = row * QUAD; y < MIN((row + 1) * QUAD, source->depth.height); y++) {
        for (int x = column * QUAD; x < MIN((column + 1) * QUAD, source->depth.width); x++) {
            int depth = *image_at(&source->depth, x, y);
            if (!owns(slab, depth))
                continue;
            float weight = is_on_rim(source, x, y) ? RIM_WEIGHT : 1;
            const uint8_t *colour = image_at(&source->colour, x, y);
            for (int c = 0; c < 4; c++)
                sums[c] += weight * (float)colour[c];
            sums[FILL_DEPTH] += weight * (float)depth;
            sums[FILL_WEIGHT] += weight;
        }
    }
    for (int c = 0; c < FILL_WEIGHT; c++)
        sums[c] /= sums[FILL_WEIGHT];
    sums[FILL_WEIGHT] = MIN(1, sums[FILL_WEIGHT] / ENOUGH_PIXELS);
}

static void make_fill(struct slab *slab) {
    const struct slab_source *source = slab->source;
    slab->fill = grid_create(source->columns, source->rows, FILL_CHANNELS);
    for (int row = 0; row < source->rows; row++) {
        for (int column = 0; column < source->columns; column++) {
            if (quad_at(source, column, row)->layers >> slab->index & 1)
                average_quad(slab, column, row, grid_at(&slab->fill, column, row));
        }
    }
    grid_spread(&slab->fill);
}

static void sample(const struct grid *grid, int x, int y, float *out) {
    grid_sample(grid, ((float)x + 0.5F) / QUAD, ((float)y + 0.5F) / QUAD, out);
}

static void sample_fill(struct slab *slab, int x, int y, float out[FILL_CHANNELS]) {
    if (!slab->fill.values)
        make_fill(slab);
    sample(&slab->fill, x, y, out);
}

uint8_t slab_depth_at(struct slab *slab, int x, int y) {
    float fill[FILL_CHANNELS] = {0};
    sample_fill(slab, x, y, fill);
    return (uint8_t)(fill[FILL_DEPTH] + 0.5F);
}

/* Where one surface passes from this slab into the next, both have its real pixels. */
static bool is_akin(const struct slab *slab, int depth) {
    int slack = 2 * slab->source->edge;
    return depth >= slab->low - slack && depth <= slab->high + slack;
}

static bool is_covered(const struct slab *slab, int x, int y) {
    const struct image *map = &slab->source->depth;
    int depth = *clamped(map, x, y);
    if (depth <= slab->high)
        return depth >= slab->low;
    if (is_akin(slab, depth) &&
        (owns(slab, *clamped(map, x - 2, y)) || owns(slab, *clamped(map, x + 2, y)) ||
         owns(slab, *clamped(map, x, y - 2)) || owns(slab, *clamped(map, x, y + 2))))
        return true;
    float presence[2] = {0};
    sample(&slab->presence, x, y, presence);
    return presence[0] > 0.5F;
}

/* `at` is in a mask of ones and zeros. */
static uint8_t softened(const uint8_t *at, int stride) {
    int sum = 0;
    for (int y = -1; y <= 1; y++)
        sum += (2 - ABS(y)) * (at[(y * stride) - 1] + (2 * at[y * stride]) + at[(y * stride) + 1]);
    return (uint8_t)(sum * 255 / 16);
}

static void draw_pixel(struct slab *slab, int x, int y, uint8_t alpha, struct slab_target to) {
    const uint8_t *real = clamped(&slab->source->colour, x, y);
    uint8_t depth = *clamped(&slab->source->depth, x, y);
    uint8_t pixel[4] = {real[0], real[1], real[2], real[3]};
    if (!is_akin(slab, depth)) {
        float fill[FILL_CHANNELS] = {0};
        sample_fill(slab, x, y, fill);
        /* A soft edge keeps the colours that lay beside it, so that nothing changes at rest. */
        bool is_fringe = depth < slab->low && alpha > 0;
        for (int c = 0; !is_fringe && c < 4; c++)
            pixel[c] = (uint8_t)(fill[c] + 0.5F);
        depth = (uint8_t)(fill[FILL_DEPTH] + 0.5F);
    }
    uint8_t *colour = image_at(to.colour, to.x, to.y);
    for (int c = 0; c < 4; c++)
        colour[c] = c < 3 ? pixel[c] : alpha;
    *image_at(to.depth, to.x, to.y) = depth;
    if (to.occlusion->pixels)
        *image_at(to.occlusion, to.x, to.y) = pixel[FILL_OCCLUSION];
}

void slab_draw(struct slab *slab, struct rect rect, struct slab_target target) {
    int stride = rect.width + 2;
    g_autofree uint8_t *covered = g_malloc0_n((size_t)rect.height + 2, (size_t)stride);
    for (int y = 0; y < rect.height + 2; y++) {
        for (int x = 0; x < stride; x++)
            covered[(y * stride) + x] = is_covered(slab, rect.x + x - 1, rect.y + y - 1);
    }
    for (int y = 0; y < rect.height; y++) {
        for (int x = 0; x < rect.width; x++) {
            struct slab_target to = target;
            to.x += x;
            to.y += y;
            draw_pixel(slab, rect.x + x, rect.y + y,
                       softened(covered + ((y + 1) * stride) + x + 1, stride), to);
        }
    }
}
