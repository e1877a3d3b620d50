#include "media/worker/canvas.h"

#include "base/problem.h"

#include <string.h>

/* A block's rows stay in the cache while its columns are read. */
#define BLOCK 32

bool canvas_create(struct image *image, int width, int height, int pixel_size, int pad,
                   GError **error) {
    if ((double)width * height > CANVAS_MAX_PIXELS)
        return refuse(error, "%d by %d pixels is too large to draw", width, height);
    *image = image_layout(width, height, pixel_size, pad);
    if (!image_allocate(image))
        return refuse(error, "out of memory");
    return true;
}

struct image canvas_part(const struct image *image, struct rect rect) {
    return (struct image){.pixels = image_at(image, rect.x, rect.y),
                          .width = rect.width,
                          .height = rect.height,
                          .pixel_size = image->pixel_size,
                          .stride = image->stride};
}

void canvas_turn(const struct image *from, struct image *to, int rotation) {
    for (int y = 0; rotation == 0 && y < to->height; y++)
        memcpy(image_at(to, 0, y), image_at(from, 0, y), (size_t)to->width * 4);
    if (rotation == 0)
        return;
    const uint8_t *origin = image_at(from, rotation == 90 ? 0 : from->width - 1,
                                     rotation == 270 ? 0 : from->height - 1);
    ptrdiff_t across = rotation == 180 ? -4 : rotation == 90 ? -from->stride : from->stride;
    ptrdiff_t down = rotation == 180 ? -from->stride : rotation == 90 ? 4 : -4;
    for (int top = 0; top < to->height; top += BLOCK) {
        for (int left = 0; left < to->width; left += BLOCK) {
            int count = MIN(BLOCK, to->width - left);
            for (int y = top; y < MIN(top + BLOCK, to->height); y++) {
                uint8_t *out = image_at(to, left, y);
                for (int i = 0; i < count; i++)
                    memcpy(out + (i * 4), origin + (y * down) + ((left + i) * across), 4);
            }
        }
    }
}

struct rect canvas_ink(const struct image *image) {
    struct rect ink = {0};
    int size = image->pixel_size;
    for (int y = 0; y < image->height; y++) {
        const uint8_t *row = image_at(image, 0, y);
        int first = 0, last = (image->width * size) - 1;
        while (first <= last && !row[first])
            first++;
        while (last > first && !row[last])
            last--;
        if (first <= last)
            ink = rect_bound(ink,
                             (struct rect){first / size, y, (last / size) - (first / size) + 1, 1});
    }
    return ink;
}

cairo_surface_t *canvas_surface(const struct image *image, cairo_format_t format) {
    return cairo_image_surface_create_for_data(image->pixels, format, image->width, image->height,
                                               (int)image->stride);
}

cairo_t *canvas_cairo(const struct image *image, int x, int y) {
    cairo_surface_t *surface = canvas_surface(image, CAIRO_FORMAT_ARGB32);
    cairo_t *cairo = cairo_create(surface);
    cairo_surface_destroy(surface);
    cairo_translate(cairo, -x, -y);
    return cairo;
}

void canvas_set_colour(cairo_t *cairo, uint32_t argb) {
    cairo_set_source_rgba(cairo, (argb >> 16 & 0xff) / 255.0, (argb >> 8 & 0xff) / 255.0,
                          (argb & 0xff) / 255.0, (argb >> 24) / 255.0);
}
