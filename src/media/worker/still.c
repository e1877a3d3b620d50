#include "media/worker/still.h"

#include "base/tiff.h"
#include "media/worker/bmp.h"
#include "media/worker/deep_jpeg.h"
#include "media/worker/heif_boxes.h"
#include "media/worker/heif_colour.h"
#include "media/worker/jpeg_structure.h"
#include "media/worker/jxl_frames.h"
#include "media/worker/module.h"
#include "media/worker/pdf_trim.h"
#include "media/worker/source.h"

#include <errno.h>
#include <libheif/heif.h>
#include <math.h>
#include <string.h>
#include <zlib.h>

#define MAX_THREADS 2
#define STRIP_ROWS 16
#define PNG_SIGNATURE_SIZE 8
/* A chunk is its length, its name, its data, and the checksum of the name and the data. */
#define PNG_FIELD_SIZE ((size_t)4)
#define PNG_END "\0\0\0\0IEND\xae\x42\x60\x82"

/* No other loader of libvips may run. `unlimited` lifts limits that real files pass, and the
 * worker has its own. */
static const struct {
    const char *name, *options;
} loaders[FORMAT_COUNT] = {
    [FORMAT_JPEG] = {"jpegload_source", ""},
    [FORMAT_PNG] = {"pngload_source", ",unlimited"},
    [FORMAT_GIF] = {"gifload_source", ""},
    [FORMAT_WEBP] = {"webpload_source", ""},
    [FORMAT_TIFF] = {"tiffload_source", ""},
    [FORMAT_HEIC] = {"heifload_source", ",unlimited"},
    [FORMAT_AVIF] = {"heifload_source", ",unlimited"},
    [FORMAT_JXL] = {"jxlload_source", ""},
    [FORMAT_JPEG_2000] = {"jp2kload_source", ""},
    [FORMAT_PNM] = {"ppmload_source", ""},
    [FORMAT_PDF] = {"pdfload_source", ""},
};

static bool start_vips(void) {
    static bool started;
    if (started || VIPS_INIT("swelter") != 0)
        return started;
    vips_cache_set_max(0);
    vips_concurrency_set(MIN(MAX_THREADS, (int)g_get_num_processors()));
    vips_operation_block_set("VipsForeignLoad", TRUE);
    for (size_t i = 0; i < G_N_ELEMENTS(loaders); i++) {
        GType type = loaders[i].name ? vips_type_find("VipsOperation", loaders[i].name) : 0;
        if (type)
            vips_operation_block_set(g_type_name(type), FALSE);
    }
    return started = true;
}

static bool is_heif(const struct still *still) {
    return still->format == FORMAT_HEIC || still->format == FORMAT_AVIF;
}

bool still_refuse(const struct still *still, GError **error) {
    g_autofree char *all = vips_error_buffer_copy();
    const char *text = is_heif(still) && strstr(all, "heif") ? strstr(all, "heif") : all;
    int length = (int)MIN(strcspn(text, "\n"), 200);
    if (still->format == FORMAT_PDF && strstr(all, "encrypted"))
        return refuse(error, "the PDF needs a password; save a copy without one");
    if (is_heif(still))
        return refuse(error,
                      "damaged, incomplete or of a kind that libheif %s cannot read (%.*s); export "
                      "it as a JPEG",
                      heif_get_version(), length, text);
    return refuse(error, "damaged, incomplete or of an unsupported kind (%.*s)", length, text);
}

/* The loader is called by name, since libvips's own guess refuses some good files. */
static VipsImage *run_loader(const struct still *still, double shrink) {
    if (still->decoded)
        return g_object_ref(still->decoded);
    g_autoptr(GString) options = g_string_new("access=sequential,fail_on=truncated");
    g_string_append(options, loaders[still->format].options);
    if (still->format == FORMAT_TIFF || still->format == FORMAT_PDF)
        g_string_append_printf(options, ",page=%d", still->page);
    /* libjpeg's shrinking is coarse, so at least a factor of two is left for a proper filter. */
    if (still->format == FORMAT_JPEG && shrink >= 4)
        g_string_append_printf(options, ",shrink=%d", shrink >= 16 ? 8 : shrink >= 8 ? 4 : 2);
    if (still->format == FORMAT_PDF || (still->format == FORMAT_WEBP && shrink > 1))
        g_string_append_printf(options, ",scale=%.17g", 1 / shrink);
    VipsOperation *loader = vips_operation_new(loaders[still->format].name);
    if (!loader)
        return NULL;
    VipsImage *image = NULL;
    g_object_set(loader, "source", still->input, NULL);
    if (vips_source_rewind(still->input) == 0 &&
        vips_object_set_from_string(VIPS_OBJECT(loader), options->str) == 0 &&
        vips_cache_operation_buildp(&loader) == 0)
        g_object_get(loader, "out", &image, NULL);
    vips_object_unref_outputs(VIPS_OBJECT(loader));
    g_object_unref(loader);
    return image;
}

/* libvips 8.14 forgets a thread's failure if another thread has already run out of work. */
static int watch_region(VipsRegion *out, void *in, void *image, void *data, gboolean *stop) {
    struct still *still = data;
    const VipsRect *area = &out->valid;
    if (vips_region_prepare(in, area) != 0) {
        still->has_failed = true;
        return -1;
    }
    int read = still->rows_read, bottom = VIPS_RECT_BOTTOM(area);
    while (read < bottom && !atomic_compare_exchange_weak(&still->rows_read, &read, bottom))
        continue;
    return vips_region_region(out, in, area, area->left, area->top);
}

static VipsImage *watch(struct still *still, VipsImage *image) {
    g_autoptr(Vips) watched = vips_image_new();
    VipsImage **in = (VipsImage **)vips_object_local_array(VIPS_OBJECT(watched), 1);
    /* Of a file in tiles, only those that show would be read. */
    bool is_tiled = !still->is_known_whole && !vips_image_is_sequential(image);
    if (is_tiled ? vips_sequential(image, in, "tile_height", STRIP_ROWS, NULL)
                 : vips_copy(image, in, NULL))
        return NULL;
    if (vips_image_pipelinev(watched, VIPS_DEMAND_STYLE_ANY, *in, NULL) ||
        vips_image_generate(watched, vips_start_one, watch_region, vips_stop_one, *in, still))
        return NULL;
    if (still->orientation)
        vips_image_set_int(watched, VIPS_META_ORIENTATION, still->orientation);
    return g_steal_pointer(&watched);
}

VipsImage *still_load(struct still *still, double shrink) {
    g_clear_object(&still->loaded);
    still->rows_read = 0;
    still->has_failed = false;
    g_autoptr(Vips) image = run_loader(still, shrink);
    still->loaded = image ? watch(still, image) : NULL;
    if (!still->loaded)
        return NULL;
    if (still->crop.width == 0)
        return g_object_ref(still->loaded);
    double scale = still->format == FORMAT_PDF ? 1 / shrink : 1;
    int width = (int)CLAMP(round(still->crop.width * scale), 1, image->Xsize);
    int height = (int)CLAMP(round(still->crop.height * scale), 1, image->Ysize);
    int left = (int)CLAMP(round(still->crop.left * scale), 0, image->Xsize - width);
    int top = (int)CLAMP(round(still->crop.top * scale), 0, image->Ysize - height);
    VipsImage *part = NULL;
    return vips_crop(still->loaded, &part, left, top, width, height, NULL) ? NULL : part;
}

/* libjpeg only warns where pixels are missing, and paints them grey. Other warnings do no harm. */
static bool jpeg_lacks_pixels(const struct still *still) {
    if (still->format != FORMAT_JPEG || still->decoded ||
        !strstr(vips_error_buffer(), "VipsJpeg") ||
        jpeg_has_every_pixel(g_bytes_get_data(still->bytes, NULL), g_bytes_get_size(still->bytes)))
        return false;
    vips_error_clear();
    vips_error("JPEG", "some of its pixels are missing");
    return true;
}

static uint32_t number_at(const uint8_t *bytes) {
    uint32_t number = 0;
    memcpy(&number, bytes, sizeof number);
    return GUINT32_FROM_BE(number);
}

/* Of the chunks that the pixels depend on, as far as they are whole. libvips 8.16 ignores them, and
 * never reads the last one even if asked to check them. Damaged pixels would then play. */
static bool png_checksums_match(GBytes *file) {
    size_t size = 0;
    const uint8_t *bytes = g_bytes_get_data(file, &size);
    for (size_t at = PNG_SIGNATURE_SIZE; at + (3 * PNG_FIELD_SIZE) <= size;) {
        size_t length = number_at(bytes + at);
        const uint8_t *name = bytes + at + PNG_FIELD_SIZE;
        if (length > size - at - (3 * PNG_FIELD_SIZE) || memcmp(name, "IEND", PNG_FIELD_SIZE) == 0)
            break;
        bool is_needed = memcmp(name, "IHDR", PNG_FIELD_SIZE) == 0 ||
                         memcmp(name, "PLTE", PNG_FIELD_SIZE) == 0 ||
                         memcmp(name, "IDAT", PNG_FIELD_SIZE) == 0;
        if (is_needed &&
            crc32_z(0, name, PNG_FIELD_SIZE + length) != number_at(name + PNG_FIELD_SIZE + length))
            return false;
        at += length + (3 * PNG_FIELD_SIZE);
    }
    return true;
}

static bool png_is_damaged(const struct still *still) {
    if (still->format != FORMAT_PNG || png_checksums_match(still->bytes))
        return false;
    vips_error_clear();
    vips_error("PNG", "its pixels do not match their checksum");
    return true;
}

bool still_read_to_end(struct still *still) {
    g_autoptr(Vips) image = g_steal_pointer(&still->loaded);
    if (image && !still->is_known_whole) {
        VipsRegion *region = vips_region_new(image);
        for (int y = still->rows_read; y < image->Ysize && !still->has_failed; y += STRIP_ROWS)
            still->has_failed =
                vips_region_prepare(region, &(VipsRect){0, y, image->Xsize, STRIP_ROWS}) != 0;
        still->has_failed = still->has_failed || jpeg_lacks_pixels(still) || png_is_damaged(still);
        g_object_unref(region);
        still->is_known_whole = !still->has_failed;
    }
    return !still->has_failed;
}

/* From now on the decoder reads `bytes`, which are taken, and not the file. */
static void replace_bytes(struct still *still, GBytes *bytes) {
    g_bytes_unref(still->bytes);
    still->bytes = bytes;
    still->input =
        vips_source_new_from_memory(g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes));
}

static GByteArray *copy_with_ending(const void *bytes, size_t size, const char *ending,
                                    guint ending_size) {
    GByteArray *copy = g_byte_array_sized_new((guint)size + ending_size);
    g_byte_array_append(copy, bytes, (guint)size);
    return g_byte_array_append(copy, (const guint8 *)ending, ending_size);
}

static void *copy_field(VipsImage *from, const char *name, GValue *value, void *to) {
    if (G_VALUE_TYPE(value) == VIPS_TYPE_BLOB || g_str_has_prefix(name, "exif-") ||
        g_str_equal(name, VIPS_META_ORIENTATION))
        vips_image_set(to, name, value);
    return NULL;
}

/* libvips reads the profile and the EXIF once the frame is passed off as an ordinary one. */
static void copy_jpeg_metadata(GBytes *file, size_t frame_at, VipsImage *to) {
    size_t size = g_bytes_get_size(file);
    g_autofree uint8_t *copy = g_memdup2(g_bytes_get_data(file, NULL), size);
    copy[frame_at + 1] = 0xc1;
    copy[frame_at + 4] = 8;
    struct still plain = {.format = FORMAT_JPEG, .input = vips_source_new_from_memory(copy, size)};
    plain.header = plain.input ? run_loader(&plain, 1) : NULL;
    if (plain.header)
        vips_image_map(plain.header, copy_field, to);
    still_finish(&plain);
}

static bool decode_deep_jpeg(struct still *still, size_t frame_at, GError **error) {
    g_autoptr(GError) absence = NULL;
    deep_jpeg_decoder *decode = module_load("video", "deep_jpeg_decode", &absence);
    if (!decode && error_kind_of(absence) != ERROR_LASTING)
        return refuse_as(error, ERROR_PASSING, "%s", absence->message);
    int width = 0, height = 0;
    GBytes *pixels = decode ? decode(still->bytes, &width, &height) : NULL;
    if (!pixels)
        return refuse(error, "a 12-bit or lossless JPEG %s; save it as an ordinary JPEG",
                      decode ? "that FFmpeg cannot decode" : "needs swelter-video");
    g_autoptr(GBytes) file = still->bytes;
    still->bytes = pixels;
    still->decoded =
        vips_image_new_from_memory(g_bytes_get_data(pixels, NULL), g_bytes_get_size(pixels), width,
                                   height, 3, VIPS_FORMAT_USHORT);
    if (!still->decoded)
        return still_refuse(still, error);
    still->decoded->Type = VIPS_INTERPRETATION_RGB16;
    copy_jpeg_metadata(file, frame_at, still->decoded);
    return true;
}

static bool prepare_jpeg(struct still *still, GError **error) {
    size_t size = 0;
    const uint8_t *bytes = g_bytes_get_data(still->bytes, &size);
    struct jpeg_structure found = jpeg_read_structure(bytes, size);
    if (!found.has_end && !jpeg_has_every_pixel(bytes, found.size))
        return refuse(error, found.size < size ? "incomplete: its end has not been written"
                                               : SOURCE_CUT_SHORT);
    still->is_known_whole = !found.has_end || found.is_unusual;
    if (!found.has_end || found.late_height_at) {
        GByteArray *mended = copy_with_ending(bytes, found.size, "\xff\xd9", 2);
        if (found.late_height_at)
            memcpy(mended->data + found.height_at, bytes + found.late_height_at, 2);
        replace_bytes(still, g_byte_array_free_to_bytes(mended));
    }
    return !found.is_unusual || decode_deep_jpeg(still, found.frame_at, error);
}

/* If more than its last chunk is missing, libpng still finds out. */
static void prepare_png(struct still *still, int fd) {
    size_t size = 0, end_size = sizeof PNG_END - 1;
    const char *bytes = g_bytes_get_data(still->bytes, &size);
    if (size > end_size && memcmp(bytes + size - end_size, PNG_END, end_size) != 0)
        replace_bytes(still, g_byte_array_free_to_bytes(
                                 copy_with_ending(bytes, size, PNG_END, (guint)end_size)));
    still->colour = colour_tags_of_png(fd);
}

static bool prepare_tiff(struct still *still, int fd, GError **error) {
    g_autoptr(GArray) pages = tiff_list_pages(fd, G_MAXUINT);
    still->pages = (int)pages->len;
    if (still->page >= still->pages)
        return refuse(error, "it has no page %d", still->page + 1);
    still->page = g_array_index(pages, int, still->page);
    return true;
}

static void prepare_pdf(struct still *still) {
    size_t size = 0;
    const char *bytes = g_bytes_get_data(still->bytes, &size);
    const char *header = pdf_find_header(bytes, size);
    size_t skipped = header ? (size_t)(header - bytes) : 0;
    if (skipped > 0)
        replace_bytes(still, g_bytes_new_from_bytes(still->bytes, skipped, size - skipped));
    still->is_known_whole = true;
}

static void prepare_heif(struct still *still, struct heif_layout *layout) {
    size_t size = 0;
    uint8_t *bytes = (uint8_t *)g_bytes_get_data(still->bytes, &size);
    heif_simplify_references(bytes, size);
    *layout = heif_take_layout(bytes, size);
    still->orientation = layout->orientation;
    still->colour = layout->colour;
    replace_bytes(still, g_bytes_ref(still->bytes));
}

static bool prepare(struct still *still, int fd, struct heif_layout *layout, GError **error) {
    switch (still->format) {
    case FORMAT_JPEG:
        return prepare_jpeg(still, error);
    case FORMAT_TIFF:
        return prepare_tiff(still, fd, error);
    case FORMAT_BMP:
        still->is_known_whole = true;
        still->decoded = bmp_decode(still->bytes, error);
        return still->decoded != NULL;
    case FORMAT_JXL:
        if (jxl_is_cut_short(still->bytes))
            return refuse(error, SOURCE_CUT_SHORT);
        return true;
    case FORMAT_PNG:
        prepare_png(still, fd);
        return true;
    case FORMAT_PDF:
        prepare_pdf(still);
        return true;
    case FORMAT_HEIC:
    case FORMAT_AVIF:
        prepare_heif(still, layout);
        return true;
    default:
        if (!loaders[still->format].name)
            return refuse_as(error, ERROR_PASSING, "it changed while it was being read");
        return true;
    }
}

static bool trim_pdf(struct still *still, GError **error) {
    pdf_trim_finder *find = module_load("pdf", "pdf_trim_find", error);
    double margins[4], width = still->header->Xsize, height = still->header->Ysize;
    if (!find)
        return false;
    if (!find(g_bytes_get_data(still->bytes, NULL), g_bytes_get_size(still->bytes), still->page,
              margins))
        return true;
    still->crop.left = width * margins[0];
    still->crop.top = height * margins[1];
    still->crop.width = width * (1 - margins[0] - margins[2]);
    still->crop.height = height * (1 - margins[1] - margins[3]);
    return true;
}

static void crop_heif(struct still *still, const struct heif_layout *layout) {
    double width = still->header->Xsize, height = still->header->Ysize;
    if (layout->width < 1 || layout->height < 1)
        return;
    still->crop.width = MIN(round(layout->width), width);
    still->crop.height = MIN(round(layout->height), height);
    still->crop.left = floor(((width - still->crop.width) / 2) + layout->right);
    still->crop.top = floor(((height - still->crop.height) / 2) + layout->down);
}

/* How much taller than wide its pixels are. Only a fax is believed, at half or double. */
static double pixel_shape(const struct still *still) {
    const VipsImage *header = still->header;
    double shape = header->Yres > 0 ? header->Xres / header->Yres : 1;
    bool is_fax =
        still->format == FORMAT_TIFF && header->Bands == 1 && fabs(fabs(log2(shape)) - 1) < 0.2;
    return is_fax ? shape : 1;
}

static bool measure(struct still *still, const struct heif_layout *layout, GError **error) {
    VipsImage *header = still->header;
    bool is_pdf = still->format == FORMAT_PDF;
    if (is_pdf ? !trim_pdf(still, error) : !source_check_size(header->Xsize, header->Ysize, error))
        return false;
    if (is_pdf)
        still->pages = vips_image_get_n_pages(header);
    crop_heif(still, layout);
    double width = still->crop.width > 0 ? still->crop.width : header->Xsize;
    double height =
        still->crop.width > 0 ? still->crop.height : round(header->Ysize * pixel_shape(still));
    bool is_sideways =
        still->orientation ? still->orientation >= 5 : vips_image_get_orientation_swap(header);
    still->width = is_sideways ? height : width;
    still->height = is_sideways ? width : height;
    return true;
}

/* Without FFmpeg, it is shown as if it had no tag. */
static bool read_stream_colour(struct still *still, const struct heif_stream *stream,
                               GError **error) {
    if (!stream->setup || still->colour.primaries != 0 ||
        vips_image_get_typeof(still->header, VIPS_META_ICC_NAME))
        return true;
    g_autoptr(GError) absence = NULL;
    heif_colour_reader *read_tags = module_load("video", "heif_colour_read", &absence);
    if (read_tags)
        read_tags(stream, &still->colour);
    if (error_kind_of(absence) != ERROR_LASTING)
        return refuse_as(error, ERROR_PASSING, "%s", absence->message);
    return true;
}

static bool map_file(struct still *still, int fd, GError **error) {
    if (!file_format_detect(fd, &still->format))
        return refuse_as(error, error_kind_of_errno(errno), "%s", g_strerror(errno));
    if (still->format == FORMAT_ANIMATED_PNG || still->format == FORMAT_ANIMATED_AVIF)
        still->format = still->format == FORMAT_ANIMATED_PNG ? FORMAT_PNG : FORMAT_AVIF;
    /* What is written to the mapping stays in this process. */
    g_autoptr(GError) failure = NULL;
    g_autoptr(GMappedFile) file = g_mapped_file_new_from_fd(fd, is_heif(still), &failure);
    if (!file)
        return refuse_as(error, ERROR_PASSING, "%s", failure->message);
    still->bytes = g_mapped_file_get_bytes(file);
    return true;
}

bool still_init(struct still *still, int fd, int page, GError **error) {
    *still = (struct still){.pages = 1, .page = page};
    struct heif_layout layout = {0};
    if (!start_vips())
        return still_refuse(still, error);
    vips_error_clear();
    if (!map_file(still, fd, error) || !prepare(still, fd, &layout, error))
        return false;
    /* By descriptor, since libvips reads a name such as "menu.jpg[2]" as options. */
    if (!still->input)
        still->input = vips_source_new_from_descriptor(fd);
    still->header = still->input ? run_loader(still, 1) : NULL;
    if (!still->header)
        return still_refuse(still, error);
    return measure(still, &layout, error) && read_stream_colour(still, &layout.stream, error);
}

void still_finish(struct still *still) {
    g_clear_object(&still->loaded);
    g_clear_object(&still->header);
    g_clear_object(&still->decoded);
    g_clear_object(&still->input);
    g_clear_pointer(&still->bytes, g_bytes_unref);
}
