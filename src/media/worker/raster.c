#include "media/worker/raster.h"

#include "media/worker/animation.h"
#include "media/worker/heif_depth.h"
#include "parse/photo.h"

#include <fcntl.h>
#include <math.h>
#include <string.h>
#include <unistd.h>

#define MAX_THREADS 2
/* No encoder pads with this many. */
#define SUSPECT_ZEROS 4096

struct raster {
    struct source source;
    GMappedFile *file;
    VipsSource *input;
    char *options;
    bool converts_colour, is_rgb, is_cmyk, inverts_ink, is_data, is_layered, is_heif;
    struct animation *animation;
    GBytes *exif, *iptc, *xmp;
};

/* Only these are tried, since the others that libvips has are not fit for untrusted files. */
static const char *const loaders[] = {
    "VipsForeignLoadJpeg", "VipsForeignLoadPng",  "VipsForeignLoadWebp", "VipsForeignLoadNsgif",
    "VipsForeignLoadTiff", "VipsForeignLoadHeif", "VipsForeignLoadPdf"};

static bool start_vips(void) {
    static bool started;
    if (started || VIPS_INIT("swelter") != 0)
        return started;
    vips_cache_set_max(0);
    vips_concurrency_set(MIN(MAX_THREADS, (int)g_get_num_processors()));
    vips_operation_block_set("VipsForeignLoad", TRUE);
    for (size_t i = 0; i < G_N_ELEMENTS(loaders); i++)
        vips_operation_block_set(loaders[i], FALSE);
    return started = true;
}

static bool is_allowed(const char *loader) {
    bool allowed = false;
    for (size_t i = 0; i < G_N_ELEMENTS(loaders); i++)
        allowed = allowed || g_str_has_prefix(loader, loaders[i]);
    return allowed;
}

/* Turns libvips's last error into `error`, and returns false. */
static bool raster_failed(GError **error) {
    const char *text = vips_error_buffer();
    g_set_error(error, SWELTER_ERROR, 0, "damaged, incomplete or of an unsupported kind (%.*s)",
                (int)MIN(strcspn(text, "\n"), 200), text);
    vips_error_clear();
    return false;
}

static uint32_t premultiplied(const uint8_t *rgba, int bands) {
    uint32_t alpha = bands > 3 ? rgba[3] : 255;
    if (alpha == 255)
        return 0xff000000 | (uint32_t)(rgba[0] << 16 | rgba[1] << 8 | rgba[2]);
    return alpha << 24 | ((rgba[0] * alpha) + 127) / 255 << 16 |
           ((rgba[1] * alpha) + 127) / 255 << 8 | ((rgba[2] * alpha) + 127) / 255;
}

static int store_rows(VipsRegion *region, VipsRect *area, void *out) {
    int bands = region->im->Bands;
    for (int y = area->top; y < area->top + area->height; y++) {
        const uint8_t *from = VIPS_REGION_ADDR(region, 0, y);
        uint32_t *to = (void *)image_at(out, 0, y);
        for (int x = 0; x < area->width; x++)
            to[x] = premultiplied(from + (x * bands), bands);
    }
    return 0;
}

static int shrink_softly(struct raster *raster, struct scaling scaling, VipsImage **out) {
    g_autoptr(Vips) stored = vips_image_new_from_source(raster->input, raster->options, NULL);
    g_autoptr(Vips) upright = NULL;
    return !stored || vips_autorot(stored, &upright, NULL) ||
           vips_resize(upright, out, (double)scaling.width / upright->Xsize, "vscale",
                       (double)scaling.height / upright->Ysize, "kernel", VIPS_KERNEL_LINEAR, NULL);
}

static int make_thumbnail(struct raster *raster, VipsImage *frame, struct scaling scaling,
                          VipsImage **out) {
    /* Asking for sRGB spoils a picture that has no profile. One that is unusable counts as sRGB. */
    const char *export = raster->converts_colour ? "export_profile" : NULL;
    const char *import = raster->is_rgb ? "import_profile" : NULL;
    if (frame)
        return vips_thumbnail_image(frame, out, scaling.width, "height", scaling.height, "size",
                                    VIPS_SIZE_FORCE, NULL);
    return vips_thumbnail_source(raster->input, out, scaling.width, "height", scaling.height,
                                 "size", VIPS_SIZE_FORCE, "option_string", raster->options, export,
                                 "srgb", import, "srgb", NULL);
}

/* libvips's own enlarging moves the picture by half a pixel. */
static int enlarge(VipsImage *small, struct scaling scaling, const char *method, VipsImage **out) {
    VipsInterpolate *interpolate = vips_interpolate_new(method);
    VipsArrayInt *area = vips_array_int_newv(4, 0, 0, scaling.width, scaling.height);
    int failure = vips_affine(small, out, (double)scaling.width / small->Xsize, 0, 0,
                              (double)scaling.height / small->Ysize, "interpolate", interpolate,
                              "idx", 0.5, "idy", 0.5, "odx", -0.5, "ody", -0.5, "oarea", area,
                              "extend", VIPS_EXTEND_COPY, NULL);
    vips_area_unref(VIPS_AREA(area));
    g_object_unref(interpolate);
    return failure;
}

static int scale(struct raster *raster, VipsImage *frame, struct scaling scaling, VipsImage **out) {
    const struct source *source = &raster->source;
    if (!raster->is_layered || frame)
        return make_thumbnail(raster, frame, scaling, out);
    struct scaling own = {.width = MIN(scaling.width, (int)source->width),
                          .height = MIN(scaling.height, (int)source->height)};
    g_autoptr(Vips) small = NULL;
    bool is_soft = raster->is_data && source->opaque;
    if (is_soft ? shrink_softly(raster, own, &small) : make_thumbnail(raster, NULL, own, &small))
        return -1;
    if (own.width < scaling.width || own.height < scaling.height)
        return enlarge(small, scaling, is_soft ? "bilinear" : "bicubic", out);
    *out = g_steal_pointer(&small);
    return 0;
}

/* libvips takes every CMYK JPEG to be stored inverted, as Photoshop and libjpeg do it. Those from
 * PostScript's and PDF's encoder are not, and have version 101 of Adobe's marker instead of 100. */
static bool stores_plain_ink(GMappedFile *file) {
    static const char marker[] = "\xff\xee\0\016Adobe\0\x65\0\0\0\0\0";
    return memmem(g_mapped_file_get_contents(file), g_mapped_file_get_length(file), marker,
                  sizeof marker - 1);
}

/* The thumbnail call has no black point compensation, and so shows the blackest ink as grey. */
static VipsImage *cmyk_to_rgb(struct raster *raster, struct scaling scaling, GError **error) {
    const struct source *source = &raster->source;
    double shrink =
        MAX(1, floor(MIN(source->width / scaling.width, source->height / scaling.height) / 2));
    g_autoptr(Vips) ink = vips_image_new_from_source(raster->input, raster->options, "access",
                                                     VIPS_ACCESS_SEQUENTIAL, NULL);
    g_autoptr(Vips) smaller = NULL;
    g_autoptr(Vips) mended = NULL;
    VipsImage *light = NULL;
    if (!ink || vips_shrink(ink, &smaller, shrink, shrink, NULL) ||
        (raster->inverts_ink && vips_invert(smaller, &mended, NULL)) ||
        vips_icc_transform(mended ? mended : smaller, &light, "srgb", "input_profile", "cmyk",
                           "embedded", TRUE, "black_point_compensation", TRUE, NULL))
        raster_failed(error);
    return light;
}

static VipsImage *current_frame(struct raster *raster, GError **error) {
    VipsImage *frame = animation_frame(raster->animation);
    if (!frame)
        raster_failed(error);
    return frame;
}

static bool go_to(struct source *source, usec time, bool hurry, GError **error) {
    animation_go_to(((struct raster *)source)->animation, time);
    return true;
}

static bool draw(struct source *source, struct scaling scaling, struct image *out, GError **error) {
    struct raster *raster = (struct raster *)source;
    g_autoptr(Vips) frame = raster->animation ? current_frame(raster, error)
                            : raster->is_cmyk ? cmyk_to_rgb(raster, scaling, error)
                                              : NULL;
    if ((raster->animation || raster->is_cmyk) && !frame)
        return false;
    g_autoptr(Vips) owner = vips_image_new();
    VipsImage **steps = (VipsImage **)vips_object_local_array(VIPS_OBJECT(owner), 4);
    struct rect crop = scaling.crop;
    /* Embedding crops, and makes up for a side that the thumbnail rounded down. */
    if (scale(raster, frame, scaling, &steps[0]) ||
        vips_embed(steps[0], &steps[1], -crop.x, -crop.y, crop.width, crop.height, "extend",
                   VIPS_EXTEND_COPY, NULL) ||
        vips_colourspace(steps[1], &steps[2], VIPS_INTERPRETATION_sRGB, NULL) ||
        vips_cast_uchar(steps[2], &steps[3], NULL))
        return raster_failed(error);
    if (steps[3]->Bands < 3)
        return refuse(error, "its colour space is not supported");
    if (vips_sink_disc(steps[3], store_rows, out) != 0)
        return raster_failed(error);
    return true;
}

static bool read_depth(struct source *source, struct grid *depth) {
    const struct raster *raster = (struct raster *)source;
    return raster->is_heif && heif_depth_read(raster->file, source->width / source->height, depth);
}

static void read_photo(struct source *source, struct photo *photo) {
    const struct raster *raster = (struct raster *)source;
    photo_parse(raster->exif, raster->iptc, raster->xmp, photo);
}

/* libvips looks for skin, strong colours and detail. */
static void find_interest(const struct image *thumbnail, const double shares[2],
                          struct point *middle) {
    int width = thumbnail->width, height = thumbnail->height;
    uint8_t *rgb = g_new0(uint8_t, (size_t)3 * width * height);
    for (int i = 0; i < width * height * 3; i++)
        rgb[i] = image_at(thumbnail, i / 3 % width, i / 3 / width)[2 - (i % 3)];
    g_autoptr(Vips) bytes = vips_image_new_from_memory_copy(rgb, (size_t)width * height * 3, width,
                                                            height, 3, VIPS_FORMAT_UCHAR);
    g_free(rgb);
    g_autoptr(Vips) picture = NULL;
    g_autoptr(Vips) part = NULL;
    if (!bytes || vips_copy(bytes, &picture, "interpretation", VIPS_INTERPRETATION_sRGB, NULL) ||
        vips_smartcrop(picture, &part, CLAMP((int)lround(width * shares[0]), 1, width),
                       CLAMP((int)lround(height * shares[1]), 1, height), NULL)) {
        vips_error_clear();
        return;
    }
    *middle = (struct point){((part->Xsize / 2.0) - part->Xoffset) / width,
                             ((part->Ysize / 2.0) - part->Yoffset) / height};
}

static void finish(struct source *source) {
    struct raster *raster = (struct raster *)source;
    animation_destroy(raster->animation);
    g_clear_object(&raster->input);
    g_clear_pointer(&raster->file, g_mapped_file_unref);
    g_clear_pointer(&raster->exif, g_bytes_unref);
    g_clear_pointer(&raster->iptc, g_bytes_unref);
    g_clear_pointer(&raster->xmp, g_bytes_unref);
    g_free(raster->options);
}

/* A copy over a network share first makes the whole file, of zeros, which decode without a fault.
 */
static bool ends_unwritten(GMappedFile *file) {
    const uint8_t *bytes = (const uint8_t *)g_mapped_file_get_contents(file);
    size_t size = g_mapped_file_get_length(file);
    size_t end = size;
    while (end > 2 && bytes[end - 1] == 0)
        end--;
    return size - end >= SUSPECT_ZEROS && !(bytes[end - 2] == 0xff && bytes[end - 1] == 0xd9);
}

static GBytes *copy_metadata(VipsImage *header, const char *name) {
    const void *data = NULL;
    size_t size = 0;
    if (vips_image_get_typeof(header, name) != VIPS_TYPE_BLOB ||
        vips_image_get_blob(header, name, &data, &size) != 0 || size > PHOTO_MAX_METADATA)
        return NULL;
    return g_bytes_new(data, size);
}

/* libvips names a HEIC's XMP only by its number if it starts with <?xpacket. */
static GBytes *copy_xmp(VipsImage *header) {
    static const char *const names[] = {VIPS_META_XMP_NAME, "heif-mime-0", "heif-mime-1",
                                        "heif-mime-2"};
    GBytes *xmp = NULL;
    for (size_t i = 0; i < G_N_ELEMENTS(names) && !xmp; i++)
        xmp = copy_metadata(header, names[i]);
    return xmp;
}

static bool read_header(struct raster *raster, const struct source_request *request,
                        GError **error) {
    struct source *source = &raster->source;
    const char *loader = vips_foreign_find_load_source(raster->input);
    vips_error_clear();
    if (!loader || !is_allowed(loader))
        return refuse(error,
                      "not a JPEG, PNG, WebP, GIF, TIFF, HEIC, AVIF, SVG or PDF, nor a video");
    if (strstr(loader, "Jpeg") && ends_unwritten(raster->file))
        return refuse(error, "incomplete: its end has not been written");
    bool is_pdf = strstr(loader, "Pdf");
    raster->options =
        is_pdf ? g_strdup_printf("page=%d", request->page)
               : g_strconcat("fail_on=truncated", strstr(loader, "Png") ? ",unlimited" : "", NULL);
    g_autoptr(Vips) header = vips_image_new_from_source(raster->input, raster->options, NULL);
    if (!header)
        return raster_failed(error);
    bool swapped = vips_image_get_orientation_swap(header);
    source->width = swapped ? header->Ysize : header->Xsize;
    source->height = swapped ? header->Xsize : header->Ysize;
    if (!is_pdf && source->width * source->height > SOURCE_MAX_PIXELS)
        return refuse(error, "%.0f by %.0f pixels is over the limit of 256 megapixels",
                      source->width, source->height);
    source->opaque = !vips_image_hasalpha(header);
    source->is_raster = !is_pdf;
    source->is_from_camera = vips_image_get_typeof(header, "exif-ifd2-ExposureTime") != 0;
    /* A TIFF's own tags are its EXIF, and libvips leaves them out. */
    raster->exif = strstr(loader, "Tiff") ? g_mapped_file_get_bytes(raster->file)
                                          : copy_metadata(header, VIPS_META_EXIF_NAME);
    raster->iptc = copy_metadata(header, VIPS_META_IPTC_NAME);
    raster->xmp = copy_xmp(header);
    raster->is_data = request->is_data;
    raster->is_layered = request->is_layered && !is_pdf;
    raster->is_heif = strstr(loader, "Heif");
    source->pages = is_pdf ? vips_image_get_n_pages(header) : 1;
    raster->converts_colour =
        !request->is_data && vips_image_get_typeof(header, VIPS_META_ICC_NAME);
    raster->is_rgb =
        header->Type == VIPS_INTERPRETATION_sRGB || header->Type == VIPS_INTERPRETATION_RGB16;
    raster->is_cmyk = header->Type == VIPS_INTERPRETATION_CMYK;
    raster->inverts_ink =
        raster->is_cmyk && strstr(loader, "Jpeg") && stores_plain_ink(raster->file);
    struct animation_file file = {.bytes = raster->file,
                                  .input = raster->input,
                                  .options = raster->options,
                                  .is_webp = strstr(loader, "Webp") != NULL};
    if (file.is_webp || strstr(loader, "Nsgif"))
        raster->animation = animation_create(source, &file, header);
    return true;
}

struct source *raster_open(int fd, const struct source_request *request, GError **error) {
    static const struct source_kind kind = {.draw = draw,
                                            .go_to = go_to,
                                            .read_depth = read_depth,
                                            .find_interest = find_interest,
                                            .read_photo = read_photo,
                                            .finish = finish};
    /* By descriptor, since libvips reads a name such as "menu.jpg[2]" as options. */
    VipsSource *input = start_vips() ? vips_source_new_from_descriptor(fd) : NULL;
    if (!input) {
        raster_failed(error);
        return NULL;
    }
    struct raster *raster = g_new(struct raster, 1);
    *raster = (struct raster){.source.kind = &kind, .input = input};
    g_autoptr(GError) failure = NULL;
    raster->file = g_mapped_file_new_from_fd(fd, FALSE, &failure);
    if (!raster->file)
        g_set_error(error, SWELTER_ERROR, ERROR_PASSING, "%s", failure->message);
    else if (read_header(raster, request, error))
        return &raster->source;
    source_destroy(&raster->source);
    return NULL;
}
