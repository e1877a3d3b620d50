#pragma once

#include "base/frame.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Rows start on multiples of this, and as many spare bytes follow the last row, so that vector
 * loads may run past a row's end. */
#define IMAGE_ALIGNMENT 64
/* Small enough that the size of a clip's frames together cannot wrap on a 32-bit system. */
#define IMAGE_MAX_SIZE (SIZE_MAX / 4)

/* Pixels in a memory mapping. All zero is "no image". */
struct image {
    uint8_t *pixels; /* the pixel at (0, 0) */
    int width, height;
    int pixel_size; /* 4 for 0xAARRGGBB words, 1 for a grey map */
    int pad;        /* readable pixels beyond each edge, so that sampling never clamps */
    ptrdiff_t stride;
    uint64_t serial; /* differs whenever the content does */
    void *mapping;   /* NULL if the pixels are borrowed */
    size_t size;
};

/* Works out `stride` and `size`, with no memory behind them yet. Both are 0 for an image that is
 * too large, which image_allocate and image_map then refuse with ENOMEM. */
struct image image_layout(int width, int height, int pixel_size, int pad);
/* Points a layout at `size` bytes that the caller keeps, and gives it a new serial. */
void image_borrow(struct image *image, void *memory);
/* Backs a layout with zeroed private memory. */
bool image_allocate(struct image *image);
/* Backs a layout with the pages of `fd`, which the caller may then close. What another process
 * writes to the file is seen. */
bool image_map(struct image *image, int fd, bool writable);
void image_finish(struct image *image);

/* Fills the padding with copies of the edge pixels. */
void image_extend_edges(struct image *image);
/* Fills it with a mirror image, which has no streaks when it is seen. */
void image_mirror_edges(struct image *image);

/* An image of four-byte pixels as something to draw into, of unknown content. */
static inline struct frame image_frame(const struct image *image) {
    return (struct frame){image->pixels, image->width,   image->height,
                          image->stride, PIXEL_XRGB8888, 0};
}

static inline uint8_t *image_at(const struct image *image, int x, int y) {
    return image->pixels + (y * image->stride) + ((ptrdiff_t)x * image->pixel_size);
}
