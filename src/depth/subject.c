#include "depth/subject.h"

#include <glib.h>

#define FLAT_RANGE 3
/* Between neighbours in the small map, this is an outline and no slope. */
#define OUTLINE 10
/* Levels above the ground, and a share of the picture. */
#define STANDING 24
#define SMALLEST_SUBJECT 0.005
/* How far from an outline a pixel may be a mix of both sides, and where their colours are taken. */
#define FRINGE 2
#define SURROUND 5

struct statistics {
    double levels[256];
    /* How many more pairs of neighbours lie across each level than across the one before. */
    double crossings[257], outlines[257];
    double jumps;
};

static void add_pair(struct statistics *statistics, int a, int b) {
    int low = MIN(a, b), high = MAX(a, b);
    statistics->crossings[low]++;
    statistics->crossings[high]--;
    if (high - low < OUTLINE)
        return;
    statistics->outlines[low]++;
    statistics->outlines[high]--;
    statistics->jumps += (high - low) / 255.0;
}

/* Otsu's split into two groups, but favouring a level that runs along outlines over one that cuts
 * across the ground. */
static int best_threshold(const struct statistics *statistics) {
    double all = 0, all_sum = 0, far = 0, far_sum = 0, crossings = 0, outlines = 0, best = 0;
    int first = 0, last = 0;
    for (int level = 0; level < 256; level++) {
        all += statistics->levels[level];
        all_sum += statistics->levels[level] * level;
    }
    for (int level = 0; level < 255; level++) {
        far += statistics->levels[level];
        far_sum += statistics->levels[level] * level;
        crossings += statistics->crossings[level];
        outlines += statistics->outlines[level];
        if (far == 0 || far == all)
            continue;
        double apart = ((all_sum - far_sum) / (all - far)) - (far_sum / far);
        double score = far * (all - far) * apart * apart * (0.3 + (outlines / MAX(1, crossings)));
        first = score > best ? level : first;
        last = score >= best ? level : last;
        best = MAX(best, score);
    }
    return (first + last) / 2;
}

/* Where the weights from `first` on add up to `share` of them. */
static int quantile(const double *weights, int first, int count, double share) {
    double rest = 0;
    for (int i = first; i < count; i++)
        rest += weights[i] * share;
    for (; first < count - 1 && (weights[first] == 0 || rest > weights[first]); first++)
        rest -= weights[first];
    return first;
}

/* The ground is near too, but no nearer than the rest of its row. What lies at the sides is seldom
 * meant. */
static void find_bounds(struct subject *subject, const struct image *map) {
    double total = 0;
    const int sizes[] = {map->width, map->height};
    g_autofree double *columns = g_new0(double, map->width);
    g_autofree double *rows = g_new0(double, map->height);
    for (int y = 0; y < map->height; y++) {
        const uint8_t *row = image_at(map, 0, y);
        double levels[256] = {0};
        for (int x = 0; x < map->width; x++)
            levels[row[x]]++;
        int ground = quantile(levels, 0, 256, 0.15);
        for (int x = 0; x < map->width; x++) {
            double aside = ((2 * x) + 1.0 - map->width) / map->width;
            double weight = CLAMP((row[x] - ground - STANDING) / (double)STANDING, 0, 1) *
                            (row[x] > subject->threshold ? 1 : 0.25);
            total += weight;
            weight *= (1 - (aside * aside)) * (1 - (aside * aside));
            columns[x] += weight;
            rows[y] += weight;
        }
    }
    subject->end[0] = subject->end[1] = 1;
    subject->stands_out = total > SMALLEST_SUBJECT * map->width * map->height;
    for (int axis = 0; subject->stands_out && axis < 2; axis++) {
        const double *weights = axis == 0 ? columns : rows;
        subject->start[axis] = (double)quantile(weights, 0, sizes[axis], 0.01) / sizes[axis];
        subject->end[axis] = (quantile(weights, 0, sizes[axis], 0.98) + 1.0) / sizes[axis];
    }
}

struct subject subject_find(const struct image *map) {
    struct statistics statistics = {0};
    for (int y = 0; y < map->height; y++) {
        for (int x = 0; x < map->width; x++) {
            int level = *image_at(map, x, y);
            statistics.levels[level]++;
            add_pair(&statistics, level, *image_at(map, MAX(0, x - 1), y));
            add_pair(&statistics, level, *image_at(map, x, MAX(0, y - 1)));
        }
    }
    if (quantile(statistics.levels, 0, 256, 1) - quantile(statistics.levels, 0, 256, 0) <
        FLAT_RANGE)
        return (struct subject){.is_flat = true};
    /* Half of the outlines face the movement, and half of those uncover something. */
    struct subject subject = {.threshold = best_threshold(&statistics),
                              .clutter = statistics.jumps / 4 / map->height};
    subject.depth = quantile(statistics.levels, subject.threshold + 1, 256, 0.5) / 255.0;
    find_bounds(&subject, map);
    return subject;
}

struct cutout {
    const struct image *colour;
    const uint8_t *sides; /* 1 on the subject, and FRINGE_BIT where its outline is close */
};

enum { FRINGE_BIT = 2 };

static uint8_t side_at(const struct cutout *cutout, int x, int y) {
    const struct image *image = cutout->colour;
    return cutout->sides[((size_t)CLAMP(y, 0, image->height - 1) * image->width) +
                         CLAMP(x, 0, image->width - 1)];
}

static double smooth_share(const struct cutout *cutout, int x, int y) {
    int sum = 0;
    for (int i = 0; i < 9; i++)
        sum += (side_at(cutout, x + (i % 3) - 1, y + (i / 3) - 1) & 1)
               << ((i % 3 == 1) + (i / 3 == 1));
    return sum / 16.0;
}

/* Where the two sides differ in colour, a pixel's own colour tells its mix better than the map. */
static double fringe_share(const struct cutout *cutout, int x, int y) {
    const struct image *colour = cutout->colour;
    double sums[2][4] = {0};
    for (int v = MAX(0, y - SURROUND); v < MIN(colour->height, y + SURROUND + 1); v++) {
        for (int u = MAX(0, x - SURROUND); u < MIN(colour->width, x + SURROUND + 1); u++) {
            uint8_t side = side_at(cutout, u, v);
            for (int c = 0; !(side & FRINGE_BIT) && c < 4; c++)
                sums[side][c] += c < 3 ? image_at(colour, u, v)[c] : 1;
        }
    }
    double by_map = smooth_share(cutout, x, y), along = 0, apart = 0;
    if (sums[0][3] == 0 || sums[1][3] == 0)
        return by_map;
    for (int c = 0; c < 3; c++) {
        double far = sums[0][c] / sums[0][3], difference = (sums[1][c] / sums[1][3]) - far;
        along += (image_at(colour, x, y)[c] - far) * difference;
        apart += difference * difference;
    }
    double by_colour = CLAMP((1.3 * along / MAX(1, apart)) - 0.15, 0, 1);
    double trust = CLAMP((apart - (40 * 40)) / (70 * 70), 0, 1);
    return by_map + ((by_colour - by_map) * trust);
}

void subject_cut_out(const struct image *colour, const struct image *depth, int threshold) {
    int width = colour->width, height = colour->height;
    g_autofree uint8_t *sides = g_malloc0_n((size_t)width, (size_t)height);
    for (int y = 0; y < height; y++) {
        const uint8_t *row = image_at(depth, 0, y);
        const uint8_t *above = image_at(depth, 0, MAX(0, y - FRINGE));
        const uint8_t *below = image_at(depth, 0, MIN(height - 1, y + FRINGE));
        for (int x = 0; x < width; x++) {
            int around = (above[x] > threshold) + (below[x] > threshold) +
                         (row[MAX(0, x - FRINGE)] > threshold) +
                         (row[MIN(width - 1, x + FRINGE)] > threshold);
            int side = row[x] > threshold;
            sides[((size_t)y * width) + x] =
                (uint8_t)(side | (around != 4 * side ? FRINGE_BIT : 0));
        }
    }
    struct cutout cutout = {colour, sides};
    for (int y = 0; y < height; y++) {
        for (int x = 0; x < width; x++) {
            uint8_t side = sides[((size_t)y * width) + x];
            image_at(colour, x, y)[3] =
                (uint8_t)(side & FRINGE_BIT ? (255 * fringe_share(&cutout, x, y)) + 0.5
                                            : 255 * side);
        }
    }
}
