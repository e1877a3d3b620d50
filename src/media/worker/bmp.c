#include "media/worker/bmp.h"

#include "media/worker/source.h"

#include <gdk-pixbuf/gdk-pixbuf.h>
#include <math.h>

/* Offsets in the file. */
enum { PIXELS_AT = 10, HEADER_SIZE = 14, WIDTH = 18, COMPRESSION = 30, DATA_SIZE = 34 };
enum { OS2_HEADER_SIZE = 12, RUN_LENGTH_8 = 1, RUN_LENGTH_4 = 2 };

/* 0 past the end. */
static uint32_t number_at(GBytes *file, size_t offset, size_t size) {
    const uint8_t *bytes = g_bytes_get_region(file, 1, offset, size);
    uint32_t number = 0;
    while (bytes && size > 0)
        number = number << 8 | bytes[--size];
    return number;
}

/* gdk-pixbuf has no limit, and shows the missing part of a short file as black. */
static bool check_size(GBytes *file, GError **error) {
    bool is_os2 = number_at(file, HEADER_SIZE, 4) == OS2_HEADER_SIZE;
    size_t side = is_os2 ? 2 : 4;
    double width = number_at(file, WIDTH, side);
    double height = fabs((double)(int32_t)number_at(file, WIDTH + side, side));
    double row = ceil(width * number_at(file, WIDTH + (2 * side) + 2, 2) / 32) * 4;
    uint32_t compression = is_os2 ? 0 : number_at(file, COMPRESSION, 4);
    bool has_runs = compression == RUN_LENGTH_8 || compression == RUN_LENGTH_4;
    double data_size = has_runs ? number_at(file, DATA_SIZE, 4) : row * height;
    if (number_at(file, PIXELS_AT, 4) + data_size > (double)g_bytes_get_size(file))
        return refuse(error, SOURCE_CUT_SHORT);
    return source_check_size(width, height, error);
}

static GdkPixbuf *load(GBytes *file, GError **error) {
    g_autoptr(GdkPixbufLoader) loader = gdk_pixbuf_loader_new_with_type("bmp", error);
    /* A write that fails closes the loader. */
    if (!loader || !gdk_pixbuf_loader_write_bytes(loader, file, error) ||
        !gdk_pixbuf_loader_close(loader, error))
        return NULL;
    GdkPixbuf *pixbuf = gdk_pixbuf_loader_get_pixbuf(loader);
    return pixbuf ? g_object_ref(pixbuf) : NULL;
}

static VipsImage *copy_pixels(GdkPixbuf *pixbuf) {
    VipsImage *image = vips_image_new_memory();
    vips_image_init_fields(image, gdk_pixbuf_get_width(pixbuf), gdk_pixbuf_get_height(pixbuf),
                           gdk_pixbuf_get_n_channels(pixbuf), VIPS_FORMAT_UCHAR, VIPS_CODING_NONE,
                           VIPS_INTERPRETATION_sRGB, 1, 1);
    guchar *row = gdk_pixbuf_get_pixels(pixbuf);
    for (int y = 0; image && y < image->Ysize; y++, row += gdk_pixbuf_get_rowstride(pixbuf)) {
        if (vips_image_write_line(image, y, row) != 0)
            g_clear_object(&image);
    }
    return image;
}

VipsImage *bmp_decode(GBytes *file, GError **error) {
    if (!check_size(file, error))
        return NULL;
    g_autoptr(GError) failure = NULL;
    g_autoptr(GdkPixbuf) pixbuf = load(file, &failure);
    VipsImage *image = pixbuf ? copy_pixels(pixbuf) : NULL;
    if (!image)
        (void)refuse(error, "damaged, incomplete or of an unsupported kind (%s)",
                     failure  ? failure->message
                     : pixbuf ? "out of memory"
                              : "no pixels");
    return image;
}
