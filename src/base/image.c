#include "base/image.h"

#include <errno.h>
#include <fcntl.h>
#include <stdatomic.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/param.h>

static uint64_t align_up(uint64_t bytes) {
    return (bytes + IMAGE_ALIGNMENT - 1) / IMAGE_ALIGNMENT * IMAGE_ALIGNMENT;
}

static uint64_t left_margin(const struct image *image) {
    return align_up((uint64_t)image->pad * (uint64_t)image->pixel_size);
}

struct image image_layout(int width, int height, int pixel_size, int pad) {
    struct image image = {.width = width, .height = height, .pixel_size = pixel_size, .pad = pad};
    if (width < 0 || height < 0 || pixel_size < 0 || pad < 0)
        return image;
    uint64_t stride =
        left_margin(&image) + align_up(((uint64_t)width + (uint64_t)pad) * (uint64_t)pixel_size);
    uint64_t rows = (uint64_t)height + (2 * (uint64_t)pad);
    if (stride > (IMAGE_MAX_SIZE - IMAGE_ALIGNMENT) / (rows ? rows : 1))
        return image;
    image.stride = (ptrdiff_t)stride;
    image.size = (size_t)(stride * rows) + IMAGE_ALIGNMENT;
    return image;
}

void image_borrow(struct image *image, void *memory) {
    static _Atomic uint64_t serials;
    image->pixels = (uint8_t *)memory + (image->pad * image->stride) + left_margin(image);
    image->serial = ++serials;
}

/* Populated now, so that the first frame takes no page faults. */
static bool map(struct image *image, int protection, int flags, int fd) {
    if (image->size == 0) {
        errno = ENOMEM;
        return false;
    }
    void *mapping = mmap(NULL, image->size, protection, flags | MAP_POPULATE, fd, 0);
    if (mapping == MAP_FAILED)
        return false;
    image->mapping = mapping;
    image_borrow(image, mapping);
    return true;
}

bool image_allocate(struct image *image) {
    return map(image, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1);
}

bool image_map(struct image *image, int fd, bool writable) {
    if (writable)
        return map(image, PROT_READ | PROT_WRITE, MAP_SHARED, fd);
    /* Many kernels refuse any shared mapping of a write-sealed file, even to read it. Such a file
     * cannot change, and a private mapping that is never written copies nothing. */
    int seals = fcntl(fd, F_GET_SEALS);
    return map(image, PROT_READ, seals > 0 && seals & F_SEAL_WRITE ? MAP_PRIVATE : MAP_SHARED, fd);
}

void image_finish(struct image *image) {
    if (image->mapping)
        munmap(image->mapping, image->size);
    *image = (struct image){0};
}

/* `inward` is 0 to repeat the edge, and 1 to mirror it. */
static void fill_padding(struct image *image, int inward) {
    size_t size = (size_t)image->pixel_size;
    int right = image->width - 1;
    int bottom = image->height - 1;
    for (int y = 0; y <= bottom; y++) {
        for (int i = 1; i <= image->pad; i++) {
            int inset = MIN((i - 1) * inward, right);
            memcpy(image_at(image, -i, y), image_at(image, inset, y), size);
            memcpy(image_at(image, right + i, y), image_at(image, right - inset, y), size);
        }
    }
    int left = -image->pad;
    size_t row = ((size_t)image->width + (2 * (size_t)image->pad)) * size;
    for (int i = 1; i <= image->pad; i++) {
        int inset = MIN((i - 1) * inward, bottom);
        memcpy(image_at(image, left, -i), image_at(image, left, inset), row);
        memcpy(image_at(image, left, bottom + i), image_at(image, left, bottom - inset), row);
    }
}

void image_extend_edges(struct image *image) {
    fill_padding(image, 0);
}

void image_mirror_edges(struct image *image) {
    fill_padding(image, 1);
}
