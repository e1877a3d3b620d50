#include "cli/inspect.h"

#include "base/date.h"
#include "command/command.h"
#include "media/depth_map.h"
#include "media/visibility.h"
#include "render/region.h"
#include "show/windows.h"

#include <string.h>

/* A picture is decoded whole at any size, and a small one is quicker to make. */
#define PROBE_SIDE 256
#define MAX_NAMES_LENGTH 200
#define BRIEF_PAGE (4 * USEC_PER_SEC)

#define warn(inspection, place, ...)                                                               \
    problems_add((inspection)->problems, SEVERITY_WARNING, (inspection)->config, place, __VA_ARGS__)

static void note_setter(void *key, void *line, void *settable) {
    struct command command = {0};
    if (line && command_parse_line(&command, line, NULL) && command.variables)
        variables_overlay(settable, command.variables);
    command_finish(&command);
}

static void note_tap(void *settable, struct show_item item) {
    if (item.overlay)
        note_setter(NULL, item.overlay->tap, settable);
    if (item.zone)
        note_setter(NULL, item.zone->tap, settable);
}

void inspection_init(struct inspection *inspection, const char *config, const struct show *show,
                     GPtrArray *problems) {
    *inspection = (struct inspection){.config = config,
                                      .show = show,
                                      .worker = worker_create(),
                                      .problems = problems,
                                      .remarks = g_ptr_array_new_with_free_func(g_free),
                                      .companions = g_ptr_array_new_with_free_func(g_free),
                                      .settable = variables_create()};
    variables_overlay(inspection->settable, show->variables);
    g_hash_table_foreach(show->input.keys, note_setter, inspection->settable);
    for (int gesture = 0; gesture < GESTURE_COUNT; gesture++)
        note_setter(NULL, show->input.touch[gesture], inspection->settable);
    show_visit(show, note_tap, inspection->settable);
}

void inspection_finish(struct inspection *inspection) {
    worker_destroy(inspection->worker);
    g_hash_table_unref(inspection->settable);
    g_ptr_array_unref(inspection->remarks);
    g_ptr_array_unref(inspection->companions);
}

static struct load_context context_for(const struct inspection *inspection, struct view view,
                                       GPtrArray *warnings) {
    return (struct load_context){
        view,     view.tile, 0, {inspection->moment->scope, inspection->moment->wall, "", NULL},
        warnings, NULL};
}

/* A source with nothing in it today cannot tell which names are wrong. */
static void inspect_source_value(struct inspection *inspection, struct place place,
                                 const char *prefix, const char *name) {
    struct scope *scope = inspection->moment->scope;
    const struct dataset *dataset = scope_dataset(scope, name);
    value_id first = dataset ? value_first(dataset, VALUE_ROOT) : 0;
    if (!first || scope_lookup(scope, name))
        return;
    value_id record = value_kind(dataset, VALUE_ROOT) == VALUE_LIST ? first : VALUE_ROOT;
    g_autoptr(GString) names = g_string_new(NULL);
    value_foreach(dataset, record, field) {
        if (names->len < MAX_NAMES_LENGTH)
            g_string_append_printf(names, "%s%s", names->len ? ", " : "",
                                   value_name(dataset, field));
    }
    warn(inspection, place, "%sits source has nothing for ${%s}; it has: %s", prefix, name,
         names->str);
}

/* `file` is NULL for a text. */
static void pass_on(struct inspection *inspection, struct place place, const char *file,
                    const GPtrArray *warnings, const char *live_text) {
    g_autofree char *prefix = file ? g_strconcat(file, ": ", NULL) : g_strdup("");
    for (guint i = 0; i < warnings->len; i++)
        warn(inspection, place, "%s%s", prefix, (const char *)warnings->pdata[i]);
    g_autofree char *missing = date_locale_problem();
    if (missing && live_text && placeholder_uses_locale(live_text))
        warn(inspection, (struct place){0}, "%s", missing);
    g_auto(GStrv) names = placeholder_variables(live_text ? live_text : "");
    for (char **name = names; *name; name++) {
        struct scope *scope = inspection->moment->scope;
        if (g_hash_table_contains(inspection->settable, *name) || photo_has_name(*name))
            continue;
        if (scope_has_source(scope, *name))
            inspect_source_value(inspection, place, prefix, *name);
        else
            warn(inspection, place,
                 "%snothing sets the variable ${%s}; give it a first value under \"variables\"",
                 prefix, *name);
    }
}

/* Not `if` and `unless`, whose variables are often unset until they are needed. */
static void inspect_comparisons(void *data, struct show_item item) {
    const struct when *when = item.slide  ? item.slide->when
                              : item.zone ? item.zone->when
                                          : item.overlay->when;
    struct place place = item.slide  ? item.slide->place
                         : item.zone ? item.zone->place
                                     : item.overlay->place;
    for (size_t i = 0; when && i < when->count; i++) {
        for (size_t k = 0; k < when->windows[i].is.count; k++) {
            g_autofree char *text = g_strdup_printf("${%s}", when->windows[i].is.items[k].name);
            pass_on(data, place, NULL, &(GPtrArray){0}, text);
        }
    }
}

void inspect_schedules(struct inspection *inspection) {
    show_visit(inspection->show, inspect_comparisons, inspection);
}

static void inspect_binding(struct inspection *inspection, const char *line, struct place place) {
    struct command command = {0};
    if (!line || !command_parse_line(&command, line, NULL))
        return;
    const struct show_files *files = inspection->files;
    g_autoptr(GPtrArray) named = show_files_find(files, inspection->screen, command.zone);
    /* An alert may show a slide of any playlist. */
    const GPtrArray *playlists = command.verb == VERB_ALERT ? files->playlists : named;
    if (!command.output && named->len == 0)
        warn(inspection, place, "\"%s\" names no zone", line);
    else if (!command.output && command.slide && !playlists_find(playlists, command.slide, NULL))
        warn(inspection, place, "\"%s\" names no slide", line);
    command_finish(&command);
}

void inspect_zone(struct inspection *inspection, const struct zone_spec *zone) {
    struct rect rect = zone_spec_rect(zone, &inspection->view);
    struct rect seen = rect_intersect(rect, view_canvas(&inspection->view));
    if (rect_is_empty(seen))
        warn(inspection, zone->place, "the zone \"%s\" lies outside the screen", zone->name);
    else if (!rect_equal(seen, rect))
        warn(inspection, zone->place,
             "the zone \"%s\" reaches past the edge of the screen; give it a width and a height "
             "that fit",
             zone->name);
    inspect_binding(inspection, zone->tap, zone->place);
}

static bool is_always_there(const struct zone_spec *zone) {
    for (size_t i = 0; !zone->when && i < zone->slides.count; i++) {
        if (!zone->slides.items[i].when && !zone->slides.items[i].hidden)
            return true;
    }
    return false;
}

/* Whether the screen's zones from `first` on leave nothing of `rect` to be seen. */
static bool is_always_covered(const struct inspection *inspection, struct rect rect, size_t first) {
    const struct zone_list *zones = inspection->screen->zones;
    g_auto(pixman_region32_t) seen =
        region_of(rect_intersect(rect, view_canvas(&inspection->view)));
    if (!pixman_region32_not_empty(&seen))
        return false;
    for (size_t i = first; i < zones->count; i++) {
        if (is_always_there(&zones->items[i]))
            region_remove(&seen, zone_spec_rect(&zones->items[i], &inspection->view));
    }
    return !pixman_region32_not_empty(&seen);
}

void inspect_layout(struct inspection *inspection) {
    const struct screen_spec *screen = inspection->screen;
    for (size_t i = 0; i < screen->zones->count; i++) {
        const struct zone_spec *zone = &screen->zones->items[i];
        if (is_always_covered(inspection, zone_spec_rect(zone, &inspection->view), i + 1))
            warn(inspection, zone->place,
                 "the zone \"%s\" is hidden by the zones after it; check their x, y, width and "
                 "height",
                 zone->name);
    }
    if (!is_always_covered(inspection, view_canvas(&inspection->view), 0))
        return;
    bool inherits_zones = screen->output && screen->zones == inspection->show->display.zones &&
                          screen->slides != inspection->show->display.slides;
    for (size_t i = 0; i < screen->slides->count; i++) {
        const struct slide_spec *slide = &screen->slides->items[i];
        if (slide->path && !slide->hidden) {
            warn(inspection, slide->place, "these slides are hidden, since zones fill the screen%s",
                 inherits_zones ? "; give this output \"zones: {}\"" : "");
            return;
        }
    }
}

void inspect_input(struct inspection *inspection) {
    const struct input_spec *input = &inspection->show->input;
    g_autoptr(GList) lines = g_hash_table_get_values(input->keys);
    for (GList *line = lines; line; line = line->next)
        inspect_binding(inspection, line->data, input->place);
    for (int gesture = 0; gesture < GESTURE_COUNT; gesture++)
        inspect_binding(inspection, input->touch[gesture], input->place);
}

static bool is_spreadsheet_error(const char *cell) {
    return cell[0] == '#' && g_ascii_isupper(cell[1]) &&
           (strchr("!?", cell[strlen(cell) - 1]) || g_str_equal(cell, "#N/A"));
}

/* Says how it was read, which its owner cannot otherwise tell. */
static void inspect_table(struct inspection *inspection, const struct overlay_spec *overlay,
                          const struct placeholder_values *values, int pages) {
    g_autoptr(Table) table = table_fill(overlay->table, values, NULL);
    bool is_menu = false;
    if (!table || table->row_count == 0)
        return;
    for (size_t i = 0; i < table->column_count; i++)
        is_menu |= table->columns[i].role == ROLE_NAME;
    for (char **cell = table->cells; *cell; cell++) {
        if (is_spreadsheet_error(*cell))
            warn(inspection, overlay->place, "%s: a cell has the spreadsheet's error %s",
                 overlay->source, *cell);
    }
    g_autofree char *line = g_strdup_printf(
        "%s is a %s of %zu row%s on %d page%s%s%s.", overlay->source,
        is_menu ? "menu" : "plain grid", table->row_count, table->row_count == 1 ? "" : "s", pages,
        pages == 1 ? "" : "s", table->left_out ? ", without its columns " : "",
        table->left_out ? table->left_out : "");
    if (!g_ptr_array_find_with_equal_func(inspection->remarks, line, g_str_equal, NULL))
        g_ptr_array_add(inspection->remarks, g_steal_pointer(&line));
}

static usec pages_length(struct inspection *inspection, const struct slide_spec *slide,
                         const struct overlay_spec *overlay, int pages) {
    if (!slide || pages <= 1 || !moment_is_in(inspection->moment, overlay->when))
        return 0;
    if (inspection->show->sync && slide->duration < pages * BRIEF_PAGE)
        warn(inspection, overlay->place,
             "with sync, this table's %d pages share the slide's %g s; give it a longer duration",
             pages, usec_to_seconds(slide->duration));
    return pages * (overlay->table->duration ? overlay->table->duration : slide->duration);
}

usec inspect_overlays(struct inspection *inspection, const struct slide_spec *slide,
                      const struct overlay_list *overlays) {
    usec length = 0;
    for (const struct overlay_spec *overlay = overlays->items;
         overlay && overlay < overlays->items + overlays->count; overlay++) {
        g_autoptr(GPtrArray) warnings = g_ptr_array_new_with_free_func(g_free);
        g_autoptr(GError) error = NULL;
        g_autofree char *live_text = NULL;
        struct load_context context = context_for(inspection, inspection->view, warnings);
        struct sprite sprite = {0};
        const char *file = overlay_has_text(overlay) ? NULL : overlay->source;
        int pages = 1;
        live_text = overlay->table ? table_live_text(overlay->table) : NULL;
        if (overlay->table
                ? !load_table(inspection->worker, &context, overlay, 0, &sprite, &pages, &error)
                : !load_sprite(inspection->worker, &context, overlay, &sprite, &live_text, &error))
            problems_add(inspection->problems, SEVERITY_ERROR, inspection->config, overlay->place,
                         "%s: %s", file ? file : "this overlay", error->message);
        else if (!rect_is_empty(sprite.box) &&
                 rect_is_empty(rect_intersect(sprite.box, view_canvas(&context.view))))
            warn(inspection, overlay->place, "this overlay lies outside %s",
                 context.view.screen_side ? "its zone" : "the screen");
        sprite_finish(&sprite);
        pass_on(inspection, overlay->place, file, warnings, live_text);
        inspect_binding(inspection, overlay->tap, overlay->place);
        if (overlay->table)
            inspect_table(inspection, overlay, &context.values, pages);
        usec own = pages_length(inspection, slide, overlay, pages);
        length = MAX(length, own);
    }
    return length;
}

static void inspect_model(struct inspection *inspection, struct place place) {
    g_autoptr(GError) error = NULL;
    struct worker *estimator = estimator_create(PACE_NORMAL);
    g_autofree char *model = estimator_find_model(estimator, NULL, &error);
    worker_destroy(estimator);
    inspection->knows_model = true;
    if (!model)
        warn(inspection, place, "photographs with no depth map yet will play flat: %s",
             error->message);
}

static void inspect_effects(struct inspection *inspection, const struct entry *entry) {
    const struct slide_spec *spec = entry->spec;
    bool is_auto = entry->maps[MAP_DEPTH].is_auto,
         has_depth = is_auto || entry->maps[MAP_DEPTH].path;
    bool uses_depth = spec->effects.parallax.strength > 0 || spec->crop.is_auto;
    if (entry->path && spec->fit != FIT_COVER && spec->fit != FIT_NONE &&
        (spec->crop.is_auto || spec->crop.right != 0 || spec->crop.down != 0))
        warn(inspection, spec->place, "crop does nothing without \"fit: cover\"");
    if (entry_needs_depth(entry) && !inspection->knows_model)
        inspect_model(inspection, spec->place);
    if (spec->effects.haze.areas && spec->effects.haze.areas->count > 0 &&
        entry->maps[MAP_HAZE].path)
        warn(inspection, spec->place, "%s: its haze map is used, and not the area", entry->path);
    if (entry->path && spec->effects.parallax.strength > 0 && !has_depth)
        warn(inspection, spec->place,
             "%s: parallax with no depth map only shifts the whole picture", entry->path);
    for (size_t i = 0; i < spec->overlays.count; i++) {
        const struct overlay_spec *overlay = &spec->overlays.items[i];
        uses_depth |= overlay_is_in_scene(overlay);
        if (overlay->has_depth && !has_depth)
            warn(inspection, overlay->place,
                 "nothing passes in front of it without a depth map; add \"maps: auto\"");
        if (overlay->behind && !overlay->has_depth && !is_auto && !entry->maps[MAP_OCCLUSION].path)
            warn(inspection, overlay->place,
                 "behind does nothing without an occlusion map, or \"maps: auto\"");
        if (overlay->haze > 0 && (spec->effects.haze.preset == HAZE_NONE || overlay->scroll > 0))
            warn(inspection, overlay->place,
                 "an overlay shimmers only on a slide with haze, and a ticker never does");
    }
    if (entry_needs_depth(entry) && !uses_depth)
        warn(inspection, spec->place,
             "nothing uses the depth of \"maps: auto\"; add \"parallax: true\", or write \"maps: "
             "none\"");
}

static void inspect_visibility(struct inspection *inspection, const struct picture_request *request,
                               const struct picture *picture) {
    bool is_dark = (request->background >> 8 & 0xff) < 128;
    if (picture_is_invisible(inspection->worker, *request, &picture->colour,
                             is_dark ? 0xffffff : 0))
        g_ptr_array_add(request->context.warnings,
                        g_strdup_printf("it is transparent, and can hardly be seen on the slide's "
                                        "background; give the slide \"background: %s\"",
                                        is_dark ? "white" : "black"));
}

static void inspect_picture(struct inspection *inspection, const struct entry *entry,
                            struct player *player, const struct moment *moment) {
    const struct slide_spec *spec = entry->spec;
    g_autoptr(GPtrArray) warnings = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GError) error = NULL;
    struct picture_request request = {
        .context =
            context_for(inspection, view_for_panel(PROBE_SIDE, PROBE_SIDE, 0, NULL), warnings),
        .path = entry->path,
        .caption = entry->caption,
        .page = entry->page,
        .background = spec->blur_background ? 0 : spec->background,
        .oversample = 1,
        .maps = entry->maps,
    };
    struct picture picture = {0};
    struct picture_info info = {0};
    if (load_picture(inspection->worker, &request, &picture, &info, &error)) {
        player_loaded(player, entry, info.motion == MOTION_VIDEO ? info.length : 0, 0, moment);
        if (info.motion == MOTION_STILL && picture.colour.pixels)
            inspect_visibility(inspection, &request, &picture);
    } else {
        player_failed(player, entry, error_kind_of(error), error->message, moment);
        bool must_play =
            !entry->folder || (inspection->every_file && (file_is_named_like_media(entry->path) ||
                                                          file_is_named(entry->path, "pdf")));
        problems_add(inspection->problems, must_play ? SEVERITY_ERROR : SEVERITY_WARNING,
                     inspection->config, spec->place, "%s: %s", entry->path, error->message);
    }
    if (info.motion == MOTION_VIDEO && inspection->show->sync && !spec->own_duration &&
        !entry->clip_length)
        warn(inspection, spec->place,
             "%s: with sync a clip needs a duration, or a name that ends as .mp4 does; it is given "
             "%g s",
             entry->path, usec_to_seconds(spec->duration));
    pass_on(inspection, spec->place, entry->path, warnings, info.live_text);
    picture_finish(&picture);
    picture_info_finish(&info);
}

void inspect_slides(struct inspection *inspection, struct player *player,
                    const struct moment *moment) {
    const struct playlist *playlist = player->play_order.playlist;
    usec length = 0;
    for (size_t i = 0; i < playlist->count; i++) {
        const struct entry *entry = &playlist->entries[i];
        inspect_picture(inspection, entry, player, moment);
        inspect_effects(inspection, entry);
        if (i == 0 || entry->spec != entry[-1].spec)
            length = inspect_overlays(inspection, entry->spec, &entry->spec->overlays);
        player_set_pages_length(player, entry, length);
    }
}
