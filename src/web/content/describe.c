#include "web/content/describe.h"

#include "command/json_text.h"
#include "web/content/lettering.h"
#include "web/content/spec_writer.h"

#include <inttypes.h>
#include <limits.h>
#include <math.h>

static json_t *take_text(char *text) {
    json_t *value = json_text(text);
    g_free(text);
    return value;
}

static void add_file_stamp(GString *key, const char *path) {
    g_autoptr(Listing) listing = listing_source_direct(NULL, path, LIST_FILE);
    g_string_append_printf(key, " %s %" PRIx64, path, listing_file(listing, 0)->stamp);
}

static char *plain_path(void *data, const char *path) {
    return g_strdup(path);
}

char *slide_stamp(const struct slides *slides, const struct slide *slide) {
    if (slide->kind != SLIDE_TEXT && slide->kind != SLIDE_TABLE) {
        g_autoptr(GString) key = g_string_new(NULL);
        add_file_stamp(key, slide->entry->path);
        return content_id("", key->str);
    }
    g_autoptr(Tree) look =
        write_look(&(struct spec_writer){plain_path, NULL, 1, NULL}, slide->entry);
    g_autoptr(GBytes) text = tree_write(look, NULL);
    g_autofree char *version = text ? content_version(text) : NULL;
    g_autoptr(GString) key = g_string_new(version);
    g_autoptr(GPtrArray) files = slides_files(slides, slide);
    for (guint i = 0; i < files->len; i++)
        add_file_stamp(key, files->pdata[i]);
    g_autofree char *variables =
        json_dumps(json_object_get(slides->live->status, "variables"), JSON_SORT_KEYS);
    g_string_append_printf(key, " %dx%d %s", slides->folder->view.width,
                           slides->folder->view.height, variables ? variables : "");
    return content_id("", key->str);
}

static json_t *describe_lettering(const char *written, const char *field, json_t *custom) {
    if (written && lettering_is_custom(written))
        json_array_append_new(custom, json_string(field));
    return take_text(written ? lettering_unescape(written) : NULL);
}

static json_t *describe_minute(int minute) {
    return json_sprintf("%02d:%02d", minute / 60, minute % 60);
}

static json_t *describe_when(const struct slides *slides, const struct when *when, json_t *custom) {
    if (!when || (slides->folder->spec && when == slides->folder->spec->when))
        return json_null();
    const struct window *window = when->windows;
    if (when->count > 1 || window->hours.count > 1 || window->from.minute >= 0 ||
        window->until.minute >= 0 || window->except.count || window->yearly.count ||
        window->is.count || window->if_variable || window->unless_variable) {
        json_array_append_new(custom, json_string("when"));
        return json_null();
    }
    json_t *described = json_object();
    if (window->days != EVERY_DAY) {
        json_t *days = json_array();
        for (int day = 0; day < 7; day++) {
            if (window->days >> day & 1)
                json_array_append_new(days, json_string(weekday_names[day]));
        }
        json_object_set_new(described, "days", days);
    }
    if (window->hours.count) {
        json_object_set_new(described, "start", describe_minute(window->hours.items->first));
        json_object_set_new(described, "end", describe_minute(window->hours.items->last));
    }
    if (window->from.day != INT_MIN)
        json_object_set_new(described, "from", take_text(write_date(window->from.day)));
    if (window->until.day != INT_MAX)
        json_object_set_new(described, "until", take_text(write_date(window->until.day)));
    return described;
}

/* Without the dust that a percentage leaves. */
static double tidy(double share) {
    return round(share * 1e5) / 1e5;
}

static json_t *describe_alive(const struct slide *slide, json_t *custom) {
    static const char *const effects[] = {
        [HAZE_NONE] = "none", [HAZE_HEAT] = "heat", [HAZE_WATER] = "water", [HAZE_STEAM] = "steam"};
    const struct entry *entry = slide->entry;
    const struct haze *haze = &entry->spec->effects.haze;
    const struct map_spec *depth = &entry->maps[MAP_DEPTH];
    const char *title = lettering_find(slide->node, LETTERING_TITLE);
    if (!effects[haze->preset] || (haze->preset && entry->maps[MAP_HAZE].path) ||
        (title && lettering_is_custom(title)))
        json_array_append_new(custom, json_string("alive"));
    json_t *areas = json_array();
    for (int i = 0; haze->preset && haze->areas && i < haze->areas->count; i++) {
        struct haze_area area = haze->areas->items[i];
        json_array_append_new(areas, json_pack("{s:f, s:f, s:f, s:f}", "x", tidy(area.x), "y",
                                               tidy(area.y), "width", tidy(area.width), "height",
                                               tidy(area.height)));
    }
    return json_pack("{s:b, s:s, s:o, s:o}", "depth",
                     entry->spec->effects.parallax.strength > 0 && (depth->is_auto || depth->path),
                     "effect", effects[haze->preset] ? effects[haze->preset] : "none", "areas",
                     areas, "title", take_text(title ? lettering_unescape(title) : NULL));
}

static json_t *find_problem(const struct slides *slides, const struct slide *slide) {
    const json_t *problems = json_object_get(slides->live->status, "problems");
    g_autoptr(GPtrArray) files = slides_files(slides, slide);
    for (size_t i = 0; i < json_array_size(problems); i++) {
        const json_t *problem = json_array_get(problems, i);
        const char *file = json_string_value(json_object_get(problem, "file"));
        if (file && g_ptr_array_find_with_equal_func(files, file, g_str_equal, NULL))
            return json_text(json_string_value(json_object_get(problem, "error")));
    }
    return json_null();
}

static const char *words_of(const struct slide *slide) {
    const struct overlay_list *overlays = &slide->entry->spec->overlays;
    for (size_t i = 0; !slide->node && i < overlays->count; i++) {
        if (overlays->items[i].kind == OVERLAY_TEXT)
            return overlays->items[i].source;
    }
    const char *written = lettering_find(slide->node, LETTERING_TEXT);
    return written ? written : "";
}

json_t *describe_slide(const struct slides *slides, const struct slide *slide) {
    static const char *const kinds[] = {"picture", "clip", "document", "text", "table"};
    const struct slide_spec *spec = slide->entry->spec;
    json_t *custom = json_array();
    json_t *described = json_pack(
        "{s:s, s:s, s:o, s:s, s:o, s:b, s:o, s:o}", "id", slide->id, "name", slide->entry->name,
        "file", json_text(slide->file), "kind", kinds[slide->kind], "stamp",
        take_text(slide_stamp(slides, slide)), "enabled", !spec->hidden, "duration",
        spec->own_duration ? json_real(usec_to_seconds(spec->duration)) : json_null(), "problem",
        find_problem(slides, slide));
    json_object_set_new(described, "when", describe_when(slides, spec->when, custom));
    json_object_set_new(
        described, "caption",
        describe_lettering(lettering_find(slide->node, LETTERING_CAPTION), "caption", custom));
    json_object_set_new(described, "alive", describe_alive(slide, custom));
    if (slide->kind == SLIDE_TEXT) {
        json_object_set_new(described, "text", describe_lettering(words_of(slide), "text", custom));
        json_object_set_new(described, "background", json_sprintf("#%06x", spec->background));
    } else if (slide->kind == SLIDE_TABLE) {
        const struct table_style *style = &spec->table->style;
        json_object_set_new(described, "theme", json_string(theme_names[style->theme]));
        json_object_set_new(described, "title",
                            describe_lettering(style->texts[TABLE_TITLE], "title", custom));
    }
    json_object_set_new(described, "custom", custom);
    return described;
}

static json_t *describe_folder(const struct show_folder *folder) {
    const char *why_not = show_folder_why_not(folder);
    return json_pack("{s:s, s:s, s:s?, s:o, s:b, s:s?}", "id", folder->id, "name", folder->name,
                     "zone", folder->zone ? folder->zone->name : NULL, "path",
                     json_text(folder->path), "writable", !why_not, "why_not", why_not);
}

json_t *describe_slides(const struct slides *slides) {
    const struct show_folder *folder = slides->folder;
    json_t *described = describe_folder(folder), *items = json_array();
    for (size_t i = 0; i < slides->count; i++)
        json_array_append_new(items, describe_slide(slides, &slides->items[i]));
    usec duration =
        folder->spec ? slides_defaults(slides)->duration : folder->list->items->duration;
    json_object_update_new(
        described, json_pack("{s:s, s:f, s:f, s:s?, s:o}", "version", slides->version, "aspect",
                             (double)folder->view.width / folder->view.height, "default_duration",
                             usec_to_seconds(duration), "error", slides->error, "slides", items));
    return described;
}

json_t *describe_folders(const struct live_show *live) {
    json_t *all = json_array();
    for (guint i = 0; i < live->folders->len; i++) {
        const struct show_folder *folder = live->folders->pdata[i];
        int fd = folder->path ? folder_open(folder->path, false, NULL) : -1;
        g_autoptr(Slides) slides = slides_read(live, folder, fd, NULL);
        json_t *described = describe_folder(folder);
        json_object_set_new(described, "count",
                            json_integer(slides ? (json_int_t)slides->count : 0));
        json_array_append_new(all, described);
    }
    return json_pack("{s:o}", "playlists", all);
}
