/* Every vector kernel against the reference, bit for bit, at random sizes and alignments and with
 * guard words. It needs only libc, so that it also runs cross-compiled. With an argument, that set
 * must be among those checked. */
#include "base/random.h"
#include "render/cpu.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { LONGEST = 2000, ROOM = LONGEST + 128, REACH = 520, SKIP = 50, ROUNDS = 2000, KERNELS = 5 };
enum { WIDEST = LONGEST + 2 * (REACH + SKIP) + 40, ROWS = 2 * REACH + 2 };

static uint64_t seed = 1;
static uint32_t source[WIDEST * ROWS], ink[ROOM], ground[ROOM];
static int16_t tables[7][ROOM];
static uint8_t maps[2][ROOM];

static int pick(int low, int high) {
    return random_between(&seed, low, high);
}

/* A small `step` gives smooth blocks, and a large one gives none. */
static int wander(int from, int step, int low, int high) {
    int to = from + pick(-step, step);
    return to < low ? low : to > high ? high : to;
}

static struct warp_columns random_columns(void) {
    return (struct warp_columns){.skip = tables[5] + pick(0, 7),
                                 .start = tables[4] + pick(0, 7),
                                 .parallax = tables[6] + pick(0, 7),
                                 .wave = {tables[0] + pick(0, 7), tables[1] + pick(0, 7)},
                                 .cross = tables[2] + pick(0, 7)};
}

static uint8_t random_limit(void) {
    return (uint8_t)(pick(0, 3) ? pick(0, 12) : pick(0, 254));
}

static int16_t random_cross(void) {
    return (int16_t)(pick(0, 1) ? pick(-32767, 32767) : 0);
}

static struct warp_row random_row(void) {
    int limit = pick(0, 1) ? 300 : 12000, step = pick(0, 1) ? 1 : 30000;
    for (int i = 1; i < ROOM; i++) {
        for (int k = 0; k < 3; k++)
            tables[k][i] = (int16_t)wander(tables[k][i - 1], step, -limit, limit);
        tables[4][i] = (int16_t)wander(tables[4][i - 1], step, -limit / 3, limit / 3);
        tables[5][i] = (int16_t)wander(tables[5][i - 1], pick(0, 7) ? step / 2 : step, -SKIP, SKIP);
        tables[6][i] = (int16_t)wander(tables[6][i - 1], step, -2 * limit, 2 * limit);
        for (int k = 0; k < 2; k++)
            maps[k][i] = (uint8_t)wander(maps[k][i - 1], pick(0, 99) ? step : 90, 0, 255);
    }
    int stride = WIDEST - pick(0, 31);
    static struct warp_columns columns;
    static struct warp_groups groups;
    columns = random_columns();
    groups = (struct warp_groups){2 * pick(1, 2), random_limit(), random_limit(), random_columns()};
    return (struct warp_row){.source = source + (REACH * stride) + REACH + SKIP,
                             .haze = maps[0] + pick(0, 7),
                             .depth = maps[1] + pick(0, 7),
                             .x = WARP_BLOCK * pick(0, 2),
                             .columns = &columns,
                             .groups = pick(0, 2) ? &groups : NULL,
                             .stride = (int16_t)stride,
                             .start_y = (int16_t)pick(-limit / 3, limit / 3),
                             .parallax_y = (int16_t)pick(-2 * limit, 2 * limit),
                             .wave = {(int16_t)pick(-limit, limit), (int16_t)pick(-limit, limit)},
                             .cross = {random_cross(), random_cross()},
                             .is_calm = pick(0, 3) == 0};
}

static bool agrees(const struct kernels *kernels, int round) {
    const struct kernels *pair[] = {&kernels_scalar, kernels};
    uint32_t out[2][ROOM];
    struct warp_row row = round % KERNELS == 0 ? random_row() : (struct warp_row){0};
    int count = pick(0, round % 2 ? 20 : LONGEST), start = pick(1, 16);
    uint8_t amount = (uint8_t)(pick(0, 1) ? pick(0, 255) : pick(0, 1) ? 128 : 255);
    bool behind = pick(0, 1);
    for (int i = 0; i < ROOM; i++) {
        ink[i] = i / 24 % 3 ? (uint32_t)random_next(&seed) : 0;
        ground[i] = out[0][i] = out[1][i] = (uint32_t)random_next(&seed);
    }
    for (int k = 0; k < 2; k++) {
        if (round % KERNELS == 0)
            pair[k]->warp(out[k] + start, &row, count);
        else if (round % KERNELS == 1)
            pair[k]->blend(out[k] + start, ink + 3, count, amount, behind);
        else if (round % KERNELS == 2)
            pair[k]->mix(out[k] + start, ink + 1, ground + 2, count, amount);
        else if (round % KERNELS == 3)
            pair[k]->cover(out[k] + start, ink + 3, count);
        else
            pair[k]->add(out[k] + start, ground + 1, ink + 2, count);
    }
    return memcmp(out[0], out[1], sizeof out[0]) == 0 && out[1][start - 1] == ground[start - 1] &&
           out[1][start + count] == ground[start + count];
}

int main(int argc, char **argv) {
    static const char *const names[] = {"warp", "blend", "mix", "cover", "add"};
    bool found = argc < 2;
    for (size_t i = 0; i < sizeof source / sizeof *source; i++)
        source[i] = (uint32_t)random_next(&seed);
    for (const struct kernels *const *set = cpu_kernels() + 1; *set; set++) {
        for (int round = 0; round < ROUNDS; round++) {
            if (!agrees(*set, round)) {
                printf("%s %s differs in round %d\n", (*set)->name, names[round % KERNELS], round);
                return EXIT_FAILURE;
            }
        }
        printf("%s equals the reference in %d rounds\n", (*set)->name, ROUNDS);
        found = found || strcmp(argv[1], (*set)->name) == 0;
    }
    return found ? EXIT_SUCCESS : EXIT_FAILURE;
}
