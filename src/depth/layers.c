#include "depth/layers.h"

#include "depth/edges.h"
#include "depth/slab.h"

#include <math.h>

/* In pixels of travel: the thickness of a layer, the slope that counts as an edge, and the most by
 * which a plain block may vary. */
#define LAYER_TRAVEL 3.0
#define EDGE_TRAVEL 0.7
#define PLAIN_TRAVEL 4.0
#define MIN_EDGE 3
#define SOFTENING_ROUNDS 2
/* Foliage is all edges. It loses the smaller ones sooner than an atlas of more than this share of
 * its pixels, or of a 1080p screen's. More travel than the default's earns more. Railings keep
 * their edges, up to the second share. */
#define ATLAS_SHARE 0.8
#define LARGEST_ATLAS_SHARE 2.3
#define SMALL_PICTURE 2.4e6
#define DEFAULT_TRAVEL 0.0155 /* of the longer side */

/* The cells of one layer that lie side by side in one band, or in all, and are stored together. */
struct patch {
    int layer;
    int first_band, end_band, first, end;
    struct rect from; /* in the padded picture */
    int x, y;         /* in the atlas */
};

struct cut {
    struct picture *picture;
    struct slab_source source;
    struct layer_motion motion;
    double travel; /* for one level of depth, along the longer way */
    int columns, rows;
    int jump,
        plain_range; /* in levels: the least that is an edge, and the most within a plain block */

    int count;
    uint8_t low[MAX_DEPTH_LAYERS], high[MAX_DEPTH_LAYERS];
    struct rect window;       /* what a block may read, from the corner of its cell */
    struct layer_cell *cells; /* one layer's after another's */
    GArray *patches;
    int atlas_width, atlas_height;
};

static struct image with_padding(const struct image *image) {
    return (struct image){.pixels = image_at(image, -image->pad, -image->pad),
                          .width = image->width + (2 * image->pad),
                          .height = image->height + (2 * image->pad),
                          .pixel_size = image->pixel_size,
                          .stride = image->stride};
}

static struct layer_cell *cell_at(const struct cut *cut, int layer, int column, int row) {
    return &cut->cells[((((size_t)layer * cut->rows) + row) * cut->columns) + column];
}

static int middle_of(const struct cut *cut, int layer) {
    return (cut->low[layer] + cut->high[layer] + 1) / 2;
}

/* Each slab begins and ends at depths that the picture has. */
static void choose_slabs(struct cut *cut, int thickness) {
    const struct image *map = &cut->source.depth;
    bool is_used[256] = {0};
    for (int y = 0; y < map->height; y++) {
        for (int x = 0; x < map->width; x++)
            is_used[*image_at(map, x, y)] = true;
    }
    cut->count = 0;
    for (int depth = 0; depth < 256; depth++) {
        if (!is_used[depth])
            continue;
        if (cut->count == 0 || depth >= cut->low[cut->count - 1] + thickness)
            cut->low[cut->count++] = (uint8_t)depth;
        cut->high[cut->count - 1] = (uint8_t)depth;
    }
    int reach[2], block[2] = {LAYER_BLOCK_WIDTH, LAYER_BLOCK_HEIGHT};
    for (int axis = 0; axis < 2; axis++) {
        double within_slab = cut->motion.travel[axis] * (thickness / 2.0 + cut->source.edge) / 255;
        reach[axis] = (int)ceil(within_slab + cut->motion.haze[axis]) + 2;
        block[axis] = (int)ceil(block[axis] * cut->motion.step) + LAYER_CELL - 1;
    }
    cut->window =
        (struct rect){-reach[0], -reach[1], block[0] + (2 * reach[0]), block[1] + (2 * reach[1])};
}

static void survey(struct cut *cut) {
    struct slab_source *source = &cut->source;
    const struct image *depth = &source->depth;
    uint16_t bits[256] = {0};
    for (int layer = 0; layer < cut->count; layer++) {
        for (int level = cut->low[layer]; level <= cut->high[layer]; level++)
            bits[level] = (uint16_t)(1 << layer);
    }
    for (size_t i = 0; i < (size_t)source->columns * source->rows; i++)
        source->quads[i] = (struct quad){.farthest = 255};
    for (int y = 0; y < depth->height; y++) {
        const uint8_t *row = image_at(depth, 0, y), *above = image_at(depth, 0, MAX(0, y - 1));
        struct quad *quads = source->quads + ((size_t)(y / QUAD) * source->columns);
        for (int x = 0, left = row[0]; x < depth->width; left = row[x++]) {
            struct quad *quad = &quads[x / QUAD];
            quad->farthest = MIN(quad->farthest, row[x]);
            quad->nearest = MAX(quad->nearest, row[x]);
            quad->layers |= bits[row[x]];
            quad->has_edge |=
                ABS(row[x] - left) >= cut->jump || ABS(row[x] - above[x]) >= cut->jump;
        }
    }
}

static void merge(struct quad *all, const struct quad *one) {
    all->farthest = MIN(all->farthest, one->farthest);
    all->nearest = MAX(all->nearest, one->nearest);
    all->has_edge |= one->has_edge;
    all->layers |= one->layers;
}

static struct quad merge_line(const struct quad *line, ptrdiff_t stride, int length, int from,
                              int size) {
    struct quad all = {.farthest = 255};
    for (int i = MAX(0, from) / QUAD; i <= MIN(length - 1, (from + size - 1) / QUAD); i++)
        merge(&all, &line[i * stride]);
    return all;
}

/* For each cell, the quads of its window as one. */
static struct quad *merge_windows(const struct cut *cut, const struct quad *quads) {
    const struct slab_source *source = &cut->source;
    struct quad *across = g_new0(struct quad, (size_t)source->rows * cut->columns);
    struct quad *windows = g_new0(struct quad, (size_t)cut->rows * cut->columns);
    for (int i = 0; i < source->rows * cut->columns; i++)
        across[i] =
            merge_line(quads + ((size_t)(i / cut->columns) * source->columns), 1, source->columns,
                       (i % cut->columns * LAYER_CELL) + cut->window.x, cut->window.width);
    for (int i = 0; i < cut->rows * cut->columns; i++)
        windows[i] =
            merge_line(across + (i % cut->columns), cut->columns, source->rows,
                       (i / cut->columns * LAYER_CELL) + cut->window.y, cut->window.height);
    g_free(across);
    return windows;
}

static void classify(struct cut *cut, int layer, const struct quad *windows) {
    const struct slab_source *source = &cut->source;
    struct slab slab;
    slab_init(&slab, source, layer, cut->low[layer], cut->high[layer]);
    /* The coverage is merged in the place of the layers' bits. */
    struct quad *quads = g_new0(struct quad, (size_t)source->columns * source->rows);
    for (int i = 0; i < source->columns * source->rows; i++)
        quads[i].layers = (uint16_t)slab_coverage(&slab, i % source->columns, i / source->columns);
    slab_finish(&slab);
    g_autofree struct quad *coverage = merge_windows(cut, quads);
    g_free(quads);
    struct layer_cell *cells = cell_at(cut, layer, 0, 0);
    for (int i = 0; i < cut->columns * cut->rows; i++) {
        const struct quad *window = &windows[i];
        bool is_smooth =
            !window->has_edge && window->nearest - window->farthest <= cut->plain_range;
        if (is_smooth && window->layers >> layer & 1)
            cells[i] = (struct layer_cell){CELL_PLAIN,
                                           (uint8_t)((window->nearest + window->farthest) / 2)};
        else if (coverage[i].layers & SLAB_SHOWS)
            cells[i].kind = coverage[i].layers & SLAB_LETS_THROUGH ? CELL_MIXED : CELL_OPAQUE;
    }
}

/* A summed-area table of the cells that a block can see through. */
static int *count_gaps(const struct cut *cut, int layer) {
    int stride = cut->columns + 1;
    int *sums = g_new0(int, (size_t)stride *(cut->rows + 1));
    for (int row = 0; row < cut->rows; row++) {
        for (int column = 0, in_row = 0; column < cut->columns; column++) {
            in_row += cell_at(cut, layer, column, row)->kind < CELL_OPAQUE;
            sums[((row + 1) * stride) + column + 1] = sums[(row * stride) + column + 1] + in_row;
        }
    }
    return sums;
}

/* Drops what lies so far behind `layer` that no movement uncovers it. */
static void drop_hidden_by(struct cut *cut, int layer) {
    g_autofree int *sums = count_gaps(cut, layer);
    int stride = cut->columns + 1;
    for (int behind = 0; behind < layer; behind++) {
        double apart = (middle_of(cut, layer) - middle_of(cut, behind)) / 255.0;
        int across = (int)ceil(((cut->motion.travel[0] * apart) + 1) / LAYER_CELL);
        int down = (int)ceil(((cut->motion.travel[1] * apart) + 1) / LAYER_CELL);
        for (int row = 0; row < cut->rows; row++) {
            const int *top = sums + ((ptrdiff_t)MAX(0, row - down) * stride);
            const int *bottom = sums + ((ptrdiff_t)MIN(cut->rows, row + down + 1) * stride);
            struct layer_cell *cells = cell_at(cut, behind, 0, row);
            for (int column = 0; column < cut->columns; column++) {
                int left = MAX(0, column - across), right = MIN(cut->columns, column + across + 1);
                if (bottom[right] - bottom[left] == top[right] - top[left])
                    cells[column].kind = CELL_EMPTY;
            }
        }
    }
}

static bool is_stored(const struct layer_cell *cell) {
    return cell->kind == CELL_MIXED || cell->kind == CELL_OPAQUE;
}

static struct rect window_of(const struct cut *cut, int column, int row) {
    struct rect window = cut->window;
    window.x += column * LAYER_CELL;
    window.y += row * LAYER_CELL;
    return window;
}

static void find_patches(struct cut *cut, int layer, int band) {
    struct patch *open = NULL;
    for (int column = 0; column < cut->columns; column++) {
        struct rect needed = {0};
        for (int row = band * LAYER_BAND_CELLS; row < MIN((band + 1) * LAYER_BAND_CELLS, cut->rows);
             row++) {
            if (is_stored(cell_at(cut, layer, column, row)))
                needed = rect_bound(needed, window_of(cut, column, row));
        }
        if (rect_is_empty(needed))
            continue;
        if (!open || needed.x > open->from.x + open->from.width) {
            g_array_append_vals(cut->patches,
                                &(struct patch){layer, band, band + 1, .first = column}, 1);
            open = &g_array_index(cut->patches, struct patch, cut->patches->len - 1);
        }
        open->from = rect_bound(open->from, needed);
        open->end = column + 1;
    }
}

/* Patches overlap. Behind railings, they would come to more than the whole layer. */
static void join_patches(struct cut *cut, guint first) {
    struct patch whole = {.first_band = G_MAXINT, .end = cut->columns};
    double pixels = 0;
    for (guint i = first; i < cut->patches->len; i++) {
        const struct patch *patch = &g_array_index(cut->patches, struct patch, i);
        pixels += (double)patch->from.width * patch->from.height;
        whole.layer = patch->layer;
        whole.first_band = MIN(whole.first_band, patch->first_band);
        whole.end_band = patch->end_band;
        whole.from = rect_bound(whole.from, patch->from);
    }
    if (pixels <= (double)whole.from.width * whole.from.height)
        return;
    g_array_set_size(cut->patches, first);
    g_array_append_val(cut->patches, whole);
}

static int compare_sizes(const void *a, const void *b) {
    const struct patch *first = a, *second = b;
    int taller = second->from.height - first->from.height;
    return taller ? taller : second->from.width - first->from.width;
}

/* On shelves, the tallest first, each on the first that has room. */
static void pack(struct cut *cut) {
    g_autoptr(GArray) shelves = g_array_new(FALSE, FALSE, sizeof(struct rect));
    g_array_sort(cut->patches, compare_sizes);
    cut->atlas_width = (cut->columns * LAYER_CELL) + cut->window.width;
    cut->atlas_height = 0;
    for (guint i = 0; i < cut->patches->len; i++) {
        struct patch *patch = &g_array_index(cut->patches, struct patch, i);
        guint k = 0;
        while (k < shelves->len && g_array_index(shelves, struct rect, k).width < patch->from.width)
            k++;
        if (k == shelves->len) {
            struct rect added = {0, cut->atlas_height, cut->atlas_width, patch->from.height};
            g_array_append_val(shelves, added);
            cut->atlas_height += added.height;
        }
        struct rect *room = &g_array_index(shelves, struct rect, k);
        patch->x = room->x;
        patch->y = room->y;
        room->x += patch->from.width;
        room->width -= patch->from.width;
    }
}

static void lay_out(struct cut *cut, int thickness) {
    choose_slabs(cut, thickness);
    survey(cut);
    g_free(cut->cells);
    cut->cells = g_new0(struct layer_cell, (size_t)cut->count * cut->rows * cut->columns);
    struct quad *windows = merge_windows(cut, cut->source.quads);
    for (int layer = 0; layer < cut->count; layer++)
        classify(cut, layer, windows);
    g_free(windows);
    /* From the back, so that each layer still has all its cells when its turn comes. */
    for (int layer = 1; layer < cut->count; layer++)
        drop_hidden_by(cut, layer);
    g_array_set_size(cut->patches, 0);
    for (int layer = 0; layer < cut->count; layer++) {
        guint first = cut->patches->len;
        for (int band = 0; band < layer_bands_in(cut->rows); band++)
            find_patches(cut, layer, band);
        join_patches(cut, first);
    }
    pack(cut);
}

static bool fits(const struct cut *cut, double share) {
    const struct image *picture = &cut->source.depth;
    double pixels = MAX(SMALL_PICTURE, (double)picture->width * picture->height);
    double travel = 255 * cut->travel / MAX(picture->width, picture->height);
    return (double)cut->atlas_width * cut->atlas_height <=
               share * pixels * MAX(1, travel / DEFAULT_TRAVEL) &&
           cut->atlas_height <= PICTURE_MAX_ROW;
}

/* The smallest edges are given up first, and then the number of layers. If that is not enough, the
 * picture does without. */
static bool lay_out_within_limit(struct cut *cut) {
    int thickness = MAX(256 / MAX_DEPTH_LAYERS, (int)(LAYER_TRAVEL / cut->travel));
    cut->jump = 2 * cut->source.edge;
    cut->plain_range = (int)(PLAIN_TRAVEL / cut->travel);
    for (int round = 0; round < SOFTENING_ROUNDS; round++) {
        lay_out(cut, thickness);
        if (fits(cut, ATLAS_SHARE))
            return true;
        cut->jump *= 2;
        cut->plain_range += cut->jump / 2;
        thickness += thickness / 4;
        edges_soften(&cut->source.depth, cut->jump);
    }
    for (; thickness < 256; thickness *= 2) {
        lay_out(cut, thickness);
        if (fits(cut, LARGEST_ATLAS_SHARE))
            return true;
    }
    edges_soften(&cut->source.depth, 256);
    return false;
}

static void store_patch(const struct cut *cut, struct slab *slab, const struct patch *patch) {
    struct depth_layers *layers = &cut->picture->layers;
    int pad = cut->picture->colour.pad;
    slab_draw(slab, patch->from,
              (struct slab_target){&layers->colour, &layers->depth, &layers->occlusion, patch->x,
                                   patch->y});
    struct layer_origin origin = {(int16_t)(patch->x - patch->from.x + pad),
                                  (int16_t)(patch->y - patch->from.y + pad)};
    for (int band = patch->first_band; band < patch->end_band; band++) {
        struct layer_origin *origins = (void *)image_at(
            &layers->origins, 0, (patch->layer * layer_bands_in(cut->rows)) + band);
        for (int column = patch->first; column < patch->end; column++)
            origins[column] = origin;
    }
}

static void store_layer(const struct cut *cut, int layer) {
    struct depth_layers *layers = &cut->picture->layers;
    struct slab slab;
    slab_init(&slab, &cut->source, layer, cut->low[layer], cut->high[layer]);
    for (guint i = 0; i < cut->patches->len; i++) {
        const struct patch *patch = &g_array_index(cut->patches, struct patch, i);
        if (patch->layer == layer)
            store_patch(cut, &slab, patch);
    }
    for (int row = 0; row < cut->rows; row++) {
        struct layer_cell *cells = (void *)image_at(&layers->cells, 0, (layer * cut->rows) + row);
        for (int column = 0; column < cut->columns; column++) {
            struct rect window = window_of(cut, column, row);
            cells[column] = *cell_at(cut, layer, column, row);
            cells[cut->columns].kind |= cells[column].kind;
            if (is_stored(&cells[column]))
                cells[column].depth = slab_depth_at(&slab, window.x + (window.width / 2),
                                                    window.y + (window.height / 2));
        }
    }
    layers->depths[layer] = (uint8_t)middle_of(cut, layer);
    slab_finish(&slab);
}

static bool store(const struct cut *cut) {
    struct depth_layers *layers = &cut->picture->layers;
    int pad = cut->picture->colour.pad, height = MAX(1, cut->atlas_height);
    *layers = (struct depth_layers){
        .count = cut->count,
        .cells =
            image_layout(cut->columns + 1, cut->count * cut->rows, sizeof(struct layer_cell), 0),
        .origins = image_layout(cut->columns, cut->count * layer_bands_in(cut->rows),
                                sizeof(struct layer_origin), 0),
        .colour = image_layout(cut->atlas_width, height, 4, pad),
        .depth = image_layout(cut->atlas_width, height, 1, pad),
    };
    if (cut->picture->occludes)
        layers->occlusion = layers->depth;
    if (!image_allocate(&layers->cells) || !image_allocate(&layers->origins) ||
        !image_allocate(&layers->colour) || !image_allocate(&layers->depth) ||
        (cut->picture->occludes && !image_allocate(&layers->occlusion)))
        return false;
    for (int layer = 0; layer < cut->count; layer++)
        store_layer(cut, layer);
    return true;
}

struct layer_motion layer_motion_of(const struct parallax *parallax, const double haze[2],
                                    const struct view *view, double step) {
    struct layer_motion motion = {.step = step, .fringe = 1};
    for (int turned = 0; turned < 2; turned++) {
        struct axis axis = view_axis(view, turned);
        motion.travel[turned] = parallax_travel(parallax, axis.length) * step;
        motion.haze[turned] = haze[axis.viewer] * step;
    }
    return motion;
}

bool depth_layers_make(struct picture *picture, const struct layer_motion *motion) {
    struct image depth = with_padding(&picture->depth);
    double travel = MAX(1, MAX(motion->travel[0], motion->travel[1])) / 255;
    struct cut cut = {
        .picture = picture,
        .source = {.colour = with_padding(&picture->colour),
                   .depth = depth,
                   .edge = MAX(MIN_EDGE, (int)lround(EDGE_TRAVEL / travel)),
                   .columns = (depth.width + QUAD - 1) / QUAD,
                   .rows = (depth.height + QUAD - 1) / QUAD},
        .motion = *motion,
        .travel = travel,
        .columns = layer_cells_in(depth.width, 0),
        .rows = layer_cells_in(depth.height, 0),
        .patches = g_array_new(FALSE, FALSE, sizeof(struct patch)),
    };
    cut.source.quads = g_new0(struct quad, (size_t)cut.source.columns * cut.source.rows);
    edges_harden(&depth, cut.source.edge);
    for (int i = 0; i < motion->fringe; i++)
        edges_grow_near(&depth, cut.source.edge);
    bool stored = !lay_out_within_limit(&cut) || store(&cut);
    g_free(cut.source.quads);
    g_free(cut.cells);
    g_array_unref(cut.patches);
    return stored;
}
