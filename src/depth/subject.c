#include "depth/subject.h"

#include <glib.h>

#define FLAT_RANGE 3
/* Levels above the ground, and a share of the picture. */
#define STANDING 24
#define SMALLEST_SUBJECT 0.005

struct statistics {
    double levels[256];
    /* How many more pairs of neighbours lie across each level than across the one before. */
    double crossings[257], outlines[257];
    double jumps;
};

/* What lies at the sides is seldom meant. */
static double centrality(const struct image *map, int x) {
    double aside = ((2 * x) + 1.0 - map->width) / map->width;
    return (1 - (aside * aside)) * (1 - (aside * aside));
}

static void add_pair(struct statistics *statistics, int a, int b, double weight) {
    int low = MIN(a, b), high = MAX(a, b);
    statistics->crossings[low] += weight;
    statistics->crossings[high] -= weight;
    if (high - low < SUBJECT_OUTLINE)
        return;
    statistics->outlines[low] += weight;
    statistics->outlines[high] -= weight;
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
        if (far == 0 || far >= all)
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

/* The ground is near too, but no nearer than the rest of its row. */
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
            double weight = CLAMP((row[x] - ground - STANDING) / (double)STANDING, 0, 1) *
                            (row[x] > subject->threshold ? 1 : 0.25);
            total += weight;
            weight *= centrality(map, x);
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
    int nearest = 0, farthest = 255;
    for (int y = 0; y < map->height; y++) {
        for (int x = 0; x < map->width; x++) {
            int level = *image_at(map, x, y);
            nearest = MAX(nearest, level);
            farthest = MIN(farthest, level);
            /* Heads and titles are in the upper part. */
            double height = 1 - (0.9 * y / map->height);
            double weight = centrality(map, x) * height * height;
            statistics.levels[level] += weight;
            add_pair(&statistics, level, *image_at(map, MAX(0, x - 1), y), weight);
            add_pair(&statistics, level, *image_at(map, x, MAX(0, y - 1)), weight);
        }
    }
    if (nearest - farthest < FLAT_RANGE)
        return (struct subject){.is_flat = true};
    /* Half of the outlines face the movement, and half of those uncover something. */
    struct subject subject = {.threshold = best_threshold(&statistics),
                              .clutter = statistics.jumps / 4 / map->height};
    subject.depth = quantile(statistics.levels, subject.threshold + 1, 256, 0.5) / 255.0;
    subject.ground = quantile(statistics.levels, 0, subject.threshold + 1, 0.5);
    find_bounds(&subject, map);
    return subject;
}
