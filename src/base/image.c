#include "base/image.h"

#include <stdatomic.h>
#include <string.h>
#include <sys/mman.h>

static size_t align_up(size_t bytes) {
    return (bytes + IMAGE_ALIGNMENT - 1) / IMAGE_ALIGNMENT * IMAGE_ALIGNMENT;
}

static size_t left_margin(const struct image *image) {
    return align_up((size_t)image->pad * (size_t)image->pixel_size);
}

struct image image_layout(int width, int height, int pixel_size, int pad) {
    struct image image = {.width = width, .height = height, .pixel_size = pixel_size, .pad = pad};
    size_t stride = left_margin(&image) + align_up((size_t)(width + pad) * (size_t)pixel_size);
    image.stride = (ptrdiff_t)stride;
    image.size = (stride * ((size_t)height + (2 * (size_t)pad))) + IMAGE_ALIGNMENT;
    return image;
}

void image_borrow(struct image *image, void *memory) {
    static _Atomic uint64_t serials;
    image->pixels = (uint8_t *)memory + (image->pad * image->stride) + left_margin(image);
    image->serial = ++serials;
}

static bool adopt(struct image *image, void *mapping) {
    if (mapping == MAP_FAILED)
        return false;
    image->mapping = mapping;
    image_borrow(image, mapping);
    return true;
}

bool image_allocate(struct image *image) {
    return adopt(image, mmap(NULL, image->size, PROT_READ | PROT_WRITE,
                             MAP_PRIVATE | MAP_ANONYMOUS | MAP_POPULATE, -1, 0));
}

bool image_map(struct image *image, int fd, bool writable) {
    /* Populated now, so that the first frame takes no page faults. */
    return adopt(image, mmap(NULL, image->size, writable ? PROT_READ | PROT_WRITE : PROT_READ,
                             MAP_SHARED | MAP_POPULATE, fd, 0));
}

void image_finish(struct image *image) {
    if (image->mapping)
        munmap(image->mapping, image->size);
    *image = (struct image){0};
}

void image_extend_edges(struct image *image) {
    size_t size = (size_t)image->pixel_size;
    int right = image->width - 1;
    int bottom = image->height - 1;
    for (int y = 0; y <= bottom; y++) {
        for (int i = 1; i <= image->pad; i++) {
            memcpy(image_at(image, -i, y), image_at(image, 0, y), size);
            memcpy(image_at(image, right + i, y), image_at(image, right, y), size);
        }
    }
    int left = -image->pad;
    size_t row = ((size_t)image->width + (2 * (size_t)image->pad)) * size;
    for (int i = 1; i <= image->pad; i++) {
        memcpy(image_at(image, left, -i), image_at(image, left, 0), row);
        memcpy(image_at(image, left, bottom + i), image_at(image, left, bottom), row);
    }
}
