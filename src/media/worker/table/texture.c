#include "media/worker/table/texture.h"

#include <math.h>
#include <string.h>

/* The broad shading is worked out at points this many units apart. */
#define SHADING_STEP 8
#define TILE 192

struct surface {
    uint32_t tint; /* what the shading turns the background towards */
    int grain;     /* in levels, from darkest to lightest */
    double (*shading)(double x, double y, const struct layout *layout);
};

static uint32_t hash(uint32_t x, uint32_t y, uint32_t seed) {
    uint32_t bits = (x * 0x9e3779b1) ^ (y * 0x85ebca6b) ^ (seed * 0xc2b2ae35);
    bits = (bits ^ bits >> 15) * 0x2c1b3c6d;
    bits = (bits ^ bits >> 12) * 0x297a2d39;
    return bits ^ bits >> 15;
}

static double ease(double from, double to, double share) {
    return from + ((to - from) * share * share * (3 - (2 * share)));
}

double texture_noise(double x, double y, uint32_t seed) {
    double left = floor(x), top = floor(y);
    uint32_t i = (uint32_t)(int)left, j = (uint32_t)(int)top;
    double above = ease(hash(i, j, seed), hash(i + 1, j, seed), x - left);
    double below = ease(hash(i, j + 1, seed), hash(i + 1, j + 1, seed), x - left);
    return ease(above, below, y - top) / UINT32_MAX;
}

static double clouds(double x, double y, uint32_t seed) {
    return (0.5 * texture_noise(x, y, seed)) + (0.3 * texture_noise(2.3 * x, 2.3 * y, seed + 1)) +
           (0.2 * texture_noise(5.9 * x, 5.9 * y, seed + 2));
}

static double shading_paper(double x, double y, const struct layout *layout) {
    double across = (2 * x / layout->width) - 1, down = (2 * y / layout->height) - 1;
    double edge = ((across * across * across * across) + (down * down * down * down)) / 2;
    return (0.045 * clouds(x / 170, y / 170, 1)) + (0.13 * edge);
}

/* What a cloth leaves: patches of dust, streaked along the arcs of an arm. */
static double shading_slate(double x, double y, const struct layout *layout) {
    double dust = 0.05 * clouds(x / 380, y / 300, 4);
    for (uint32_t wipe = 0; wipe < 3; wipe++) {
        double across = x - (layout->width * (0.1 + (0.4 * wipe)));
        double down = y - (layout->height * (wipe == 1 ? -0.25 : 1.15));
        double patch = texture_noise(x / 330, y / 260, 10 + wipe) - 0.5;
        if (patch > 0)
            dust += 0.3 * patch * patch *
                    clouds(sqrt((across * across) + (down * down)) / 75, x / 900, 20 + wipe);
    }
    return dust;
}

static double shading_night(double x, double y, const struct layout *layout) {
    double across = ((x / layout->width) - 0.5) / 0.5, down = y / layout->height / 0.75;
    return 0.2 * exp(-(across * across) - (down * down)) *
           (0.8 + (0.4 * clouds(x / 420, y / 420, 7)));
}

static double shading_nothing(double x, double y, const struct layout *layout) {
    return 0;
}

static void shading_row(const struct layout *layout, const struct surface *surface, int first,
                        int count, int row, int *levels) {
    for (int i = 0; i < count; i++)
        levels[i] =
            (int)(65536 * surface->shading((first + i) * SHADING_STEP, row * SHADING_STEP, layout));
}

/* `shading` is of 65536, and `grain` is in 256ths of a level. */
static uint32_t shade(uint32_t base, uint32_t tint, int shading, int grain) {
    uint32_t pixel = 0xff000000;
    for (int bit = 0; bit < 24; bit += 8) {
        int from = (int)(base >> bit & 0xff), to = (int)(tint >> bit & 0xff);
        int level = ((from * 65536) + ((to - from) * shading) + (grain * 256) + 32768) / 65536;
        pixel |= (uint32_t)CLAMP(level, 0, 255) << bit;
    }
    return pixel;
}

void texture_fill(const struct layout *layout, struct rect crop, const struct image *out) {
    static const struct surface surfaces[] = {[THEME_PAPER] = {0xb08a4a, 6, shading_paper},
                                              [THEME_CHALK] = {0xe8f0ee, 8, shading_slate},
                                              [THEME_NIGHT] = {0x5a6080, 3, shading_night},
                                              [THEME_CLEAN] = {0, 0, shading_nothing},
                                              [THEME_DINER] = {0xd8b070, 3, shading_paper}};
    const struct surface *surface = &surfaces[layout->theme.kind];
    uint32_t base = layout->theme.inks[INK_BACKGROUND];
    /* Places are in 65536ths of a step. */
    int64_t pace = (int64_t)(65536 / (SHADING_STEP * layout->scale));
    int first = (int)(crop.x * pace / 65536);
    int count = (int)((crop.x + crop.width) * pace / 65536) - first + 2;
    int *above = g_new0(int, 3 * (size_t)count), *below = above + count, *between = below + count;
    int coarseness = layout->scale >= 2, row = -2;
    for (int y = 0; y < crop.height; y++) {
        int64_t down = (crop.y + y) * pace;
        if (down / 65536 != row) {
            if (down / 65536 == row + 1)
                memcpy(above, below, count * sizeof *above);
            else
                shading_row(layout, surface, first, count, (int)(down / 65536), above);
            row = (int)(down / 65536);
            shading_row(layout, surface, first, count, row + 1, below);
        }
        for (int i = 0; i < count; i++)
            between[i] = above[i] + ((below[i] - above[i]) * (int)(down >> 8 & 0xff) / 256);
        uint32_t *pixels = (uint32_t *)(void *)image_at(out, 0, y);
        for (int x = 0; x < crop.width; x++) {
            int64_t across = (crop.x + x) * pace;
            const int *near = &between[(across >> 16) - first];
            int shading = near[0] + ((near[1] - near[0]) * (int)(across >> 8 & 0xff) / 256);
            uint32_t bits = hash((crop.x + x) >> coarseness, (crop.y + y) >> coarseness, 0);
            pixels[x] =
                shade(base, surface->tint, shading, ((int)(bits & 0xff) - 128) * surface->grain);
        }
    }
    g_free(above);
}

cairo_pattern_t *texture_chalk_gaps(double scale) {
    cairo_surface_t *tile = cairo_image_surface_create(CAIRO_FORMAT_A8, TILE, TILE);
    uint8_t *pixels = cairo_image_surface_get_data(tile);
    int stride = cairo_image_surface_get_stride(tile);
    double speck = MAX(1, 1.3 * scale);
    for (int y = 0; pixels && y < TILE; y++) {
        for (int x = 0; x < TILE; x++) {
            double gap = texture_noise(x / speck, y / speck, 30);
            pixels[(y * stride) + x] = (uint8_t)(150 * gap * gap * gap);
        }
    }
    cairo_surface_mark_dirty(tile);
    cairo_pattern_t *pattern = cairo_pattern_create_for_surface(tile);
    cairo_surface_destroy(tile);
    cairo_pattern_set_extend(pattern, CAIRO_EXTEND_REPEAT);
    return pattern;
}
