/* What a computer draws has areas of exactly one colour that meet at sharp edges, the same few inks
 * all over, and edges that keep exactly to a row or a column. A lens leaves noise and gradients
 * even in a silhouette. */
#include "depth/graphic.h"

#include <glib.h>
#include <string.h>

#define BLOCK 16
#define RULE_LENGTH 10
/* A night sky is as even as a panel. */
#define NIGHT 12
#define CONTRAST 48
/* Scaling rings beside an edge, and JPEG does too. */
#define SAME_TONE 5

struct census {
    int blocks, even, detailed, inked;
    int inks[4096]; /* inked blocks by each of their two colours */
};

static int brightness(const uint8_t *pixel) {
    return (pixel[0] + (5 * pixel[1]) + (2 * pixel[2])) / 8;
}

/* The level with the most pixels around it, but not near `other`. */
static int main_tone(const int *levels, int other, int *count) {
    int best = 0;
    *count = 0;
    for (int level = 0; level < 256; level++) {
        if (!levels[level] || (other >= 0 && ABS(level - other) < CONTRAST))
            continue;
        int around = 0;
        for (int i = MAX(0, level - SAME_TONE); i <= MIN(255, level + SAME_TONE); i++)
            around += levels[i];
        if (around > *count) {
            *count = around;
            best = level;
        }
    }
    return best;
}

static void count_block(struct census *census, const struct image *picture, int left, int top) {
    int levels[256] = {0}, colours[256] = {0}, low = 255, high = 0;
    for (int i = 0; i < BLOCK * BLOCK; i++) {
        const uint8_t *pixel = image_at(picture, left + (i % BLOCK), top + (i / BLOCK));
        int level = brightness(pixel);
        levels[level]++;
        colours[level] = (pixel[0] >> 4) | (pixel[1] & 0xf0) | (pixel[2] & 0xf0) << 4;
        low = MIN(low, level);
        high = MAX(high, level);
    }
    census->blocks++;
    census->even += high - low <= 1 && high > NIGHT;
    if (high - low < CONTRAST)
        return;
    census->detailed++;
    int paper_count = 0, ink_count = 0;
    int paper = main_tone(levels, -1, &paper_count), ink = main_tone(levels, paper, &ink_count);
    if (paper_count + ink_count < BLOCK * BLOCK * 0.6 || ink_count < BLOCK / 2)
        return;
    census->inked++;
    census->inks[colours[paper]]++;
    census->inks[colours[ink]]++;
}

/* Counts the edges along one line of pixels that keep to it exactly, with one ink on one side. A
 * long one, such as the stem of a headline's letter, counts several times. */
static int count_rules(const uint8_t *line, int length, ptrdiff_t along, ptrdiff_t across) {
    int count = 0, run = 0, first[3] = {0};
    for (int i = 0; i < length; i++, line += along) {
        const int now[] = {brightness(line - across), brightness(line), brightness(line + across)};
        bool is_edge = ABS(now[0] - now[2]) >= CONTRAST;
        if (run > 0 && is_edge && ABS(now[1] - first[1]) <= 2 * SAME_TONE &&
            MIN(ABS(now[0] - first[0]), ABS(now[2] - first[2])) <= SAME_TONE) {
            count += ++run % (4 * RULE_LENGTH) == RULE_LENGTH;
            continue;
        }
        run = is_edge;
        memcpy(first, now, sizeof now);
    }
    return count;
}

bool picture_is_graphic(const struct image *picture, bool is_from_camera) {
    g_autofree struct census *census = g_new0(struct census, 1);
    for (int y = 0; y + BLOCK <= picture->height; y += BLOCK) {
        for (int x = 0; x + BLOCK <= picture->width; x += BLOCK)
            count_block(census, picture, x, y);
    }
    int commonest = 0;
    for (size_t i = 0; i < G_N_ELEMENTS(census->inks); i++)
        commonest = MAX(commonest, census->inks[i]);
    int upright = 0, level = 0;
    for (int x = 1; x < picture->width - 1; x++)
        upright += count_rules(image_at(picture, x, 0), picture->height, picture->stride, 4);
    for (int y = 1; y < picture->height - 1; y++)
        level += count_rules(image_at(picture, 0, y), picture->width, 4, picture->stride);
    /* A horizon or a trunk is ruled one way, and lettering both ways. */
    double rules = MIN(upright, level) / (is_from_camera ? 3.0 : 1);
    double blocks = MAX(1, census->blocks), detailed = MAX(1, census->detailed);
    double enough_rules = CLAMP(MAX(picture->width, picture->height) / 32.0, 20, 60);
    bool is_lettered =
        rules >= enough_rules && rules >= 0.03 * detailed && commonest >= 0.02 * blocks;
    bool is_panelled = rules >= enough_rules / 2 && census->even >= 0.35 * blocks;
    bool is_flat_art = !is_from_camera && census->even >= 0.2 * blocks &&
                       census->inked >= 0.6 * census->detailed && census->inked > 0;
    return is_lettered || is_panelled || is_flat_art;
}
