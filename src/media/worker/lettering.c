#include "media/worker/lettering.h"

#include "media/worker/canvas.h"
#include "media/worker/text.h"

#include <math.h>
#include <string.h>

#define DEFAULT_SIZE 48
#define MAX_TICKER 500000
/* In ems. */
#define PADDING_X 0.5
#define PADDING_Y 0.25
#define CORNER 0.25
#define HALO 0.16
#define TICKER_GAP 2.5
/* Above this size in pixels, a few strokes would show as rings. */
#define LARGE_TEXT 100
#define FINE_STROKES 20

struct lettering {
    PangoLayout *layout;
    struct text_frame frame;
    double size;
    uint32_t ink, panel;
    bool halo;
    bool scrolls; /* and so may be too long for many strokes */
};

static bool is_light(uint32_t argb) {
    return (54 * (argb >> 16 & 0xff)) + (183 * (argb >> 8 & 0xff)) + (19 * (argb & 0xff)) >
           256 * 140;
}

static uint32_t premultiply(uint32_t argb) {
    uint32_t result = argb & 0xff000000;
    for (int bit = 0; bit < 24; bit += 8)
        result |= (((argb >> bit & 0xff) * (argb >> 24)) + 127) / 255 << bit;
    return result;
}

static void draw_panel(cairo_t *cairo, const struct artwork *artwork, double radius) {
    radius = MIN(radius, MIN(artwork->width, artwork->height) / 2.0);
    double right = artwork->width - radius, bottom = artwork->height - radius;
    cairo_arc(cairo, right, bottom, radius, 0, M_PI_2);
    cairo_arc(cairo, radius, bottom, radius, M_PI_2, M_PI);
    cairo_arc(cairo, radius, radius, radius, M_PI, 3 * M_PI_2);
    cairo_arc(cairo, right, radius, radius, 3 * M_PI_2, 2 * M_PI);
    cairo_fill(cairo);
}

struct stroke {
    double width, alpha;
};

static struct stroke fine_stroke(int index) {
    double outer = 0.5 * pow((double)index / FINE_STROKES, 2.5);
    double inner = 0.5 * pow((index + 1.0) / FINE_STROKES, 2.5);
    return (struct stroke){1 - ((double)index / FINE_STROKES), (inner - outer) / (1 - outer)};
}

/* Ever narrower strokes add up to a soft shadow that is densest at the letters' edges. */
static void draw_halo(cairo_t *cairo, const struct lettering *lettering) {
    static const struct stroke coarse[] = {{1, 0.05}, {0.75, 0.09}, {0.5, 0.16}, {0.25, 0.5}};
    bool is_fine = lettering->size > LARGE_TEXT && !lettering->scrolls;
    double shade = is_light(lettering->ink) ? 0 : 1;
    text_draw(cairo, lettering->layout, lettering->frame, true);
    cairo_set_line_join(cairo, CAIRO_LINE_JOIN_ROUND);
    cairo_set_tolerance(cairo, 0.3);
    for (int i = 0; i < (is_fine ? FINE_STROKES : (int)G_N_ELEMENTS(coarse)); i++) {
        struct stroke stroke = is_fine ? fine_stroke(i) : coarse[i];
        cairo_set_source_rgba(cairo, shade, shade, shade,
                              stroke.alpha * (lettering->ink >> 24) / 255);
        cairo_set_line_width(cairo, 2 * HALO * lettering->size * stroke.width);
        cairo_stroke_preserve(cairo);
    }
    cairo_new_path(cairo);
}

static bool draw(const struct artwork *artwork, struct rect crop, struct image *out,
                 GError **error) {
    const struct lettering *lettering = artwork->data;
    g_autoptr(cairo_t) cairo = canvas_cairo(out, crop.x, crop.y);
    canvas_set_colour(cairo, lettering->panel);
    draw_panel(cairo, artwork, CORNER * lettering->size);
    if (lettering->halo)
        draw_halo(cairo, lettering);
    canvas_set_colour(cairo, lettering->ink);
    text_draw(cairo, lettering->layout, lettering->frame, false);
    return true;
}

static void destroy(void *data) {
    struct lettering *lettering = data;
    g_object_unref(lettering->layout);
    g_free(lettering);
}

static double alignment(const struct overlay_spec *overlay, PangoLayout *layout) {
    if (overlay->align != ALIGN_AUTO)
        return (overlay->align - ALIGN_LEFT) / 2.0;
    return overlay->placement.anchor_x == 0 && text_is_right_to_left(layout)
               ? 1
               : overlay->placement.anchor_x;
}

static void lay_out_block(struct artwork *artwork, const struct overlay_spec *overlay,
                          struct room room) {
    struct lettering *lettering = artwork->data;
    double width = room.width > 0 ? room.width : room.max_width;
    double height = room.height > 0 ? room.height : room.max_height;
    double em = overlay->background.set ? MIN(lettering->size, MIN(width / 4, height / 2)) : 0;
    double inset_x = round(PADDING_X * em), inset_y = round(PADDING_Y * em);
    lettering->size = text_fit(lettering->layout, lettering->size, width - (2 * inset_x),
                               height - (2 * inset_y), room.height > 0);
    struct rect extent = text_extent(lettering->layout);
    artwork->width = MAX(1, (int)lround(room.width > 0 ? width : extent.width + (2 * inset_x)));
    artwork->height = MAX(1, (int)lround(room.height > 0 ? height : extent.height + (2 * inset_y)));
    double down = overlay->background.set ? 0.5 : overlay->placement.anchor_y;
    lettering->frame =
        (struct text_frame){inset_x, down * (artwork->height - extent.height),
                            artwork->width - (2 * inset_x), alignment(overlay, lettering->layout)};
    lettering->panel = overlay->background.argb;
}

static void lay_out_ticker(struct artwork *artwork, const struct overlay_spec *overlay,
                           struct room room) {
    struct lettering *lettering = artwork->data;
    text_set_size(lettering->layout, lettering->size);
    double height = text_extent(lettering->layout).height + (2 * PADDING_Y * lettering->size);
    if (room.height > 0 && height > room.height) {
        lettering->size *= room.height / height;
        text_set_size(lettering->layout, lettering->size);
    }
    pango_layout_set_width(lettering->layout, MAX_TICKER * PANGO_SCALE);
    pango_layout_set_ellipsize(lettering->layout, PANGO_ELLIPSIZE_END);
    struct rect extent = text_extent(lettering->layout);
    artwork->width = MAX(1, extent.width);
    artwork->height = MAX(1, (int)lround(room.height > 0 ? room.height : height));
    artwork->gap = (int)(TICKER_GAP * lettering->size);
    artwork->reversed = text_is_right_to_left(lettering->layout);
    artwork->band = premultiply(overlay->background.argb);
    lettering->frame =
        (struct text_frame){0, (artwork->height - extent.height) / 2.0, extent.width, 0};
}

/* A ticker is drawn whole, once, so that moving it costs nothing. */
static bool check_ticker_length(const struct artwork *artwork, GError **error) {
    const struct lettering *lettering = artwork->data;
    double bleed = 2.0 * artwork->bleed;
    double max_width = (CANVAS_MAX_PIXELS / (artwork->height + bleed)) - bleed;
    if (artwork->width <= max_width)
        return true;
    int index = 0;
    double x = artwork->reversed ? artwork->width - max_width : max_width;
    pango_layout_line_x_to_index(pango_layout_get_line_readonly(lettering->layout, 0),
                                 pango_units_from_double(CLAMP(x, 0, artwork->width)), &index,
                                 NULL);
    long fitting = g_utf8_strlen(pango_layout_get_text(lettering->layout), index);
    return refuse(error,
                  "the ticker is too long for its size: about %ld of its %d characters fit in the "
                  "limit of %.0f megapixels; shorten it, or make it smaller",
                  fitting, pango_layout_get_character_count(lettering->layout),
                  CANVAS_MAX_PIXELS / 1e6);
}

bool lettering_make(struct artwork *artwork, const char *text, const struct overlay_spec *overlay,
                    const struct load_context *context, struct room room, GError **error) {
    const struct view *view = &context->view;
    struct length size =
        overlay->size.unit ? overlay->size : (struct length){LENGTH_PIXELS, DEFAULT_SIZE};
    bool on_panel = overlay->background.argb >> 24 >= 0x60;
    g_autofree char *line = g_strdelimit(g_strdup(text), overlay->scroll > 0 ? "\r\n" : "", ' ');
    struct lettering *lettering = g_new(struct lettering, 1);
    *lettering = (struct lettering){
        .layout = text_create(line, overlay->font, context),
        .size = MAX(1, length_resolve(size, MIN(view->width, view->height), view_scale(view))),
        .ink = on_panel && is_light(overlay->background.argb) ? 0xff111111 : 0xffffffff,
        /* Any background, even "transparent", says that the designer has seen to legibility. */
        .scrolls = overlay->scroll > 0,
        .halo = !overlay->background.set,
    };
    if (overlay->color.set)
        lettering->ink = overlay->color.argb;
    if (strstr(overlay->source, "${time")) {
        /* Digits of one width keep a clock from twitching. */
        g_autoptr(PangoAttrList) attributes = pango_attr_list_new();
        pango_attr_list_insert(attributes, pango_attr_font_features_new("tnum"));
        pango_layout_set_attributes(lettering->layout, attributes);
    }
    *artwork = (struct artwork){.draw = draw, .data = lettering, .destroy = destroy};
    if (overlay->scroll > 0)
        lay_out_ticker(artwork, overlay, room);
    else
        lay_out_block(artwork, overlay, room);
    artwork->bleed = (int)ceil(0.4 * lettering->size);
    if (overlay->scroll > 0 && !check_ticker_length(artwork, error)) {
        destroy(lettering);
        return false;
    }
    return true;
}
