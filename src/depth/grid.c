#include "depth/grid.h"

#define MAX_LEVELS 32

struct grid grid_create(int width, int height, int channels) {
    return (struct grid){width, height, channels, g_new0(float, (size_t)width *height *channels)};
}

void grid_finish(struct grid *grid) {
    g_clear_pointer(&grid->values, g_free);
}

void grid_sample(const struct grid *grid, float x, float y, float *out) {
    x = CLAMP(x - 0.5F, 0, (float)(grid->width - 1));
    y = CLAMP(y - 0.5F, 0, (float)(grid->height - 1));
    int left = (int)x, top = (int)y;
    float across = x - (float)left, down = y - (float)top;
    const float *upper = grid_at(grid, left, top);
    const float *lower = grid_at(grid, left, MIN(top + 1, grid->height - 1));
    int next = left + 1 < grid->width ? grid->channels : 0;
    for (int c = 0; c < grid->channels; c++) {
        float above = upper[c] + ((upper[c + next] - upper[c]) * across);
        float below = lower[c] + ((lower[c + next] - lower[c]) * across);
        out[c] = above + ((below - above) * down);
    }
}

static struct grid halve(const struct grid *grid) {
    struct grid half = grid_create((grid->width + 1) / 2, (grid->height + 1) / 2, grid->channels);
    int last = grid->channels - 1;
    for (int y = 0; y < grid->height; y++) {
        for (int x = 0; x < grid->width; x++) {
            const float *from = grid_at(grid, x, y);
            float *to = grid_at(&half, x / 2, y / 2);
            for (int c = 0; from[last] > 0 && c <= last; c++)
                to[c] += c < last ? from[c] * from[last] : from[c];
        }
    }
    for (float *at = half.values; at < grid_at(&half, 0, half.height); at += half.channels) {
        for (int c = 0; at[last] > 0 && c < last; c++)
            at[c] /= at[last];
        at[last] = MIN(1, at[last]);
    }
    return half;
}

static void fill_from(struct grid *grid, const struct grid *half) {
    int last = grid->channels - 1;
    float coarse[GRID_MAX_CHANNELS] = {0};
    for (int y = 0; y < grid->height; y++) {
        for (int x = 0; x < grid->width; x++) {
            float *at = grid_at(grid, x, y);
            if (at[last] >= 1)
                continue;
            grid_sample(half, ((float)x + 0.5F) / 2, ((float)y + 0.5F) / 2, coarse);
            for (int c = 0; c < last; c++)
                at[c] = coarse[c] + ((at[c] - coarse[c]) * at[last]);
        }
    }
}

void grid_spread(struct grid *grid) {
    struct grid levels[MAX_LEVELS] = {*grid};
    int top = 0;
    for (; top + 1 < MAX_LEVELS && (levels[top].width > 1 || levels[top].height > 1); top++)
        levels[top + 1] = halve(&levels[top]);
    for (; top > 0; top--) {
        fill_from(&levels[top - 1], &levels[top]);
        grid_finish(&levels[top]);
    }
}
