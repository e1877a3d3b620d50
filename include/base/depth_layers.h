/*
 * A picture cut into layers by depth, each with what the nearer ones hide filled in. The worker
 * makes them (depth/layers.h) and the compositor draws them (render/depth_painter.h).
 *
 * The screen is drawn in blocks. A block looks into each layer at a place that depends on the
 * layer's depth, and the cell there says what it will find:
 *
 *     the picture        near layer         far layer
 *     . . . . . .        - m m m m -        P o o o o P      P  plain: the picture itself will do
 *     . . # # . .        - m o o m -        P o o o o P      o  opaque   } in the atlas
 *     . . # # . .        - m o o m -        P o o o o P      m  mixed    }
 *                                                            -  empty, or never seen
 *
 * Most of a photograph is smooth and so plain. Only what lies near an edge is stored again and
 * drawn twice. Cells and bands begin at the corner of the picture's padding.
 */
#pragma once

#include "base/image.h"

#define MAX_DEPTH_LAYERS 16
#define LAYER_BLOCK_WIDTH 16
#define LAYER_BLOCK_HEIGHT 8
#define LAYER_CELL 8       /* a side, in the picture's pixels */
#define LAYER_BAND_CELLS 4 /* rows of cells that share their patches of the atlas */

enum cell_kind { CELL_EMPTY, CELL_MIXED, CELL_OPAQUE, CELL_PLAIN };

struct layer_cell {
    uint8_t kind;
    uint8_t depth; /* typical of the layer here */
};

/* What to add to a place in the picture, to find it in the atlas. */
struct layer_origin {
    int16_t x, y;
};

struct depth_layers {
    int count;                        /* 0: the picture has none */
    uint8_t depths[MAX_DEPTH_LAYERS]; /* the middle of each, the farthest first */
    /* One layer's rows after another's. A row of cells ends with one more, which is empty only if
     * they all are. Origins go by bands. */
    struct image cells, origins;
    /* The atlas, padded as the picture is. Its alpha is straight, and colours go on under it. */
    struct image colour, depth, occlusion;
};

static inline int layer_cells_in(int size, int pad) {
    return (size + (2 * pad) + LAYER_CELL - 1) / LAYER_CELL;
}

static inline int layer_bands_in(int cell_rows) {
    return (cell_rows + LAYER_BAND_CELLS - 1) / LAYER_BAND_CELLS;
}
