/*
 * One level for the whole picture would cut through whatever lies near that level, such as a face
 * above nearer hands. So only what is clearly near or far is settled by its depth. Each other place
 * goes to the side from which it is the smaller climb, with outlines counting several times.
 */
#include "depth/cutout.h"

/* Away from the outline, a pixel has to differ by this many levels to be of the other side. */
#define MARGIN 40
#define OUTLINE_COST 3
/* More than any one step can cost. */
#define COSTS 2048
/* How far from an outline a pixel may be a mix of both sides, and where their colours are taken. */
#define FRINGE 2
#define SURROUND 5

enum side { FAR, NEAR, UNSETTLED };

struct growth {
    const struct image *map;
    uint8_t *sides;
    GQueue claims[COSTS]; /* by their cost, in a ring: twice a pixel's index, plus its side */
    int claim_count;
};

static int level_of(const struct image *map, int index) {
    return *image_at(map, index % map->width, index / map->width);
}

/* Beyond the border it is the nearest pixel. */
static int neighbour_of(const struct image *map, int index, int right, int down) {
    return (CLAMP((index / map->width) + down, 0, map->height - 1) * map->width) +
           CLAMP((index % map->width) + right, 0, map->width - 1);
}

static void claim_neighbours(struct growth *growth, int at, int cost) {
    for (int i = 1; i < 9; i += 2) {
        int other = neighbour_of(growth->map, at, (i % 3) - 1, (i / 3) - 1);
        if (growth->sides[other] != UNSETTLED)
            continue;
        int step = ABS(level_of(growth->map, other) - level_of(growth->map, at));
        step = 1 + (2 * step * (step >= SUBJECT_OUTLINE ? OUTLINE_COST : 1));
        g_queue_push_tail(&growth->claims[(cost + step) % COSTS],
                          GINT_TO_POINTER((2 * other) + growth->sides[at]));
        growth->claim_count++;
    }
}

static uint8_t *settle_sides(const struct image *map, int far, int near) {
    int count = map->width * map->height;
    struct growth *growth = g_new0(struct growth, 1);
    growth->map = map;
    growth->sides = g_malloc0_n((size_t)count, 1);
    for (int i = 0; i < count; i++)
        growth->sides[i] = level_of(map, i) <= far   ? FAR
                           : level_of(map, i) > near ? NEAR
                                                     : UNSETTLED;
    for (int i = 0; i < count; i++) {
        if (growth->sides[i] != UNSETTLED)
            claim_neighbours(growth, i, 0);
    }
    for (int cost = 0; growth->claim_count > 0; cost = (cost + 1) % COSTS) {
        for (; !g_queue_is_empty(&growth->claims[cost]); growth->claim_count--) {
            int claim = GPOINTER_TO_INT(g_queue_pop_head(&growth->claims[cost]));
            if (growth->sides[claim / 2] != UNSETTLED)
                continue;
            growth->sides[claim / 2] = (uint8_t)(claim % 2);
            claim_neighbours(growth, claim / 2, cost);
        }
    }
    uint8_t *sides = growth->sides;
    g_free(growth);
    return sides;
}

struct grid cutout_find_levels(const struct image *map, const struct subject *subject) {
    int far = ((2 * subject->ground) + subject->threshold) / 3;
    int near = (int)(((255 * subject->depth) + (2 * subject->threshold)) / 3);
    g_autofree uint8_t *sides = settle_sides(map, far, near);
    struct grid levels = grid_create(map->width, map->height, 1);
    for (int at = 0; at < map->width * map->height; at++) {
        int own = level_of(map, at), low = own, high = own, on_subject = 0;
        for (int i = 0; i < 9; i++) {
            int other = neighbour_of(map, at, (i % 3) - 1, (i / 3) - 1);
            low = MIN(low, level_of(map, other));
            high = MAX(high, level_of(map, other));
            on_subject += sides[other] == NEAR;
        }
        /* At an outline, the full-sized map says just where it runs. */
        bool is_outline = on_subject % 9 != 0 && high - low >= 2 * SUBJECT_OUTLINE;
        float level = is_outline ? (float)(low + high) / 2
                                 : (float)own + (MARGIN * (1 - ((float)on_subject / 4.5F)));
        levels.values[at] = CLAMP(level, (float)far, (float)near);
    }
    return levels;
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

static void mark_fringe(uint8_t *sides, int width, int height) {
    for (int y = 0; y < height; y++) {
        uint8_t *row = sides + ((size_t)y * width);
        const uint8_t *above = sides + ((size_t)MAX(0, y - FRINGE) * width);
        const uint8_t *below = sides + ((size_t)MIN(height - 1, y + FRINGE) * width);
        for (int x = 0; x < width; x++) {
            int around = (above[x] & 1) + (below[x] & 1) + (row[MAX(0, x - FRINGE)] & 1) +
                         (row[MIN(width - 1, x + FRINGE)] & 1);
            row[x] = (uint8_t)((row[x] & 1) | (around != 4 * (row[x] & 1) ? FRINGE_BIT : 0));
        }
    }
}

void cutout_apply(const struct image *colour, const struct image *depth,
                  const struct image *levels) {
    int width = colour->width, height = colour->height;
    g_autofree uint8_t *sides = g_malloc0_n((size_t)width, (size_t)height);
    for (int y = 0; y < height; y++) {
        for (int x = 0; x < width; x++)
            sides[((size_t)y * width) + x] = *image_at(depth, x, y) > *image_at(levels, x, y);
    }
    mark_fringe(sides, width, height);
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
