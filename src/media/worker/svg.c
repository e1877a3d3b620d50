#include "media/worker/svg.h"

#include "media/worker/canvas.h"

#include <gio/gunixinputstream.h>
#include <librsvg/rsvg.h>
#include <libxml/parser.h>
#include <string.h>
#include <unistd.h>

#define MAX_BYTES ((size_t)128 << 20)
#define CSS_DPI 96

struct svg {
    struct source source;
    RsvgHandle *handle;
};

static GBytes *read_document(int fd, GError **error) {
    g_autoptr(GInputStream) file = g_unix_input_stream_new(fd, FALSE);
    g_autoptr(GZlibDecompressor) gzip = g_zlib_decompressor_new(G_ZLIB_COMPRESSOR_FORMAT_GZIP);
    char first = 0;
    bool compressed = pread(fd, &first, 1, 0) == 1 && first == 0x1f;
    g_autoptr(GInputStream) stream =
        compressed ? g_converter_input_stream_new(file, G_CONVERTER(gzip)) : g_object_ref(file);
    g_autoptr(GByteArray) text = g_byte_array_new();
    guint8 chunk[65536];
    gssize size = 0;
    while (text->len <= MAX_BYTES &&
           (size = g_input_stream_read(stream, chunk, sizeof chunk, NULL, error)) > 0)
        g_byte_array_append(text, chunk, (guint)size);
    if (text->len > MAX_BYTES)
        g_set_error(error, SWELTER_ERROR, 0, "an SVG may be at most 128 MiB");
    return size == 0 ? g_byte_array_free_to_bytes(g_steal_pointer(&text)) : NULL;
}

static xmlDoc *parse(GBytes *text, GError **error) {
    xmlDoc *document =
        xmlReadMemory(g_bytes_get_data(text, NULL), (int)g_bytes_get_size(text), NULL, NULL,
                      XML_PARSE_NONET | XML_PARSE_HUGE | XML_PARSE_NOERROR | XML_PARSE_NOWARNING);
    const xmlError *fault = xmlGetLastError();
    if (!document) {
        g_autofree char *message = g_strdup(fault && fault->message ? fault->message : "");
        g_set_error(error, SWELTER_ERROR, 0, "not a whole SVG; line %d: %s",
                    fault ? fault->line : 1, g_strstrip(message));
    } else if (!svg_is(xmlDocGetRootElement(document), "svg")) {
        g_set_error(error, SWELTER_ERROR, 0, "a web page or other XML, not an SVG");
        g_clear_pointer(&document, xmlFreeDoc);
    }
    return document;
}

/* Values go in as text nodes, so libxml2 escapes them and none can become markup. */
static GBytes *prepare(struct svg *svg, int fd, const struct source_request *request,
                       GError **error) {
    g_autoptr(GBytes) text = read_document(fd, error);
    xmlDoc *document = text ? parse(text, error) : NULL;
    if (!document)
        return NULL;
    svg->source.live_text =
        svg_fill_text(xmlDocGetRootElement(document), &request->context->values);
    if (request->context->warnings)
        svg_check(xmlDocGetRootElement(document), request);
    xmlChar *filled = NULL;
    int size = 0;
    xmlDocDumpMemoryEnc(document, &filled, &size, "UTF-8");
    xmlFreeDoc(document);
    return g_bytes_new_with_free_func(filled, (size_t)size, xmlFree, filled);
}

static bool measure(struct svg *svg, GError **error) {
    struct source *source = &svg->source;
    gboolean has_box = FALSE;
    RsvgRectangle box = {0};
    rsvg_handle_set_dpi(svg->handle, CSS_DPI);
    if (!rsvg_handle_get_intrinsic_size_in_pixels(svg->handle, &source->width, &source->height)) {
        rsvg_handle_get_intrinsic_dimensions(svg->handle, NULL, NULL, NULL, NULL, &has_box, &box);
        source->width = has_box ? box.width : 1920;
        source->height = has_box ? box.height : 1080;
    }
    return (source->width > 0 && source->height > 0) ||
           refuse(error, "the SVG's width or height is 0");
}

static bool draw(struct source *source, struct scaling scaling, struct image *out, GError **error) {
    g_autoptr(cairo_t) cairo = canvas_cairo(out, scaling.crop.x, scaling.crop.y);
    cairo_scale(cairo, scaling.width / source->width, scaling.height / source->height);
    RsvgRectangle viewport = {0, 0, source->width, source->height};
    if (cairo_status(cairo))
        return refuse(error, "cannot draw it at this size: %s",
                      cairo_status_to_string(cairo_status(cairo)));
    return rsvg_handle_render_document(((struct svg *)source)->handle, cairo, &viewport, error);
}

static void finish(struct source *source) {
    g_clear_object(&((struct svg *)source)->handle);
}

struct source *svg_open(int fd, const struct source_request *request, GError **error) {
    static const struct source_kind kind = {draw, NULL, finish};
    struct svg *svg = g_new0(struct svg, 1);
    g_autoptr(Source) source = &svg->source;
    source->kind = &kind;
    g_autoptr(GBytes) text = prepare(svg, fd, request, error);
    if (!text)
        return NULL;
    g_autoptr(GInputStream) stream = g_memory_input_stream_new_from_bytes(text);
    g_autoptr(GFile) base = g_file_new_for_path(request->path);
    svg->handle =
        rsvg_handle_new_from_stream_sync(stream, base, RSVG_HANDLE_FLAG_UNLIMITED, NULL, error);
    return svg->handle && measure(svg, error) ? g_steal_pointer(&source) : NULL;
}
