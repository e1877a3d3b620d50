#include "media/worker/svg.h"

#include "base/path.h"
#include "media/worker/canvas.h"
#include "media/worker/svg/fonts.h"
#include "media/worker/svg/pango_overrides.h"
#include "media/worker/svg/prepare.h"

#include <librsvg/rsvg.h>

#define CSS_DPI 96

struct svg {
    struct source source;
    RsvgHandle *handle, *background;
    struct prepared_svg prepared;
};

static bool measure(struct svg *svg, GError **error) {
    struct source *source = &svg->source;
    gboolean has_box = FALSE;
    RsvgRectangle box = {0};
    rsvg_handle_set_dpi(svg->handle, CSS_DPI);
    if (!rsvg_handle_get_intrinsic_size_in_pixels(svg->handle, &source->width, &source->height)) {
        rsvg_handle_get_intrinsic_dimensions(svg->handle, NULL, NULL, NULL, NULL, &has_box, &box);
        source->width = has_box ? box.width / (1 + (2 * svg->prepared.margin)) : 1920;
        source->height = has_box ? box.height / (1 + (2 * svg->prepared.margin)) : 1080;
    }
    if (!(source->width > 0 && source->height > 0))
        return refuse(error, "the SVG's width or height is 0");
    return true;
}

static bool draw(struct source *source, struct scaling scaling, struct image *out, GError **error) {
    const struct svg *svg = (struct svg *)source;
    g_autoptr(cairo_t) cairo = canvas_cairo(out, scaling.crop.x, scaling.crop.y);
    cairo_scale(cairo, scaling.width / source->width, scaling.height / source->height);
    double across = source->width * svg->prepared.margin,
           down = source->height * svg->prepared.margin;
    RsvgRectangle viewport = {-across, -down, source->width + (2 * across),
                              source->height + (2 * down)};
    if (cairo_status(cairo))
        return refuse(error, "cannot draw it at this size: %s",
                      cairo_status_to_string(cairo_status(cairo)));
    if ((svg->background &&
         !rsvg_handle_render_document(svg->background, cairo, &viewport, error)) ||
        !svg_fonts_install(svg->prepared.fonts, error))
        return false;
    svg_keep_ligatures(true);
    bool drawn = rsvg_handle_render_document(svg->handle, cairo, &viewport, error);
    svg_keep_ligatures(false);
    svg_fonts_remove(svg->prepared.fonts);
    return drawn;
}

static void finish(struct source *source) {
    struct svg *svg = (struct svg *)source;
    g_clear_object(&svg->handle);
    g_clear_object(&svg->background);
    g_clear_pointer(&svg->prepared.fonts, g_ptr_array_unref);
}

static bool load(GBytes *text, const char *path, RsvgHandle **handle, GError **error) {
    g_autoptr(GInputStream) stream = g_memory_input_stream_new_from_bytes(text);
    g_autoptr(GFile) base = g_file_new_for_path(path);
    *handle =
        rsvg_handle_new_from_stream_sync(stream, base, RSVG_HANDLE_FLAG_UNLIMITED, NULL, error);
    return *handle != NULL;
}

struct source *svg_open(int fd, const struct source_request *request, GError **error) {
    static const struct source_kind kind = {.draw = draw, .finish = finish};
    struct svg *svg = g_new0(struct svg, 1);
    g_autoptr(Source) source = &svg->source;
    source->kind = &kind;
    /* Its links start from the folder as the storage spells it. */
    g_autofree char *path = path_find(request->path);
    struct source_request found = *request;
    found.path = path;
    bool is_prepared = svg_prepare(fd, &found, &svg->prepared, error);
    g_autoptr(GBytes) document = g_steal_pointer(&svg->prepared.document);
    g_autoptr(GBytes) background = g_steal_pointer(&svg->prepared.background);
    source->live_text = g_steal_pointer(&svg->prepared.live_text);
    if (!is_prepared || !load(document, path, &svg->handle, error) ||
        (background && !load(background, path, &svg->background, error)))
        return NULL;
    return measure(svg, error) ? g_steal_pointer(&source) : NULL;
}
