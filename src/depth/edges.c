#include "depth/edges.h"

#include <glib.h>
#include <string.h>

/* The mean is of 16 pixels, of which the pixel itself is two. */
#define SOFTEN_RADIUS 7
#define LANES 16

static bool is_ramp(const uint8_t *at, ptrdiff_t step, int edge) {
    int rise = at[0] - at[-step], further = at[step] - at[0];
    if (rise < 0) {
        rise = -rise;
        further = -further;
    }
    return rise + further >= 2 * edge && 4 * MIN(rise, further) >= edge;
}

struct pending {
    uint32_t offset;
    int value; /* -1 until a neighbour is settled */
};

/* Of the settled neighbours, the one whose depth is most like the pixel's own. */
static int best_neighbour(const struct image *depth, const uint8_t *unsettled, size_t offset) {
    const ptrdiff_t steps[] = {-1, 1, -depth->stride, depth->stride};
    int own = depth->pixels[offset], best = -1;
    for (size_t i = 0; i < G_N_ELEMENTS(steps); i++) {
        int value = depth->pixels[offset + steps[i]];
        if (!unsettled[offset + steps[i]] && (best < 0 || ABS(value - own) < ABS(best - own)))
            best = value;
    }
    return best;
}

/* The level ground on both sides grows into each ramp, a pixel at a time, until the two meet. */
void edges_harden(struct image *depth, int edge) {
    g_autofree uint8_t *unsettled = g_malloc0((size_t)depth->stride * depth->height);
    g_autoptr(GArray) list = g_array_new(FALSE, FALSE, sizeof(struct pending));
    for (int y = 1; y < depth->height - 1; y++) {
        for (int x = 1; x < depth->width - 1; x++) {
            const uint8_t *at = image_at(depth, x, y);
            struct pending pixel = {.offset = (uint32_t)(at - depth->pixels)};
            if (!is_ramp(at, 1, edge) && !is_ramp(at, depth->stride, edge))
                continue;
            unsettled[pixel.offset] = true;
            g_array_append_val(list, pixel);
        }
    }
    struct pending *pixels = (void *)list->data;
    for (guint count = list->len, left = 0; count > 0; count = left) {
        for (guint i = 0; i < count; i++)
            pixels[i].value = best_neighbour(depth, unsettled, pixels[i].offset);
        left = 0;
        for (guint i = 0; i < count; i++) {
            if (pixels[i].value < 0) {
                pixels[left++] = pixels[i];
                continue;
            }
            depth->pixels[pixels[i].offset] = (uint8_t)pixels[i].value;
            unsettled[pixels[i].offset] = false;
        }
    }
}

void edges_grow_near(struct image *depth, int edge) {
    g_autofree uint8_t *before = g_memdup2(
        depth->pixels, ((size_t)depth->stride * (depth->height - 1)) + (size_t)depth->width);
    for (int y = 1; y < depth->height - 1; y++) {
        const uint8_t *row = before + (y * depth->stride);
        const uint8_t *above = row - depth->stride, *below = row + depth->stride;
        uint8_t *out = image_at(depth, 0, y);
        for (int x = 1; x < depth->width - 1; x++) {
            uint8_t across = MAX(row[x - 1], row[x + 1]), down = MAX(above[x], below[x]);
            uint8_t nearest = MAX(across, down);
            if (nearest - row[x] >= 2 * edge)
                out[x] = nearest;
        }
    }
}

/* In runs of a fixed length, which the compiler makes vectors of. */
static void soften_run(uint8_t *restrict out, const uint8_t *restrict at, ptrdiff_t step,
                       uint8_t jump) {
    uint16_t sums[LANES];
    for (int i = 0; i < LANES; i++)
        sums[i] = (uint16_t)(at[i] + 8);
    for (int k = -SOFTEN_RADIUS; k <= SOFTEN_RADIUS; k++) {
        const uint8_t *other = at + (k * step);
        for (int i = 0; i < LANES; i++) {
            uint8_t own = at[i], level = other[i];
            uint8_t apart = (uint8_t)(MAX(own, level) - MIN(own, level));
            sums[i] = (uint16_t)(sums[i] + (uint8_t)(apart < jump ? level : own));
        }
    }
    for (int i = 0; i < LANES; i++)
        out[i] = (uint8_t)(sums[i] / 16);
}

void edges_soften(struct image *depth, int jump) {
    size_t size = ((size_t)depth->stride * (depth->height - 1)) + (size_t)depth->width;
    g_autofree uint8_t *before = g_malloc(size);
    int last = depth->width - SOFTEN_RADIUS - LANES;
    for (int pass = 0; pass < 2 && last >= SOFTEN_RADIUS; pass++) {
        memcpy(before, depth->pixels, size);
        for (int y = SOFTEN_RADIUS; y < depth->height - SOFTEN_RADIUS; y++) {
            for (int x = SOFTEN_RADIUS; x < last + LANES; x += LANES)
                soften_run(image_at(depth, MIN(x, last), y),
                           before + (y * depth->stride) + MIN(x, last),
                           pass == 0 ? 1 : depth->stride, (uint8_t)MIN(jump, 255));
        }
    }
}
