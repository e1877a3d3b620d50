#include "web/manage/settings.h"

#include "show/reader.h"
#include "show/windows.h"
#include "web/content/folder.h"
#include "web/manage/config_tree.h"
#include "web/manage/error.h"
#include "web/manage/layout.h"
#include "web/manage/trial.h"

#include <string.h>

#define OWN_KEY "x-swelter-web"
#define FORMAT "1"
#define HEADING                                                                                    \
    "# Written by swelter-web, which keeps any keys that you add, but not comments.\n"             \
    "# The config that includes this file outranks it.\n"

#define NAME_OF(CONSTANT, name) #name,
static const char *const transitions[] = {TRANSITION_TYPES(NAME_OF) NULL};
static const char *const layouts[] = {"full", "side", "ticker", "side_ticker", NULL};
static const char *const days[] = {"mon", "tue", "wed", "thu", "fri", "sat", "sun", NULL};

/* -1 if it is none of them. */
static int index_of(const char *const *words, const char *text) {
    g_autofree char *word = text ? word_normalise(text) : NULL;
    for (int i = 0; word && words[i]; i++) {
        if (g_str_equal(words[i], word))
            return i;
    }
    return -1;
}

static int layout_of(const struct settings *settings) {
    return MAX(
        0, index_of(layouts, tree_get_text(config_tree_get(settings->tree, OWN_KEY), "layout")));
}

static json_t *clock_text(int minute) {
    return json_sprintf("%02d:%02d", minute / 60, minute % 60);
}

/* Of a longer schedule that was written by hand, its first part. */
static json_t *describe_hours(const struct when *when) {
    if (!when)
        return json_null();
    const struct window *window = when->windows;
    struct range hours = window->hours.count > 0 ? *window->hours.items : (struct range){0};
    json_t *names = json_array();
    for (int day = 0; days[day]; day++) {
        if (window->days >> day & 1)
            json_array_append_new(names, json_string(days[day]));
    }
    return json_pack("{s:o, s:o, s:o}", "days", names, "start", clock_text(hours.first), "end",
                     clock_text(hours.last));
}

static json_t *values_of(const struct settings *settings) {
    g_autoptr(Tree) alone = config_tree_read("slides: []");
    config_tree_set(alone, "display", tree_copy_map(tree_get(settings->tree, "display")));
    g_autofree char *text = config_tree_write(alone, NULL);
    g_autoptr(GPtrArray) problems = problems_create();
    struct show *show = show_parse(SETTINGS_NAME, text, text ? strlen(text) : 0, problems);
    const struct tree *transition = tree_get(tree_get(settings->tree, "defaults"), "transition");
    int type =
        index_of(transitions, transition && transition->text ? transition->text
                                                             : tree_get_text(transition, "type"));
    json_t *values = json_pack("{s:s, s:i, s:o, s:s?}", "layout", layouts[layout_of(settings)],
                               "rotate", show ? show->display.rotate : 0, "hours",
                               describe_hours(show ? show->display.when : NULL), "transition",
                               type >= 0 ? transitions[type] : NULL);
    show_unref(show);
    return values;
}

static void take_text(struct settings *settings, GBytes *bytes) {
    size_t size = 0;
    const char *data = g_bytes_get_data(bytes, &size);
    g_autofree char *text = g_strndup(size ? data : "", size);
    g_free(settings->version);
    tree_unref(settings->tree);
    json_decref(settings->values);
    settings->version = content_version(bytes);
    settings->tree = config_tree_read(text);
    settings->values = values_of(settings);
}

struct settings *settings_read(const struct live_show *live) {
    struct settings settings = {.live = live, .path = trial_find_settings(live->show)};
    const char *text = settings.path ? g_hash_table_lookup(live->show->parts, settings.path) : NULL;
    g_autoptr(GBytes) bytes = g_bytes_new(text, text ? strlen(text) : 0);
    take_text(&settings, bytes);
    return g_memdup2(&settings, sizeof settings);
}

void settings_destroy(struct settings *settings) {
    if (!settings)
        return;
    json_decref(settings->values);
    tree_unref(settings->tree);
    g_free(settings->version);
    g_free(settings->path);
    g_free(settings);
}

char *settings_side_folder(const struct settings *settings) {
    g_autofree char *folder = settings->path ? g_path_get_dirname(settings->path) : NULL;
    return folder ? g_build_filename(folder, SIDE_FOLDER, NULL) : NULL;
}

/* NULL if it is not given, or is as before. What stays is not written again, so that a value that
 * says more than the page can show is kept. */
static json_t *changed(const struct settings *settings, json_t *wanted, const char *name) {
    json_t *value = json_object_get(wanted, name);
    return json_equal(value, json_object_get(settings->values, name)) ? NULL : value;
}

bool settings_differ(const struct settings *settings, json_t *wanted) {
    return changed(settings, wanted, "layout") || changed(settings, wanted, "rotate") ||
           changed(settings, wanted, "hours") || changed(settings, wanted, "transition");
}

static bool write_rotate(struct tree *tree, const json_t *rotate, GError **error) {
    json_int_t degrees = json_integer_value(rotate);
    if (!json_is_integer(rotate) || degrees < 0 || degrees > 270 || degrees % 90 != 0)
        return content_refuse(error, CONTENT_INVALID, "\"rotate\" is 0, 90, 180 or 270.");
    config_tree_set_inside(tree, "display", "rotate", tree_number((double)degrees, ""));
    return true;
}

static bool is_clock_time(const char *text) {
    return g_regex_match_simple("^(([01]\\d|2[0-3]):[0-5]\\d|24:00)\\z", text, G_REGEX_RAW, 0);
}

/* The reader finds 11:00-10:00 ambiguous without am and pm. */
static char *hours_text(const char *start, const char *end) {
    if (strcmp("10", end) > 0 || strcmp(end, start) >= 0 || strcmp(start, "13") > 0)
        return g_strdup_printf("%s-%s", start, end);
    return g_strdup_printf("%s%s-%s%s", start, start[1] == '2' ? "pm" : "am", end,
                           end[1] == '2' ? "pm" : "am");
}

static bool write_hours(struct tree *tree, json_t *hours, GError **error) {
    if (json_is_null(hours)) {
        config_tree_set_inside(tree, "display", "when", NULL);
        return true;
    }
    const char *start = "", *end = "";
    json_t *chosen = NULL;
    json_unpack(hours, "{s:s, s:s, s?o}", "start", &start, "end", &end, "days", &chosen);
    bool valid = is_clock_time(start) && is_clock_time(end) && (!chosen || json_array_size(chosen));
    for (size_t i = 0; i < json_array_size(chosen); i++)
        valid = valid && index_of(days, json_string_value(json_array_get(chosen, i))) >= 0;
    if (!valid)
        return content_refuse(error, CONTENT_INVALID,
                              "The hours need a start and an end such as 07:00, and at least one "
                              "day from mon to sun.");
    struct tree *when = tree_copy_map(tree_get(tree_get(tree, "display"), "when"));
    tree_set(when, "days", chosen ? tree_create(TREE_LIST, true) : NULL);
    for (size_t i = 0; i < json_array_size(chosen); i++)
        tree_add(tree_get(when, "days"), tree_word(json_string_value(json_array_get(chosen, i))));
    g_autofree char *text = hours_text(start, end);
    tree_set(when, "hours", tree_word(text));
    config_tree_set_inside(tree, "display", "when", when);
    return true;
}

static bool write_transition(struct tree *tree, const json_t *transition, GError **error) {
    int type = index_of(transitions, json_string_value(transition));
    if (type < 0 && !json_is_null(transition))
        return content_refuse(error, CONTENT_INVALID,
                              "\"transition\" is melt, doom, drip, fade, cut or null.");
    struct tree *keys = tree_copy_map(tree_get(tree_get(tree, "defaults"), "transition"));
    tree_set(keys, "type", type >= 0 ? tree_word(transitions[type]) : NULL);
    config_tree_set_inside(tree, "defaults", "transition", keys);
    return true;
}

/* For the viewer, once `tried` plays. */
static bool is_portrait(const struct live_show *live, const struct show *tried) {
    json_t *output = json_array_get(json_object_get(live->status, "outputs"), 0);
    const char *name = NULL;
    int width = 1920, height = 1080;
    int rotation = live->show->display.rotate; /* which includes that of the panel */
    json_unpack(output, "{s:s, s:i, s:i, s:i}", "name", &name, "width", &width, "height", &height,
                "rotate", &rotation);
    int of_panel = rotation + 360 - show_screen(live->show, name)->rotate;
    struct view view = screen_view(show_screen(tried, name), width, height, of_panel % 360);
    return view_canvas(&view).height > view_canvas(&view).width;
}

static bool is_outranked(const struct show *show, const char *setting) {
    json_auto_t *names = trial_find_outranked(show);
    for (size_t i = 0; i < json_array_size(names); i++) {
        if (g_str_equal(json_string_value(json_array_get(names, i)), setting))
            return true;
    }
    return false;
}

static bool write_layout(const struct settings *settings, struct tree *tree, const json_t *wanted,
                         GError **error) {
    const struct show *show = settings->live->show;
    int before = layout_of(settings);
    int layout = wanted ? index_of(layouts, json_string_value(wanted)) : before;
    if (layout < 0)
        return content_refuse(error, CONTENT_INVALID,
                              "\"layout\" is full, side, ticker or side_ticker.");
    if (layout == LAYOUT_FULL && before == LAYOUT_FULL)
        return true;
    if (wanted && layout != LAYOUT_FULL && is_outranked(show, "layout"))
        return manage_refuse(error, MANAGE_OUTRANKED,
                             "The hand-written config lays the screen out itself.");
    g_autofree char *text = config_tree_write(tree, error);
    struct show *tried = text ? trial_load(show, text, error) : NULL;
    if (!tried)
        return false;
    layout_write(tree, before, layout, is_portrait(settings->live, tried));
    config_tree_set_inside(tree, OWN_KEY, "layout", tree_word(layouts[layout]));
    show_unref(tried);
    return true;
}

static bool check_file(const struct settings *settings, GError **error) {
    const char *format = tree_get_text(config_tree_get(settings->tree, OWN_KEY), "format");
    if (!settings->path)
        return manage_refuse(error, MANAGE_NOT_INCLUDED,
                             "The config does not include " SETTINGS_NAME
                             ", so settings would have no effect.");
    if (format && !g_str_equal(format, FORMAT))
        return manage_refuse(error, MANAGE_NEWER_FORMAT,
                             "The settings were written by a later version of Swelter.");
    return true;
}

GBytes *settings_compose(const struct settings *settings, json_t *wanted, GError **error) {
    g_autoptr(Tree) tree = tree_copy_map(settings->tree);
    json_t *rotate = changed(settings, wanted, "rotate"),
           *hours = changed(settings, wanted, "hours");
    json_t *transition = changed(settings, wanted, "transition");
    config_tree_set_inside(tree, OWN_KEY, "format", tree_word(FORMAT));
    if (!check_file(settings, error) || (rotate && !write_rotate(tree, rotate, error)) ||
        (hours && !write_hours(tree, hours, error)) ||
        (transition && !write_transition(tree, transition, error)) ||
        !write_layout(settings, tree, changed(settings, wanted, "layout"), error))
        return NULL;
    g_autofree char *keys = config_tree_write(tree, error);
    if (!keys)
        return NULL;
    g_autofree char *text = g_strconcat(HEADING, keys, NULL);
    struct show *tried = trial_load(settings->live->show, text, error);
    show_unref(tried);
    return tried ? g_bytes_new(text, strlen(text)) : NULL;
}

static json_t *describe(const struct settings *settings) {
    const struct show *show = settings->live->show;
    g_autofree char *folder = settings->path ? g_path_get_dirname(settings->path) : NULL;
    g_autofree char *config = g_utf8_make_valid(show->path, -1);
    json_t *described = json_pack(
        "{s:s, s:b, s:b, s:o, s:s, s:o}", "version", settings->version, "included", folder != NULL,
        "writable",
        folder && folder_is_writable(folder) &&
            !g_file_test(settings->path, G_FILE_TEST_IS_SYMLINK),
        "include_line",
        json_sprintf("include: [{file: \"%s\", optional: true}]",
                     settings->path ? settings->path : SWELTER_CONTENT_DIR "/" SETTINGS_NAME),
        "config", config, "outranked", folder ? trial_find_outranked(show) : json_array());
    json_object_update(described, settings->values);
    return described;
}

void settings_get(struct web_exchange *exchange) {
    g_autoptr(GError) error = NULL;
    g_autoptr(LiveShow) live = live_show_load(exchange_site(exchange), &error);
    g_autoptr(Settings) settings = live ? settings_read(live) : NULL;
    manage_reply(exchange, settings ? describe(settings) : NULL, error);
}

static bool save(struct settings *settings, json_t *wanted, const char *version, GError **error) {
    if (settings->path && !g_str_equal(version, settings->version))
        return content_refuse(error, CONTENT_CONFLICT,
                              "Someone else has changed this meanwhile. Load it again.");
    g_autoptr(GBytes) bytes = settings_compose(settings, wanted, error);
    g_autofree char *parent = bytes ? g_path_get_dirname(settings->path) : NULL;
    g_auto(Descriptor) folder = parent ? folder_open(parent, true, error) : -1;
    if (folder < 0 || !folder_write(folder, SETTINGS_NAME, bytes, version, error))
        return false;
    take_text(settings, bytes);
    /* Should this fail, the zone still plays, and the first upload says what is wrong. */
    bool has_side = layout_of(settings) & LAYOUT_SIDE;
    int side = has_side ? folder_open_child(folder, SIDE_FOLDER, true, NULL) : -1;
    if (side >= 0)
        close(side);
    return true;
}

void settings_put(struct web_exchange *exchange) {
    const char *version = NULL;
    if (!exchange_get_text(exchange, "version", true, &version))
        return;
    g_autoptr(GError) error = NULL;
    g_autoptr(LiveShow) live = live_show_load(exchange_site(exchange), &error);
    g_autoptr(Settings) settings = live ? settings_read(live) : NULL;
    bool saved = settings && save(settings, exchange_json(exchange), version, &error);
    manage_reply(exchange, saved ? describe(settings) : NULL, error);
}
