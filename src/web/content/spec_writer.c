#include "web/content/spec_writer.h"

#include <limits.h>
#include <math.h>

#define JULIAN_1970 719163
#define DEFAULT_TEXT_SIZE 48
#define DEFAULT_TABLE_SIZE 32

const char *const weekday_names[8] = {"mon", "tue", "wed", "thu", "fri", "sat", "sun", NULL};
const char *const theme_names[6] = {"paper", "chalk", "night", "clean", "diner", NULL};
static const char *const fits[] = {"contain", "cover", "stretch", "none"};

static struct tree *take_word(char *text) {
    struct tree *word = tree_word(text);
    g_free(text);
    return word;
}

static struct tree *percent(double share) {
    return tree_number(round(share * 1e5) / 1e3, "%");
}

static struct tree *optional_number(double number) {
    return isnan(number) ? NULL : tree_number(number, "");
}

static struct tree *optional_text(const char *text) {
    return text ? tree_text(text) : NULL;
}

static struct tree *file(const struct spec_writer *writer, const char *path) {
    return path ? take_word(writer->name_file(writer->data, path)) : NULL;
}

static struct tree *colour(struct colour value) {
    return value.set
               ? take_word(g_strdup_printf("#%06x%02x", value.argb & 0xffffff, value.argb >> 24))
               : NULL;
}

static struct tree *length(const struct spec_writer *writer, struct length value) {
    if (value.unit == LENGTH_UNSET)
        return NULL;
    return value.unit == LENGTH_PERCENT ? tree_number(value.value, "%")
                                        : tree_number(value.value * writer->pixel_scale, "");
}

/* Its default is in pixels too. */
static struct tree *letter_size(const struct spec_writer *writer, struct length size, double usual,
                                double most) {
    if (size.unit == LENGTH_PERCENT || writer->pixel_scale == 1)
        return length(writer, size);
    return tree_number(MIN(most, (size.unit ? size.value : usual) * writer->pixel_scale), "");
}

static struct tree *point(double x, double y) {
    struct tree *list = tree_create(TREE_LIST, true);
    tree_add(list, percent(x));
    tree_add(list, percent(y));
    return list;
}

char *write_date(int day) {
    GDate date = {0};
    g_date_set_julian(&date, (guint32)(day + JULIAN_1970));
    return g_strdup_printf("%04d-%02d-%02d", g_date_get_year(&date), g_date_get_month(&date),
                           g_date_get_day(&date));
}

static char *write_hours(struct range hours) {
    int first = hours.first / 60, last = hours.last / 60;
    /* The reader takes 11:00-10:00 for a slip. */
    bool needs_noon = hours.last < hours.first && last >= 10 && first <= 12;
    return g_strdup_printf("%02d:%02d%s-%02d:%02d%s", first, hours.first % 60,
                           needs_noon ? (first == 12 ? "pm" : "am") : "", last, hours.last % 60,
                           needs_noon ? (last == 12 ? "pm" : "am") : "");
}

static char *write_dates(struct range days) {
    g_autofree char *first = write_date(days.first), *last = write_date(days.last);
    return g_strjoin(" to ", first, last, NULL);
}

static char *write_season(struct range days) {
    return g_strdup_printf("%02d-%02d to %02d-%02d", days.first / 100, days.first % 100,
                           days.last / 100, days.last % 100);
}

static struct tree *ranges(struct ranges all, char *(*write)(struct range)) {
    if (all.count <= 1)
        return all.count ? take_word(write(all.items[0])) : NULL;
    struct tree *list = tree_create(TREE_LIST, true);
    for (size_t i = 0; i < all.count; i++)
        tree_add(list, take_word(write(all.items[i])));
    return list;
}

static struct tree *limit(struct limit at) {
    if (at.day == INT_MIN || at.day == INT_MAX)
        return NULL;
    g_autofree char *date = write_date(at.day);
    return at.minute < 0
               ? tree_word(date)
               : take_word(g_strdup_printf("%sT%02d:%02d", date, at.minute / 60, at.minute % 60));
}

static struct tree *conditions(struct condition_list all) {
    struct tree *map = all.count ? tree_create(TREE_MAP, true) : NULL;
    for (size_t i = 0; i < all.count; i++) {
        struct tree *values = tree_create(TREE_LIST, true);
        for (char **value = all.items[i].values; *value; value++)
            tree_add(values, tree_text(*value));
        tree_add_pair(map, all.items[i].name, values);
    }
    return map;
}

struct tree *write_window(const struct window *window) {
    struct tree *map = tree_create(TREE_MAP, false);
    if (window->days != EVERY_DAY) {
        struct tree *days = tree_create(TREE_LIST, true);
        for (int day = 0; day < 7; day++) {
            if (window->days >> day & 1)
                tree_add(days, tree_word(weekday_names[day]));
        }
        tree_set(map, "days", days);
    }
    tree_set(map, "hours", ranges(window->hours, write_hours));
    tree_set(map, "from", limit(window->from));
    tree_set(map, "until", limit(window->until));
    tree_set(map, "except", ranges(window->except, write_dates));
    tree_set(map, "yearly", ranges(window->yearly, write_season));
    tree_set(map, "is", conditions(window->is));
    tree_set(map, "if", optional_text(window->if_variable));
    tree_set(map, "unless", optional_text(window->unless_variable));
    return map;
}

static struct tree *schedule(const struct when *when) {
    struct tree *list = when ? tree_create(TREE_LIST, true) : NULL;
    for (size_t i = 0; when && i < when->count; i++)
        tree_add(list, write_window(&when->windows[i]));
    return list;
}

static struct tree *columns(const struct table_spec *table) {
    if (table->column_count == 0)
        return NULL;
    struct tree *all = tree_create(table->lists_columns ? TREE_LIST : TREE_MAP, true);
    for (size_t i = 0; i < table->column_count; i++) {
        const struct column_choice *column = &table->columns[i];
        struct tree *pair = table->lists_columns ? tree_create(TREE_MAP, true) : all;
        tree_add_pair(pair, column->header, tree_text(column->meaning));
        if (table->lists_columns)
            tree_add(all, pair);
    }
    return all;
}

static struct tree *write_table(const struct spec_writer *writer, const struct table_spec *table) {
    static const char *const texts[TABLE_TEXT_COUNT] = {
        "title",    "subtitle", "footer",       "empty", "sold_out",
        "currency", "font",     "heading_font", "logo",  "backdrop"};
    const struct table_style *style = &table->style;
    struct tree *map = tree_create(TREE_MAP, true);
    tree_set(map, "source",
             writer->name_source ? take_word(writer->name_source(writer->data, table))
                                 : tree_word(table->source));
    tree_set(map, "theme", tree_word(theme_names[style->theme]));
    for (int i = 0; i < TABLE_TEXT_COUNT; i++)
        tree_set(map, texts[i],
                 i >= TABLE_LOGO ? file(writer, style->texts[i]) : optional_text(style->texts[i]));
    tree_set(map, "where", conditions(table->where));
    tree_set(map, "columns", columns(table));
    tree_set(map, "limit", table->limit ? tree_number(table->limit, "") : NULL);
    tree_set(map, "duration",
             table->duration ? tree_number(usec_to_seconds(table->duration), "s") : NULL);
    tree_set(map, "color", colour(style->color));
    tree_set(map, "heading_color", colour(style->heading_color));
    tree_set(map, "accent", colour(style->accent));
    tree_set(map, "background", colour(style->background));
    tree_set(map, "size", letter_size(writer, style->size, DEFAULT_TABLE_SIZE, 300));
    return map;
}

static void add_placement(const struct spec_writer *writer, struct tree *map,
                          const struct placement *place) {
    static const char *const anchors[3][3] = {{"top-left", "top", "top-right"},
                                              {"left", "center", "right"},
                                              {"bottom-left", "bottom", "bottom-right"}};
    tree_set(map, "anchor",
             tree_word(anchors[lround(place->anchor_y * 2)][lround(place->anchor_x * 2)]));
    tree_set(map, "x", length(writer, place->x));
    tree_set(map, "y", length(writer, place->y));
    tree_set(map, "width", length(writer, place->width));
    tree_set(map, "height", length(writer, place->height));
    tree_set(map, "margin", length(writer, place->margin));
}

struct tree *write_overlay(const struct spec_writer *writer, const struct overlay_spec *overlay) {
    static const char *const kinds[] = {"svg", "image", "text", "qr", "table"};
    static const char *const alignments[] = {"auto", "left", "center", "right"};
    struct tree *map = tree_create(TREE_MAP, true);
    tree_set(map, kinds[overlay->kind],
             overlay->table              ? write_table(writer, overlay->table)
             : overlay_has_file(overlay) ? file(writer, overlay->source)
                                         : tree_text(overlay->source));
    add_placement(writer, map, &overlay->placement);
    tree_set(map, "opacity", overlay->opacity < 1 ? percent(overlay->opacity) : NULL);
    tree_set(map, "behind", overlay->behind ? tree_switch(true) : NULL);
    tree_set(map, "depth", overlay->has_depth ? percent(overlay->depth) : NULL);
    tree_set(map, "haze", overlay->haze > 0 ? percent(overlay->haze) : NULL);
    tree_set(map, "scroll",
             overlay->scroll > 0 ? tree_number(MIN(5000, overlay->scroll * writer->pixel_scale), "")
                                 : NULL);
    tree_set(map, "when", schedule(overlay->when));
    tree_set(map, "tap", optional_text(overlay->tap));
    tree_set(map, "fit", overlay->fit != FIT_STRETCH ? tree_word(fits[overlay->fit]) : NULL);
    tree_set(map, "radius", length(writer, overlay->radius));
    tree_set(map, "font", optional_text(overlay->font));
    if (overlay->kind == OVERLAY_TEXT)
        tree_set(map, "size", letter_size(writer, overlay->size, DEFAULT_TEXT_SIZE, 1000));
    tree_set(map, "color", colour(overlay->color));
    tree_set(map, "background", colour(overlay->background));
    tree_set(map, "align", overlay->align ? tree_word(alignments[overlay->align]) : NULL);
    return map;
}

struct tree *write_haze_areas(const struct haze_areas *areas) {
    struct tree *list = tree_create(TREE_LIST, false);
    for (int i = 0; areas && i < areas->count; i++) {
        struct tree *map = tree_create(TREE_MAP, true);
        tree_set(map, "x", percent(areas->items[i].x));
        tree_set(map, "y", percent(areas->items[i].y));
        tree_set(map, "width", percent(areas->items[i].width));
        tree_set(map, "height", percent(areas->items[i].height));
        tree_add(list, map);
    }
    return list;
}

static struct tree *write_haze(const struct haze *haze) {
    static const char *const presets[] = {"none", "heat", "wave", "jet", "flame", "water", "steam"};
    struct tree *map = tree_create(TREE_MAP, false);
    tree_set(map, "preset", tree_word(presets[haze->preset]));
    tree_set(map, "amplitude", optional_number(haze->amplitude));
    tree_set(map, "frequency", optional_number(haze->frequency));
    tree_set(map, "speed", optional_number(haze->speed));
    tree_set(map, "horizon", percent(haze->horizon));
    tree_set(map, "opacity", percent(haze->opacity));
    tree_set(map, "area", haze->areas ? write_haze_areas(haze->areas) : NULL);
    return map;
}

static struct tree *write_parallax(const struct parallax *parallax) {
    static const char *const paths[] = {"sway", "orbit", "push", "random"};
    struct tree *map = tree_create(TREE_MAP, true);
    tree_set(map, "strength",
             parallax->auto_strength ? tree_word("auto") : percent(parallax->strength));
    tree_set(map, "focus", parallax->auto_focus ? tree_word("auto") : percent(parallax->focus));
    tree_set(map, "layers", tree_switch(parallax->layers));
    tree_set(map, "overscan", tree_switch(parallax->overscan));
    tree_set(map, "path", tree_word(paths[parallax->path]));
    return map;
}

static struct tree *write_zoom(const struct zoom *zoom) {
    struct tree *map = tree_create(TREE_MAP, true);
    tree_set(map, "from", percent(zoom->from));
    tree_set(map, "to", percent(zoom->to));
    tree_set(map, "toward", point(zoom->toward_x, zoom->toward_y));
    return map;
}

static struct tree *write_maps(const struct spec_writer *writer, const struct map_spec *maps) {
    static const char *const kinds[MAP_KIND_COUNT] = {"depth", "haze", "occlusion"};
    static const char *const channels[] = {"grey", "red", "green", "blue", "alpha"};
    struct tree *all = tree_create(TREE_MAP, false);
    for (int kind = 0; kind < MAP_KIND_COUNT; kind++) {
        const struct map_spec *spec = &maps[kind];
        /* With auto, such a file is found beside the picture, and gives the subject too. */
        if (spec->is_auto && (!spec->path || g_str_has_suffix(spec->path, DEPTH_SUFFIX))) {
            tree_set(all, kinds[kind], tree_word("auto"));
        } else if (spec->path) {
            struct tree *map = tree_create(TREE_MAP, true);
            tree_set(map, "file", file(writer, spec->path));
            tree_set(map, "channel", tree_word(channels[spec->channel]));
            tree_set(map, "invert", tree_switch(spec->invert));
            tree_set(all, kinds[kind], map);
        }
    }
    return all;
}

struct tree *write_look(const struct spec_writer *writer, const struct entry *entry) {
    const struct slide_spec *spec = entry->spec;
    const struct effects *effects = &spec->effects;
    struct tree *map = tree_create(TREE_MAP, false);
    tree_set(map, "image", file(writer, entry->path));
    tree_set(map, "table", spec->table ? write_table(writer, spec->table) : NULL);
    tree_set(map, "fit", tree_word(fits[spec->fit]));
    tree_set(map, "crop",
             spec->crop.is_auto ? tree_word("auto")
                                : point(spec->crop.right + 0.5, spec->crop.down + 0.5));
    tree_set(map, "background",
             spec->blur_background ? tree_word("blur")
                                   : colour((struct colour){true, spec->background | 0xff000000}));
    tree_set(map, "maps", write_maps(writer, entry->maps));
    tree_set(map, "haze", effects->haze.preset ? write_haze(&effects->haze) : NULL);
    tree_set(map, "parallax",
             effects->parallax.strength > 0 ? write_parallax(&effects->parallax) : NULL);
    tree_set(map, "zoom", effects->zoom.enabled ? write_zoom(&effects->zoom) : NULL);
    tree_set(map, "grain", percent(effects->grain));
    struct tree *overlays = tree_create(TREE_LIST, false);
    for (size_t i = spec->table ? 1 : 0; i < spec->overlays.count; i++)
        tree_add(overlays, write_overlay(writer, &spec->overlays.items[i]));
    tree_set(map, "overlays", overlays);
    return map;
}
