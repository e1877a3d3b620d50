#include "media/worker/svg.h"

#include "media/worker/canvas.h"
#include "media/worker/text.h"

#include <gio/gunixinputstream.h>
#include <librsvg/rsvg.h>
#include <libxml/parser.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define MAX_BYTES ((size_t)128 << 20)
#define CSS_DPI 96

struct svg {
    struct source source;
    RsvgHandle *handle;
};

static bool is_element(const xmlNode *node, const char *name) {
    return node && node->type == XML_ELEMENT_NODE && g_str_equal((const char *)node->name, name);
}

/* The node after `node` in document order, within `root`; NULL at the end. */
static xmlNode *next_node(const xmlNode *root, xmlNode *node, bool enter) {
    if (enter && node->type == XML_ELEMENT_NODE && node->children)
        return node->children;
    while (node != root && !node->next)
        node = node->parent;
    return node == root ? NULL : node->next;
}

static GPtrArray *pieces_of(xmlNode *text) {
    GPtrArray *pieces = g_ptr_array_new();
    for (xmlNode *node = text; node;
         node = next_node(text, node,
                          node == text || is_element(node, "tspan") || is_element(node, "a"))) {
        if ((node->type == XML_TEXT_NODE || node->type == XML_CDATA_SECTION_NODE) && node->content)
            g_ptr_array_add(pieces, node);
    }
    return pieces;
}

/* An editor splits a text wherever it was kerned or restyled, even inside a placeholder. That then
 * belongs to the piece in which it begins. Returns where a piece from `start` to `end` really ends.
 */
static size_t end_of_piece(const char *whole, size_t start, size_t end) {
    for (const char *at = strstr(whole + start, "${"); at && at < whole + end;
         at = strstr(at, "${")) {
        at = strchr(at, '}');
        if (!at)
            break;
        end = MAX(end, (size_t)(at + 1 - whole));
    }
    return MAX(start, end);
}

/* XML has no way to write these, even escaped. */
static char *without_controls(const char *text) {
    GString *clean = g_string_new(NULL);
    for (; *text; text = g_utf8_next_char(text)) {
        gunichar character = g_utf8_get_char(text);
        bool barred = character < ' ' || character == 0xfffe || character == 0xffff;
        g_string_append_unichar(clean, barred && character != '\n' ? ' ' : character);
    }
    return g_string_free(clean, FALSE);
}

static void fill_element(xmlNode *text, const struct placeholder_values *values, GString *live) {
    g_autoptr(GPtrArray) pieces = pieces_of(text);
    g_autoptr(GString) whole = g_string_new(NULL);
    for (guint i = 0; i < pieces->len; i++)
        g_string_append(whole, (const char *)((xmlNode *)pieces->pdata[i])->content);
    if (!strstr(whole->str, "${"))
        return;
    /* The brace closes any placeholder that was left open, which would swallow the next text's. */
    g_string_append_printf(live, "%s}\n", whole->str);
    size_t start = 0, written_end = 0;
    for (guint i = 0; i < pieces->len; i++) {
        xmlNode *piece = pieces->pdata[i];
        written_end += strlen((const char *)piece->content);
        size_t end = end_of_piece(whole->str, start, written_end);
        g_autofree char *own = g_strndup(whole->str + start, end - start);
        g_autofree char *expanded = placeholder_expand(own, values);
        g_autofree char *clean = without_controls(expanded);
        xmlNodeSetContent(piece, (const xmlChar *)clean);
        start = end;
    }
}

/* Fills in the placeholders. Returns the texts that had any, joined, or NULL. */
static char *fill_text(xmlNode *root, const struct placeholder_values *values) {
    GString *live = g_string_new(NULL);
    for (xmlNode *node = root; node; node = next_node(root, node, !is_element(node, "text"))) {
        if (is_element(node, "text"))
            fill_element(node, values, live);
    }
    return g_string_free(live, live->len == 0);
}

static const char *const lost_elements[][2] = {
    {"foreignObject", "HTML inside an SVG (foreignObject) is not drawn"},
    {"flowRoot", "flowed text (flowRoot) is not drawn; convert it to plain text"},
    {"textPath", "text on a path (textPath) is not drawn; convert it to outlines"},
    {"animate", "SVG animation is not played"},
    {"animateTransform", "SVG animation is not played"},
    {"animateMotion", "SVG animation is not played"},
    {"script", "scripts are not run"},
};

/* Matched against "name:value", for attributes and CSS alike. */
static const char *const lost_properties[][2] = {
    {"\\binline-size\\s*:\\s*[0-9.]*[1-9]", "inline-size is ignored, so the text does not wrap"},
    {"\\bshape-inside\\s*:\\s*url", "shape-inside is ignored, so the text does not wrap"},
    {"\\btextLength\\s*:", "textLength is ignored"},
#if !LIBRSVG_CHECK_VERSION(2, 60, 0)
    {"\\bdominant-baseline\\s*:\\s*+(?!auto|alphabetic)",
     "dominant-baseline is ignored, so the text sits on its baseline"},
#endif
};

static void check_style(const char *style, bool has_text, const struct load_context *context) {
    for (size_t i = 0; i < G_N_ELEMENTS(lost_properties); i++) {
        if (g_regex_match_simple(lost_properties[i][0], style, 0, 0))
            source_warn(context, "%s", lost_properties[i][1]);
    }
    g_auto(GStrv) parts =
        g_regex_split_simple("font-family\\s*:\\s*['\"]?([^,;}'\"]+)", style, 0, 0);
    for (guint i = 1; has_text && i < g_strv_length(parts); i += 2)
        font_check(g_strstrip(parts[i]), context);
}

static void check_link(const char *link, const struct source_request *request) {
    if (g_str_has_prefix(link, "data:") || *link == '#')
        return;
    g_autofree char *base = g_filename_to_uri(request->path, NULL, NULL);
    g_autofree char *address =
        g_uri_resolve_relative(base, link, G_URI_FLAGS_PARSE_RELAXED | G_URI_FLAGS_ENCODED, NULL);
    g_autofree char *path = address ? g_filename_from_uri(address, NULL, NULL) : NULL;
    g_autofree char *folder = g_path_get_dirname(request->path);
    g_autofree char *real = path ? realpath(path, NULL) : NULL;
    g_autofree char *real_folder = realpath(folder, NULL);
    g_autofree char *inside = g_build_filename(real_folder, "/", NULL);
    if (path && !real)
        source_warn(request->context, "the linked picture \"%.200s\" is missing", link);
    else if (!real || !g_str_has_prefix(real, inside))
        source_warn(
            request->context,
            "the linked picture \"%.200s\" is not drawn; embed it, or keep it in the SVG's folder",
            link);
}

static bool holds_text(xmlNode *root) {
    xmlNode *node = root;
    while (node && !is_element(node, "text"))
        node = next_node(root, node, true);
    return node != NULL;
}

static bool is_in_text(const xmlNode *node) {
    while (node && !is_element(node, "text"))
        node = node->parent;
    return node != NULL;
}

static void check_element(xmlNode *node, bool document_has_text,
                          const struct source_request *request) {
    const struct load_context *context = request->context;
    for (size_t i = 0; i < G_N_ELEMENTS(lost_elements); i++) {
        /* A switch passes over what needs an extension, and has something else to draw. */
        if (is_element(node, lost_elements[i][0]) &&
            !xmlHasProp(node, (const xmlChar *)"requiredExtensions"))
            source_warn(context, "%s", lost_elements[i][1]);
    }
    if (is_element(node, "style")) {
        xmlChar *css = xmlNodeGetContent(node);
        check_style(css ? (const char *)css : "", document_has_text, context);
        xmlFree(css);
    }
    /* Editors leave font settings behind on shapes that once were text. */
    bool styles_text = is_in_text(node) || holds_text(node);
    for (xmlAttr *attribute = node->properties; attribute; attribute = attribute->next) {
        const char *name = (const char *)attribute->name;
        xmlChar *content = xmlNodeGetContent((xmlNode *)attribute);
        const char *value = content ? (const char *)content : "";
        g_autofree char *style = styles_text ? g_strconcat(name, ":", value, NULL) : NULL;
        if (is_element(node, "image") && g_str_equal(name, "href"))
            check_link(value, request);
        else if (style)
            check_style(style, true, context);
        xmlFree(content);
    }
}

/* Warns of what librsvg would leave out without a word. */
static void warn_of_unsupported(xmlNode *root, const struct source_request *request) {
    bool has_text = holds_text(root);
    for (xmlNode *node = root; node; node = next_node(root, node, true)) {
        if (node->type == XML_ELEMENT_NODE)
            check_element(node, has_text, request);
    }
}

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
    } else if (!is_element(xmlDocGetRootElement(document), "svg")) {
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
    svg->source.live_text = fill_text(xmlDocGetRootElement(document), &request->context->values);
    if (request->context->warnings)
        warn_of_unsupported(xmlDocGetRootElement(document), request);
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
    if (!(source->width > 0 && source->height > 0))
        return refuse(error, "the SVG's width or height is 0");
    return true;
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
    static const struct source_kind kind = {.draw = draw, .finish = finish};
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
