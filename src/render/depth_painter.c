/*
 * Each frame has a plan: the layers that each block shows, from the nearest down to the first that
 * is opaque there. A layer's depth is smooth, so one lookup finds a pixel's source in it, as long
 * as the map is read near that source and not at the pixel's own place. The warp's kernel does so.
 */
#include "render/depth_painter.h"

#include "render/scratch.h"

#include <math.h>
#include <string.h>

enum { WIDE = LAYER_BLOCK_WIDTH, HIGH = LAYER_BLOCK_HEIGHT };
G_STATIC_ASSERT(WIDE == WARP_BLOCK);

/* Up to this, a block's depths are read as they lie, and are never more than a pixel out. */
#define MAX_PLAIN_STEP_ERROR 0.13

/* One layer in one block. */
struct piece {
    uint8_t layer, depth;
    bool is_plain;
    struct layer_origin origin;
};

/* Pieces side by side that one call draws. */
struct run {
    int first, end; /* blocks */
    bool is_plain, is_bottom;
    struct layer_origin origin;
    guint offsets; /* its first in `map_offsets` */
};

/* Blocks side by side that either all need blending or none does. */
struct segment {
    int first, end;
    bool blends;
    guint first_run, end_run; /* from the bottom up */
};

struct depth_painter {
    struct painter base;
    const struct picture *picture;
    const struct warp *warp; /* for whole blocks */
    int columns;
    bool gathers;
    const guint *rows; /* the first segment of each row of blocks, and the end of the last */
    const struct segment *segments;
    const struct run *runs;
    const int32_t *map_offsets;
};

/* Where one column of blocks looks into one layer. */
struct layer_column {
    int x, cell;
};

/* The same of one row of blocks. */
struct layer_row {
    int layer, y;
    const struct layer_cell *cells;
    const struct layer_origin *origins;
};

struct planner {
    struct depth_painter *painter;
    GArray *segments, *runs, *map_offsets;
    struct layer_column *across; /* by column, and then by layer */
    int footprint[2];            /* of a block, in the picture's pixels */

    /* Of the row of blocks at `y`. */
    int y;
    struct layer_row rows[MAX_DEPTH_LAYERS]; /* those that have anything there, the nearest first */
    int row_count;
    struct piece *pieces; /* of each block, the nearest first */
    int *counts;
    int32_t *offsets; /* the pieces' own, in the order of their runs */
    guint offset_count;
};

static const struct image *depth_of(const struct picture *picture, bool is_plain) {
    return is_plain ? &picture->depth : &picture->layers.depth;
}

/* From the start of the map's row under the screen's. */
static inline int32_t map_offset(const struct planner *planner, int column,
                                 const struct piece *piece) {
    const struct depth_painter *painter = planner->painter;
    const struct warp *warp = painter->warp;
    int x = column * WIDE;
    int right = painter->gathers
                    ? warp_source_at(warp, 0, x, piece->depth) - warp->axes[0].source[x]
                    : warp_source_at(warp, 0, x + (WIDE / 2), piece->depth) - (WIDE / 2);
    int down = warp_source_at(warp, 1, planner->y, piece->depth) - warp->axes[1].source[planner->y];
    return (
        int32_t)(((down + piece->origin.y) * depth_of(painter->picture, piece->is_plain)->stride) +
                 right + piece->origin.x);
}

/* The worker that made the layers is not trusted to have kept them within the atlas. From a place
 * inside it, no depth leads further than the padding. */
static bool is_in_atlas(const struct planner *planner, int x, int y) {
    const struct image *atlas = &planner->painter->picture->layers.colour;
    return x >= 0 && y >= 0 && x + planner->footprint[0] <= atlas->width &&
           y + planner->footprint[1] <= atlas->height;
}

static int find_pieces(const struct planner *planner, int column) {
    const struct depth_layers *layers = &planner->painter->picture->layers;
    const struct layer_column *across = planner->across + ((ptrdiff_t)column * layers->count);
    struct piece *pieces = planner->pieces + ((ptrdiff_t)column * MAX_DEPTH_LAYERS);
    int count = 0;
    for (const struct layer_row *row = planner->rows; row < planner->rows + planner->row_count;
         row++) {
        struct layer_column at = across[row->layer];
        struct layer_cell cell = row->cells[at.cell];
        if (cell.kind == CELL_EMPTY)
            continue;
        bool is_plain = cell.kind == CELL_PLAIN;
        struct layer_origin origin = is_plain ? (struct layer_origin){0} : row->origins[at.cell];
        if (!is_plain && !is_in_atlas(planner, at.x + origin.x, row->y + origin.y))
            continue;
        pieces[count++] = (struct piece){(uint8_t)row->layer, cell.depth, is_plain, origin};
        if (cell.kind != CELL_MIXED)
            break;
    }
    if (count == 0)
        pieces[count++] = (struct piece){.depth = layers->depths[0], .is_plain = true};
    return count;
}

static void end_run(const struct planner *planner, const struct run *run) {
    if (run->end > run->first)
        g_array_append_vals(planner->runs, run, 1);
}

/* Takes the lowest piece that is left of each block: any for a `layer` of -1, or else only that
 * layer's. Returns a bit for the layer of each that is next. */
static unsigned add_runs(struct planner *planner, const struct segment *segment, int layer) {
    struct run run = {0};
    unsigned next = 0;
    for (int column = segment->first; column < segment->end; column++) {
        const struct piece *pieces = planner->pieces + ((ptrdiff_t)column * MAX_DEPTH_LAYERS);
        int count = planner->counts[column];
        if (count == 0 || (layer >= 0 && pieces[count - 1].layer != layer))
            continue;
        const struct piece *piece = &pieces[planner->counts[column] = --count];
        if (run.end != column || run.end == run.first || run.is_plain != piece->is_plain ||
            run.origin.x != piece->origin.x || run.origin.y != piece->origin.y) {
            end_run(planner, &run);
            run = (struct run){column,          column,
                               piece->is_plain, layer < 0,
                               piece->origin,   planner->map_offsets->len + planner->offset_count};
        }
        run.end++;
        planner->offsets[planner->offset_count++] = map_offset(planner, column, piece);
        next |= count > 0 ? 1U << pieces[count - 1].layer : 0;
    }
    end_run(planner, &run);
    return next;
}

static void add_segment(struct planner *planner, struct segment segment) {
    segment.first_run = planner->runs->len;
    for (unsigned layers = add_runs(planner, &segment, -1); layers; layers &= layers - 1)
        layers |= add_runs(planner, &segment, __builtin_ctz(layers));
    segment.end_run = planner->runs->len;
    g_array_append_val(planner->segments, segment);
}

static void find_rows(struct planner *planner) {
    const struct picture *picture = planner->painter->picture;
    const struct depth_layers *layers = &picture->layers;
    int cell_rows = layers->cells.height / layers->count;
    planner->row_count = 0;
    for (int layer = layers->count - 1; layer >= 0; layer--) {
        int at = warp_source_at(planner->painter->warp, 1, planner->y, layers->depths[layer]);
        int row = (at + picture->colour.pad) / LAYER_CELL;
        int band = (layer * layer_bands_in(cell_rows)) + (row / LAYER_BAND_CELLS);
        const struct layer_cell *cells =
            (const void *)image_at(&layers->cells, 0, (layer * cell_rows) + row);
        if (cells[layers->cells.width - 1].kind != CELL_EMPTY)
            planner->rows[planner->row_count++] = (struct layer_row){
                layer, at, cells, (const void *)image_at(&layers->origins, 0, band)};
    }
}

static void plan_row(struct planner *planner) {
    int columns = planner->painter->columns;
    find_rows(planner);
    for (int column = 0; column < columns; column++)
        planner->counts[column] = find_pieces(planner, column);
    planner->offset_count = 0;
    for (struct segment segment = {0}; segment.end < columns;) {
        segment.first = segment.end;
        segment.blends = planner->counts[segment.first] > 1;
        while (segment.end < columns && (planner->counts[segment.end] > 1) == segment.blends)
            segment.end++;
        add_segment(planner, segment);
    }
    g_array_append_vals(planner->map_offsets, planner->offsets, planner->offset_count);
}

static const void *keep_for_frame(const struct paint_context *context, GArray *array) {
    void *data = g_array_free(array, FALSE);
    g_ptr_array_add(context->memory, data);
    return data;
}

static void plan(struct depth_painter *painter, const struct paint_context *context) {
    const struct depth_layers *layers = &painter->picture->layers;
    const struct warp *warp = painter->warp;
    size_t columns = (size_t)painter->columns, count = (size_t)warp->rect.height / HIGH;
    struct planner planner = {
        .painter = painter,
        .segments = g_array_new(FALSE, FALSE, sizeof(struct segment)),
        .runs = g_array_new(FALSE, FALSE, sizeof(struct run)),
        .map_offsets =
            g_array_sized_new(FALSE, FALSE, sizeof(int32_t), (guint)(2 * columns * count)),
        .across = paint_allocate(context, columns * layers->count, sizeof(struct layer_column)),
        .pieces = paint_allocate(context, columns * MAX_DEPTH_LAYERS, sizeof(struct piece)),
        .offsets = paint_allocate(context, columns * MAX_DEPTH_LAYERS, sizeof(int32_t)),
        .counts = paint_allocate(context, columns, sizeof(int)),
        .footprint = {(int)ceil(WIDE * MAX(1, warp->axes[0].step)),
                      (int)ceil(HIGH * warp->axes[1].step)},
    };
    for (int i = 0; i < painter->columns * layers->count; i++) {
        int x =
            warp_source_at(warp, 0, i / layers->count * WIDE, layers->depths[i % layers->count]);
        planner.across[i] =
            (struct layer_column){x, (x + painter->picture->colour.pad) / LAYER_CELL};
    }
    guint *rows = paint_allocate(context, count + 1, sizeof *rows);
    for (size_t row = 0; row < count; row++) {
        planner.y = (int)row * HIGH;
        plan_row(&planner);
        rows[row + 1] = planner.segments->len;
    }
    painter->rows = rows;
    painter->segments = keep_for_frame(context, planner.segments);
    painter->runs = keep_for_frame(context, planner.runs);
    painter->map_offsets = keep_for_frame(context, planner.map_offsets);
}

static struct span span_of_blocks(const struct depth_painter *painter, struct span span, int first,
                                  int end) {
    int left = painter->warp->rect.x;
    return span_between(span, left + (first * WIDE), left + (end * WIDE));
}

/* One span on its way to being drawn. */
struct line {
    const struct depth_painter *painter;
    const struct kernels *kernels;
    struct span span;
    const uint8_t *haze;
    struct warp_row row; /* aimed at one run after another */
    uint8_t *depths;
    uint32_t *layer, *blended;
    const struct segment *segments, *end;
};

static struct line line_begin(const struct depth_painter *painter, struct scratch *scratch,
                              struct span span) {
    const struct warp *warp = painter->warp;
    const guint *row = painter->rows + ((span.y - warp->rect.y) / HIGH);
    struct line line = {.painter = painter,
                        .kernels = scratch->kernels,
                        .span = span,
                        .segments = painter->segments + row[0],
                        .end = painter->segments + row[1]};
    line.row = warp_row_of(warp, span);
    line.haze = warp_map_row(warp, warp->source.haze, span, scratch_take_row(scratch));
    line.depths = (uint8_t *)scratch_take_row(scratch);
    line.layer = scratch_take_row(scratch);
    line.blended = scratch_take_row(scratch);
    return line;
}

static void line_end(struct scratch *scratch) {
    scratch_return_rows(scratch, 4);
}

static const uint8_t *read_depths(const struct line *line, const struct run *run,
                                  struct span part) {
    const struct depth_painter *painter = line->painter;
    const struct warp *warp = painter->warp;
    const struct image *map = depth_of(painter->picture, run->is_plain);
    ptrdiff_t row = warp->axes[1].source[part.y - warp->rect.y] * map->stride;
    const int32_t *offsets = painter->map_offsets + run->offsets;
    unsigned x = (unsigned)(part.x - warp->rect.x), end = x + (unsigned)part.count;
    if (painter->gathers) {
        for (unsigned i = x; i < end; i++)
            line->depths[i - x] =
                map->pixels[row + offsets[(i / WIDE) - run->first] + warp->axes[0].source[i]];
        return line->depths;
    }
    uint8_t *to = line->depths;
    for (unsigned block = x / WIDE; block * WIDE < end; block++, to += WIDE) {
        const uint8_t *from = map->pixels + (row + offsets[block - run->first]);
        prefetch_ahead(from, WARP_ROWS_AHEAD * map->stride);
        memcpy(to, from, WIDE);
    }
    return line->depths + (x % WIDE);
}

static inline const struct warp_row *aim_at_run(struct line *line, const struct run *run,
                                                struct span part) {
    struct warp_row *row = &line->row;
    const struct picture *picture = line->painter->picture;
    warp_row_aim(row, line->painter->warp, part,
                 run->is_plain ? &picture->colour : &picture->layers.colour, run->origin.x,
                 run->origin.y);
    row->haze = line->haze + (part.x - line->span.x);
    row->depth = read_depths(line, run, part);
    return row;
}

/* `out` is for the start of `span`. */
static void draw_segment(struct line *line, const struct segment *segment, struct span span,
                         uint32_t *out) {
    for (guint i = segment->first_run; i < segment->end_run; i++) {
        const struct run *run = &line->painter->runs[i];
        struct span part = span_of_blocks(line->painter, span, run->first, run->end);
        if (part.count == 0)
            continue;
        const struct warp_row *row = aim_at_run(line, run, part);
        uint32_t *place = out + (part.x - span.x);
        line->kernels->warp(run->is_bottom ? place : line->layer, row, part.count);
        if (!run->is_bottom)
            line->kernels->cover(place, line->layer, part.count);
    }
}

/* The kernel prefetches straight down, but the next row of blocks may look elsewhere in the atlas.
 */
static void prefetch_next_blocks(const struct depth_painter *painter, struct span span) {
    const struct warp *warp = painter->warp;
    const struct depth_layers *layers = &painter->picture->layers;
    int y = span.y - warp->rect.y + WARP_ROWS_AHEAD;
    if (y % HIGH >= WARP_ROWS_AHEAD || y >= warp->rect.height)
        return;
    const guint *row = painter->rows + (y / HIGH);
    ptrdiff_t start = warp->axes[1].source[y] * layers->depth.stride;
    for (guint i = painter->segments[row[0]].first_run; i < painter->segments[row[1] - 1].end_run;
         i++) {
        const struct run *run = &painter->runs[i];
        if (run->is_plain)
            continue;
        const int32_t *offsets = painter->map_offsets + run->offsets;
        int down = (int)((start + offsets[0]) / layers->depth.stride);
        for (int block = 0; block < run->end - run->first; block++) {
            ptrdiff_t at = start + offsets[block];
            prefetch_ahead(layers->depth.pixels, at);
            prefetch_ahead(layers->colour.pixels, (down * layers->colour.stride) +
                                                      (4 * (at - (down * layers->depth.stride))));
        }
    }
}

static void paint_blocks(const struct painter *base, struct scratch *scratch, struct span span,
                         uint32_t *out) {
    const struct depth_painter *painter = (const void *)base;
    struct line line = line_begin(painter, scratch, span);
    line.row.groups = painter->warp->groups;
    for (const struct segment *segment = line.segments; segment < line.end; segment++) {
        struct span part = span_of_blocks(painter, span, segment->first, segment->end);
        uint32_t *place = out + (part.x - span.x);
        if (part.count == 0)
            continue;
        for (int x = 0; segment->blends && x < part.count; x += WIDE)
            prefetch_ahead(place + x, 0);
        draw_segment(&line, segment, part, segment->blends ? line.blended : place);
        if (segment->blends)
            memcpy(place, line.blended, (size_t)part.count * sizeof *out);
    }
    line_end(scratch);
    prefetch_next_blocks(painter, span);
}

static void paint(const struct painter *base, struct scratch *scratch, struct span span,
                  uint32_t *out) {
    warp_paint_blocks(depth_painter_warp(base), base, paint_blocks, scratch, span, out);
}

static void mask_run(struct line *line, const struct run *run, struct span part,
                     const uint8_t *by_depth, uint8_t *mask) {
    const struct depth_layers *layers = &line->painter->picture->layers;
    const struct warp_row *row = aim_at_run(line, run, part);
    uint8_t *own = run->is_bottom ? mask : (uint8_t *)line->blended;
    if (!run->is_bottom || (run->is_plain && !by_depth))
        line->kernels->warp(line->layer, row, part.count);
    if (!by_depth && !run->is_plain) {
        warp_map(own, row,
                 warp_map_view(line->painter->warp, part, &layers->occlusion, run->origin.x,
                               run->origin.y),
                 part.count);
    } else {
        for (int i = 0; i < part.count; i++)
            own[i] = by_depth ? by_depth[row->depth[i]] : (uint8_t)(line->layer[i] >> 24);
    }
    for (int i = 0; !run->is_bottom && i < part.count; i++)
        mask[i] = (uint8_t)(mask[i] + ((own[i] - mask[i]) * (int)(line->layer[i] >> 24) / 255));
}

void depth_painter_mask(const struct painter *base, struct scratch *scratch, struct span span,
                        const uint8_t by_depth[256], uint8_t *mask) {
    const struct depth_painter *painter = (const void *)base;
    struct line line = line_begin(painter, scratch, span);
    for (guint i = line.segments->first_run; i < line.end[-1].end_run; i++) {
        const struct run *run = &painter->runs[i];
        struct span part = span_of_blocks(painter, span, run->first, run->end);
        if (part.count > 0)
            mask_run(&line, run, part, by_depth, mask + (part.x - span.x));
    }
    line_end(scratch);
}

const struct warp *depth_painter_warp(const struct painter *painter) {
    return ((const struct depth_painter *)(const void *)painter)->warp;
}

/* Blocks are counted from the picture's corner, so that every part of a frame has the same ones. */
static struct rect whole_blocks(struct rect region, struct rect area) {
    int left = (region.x - area.x) % WIDE, top = (region.y - area.y) % HIGH;
    return (struct rect){region.x - left, region.y - top,
                         (left + region.width + WIDE - 1) / WIDE * WIDE,
                         (top + region.height + HIGH - 1) / HIGH * HIGH};
}

const struct painter *depth_painter(const struct paint_context *context,
                                    const struct picture *picture, const struct warp_source *source,
                                    struct rect region) {
    struct depth_painter *painter = paint_allocate(context, 1, sizeof *painter);
    const struct warp *warp = warp_create(context, source, whole_blocks(region, picture->area));
    *painter = (struct depth_painter){
        .base.paint = paint,
        .picture = picture,
        .warp = warp,
        .columns = warp->rect.width / WIDE,
        .gathers = fabs(warp->axes[0].step - 1) > MAX_PLAIN_STEP_ERROR,
    };
    plan(painter, context);
    return &painter->base;
}
