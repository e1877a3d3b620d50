/*
 * The font's dots are joined by round strokes, so that letters stay smooth at any size. Only the
 * strokes' ends are turned for the panel, and no pass over the pixels is needed for that.
 */
#include "render/plain_card.h"

#include "render/bitmap_font.h"
#include "render/plain_text.h"

#include <glib.h>
#include <math.h>
#include <string.h>

/* In dots of the font. */
#define LINE_HEIGHT 18
#define MAX_UNBROKEN_WORD 192
/* In pixels for each dot. Below this, nobody could read the text. */
#define MIN_SCALE 0.5
#define ELLIPSIS 0x2026

struct canvas {
    const struct view *view;
    const struct picture *picture;
    uint32_t shades[256]; /* from the background to white, so a larger word is always whiter */
};

struct point {
    float x, y;
};

/* The title or the body, fitted. */
struct block {
    struct plain_text *text;
    double scale;
    int width; /* in dots, to wrap at */
    int lines;
    bool cut;
};

/* Stops counting at one more than `limit`. */
static int count_lines(const struct plain_text *text, int width, int limit) {
    int lines = 0;
    for (int at = 0; at < plain_text_length(text) && lines <= limit; lines++)
        at = plain_text_line(text, at, width).next;
    return lines;
}

/* Small text is sharpest when its dots fall on whole pixels, so the steps pass through those. */
static double round_scale_down(double scale) {
    double step = scale >= 8 ? 1 : scale >= 2 ? 0.5 : 0.0625;
    return MAX(MIN_SCALE, floor(scale / step) * step);
}

static void fit_text(struct block *block, double largest, double width, double height) {
    int word = CLAMP(plain_text_widest_word(block->text), 1, MAX_UNBROKEN_WORD);
    block->scale = round_scale_down(MIN(largest, MAX(1, width / word)));
    for (;;) {
        int room = MAX(1, (int)(height / (block->scale * LINE_HEIGHT)));
        block->width = (int)(width / block->scale);
        block->lines = count_lines(block->text, block->width, room);
        block->cut = block->lines > room;
        block->lines = MIN(block->lines, room);
        bool fits = !block->cut && block->scale * LINE_HEIGHT <= height;
        if (fits || block->scale <= MIN_SCALE)
            return;
        block->scale = round_scale_down(block->scale * 0.99);
    }
}

/* Narrows the block while it needs no more lines, so that no last word stands alone. */
static void balance(struct block *block) {
    int narrowest = plain_text_widest_word(block->text);
    while (!block->cut && narrowest < block->width) {
        int middle = (narrowest + block->width) / 2;
        if (count_lines(block->text, middle, block->lines) > block->lines)
            narrowest = middle + 1;
        else
            block->width = middle;
    }
}

/* The writer's own line breaks are given up only where they would make the text hard to read. */
static void fit(struct block *block, const char *utf8, double largest, double width,
                double height) {
    plain_text_destroy(block->text);
    block->text = plain_text_create(utf8, false);
    fit_text(block, largest, width, height);
    if (block->scale >= 1)
        return;
    struct block joined = {.text = plain_text_create(utf8, true)};
    fit_text(&joined, largest, width, height);
    bool better = block->cut || joined.scale > block->scale;
    plain_text_destroy(better ? block->text : joined.text);
    if (better)
        *block = joined;
}

static double block_height(const struct block *block) {
    return block->lines * LINE_HEIGHT * block->scale;
}

static void fill(const struct canvas *canvas, struct rect viewer, uint32_t colour) {
    struct rect loaded_rect = canvas->picture->loaded_rect;
    struct rect rect = rect_intersect(view_turn(canvas->view, viewer), loaded_rect);
    if (rect_is_empty(rect))
        return;
    const struct image *image = &canvas->picture->colour;
    uint32_t *first = (uint32_t *)image_at(image, rect.x - loaded_rect.x, rect.y - loaded_rect.y);
    for (int x = 0; x < rect.width; x++)
        first[x] = colour;
    for (int y = 1; y < rect.height; y++)
        memcpy((uint8_t *)first + (y * image->stride), first, (size_t)rect.width * 4);
}

/* Where the worker's alert has it. */
static void draw_border(const struct canvas *canvas, double unit) {
    int half = (int)ceil(0.004 * unit), thickness = 2 * half;
    struct rect outer = rect_grow(view_canvas(canvas->view), half - (int)round(0.03 * unit));
    int right = outer.x + outer.width - thickness, bottom = outer.y + outer.height - thickness;
    uint32_t white = canvas->shades[255];
    fill(canvas, (struct rect){outer.x, outer.y, outer.width, thickness}, white);
    fill(canvas, (struct rect){outer.x, bottom, outer.width, thickness}, white);
    fill(canvas, (struct rect){outer.x, outer.y, thickness, outer.height}, white);
    fill(canvas, (struct rect){right, outer.y, thickness, outer.height}, white);
}

/* From the viewer's canvas to the picture, where pixels have their centres on whole numbers. */
static struct point turn_point(const struct canvas *canvas, struct point point) {
    float width = (float)canvas->view->width, height = (float)canvas->view->height;
    if (canvas->view->rotation == 90)
        point = (struct point){height - point.y, point.x};
    else if (canvas->view->rotation == 180)
        point = (struct point){width - point.x, height - point.y};
    else if (canvas->view->rotation == 270)
        point = (struct point){point.y, width - point.x};
    struct rect loaded_rect = canvas->picture->loaded_rect;
    return (struct point){point.x - (float)loaded_rect.x - 0.5F,
                          point.y - (float)loaded_rect.y - 0.5F};
}

static void draw_stroke(const struct canvas *canvas, struct point from, struct point to,
                        float radius) {
    const struct image *image = &canvas->picture->colour;
    from = turn_point(canvas, from);
    to = turn_point(canvas, to);
    float reach = radius + 0.5F;
    int left = MAX(0, (int)(MIN(from.x, to.x) - reach + 1));
    int top = MAX(0, (int)(MIN(from.y, to.y) - reach + 1));
    int right = MIN(image->width - 1, (int)(MAX(from.x, to.x) + reach));
    int bottom = MIN(image->height - 1, (int)(MAX(from.y, to.y) + reach));
    struct point along = {to.x - from.x, to.y - from.y};
    float inverse = 1 / MAX((along.x * along.x) + (along.y * along.y), 1e-6F);
    for (int y = top; y <= bottom; y++) {
        uint32_t *row = (uint32_t *)image_at(image, 0, y);
        for (int x = left; x <= right; x++) {
            float dx = (float)x - from.x, dy = (float)y - from.y;
            float share = ((dx * along.x) + (dy * along.y)) * inverse;
            share = CLAMP(share, 0, 1);
            dx -= share * along.x;
            dy -= share * along.y;
            float cover = reach - sqrtf((dx * dx) + (dy * dy));
            uint32_t shade = canvas->shades[(int)(255 * CLAMP(cover, 0, 1))];
            row[x] = MAX(row[x], shade);
        }
    }
}

/* `columns` has an empty one after the last. `corner` is the top left of the line. */
static void draw_dots(const struct canvas *canvas, const uint16_t *columns, int count,
                      struct point corner, float scale) {
    /* Bold, where there are pixels enough to keep neighbouring strokes apart. */
    float radius = scale * (scale >= 3 ? 0.625F : 0.5F);
    for (int x = 0; x < count; x++) {
        unsigned here = columns[x], next = columns[x + 1];
        /* A diagonal joins dots that nothing else joins, or closes the middle of a square. */
        unsigned falling = here & next >> 1 & ~(next ^ here >> 1);
        unsigned rising = here & next << 1 & ~next & ~(here << 1);
        unsigned run_starts = here & ~(here << 1);
        for (unsigned rest = here; rest; rest &= rest - 1) {
            int y = __builtin_ctz(rest);
            struct point dot = {corner.x + (((float)x + 0.5F) * scale),
                                corner.y + (((float)y + 0.5F) * scale)};
            if (next >> y & 1)
                draw_stroke(canvas, dot, (struct point){dot.x + scale, dot.y}, radius);
            if (falling >> y & 1)
                draw_stroke(canvas, dot, (struct point){dot.x + scale, dot.y + scale}, radius);
            if (rising >> y & 1)
                draw_stroke(canvas, dot, (struct point){dot.x + scale, dot.y - scale}, radius);
            if (!(run_starts >> y & 1))
                continue;
            int below = __builtin_ctz(~(here >> y)) - 1;
            if (below > 0 || !((next | (x > 0 ? columns[x - 1] : 0)) >> y & 1))
                draw_stroke(canvas, dot, (struct point){dot.x, dot.y + ((float)below * scale)},
                            radius);
        }
    }
}

static void draw_block(const struct canvas *canvas, const struct block *block, double top) {
    struct glyph ellipsis = bitmap_font_glyph(ELLIPSIS);
    for (int i = 0, at = 0; i < block->lines; i++) {
        int extra = block->cut && i == block->lines - 1 ? ellipsis.width : 0;
        struct plain_line line = plain_text_line(block->text, at, block->width - extra);
        int count = line.width + extra;
        g_autofree uint16_t *columns = g_new0(uint16_t, count + 1);
        plain_text_set(block->text, line, columns);
        memcpy(columns + line.width, ellipsis.columns, extra * sizeof(uint16_t));
        double y =
            top + (((i * LINE_HEIGHT) + ((LINE_HEIGHT - GLYPH_HEIGHT) / 2.0)) * block->scale);
        struct point corner = {(float)round((canvas->view->width - (count * block->scale)) / 2),
                               (float)round(y)};
        draw_dots(canvas, columns, count, corner, (float)block->scale);
        at = line.next;
    }
}

static void draw_text(const struct canvas *canvas, const char *title_text, const char *body_text,
                      double unit) {
    const struct view *view = canvas->view;
    double width = view->width - (0.16 * unit), room = view->height - (0.16 * unit);
    double largest = MAX(1, 0.26 * unit / GLYPH_HEIGHT), gap = 0;
    struct block title = {0}, body = {0};
    if (body_text && *body_text) {
        /* The body has what a modest title leaves, and the title then takes back the rest. */
        gap = 0.035 * unit;
        room -= gap;
        fit(&title, title_text, largest, width, 0.55 * room);
        double largest_body = MIN(0.06 * unit / GLYPH_HEIGHT, 0.75 * title.scale);
        fit(&body, body_text, MAX(1, largest_body), width, room - block_height(&title));
        balance(&body);
    }
    fit(&title, title_text, largest, width, room - block_height(&body));
    balance(&title);

    double top = (view->height - block_height(&title) - gap - block_height(&body)) / 2;
    draw_block(canvas, &title, top);
    draw_block(canvas, &body, top + block_height(&title) + gap);
    plain_text_destroy(title.text);
    plain_text_destroy(body.text);
}

static uint32_t whiten(uint32_t colour, uint32_t amount) {
    uint32_t result = 0xff000000;
    for (int shift = 0; shift < 24; shift += 8) {
        uint32_t channel = colour >> shift & 0xff;
        result |= (channel + ((255 - channel) * amount / 255)) << shift;
    }
    return result;
}

bool plain_card_draw(const struct view *view, struct rect region, uint32_t background,
                     const char *title, const char *body, struct picture *picture) {
    struct rect area = view_turn(view, region);
    struct image colour = image_layout(area.width, area.height, 4, 0);
    if (!image_allocate(&colour)) {
        *picture = (struct picture){0};
        return false;
    }
    *picture = (struct picture){
        .area = area,
        .loaded_rect = area,
        .colour = colour,
        .source_rect = {.width = area.width, .height = area.height},
        .background = background,
    };
    struct canvas canvas = {.view = view, .picture = picture};
    for (uint32_t i = 0; i < G_N_ELEMENTS(canvas.shades); i++)
        canvas.shades[i] = whiten(background, i);
    double unit = MIN(view->width, view->height);
    fill(&canvas, region, canvas.shades[0]);
    draw_border(&canvas, unit);
    draw_text(&canvas, title, body, unit);
    return true;
}
