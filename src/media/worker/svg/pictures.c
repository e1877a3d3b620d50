#include "media/worker/svg/pictures.h"

#include "base/file_format.h"
#include "media/worker/canvas.h"
#include "media/worker/module.h"
#include "media/worker/svg/css.h"
#include "media/worker/svg/document.h"
#include "media/worker/svg/links.h"
#include "media/worker/svg/survey.h"
#include "media/worker/svg/tree.h"

#include <errno.h>
#include <gio/gio.h>
#include <math.h>
#include <png.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

/* Enough for a JPEG's EXIF and the start of its colour profile. */
#define HEAD_BYTES ((size_t)72 << 10)
#define MAX_BYTES ((size_t)256 << 20)
/* Those of a 4K screen. The PNG is held in memory several times over. */
#define MAX_PIXELS (3840.0 * 2160)
#define PROBE_PIXELS 64.0

#define FIND(bytes, size, literal) memmem(bytes, size, literal, sizeof(literal) - 1)

static bool names_srgb(const char *profile, size_t size) {
    return FIND(profile, size, "sRGB") || FIND(profile, size, "s\0R\0G\0B");
}

static bool jpeg_is_plain(const char *head, size_t size) {
    const char *big = FIND(head, size - 2, "\x01\x12\0\3\0\0\0\1");
    const char *little = FIND(head, size - 2, "\x12\x01\3\0\1\0\0\0");
    const char *profile = FIND(head, size, "ICC_PROFILE");
    return !(big && big[9] > 1) && !(little && little[8] > 1) &&
           (!profile || names_srgb(profile, size - (size_t)(profile - head)));
}

static bool png_is_plain(const char *head, size_t size) {
    const char *pixels = FIND(head, size, "IDAT"), *end = pixels ? pixels : head + size;
    const char *chunk = FIND(head, (size_t)(end - head), "iCCP");
    const char *name_end = chunk ? memchr(chunk, 0, (size_t)(end - chunk)) : NULL;
    if (!name_end || end - name_end < 3)
        return true;
    g_autoptr(GZlibDecompressor) zlib = g_zlib_decompressor_new(G_ZLIB_COMPRESSOR_FORMAT_ZLIB);
    char profile[4096];
    gsize taken = 0, made = 0;
    g_converter_convert(G_CONVERTER(zlib), name_end + 2, (gsize)(end - name_end - 2), profile,
                        sizeof profile, G_CONVERTER_NO_FLAGS, &taken, &made, NULL);
    return names_srgb(profile, made);
}

/* The type under which every librsvg draws it as a browser does, or NULL. It applies neither an
 * orientation nor a colour profile. */
static const char *plain_type(GBytes *bytes) {
    size_t size = 0;
    const char *head = g_bytes_get_data(bytes, &size);
    size = MIN(size, HEAD_BYTES);
    if (size < 16)
        return NULL;
    if (memcmp(head, "\x89PNG", 4) == 0)
        return png_is_plain(head, size) ? "image/png" : NULL;
    if (memcmp(head, "\xff\xd8\xff", 3) == 0)
        return jpeg_is_plain(head, size) ? "image/jpeg" : NULL;
    g_autofree char *start = g_strndup(head, MIN(size, 256));
    if (g_str_has_prefix(start, "\x1f\x8b") ||
        start[strspn(start, "\xef\xbb\xbf" CSS_SPACE)] == '<')
        return "image/svg+xml";
    return NULL;
}

static bool is_labelled(const char *link, const char *type) {
    if (svg_link_is_data(link))
        return g_str_has_prefix(link, "data:") && g_str_has_prefix(link + strlen("data:"), type);
    const char *dot = strrchr(link, '.');
    g_autofree char *ending = g_ascii_strdown(dot ? dot + 1 : "", -1);
    return svg_word_in(ending, strstr(type, "png")    ? "png"
                               : strstr(type, "jpeg") ? "jpg jpeg"
                                                      : "svg svgz");
}

static void embed(xmlNode *node, const char *type, const void *bytes, size_t size) {
    g_autofree char *text = g_base64_encode(bytes, size);
    g_autofree char *link = g_strconcat("data:", type, ";base64,", text, NULL);
    svg_set_link(node, link);
}

static bool embed_pixels(xmlNode *node, const struct image *image, GError **error) {
    png_image png = {.version = PNG_IMAGE_VERSION,
                     .width = (png_uint_32)image->width,
                     .height = (png_uint_32)image->height,
                     .format = PNG_FORMAT_RGBA,
                     .flags = PNG_IMAGE_FLAG_FAST};
    g_autofree uint8_t *rgba = g_malloc((size_t)4 * png.width * png.height);
    uint8_t *to = rgba;
    for (int y = 0; y < image->height; y++) {
        const uint8_t *from = image_at(image, 0, y);
        for (int x = 0; x < image->width; x++, from += 4, to += 4) {
            int alpha = to[3] = from[3];
            for (int i = 0; i < 3; i++)
                to[i] =
                    (uint8_t)(alpha % 255 == 0 ? from[2 - i] : MIN(255, from[2 - i] * 255 / alpha));
        }
    }
    png_alloc_size_t size = PNG_IMAGE_PNG_SIZE_MAX(png);
    g_autofree uint8_t *bytes = g_malloc(size);
    if (!png_image_write_to_memory(&png, bytes, &size, 0, rgba, 0, NULL))
        return refuse(error, "%s", png.message);
    embed(node, "image/png", bytes, size);
    return true;
}

/* librsvg takes a missing side from the picture as it is, and not in proportion to the other. */
static void complete_size(xmlNode *node, const struct source *source) {
    const char *sides[] = {svg_get(node, "width"), svg_get(node, "height")};
    bool has_width = sides[0] && !g_str_equal(sides[0], "auto");
    bool has_height = sides[1] && !g_str_equal(sides[1], "auto");
    double scale = has_width    ? css_length(sides[0], NAN, NAN) / source->width
                   : has_height ? css_length(sides[1], NAN, NAN) / source->height
                                : 1;
    if (!svg_is(node, "image") || isnan(scale))
        return;
    if (!has_width)
        svg_set_number(node, "width", source->width * scale);
    if (!has_height)
        svg_set_number(node, "height", source->height * scale);
}

static bool is_animated(enum file_format format) {
    return format == FORMAT_ANIMATED_PNG || format == FORMAT_ANIMATED_AVIF;
}

static struct source *open_bytes(GBytes *bytes, const struct source_request *request,
                                 GError **error) {
    source_opener *opener = module_load("raster", "raster_open", error);
    if (!opener)
        return NULL;
    size_t size = 0;
    const void *data = g_bytes_get_data(bytes, &size);
    int fd = memfd_create("swelter-picture", MFD_CLOEXEC);
    struct source *source = NULL;
    enum file_format format = FORMAT_UNKNOWN;
    if (fd < 0 || write(fd, data, size) != (ssize_t)size || lseek(fd, 0, SEEK_SET) < 0 ||
        !file_format_detect(fd, &format))
        g_set_error(error, SWELTER_ERROR, ERROR_PASSING, "cannot hold a picture of the SVG: %s",
                    g_strerror(errno));
    else if (file_format_refusal(format) ||
             (file_type_of(format) != FILE_RASTER && !is_animated(format)))
        g_set_error(error, SWELTER_ERROR, ERROR_LASTING, "not a known kind of picture");
    else
        source = opener(fd,
                        &(struct source_request){.path = request->path,
                                                 .is_data = request->is_data,
                                                 .context = request->context},
                        error);
    if (fd >= 0)
        close(fd);
    if (source && (source->motion != MOTION_STILL || is_animated(format)))
        source_warn(request->context, "an animated picture inside an SVG shows its first frame "
                                      "only; play it as a slide of its own");
    return source;
}

static bool decode(xmlNode *node, GBytes *bytes, bool replace, const struct source_request *request,
                   GError **error) {
    g_autoptr(Source) source = open_bytes(bytes, request, error);
    if (!source)
        return false;
    double scale =
        MIN(1, sqrt((replace ? MAX_PIXELS : PROBE_PIXELS) / (source->width * source->height)));
    int width = MAX(1, (int)lround(source->width * scale));
    int height = MAX(1, (int)lround(source->height * scale));
    scoped_image image = {0};
    if (!canvas_create(&image, width, height, 4, 0, error) ||
        !source_draw(source, (struct scaling){width, height, {0, 0, width, height}}, 0, &image,
                     error))
        return false;
    if (replace)
        complete_size(node, source);
    return !replace || embed_pixels(node, &image, error);
}

/* An SVG that is placed as a picture goes to librsvg as it is. */
static bool is_plain_svg(const xmlNode *image, GBytes *bytes) {
    g_autoptr(xmlDoc) document = svg_parse(bytes, NULL);
    if (!document || svg_get(image, "preserveAspectRatio"))
        return false;
    xmlNode *root = xmlDocGetRootElement(document), *node = root;
    while (node && !svg_is_any(node, "image text filter"))
        node = svg_next_element(root, node);
    return !node && !svg_needs_styles(root);
}

static bool prepare(xmlNode *node, const struct source_request *request, bool tries_all,
                    bool *changed, GError **error) {
    const char *link = svg_link(node), *fault = NULL;
    g_autofree char *name = svg_link_is_data(link)
                                ? g_strdup("an embedded picture")
                                : g_strdup_printf("the linked picture \"%.200s\"", link);
    g_autoptr(GBytes) head = svg_link_read(link, request->path, HEAD_BYTES, &fault);
    const char *type = head ? plain_type(head) : NULL;
    bool is_svg = type && strstr(type, "svg");
    bool lacks_side = !svg_get(node, "width") != !svg_get(node, "height");
    bool replace = !type || (lacks_side && !is_svg);
    if (!replace && is_labelled(link, type) && !tries_all)
        return true;
    g_autoptr(GBytes) bytes = head ? svg_link_read(link, request->path, MAX_BYTES, &fault) : NULL;
    if (!bytes) {
        source_warn(request->context, "%s %s", name, fault);
        return true;
    }
    if (!replace && !is_labelled(link, type)) {
        embed(node, type, g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes));
        *changed = true;
    }
    if (is_svg && tries_all && !is_plain_svg(node, bytes))
        source_warn(request->context,
                    "%s is an SVG inside the SVG, and may be drawn wrongly; paste "
                    "its contents into the design, or place a PNG",
                    name);
    g_autoptr(GError) failure = NULL;
    if (is_svg || (!replace && !tries_all) || decode(node, bytes, replace, request, &failure)) {
        *changed = *changed || replace;
        return true;
    }
    if (error_kind_of(failure) != ERROR_LASTING) {
        g_propagate_error(error, g_steal_pointer(&failure));
        return false;
    }
    source_warn(request->context, "%s may be left out, so save it as PNG or JPEG; it is %s", name,
                failure ? failure->message : "damaged");
    return true;
}

bool svg_prepare_pictures(xmlNode *root, const struct source_request *request, bool tries_all,
                          bool *changed, GError **error) {
    for (xmlNode *node = root; node; node = svg_next_element(root, node)) {
        const char *link = svg_is(node, "image") || svg_is(node, "feImage") ? svg_link(node) : NULL;
        if (link && *link && *link != '#' && !prepare(node, request, tries_all, changed, error))
            return false;
    }
    return true;
}
