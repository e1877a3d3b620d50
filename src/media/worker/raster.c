#include "media/worker/raster.h"

#include "media/worker/animation.h"
#include "media/worker/heif_depth.h"
#include "media/worker/jpeg_structure.h"
#include "media/worker/still_colour.h"
#include "parse/photo.h"

#include <math.h>

struct raster {
    struct source source;
    struct still still;
    bool is_data, is_layered;
    struct animation *animation;
    GMappedFile *heif; /* with its depth map turned as its picture is seen */
    GBytes *exif, *iptc, *xmp;
};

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

static int shrink_softly(VipsImage *stored, struct scaling scaling, VipsImage **out) {
    bool is_sideways = vips_image_get_orientation_swap(stored);
    double width = is_sideways ? scaling.height : scaling.width;
    double height = is_sideways ? scaling.width : scaling.height;
    g_autoptr(Vips) small = NULL;
    if (vips_resize(stored, &small, width / stored->Xsize, "vscale", height / stored->Ysize,
                    "kernel", VIPS_KERNEL_LINEAR, NULL))
        return -1;
    /* Turning it reads it out of order. */
    g_autoptr(Vips) held = vips_image_copy_memory(small);
    return held ? vips_autorot(held, out, NULL) : -1;
}

static int make_thumbnail(const struct raster *raster, VipsImage *image, struct scaling scaling,
                          VipsImage **out) {
    /* Asking for sRGB spoils a picture that has no profile. One that is unusable counts as sRGB. */
    bool converts = !raster->is_data && vips_image_get_typeof(image, VIPS_META_ICC_NAME);
    bool is_rgb =
        image->Type == VIPS_INTERPRETATION_sRGB || image->Type == VIPS_INTERPRETATION_RGB16;
    return vips_thumbnail_image(image, out, scaling.width, "height", scaling.height, "size",
                                VIPS_SIZE_FORCE, converts ? "export_profile" : NULL, "srgb",
                                is_rgb ? "import_profile" : NULL, "srgb", NULL);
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

static bool scales_softly(const struct raster *raster) {
    return raster->is_layered && raster->is_data && raster->source.opaque;
}

static int scale(const struct raster *raster, VipsImage *image, struct scaling scaling,
                 VipsImage **out) {
    const struct source *source = &raster->source;
    if (!raster->is_layered)
        return make_thumbnail(raster, image, scaling, out);
    struct scaling own = {.width = MIN(scaling.width, (int)source->width),
                          .height = MIN(scaling.height, (int)source->height)};
    g_autoptr(Vips) small = NULL;
    bool is_soft = scales_softly(raster);
    if (is_soft ? shrink_softly(image, own, &small) : make_thumbnail(raster, image, own, &small))
        return -1;
    if (own.width < scaling.width || own.height < scaling.height)
        return enlarge(small, scaling, is_soft ? "bilinear" : "bicubic", out);
    *out = g_steal_pointer(&small);
    return 0;
}

/* The current frame, at no less than the size that is wanted, if it has that. */
static VipsImage *load(struct raster *raster, struct scaling scaling) {
    struct still *still = &raster->still;
    double shrink = MIN(still->width / scaling.width, still->height / scaling.height);
    bool is_cmyk = still->header->Type == VIPS_INTERPRETATION_CMYK;
    g_autoptr(Vips) image = raster->animation
                                ? animation_frame(raster->animation)
                                : still_load(still, is_cmyk || scales_softly(raster) ? 1 : shrink);
    if (!image || (raster->is_data && !is_cmyk))
        return g_steal_pointer(&image);
    return still_colour_prepare(still, image, shrink);
}

static bool go_to(struct source *source, usec time, bool hurry, GError **error) {
    animation_go_to(((struct raster *)source)->animation, time);
    return true;
}

static bool draw(struct source *source, struct scaling scaling, struct image *out, GError **error) {
    struct raster *raster = (struct raster *)source;
    vips_error_clear();
    g_autoptr(Vips) image = load(raster, scaling);
    g_autoptr(Vips) owner = vips_image_new();
    VipsImage **steps = (VipsImage **)vips_object_local_array(VIPS_OBJECT(owner), 4);
    struct rect crop = scaling.crop;
    /* Embedding crops, and makes up for a side that the thumbnail rounded down. */
    if (!image || scale(raster, image, scaling, &steps[0]) ||
        vips_embed(steps[0], &steps[1], -crop.x, -crop.y, crop.width, crop.height, "extend",
                   VIPS_EXTEND_COPY, NULL) ||
        vips_colourspace(steps[1], &steps[2], VIPS_INTERPRETATION_sRGB, NULL) ||
        vips_cast_uchar(steps[2], &steps[3], NULL))
        return still_refuse(&raster->still, error);
    if (steps[3]->Bands < 3)
        return refuse(error, "its colour space is not supported");
    if (vips_sink_disc(steps[3], store_rows, out) != 0 || !still_read_to_end(&raster->still))
        return still_refuse(&raster->still, error);
    return true;
}

static bool read_depth(struct source *source, struct grid *depth) {
    const struct raster *raster = (struct raster *)source;
    return raster->heif && heif_depth_read(raster->heif, source->width / source->height, depth);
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
    still_finish(&raster->still);
    g_clear_pointer(&raster->heif, g_mapped_file_unref);
    g_clear_pointer(&raster->exif, g_bytes_unref);
    g_clear_pointer(&raster->iptc, g_bytes_unref);
    g_clear_pointer(&raster->xmp, g_bytes_unref);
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

static void read_header(struct raster *raster, const struct source_request *request) {
    struct source *source = &raster->source;
    const struct still *still = &raster->still;
    VipsImage *header = still->header;
    source->width = still->width;
    source->height = still->height;
    source->pages = still->pages;
    source->opaque = !vips_image_hasalpha(header);
    source->is_raster = still->format != FORMAT_PDF;
    source->is_from_camera = vips_image_get_typeof(header, "exif-ifd2-ExposureTime") != 0;
    /* A TIFF's own tags are its EXIF, and libvips leaves them out. */
    raster->exif = still->format == FORMAT_TIFF ? g_bytes_ref(still->bytes)
                                                : copy_metadata(header, VIPS_META_EXIF_NAME);
    raster->iptc = copy_metadata(header, VIPS_META_IPTC_NAME);
    raster->xmp = copy_xmp(header);
    raster->animation = animation_create(source, still);
    raster->is_data = request->is_data;
    raster->is_layered = request->is_layered && source->is_raster && !raster->animation;
}

struct source *raster_open(int fd, const struct source_request *request, GError **error) {
    static const struct source_kind kind = {.draw = draw,
                                            .go_to = go_to,
                                            .read_depth = read_depth,
                                            .find_interest = find_interest,
                                            .read_photo = read_photo,
                                            .finish = finish};
    struct raster *raster = g_new(struct raster, 1);
    *raster = (struct raster){.source.kind = &kind};
    if (!still_init(&raster->still, fd, request->page, error)) {
        source_destroy(&raster->source);
        return NULL;
    }
    read_header(raster, request);
    if (raster->still.format == FORMAT_JPEG && !raster->still.decoded &&
        request->context->warnings && jpeg_is_stream(raster->still.bytes))
        source_warn(request->context, "a bare Motion JPEG stream, of which only the first frame is "
                                      "shown; convert it to an MP4 video");
    if (raster->still.format == FORMAT_HEIC || raster->still.format == FORMAT_AVIF)
        raster->heif = g_mapped_file_new_from_fd(fd, TRUE, NULL);
    return &raster->source;
}
