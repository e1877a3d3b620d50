#include "media/worker/heif_depth.h"

#include "media/worker/heif_boxes.h"

#include <libheif/heif.h>
#include <math.h>

#define MAX_PIXELS 50e6
#define SHAPE_TOLERANCE 0.05

/* Phones store disparity, and mostly do not say so. */
static bool is_distance(const struct heif_image_handle *picture,
                        const struct heif_image_handle *map, heif_item_id id) {
    const struct heif_depth_representation_info *info = NULL;
    /* libheif 1.15 wants the map's handle here, and later versions take either. */
    if (!heif_image_handle_get_depth_image_representation_info(map, id, &info) &&
        !heif_image_handle_get_depth_image_representation_info(picture, id, &info))
        return false;
    bool distance = info->depth_representation_type == heif_depth_representation_type_uniform_Z;
    heif_depth_representation_info_free(info);
    return distance;
}

static bool copy_plane(const struct heif_image *image, double shape, float sign,
                       struct grid *depth) {
    int stride = 0;
    const uint8_t *plane = heif_image_get_plane_readonly(image, heif_channel_Y, &stride);
    int width = heif_image_get_width(image, heif_channel_Y);
    int height = heif_image_get_height(image, heif_channel_Y);
    if (!plane || width < 1 || height < 1 || fabs(log(width / shape / height)) > SHAPE_TOLERANCE)
        return false;
    bool is_wide = heif_image_get_bits_per_pixel(image, heif_channel_Y) > 8;
    *depth = grid_create(width, height, 1);
    for (int y = 0; y < height; y++) {
        const uint8_t *row = plane + ((ptrdiff_t)y * stride);
        for (int x = 0; x < width; x++)
            *grid_at(depth, x, y) =
                sign * (float)(is_wide ? ((const uint16_t *)(const void *)row)[x] : row[x]);
    }
    return true;
}

bool heif_depth_read(GMappedFile *file, double shape, struct grid *depth) {
    struct heif_context *context = heif_context_alloc();
    struct heif_image_handle *picture = NULL, *map = NULL;
    struct heif_image *image = NULL;
    heif_item_id id = 0;
    heif_simplify_references((uint8_t *)g_mapped_file_get_contents(file),
                             g_mapped_file_get_length(file));
    bool found =
        !heif_context_read_from_memory_without_copy(context, g_mapped_file_get_contents(file),
                                                    g_mapped_file_get_length(file), NULL)
             .code &&
        !heif_context_get_primary_image_handle(context, &picture).code &&
        heif_image_handle_get_list_of_depth_image_IDs(picture, &id, 1) == 1 &&
        !heif_image_handle_get_depth_image_handle(picture, id, &map).code &&
        (double)heif_image_handle_get_width(map) * heif_image_handle_get_height(map) <=
            MAX_PIXELS &&
        !heif_decode_image(map, &image, heif_colorspace_undefined, heif_chroma_undefined, NULL)
             .code &&
        copy_plane(image, shape, is_distance(picture, map, id) ? -1 : 1, depth);
    heif_image_release(image);
    heif_image_handle_release(map);
    heif_image_handle_release(picture);
    heif_context_free(context);
    return found;
}
