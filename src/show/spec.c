#include "show/spec.h"

#include <math.h>

double length_resolve(struct length length, double whole, double scale) {
    return length.value * (length.unit == LENGTH_PERCENT ? whole / 100 : scale);
}

struct edges {
    int start, size;
};

/* The edges are rounded and not the size, so that neighbours meet with no gap. */
static struct edges place_on_axis(struct length at, struct length size, double anchor, int whole,
                                  double margin, double scale) {
    double room = whole - (2 * margin);
    double length = size.unit ? length_resolve(size, whole, scale) : room;
    double point = at.unit ? length_resolve(at, whole, scale) : margin + (anchor * room);
    /* 33.3% and 66.7% must round alike, whichever way they were added up. */
    double start = point - (anchor * length) + 0.5 + 1e-6;
    int first = (int)floor(start);
    return (struct edges){first, MAX(1, (int)floor(start + length) - first)};
}

struct rect zone_spec_rect(const struct zone_spec *zone, const struct view *screen) {
    const struct placement *place = &zone->placement;
    double scale = view_scale(screen);
    double margin = length_resolve(place->margin, MIN(screen->width, screen->height), scale);
    struct edges across =
        place_on_axis(place->x, place->width, place->anchor_x, screen->width, margin, scale);
    struct edges down =
        place_on_axis(place->y, place->height, place->anchor_y, screen->height, margin, scale);
    return (struct rect){across.start, down.start, across.size, down.size};
}

struct view zone_spec_view(const struct zone_spec *zone, const struct view *screen,
                           struct rect region) {
    struct rect rect = zone_spec_rect(zone, screen);
    struct rect tile = rect_intersect(rect, region);
    tile.x -= rect.x;
    tile.y -= rect.y;
    return (struct view){.width = rect.width,
                         .height = rect.height,
                         .tile = rect_is_empty(tile) ? (struct rect){0} : tile,
                         .rotation = screen->rotation,
                         .screen_side = MIN(screen->width, screen->height)};
}

struct view screen_view(const struct screen_spec *screen, int panel_width, int panel_height,
                        int panel_rotation) {
    int shorter = MIN(panel_width, panel_height);
    struct wall wall = {screen->wall.columns, screen->wall.rows, screen->wall.column,
                        screen->wall.row,
                        (int)lround(length_resolve(screen->wall.bezel, shorter, shorter / 1080.0))};
    return view_for_panel(panel_width, panel_height, (screen->rotate + panel_rotation) % 360,
                          &wall);
}

struct overlay_files overlay_files(const struct overlay_spec *overlay) {
    if (!overlay->table)
        return (struct overlay_files){{overlay_has_file(overlay) ? overlay->source : NULL}};
    const char *logo = overlay->table->style.texts[TABLE_LOGO];
    const char *backdrop = overlay->table->style.texts[TABLE_BACKDROP];
    return logo ? (struct overlay_files){{logo, backdrop}} : (struct overlay_files){{backdrop}};
}

enum listing_mode slide_listing_mode(const struct slide_spec *slide) {
    if (slide->source == SOURCE_FILE)
        return LIST_FILE;
    return (slide->source == SOURCE_FOLDER ? LIST_FOLDER : LIST_EITHER) |
           (slide->recursive ? LIST_RECURSIVE : 0);
}

bool slide_seems_a_file(const struct slide_spec *slide) {
    return slide->source == SOURCE_FILE ||
           (slide->source == SOURCE_EITHER &&
            (file_is_named_like_media(slide->path) || file_is_named(slide->path, "pdf")));
}
