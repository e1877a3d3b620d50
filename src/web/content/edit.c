#include "web/content/edit.h"

#include "web/content/describe.h"
#include "web/content/lettering.h"
#include "web/content/spec_writer.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>

#define MAX_LETTERS 1000
#define MAX_NAME_LETTERS 40
#define MAX_SECONDS 86400
#define TEXT_BACKGROUND "#17324d"

#define invalid(edit, ...) content_refuse((edit)->error, CONTENT_INVALID, __VA_ARGS__)

struct edit {
    struct slides *slides;
    const struct slide *slide; /* NULL for a new one */
    struct tree *node;
    const json_t *before; /* as the API gave it */
    GError **error;
};

static bool matches(const json_t *value, const char *pattern) {
    return json_is_string(value) && g_regex_match_simple(pattern, json_string_value(value), 0, 0);
}

static int number_at(const json_t *text, int place) {
    return (int)strtol(json_string_value(text) + place, NULL, 10);
}

static int find_word(const char *const *words, const json_t *value) {
    for (int i = 0; words[i]; i++) {
        if (g_strcmp0(words[i], json_string_value(value)) == 0)
            return i;
    }
    return -1;
}

static const json_t *given(const json_t *object, const char *field) {
    const json_t *value = json_object_get(object, field);
    return json_is_null(value) ? NULL : value;
}

/* Trimmed, with one kind of line break; empty for null. The caller frees it. */
static char *read_words(const struct edit *edit, const json_t *value) {
    if (json_is_null(value))
        return g_strdup("");
    if (!json_is_string(value) || g_utf8_strlen(json_string_value(value), -1) > MAX_LETTERS) {
        (void)invalid(edit, "A text takes at most %d letters.", MAX_LETTERS);
        return NULL;
    }
    GString *text = g_string_new(json_string_value(value));
    g_string_replace(text, "\r\n", "\n", 0);
    return g_strstrip(g_string_free(text, FALSE));
}

/* A key that would only repeat the defaults is left out. */
static void set_switch(const struct edit *edit, const char *key, bool on, bool inherited) {
    tree_set(edit->node, key, on == inherited ? NULL : tree_switch(on));
}

static bool set_enabled(const struct edit *edit, const json_t *value) {
    if (!json_is_boolean(value))
        return invalid(edit, "\"enabled\" takes true or false.");
    set_switch(edit, "hidden", json_is_false(value), slides_defaults(edit->slides)->hidden);
    return true;
}

static bool set_duration(const struct edit *edit, const json_t *value) {
    double seconds = json_number_value(value);
    if (!json_is_null(value) && (seconds < 0.1 || seconds > MAX_SECONDS))
        return invalid(edit, "A slide lasts from 0.1 to %d seconds.", MAX_SECONDS);
    tree_set(edit->node, "duration", json_is_null(value) ? NULL : tree_number(seconds, "s"));
    return true;
}

static bool read_days(const struct edit *edit, const json_t *days, unsigned *bits) {
    *bits = days ? 0 : EVERY_DAY;
    for (size_t i = 0; i < json_array_size(days); i++) {
        int day = find_word(weekday_names, json_array_get(days, i));
        if (day < 0)
            return invalid(edit, "Days are mon, tue, wed, thu, fri, sat and sun.");
        *bits |= 1U << day;
    }
    if (!*bits)
        return invalid(edit, "Choose at least one day.");
    return true;
}

static bool read_minute(const struct edit *edit, const json_t *time, int *minute) {
    if (time && !matches(time, "^(([01][0-9]|2[0-3]):[0-5][0-9]|24:00)\\z"))
        return invalid(edit, "A time is written as 09:30.");
    *minute = time ? ((number_at(time, 0) * 60) + number_at(time, 3)) % MINUTES_PER_DAY : 0;
    return true;
}

static bool read_day(const struct edit *edit, const json_t *date, int *day) {
    if (!date)
        return true;
    if (!matches(date, "^[0-9]{4}-[0-9]{2}-[0-9]{2}\\z") ||
        !g_date_valid_dmy((GDateDay)number_at(date, 8), (GDateMonth)number_at(date, 5),
                          (GDateYear)number_at(date, 0)))
        return invalid(edit, "A date is written as 2026-12-31.");
    *day = date_to_day(number_at(date, 0), number_at(date, 5), number_at(date, 8));
    return true;
}

static bool set_when(const struct edit *edit, const json_t *value) {
    if (!json_is_null(value) && !json_is_object(value))
        return invalid(edit, "\"when\" takes an object or null.");
    struct range hours = {0};
    struct window window = {.hours = {&hours, given(value, "start") || given(value, "end")},
                            .from = {INT_MIN, -1},
                            .until = {INT_MAX, -1}};
    if (!read_days(edit, given(value, "days"), &window.days) ||
        !read_minute(edit, given(value, "start"), &hours.first) ||
        !read_minute(edit, given(value, "end"), &hours.last) ||
        !read_day(edit, given(value, "from"), &window.from.day) ||
        !read_day(edit, given(value, "until"), &window.until.day))
        return false;
    if (window.until.day < window.from.day)
        return invalid(edit, "The last day is before the first.");
    g_autoptr(Tree) when = write_window(&window);
    bool inherits = slides_defaults(edit->slides)->when != edit->slides->folder->spec->when;
    tree_set(edit->node, "when",
             when->items->len ? tree_ref(when)
             : inherits       ? tree_create(TREE_LIST, true)
                              : NULL);
    return true;
}

static bool set_caption(const struct edit *edit, const json_t *value) {
    g_autofree char *text = read_words(edit, value);
    if (text)
        lettering_set(edit->slides, edit->node, LETTERING_CAPTION, text);
    return text != NULL;
}

static bool is_name_taken(const struct edit *edit, const char *name) {
    const GPtrArray *nodes = edit->slides->list->items;
    for (guint i = 0; i < nodes->len; i++) {
        if (!(edit->slide && nodes->pdata[i] == edit->slide->node) &&
            g_strcmp0(tree_get_text(nodes->pdata[i], "name"), name) == 0)
            return true;
    }
    return false;
}

static char *name_after(const char *text) {
    g_autofree char *line = g_strndup(text, strcspn(text, "\n\r\t"));
    return g_strchomp(g_utf8_substring(line, 0, MIN(g_utf8_strlen(line, -1), MAX_NAME_LETTERS)));
}

static bool set_text(const struct edit *edit, const json_t *value) {
    g_autofree char *text = read_words(edit, value);
    if (!text || !*text)
        return text ? invalid(edit, "A text slide needs some words.") : false;
    /* A name that someone chose may be in use by a key or a script. */
    const char *old = json_string_value(json_object_get(edit->before, "text"));
    const char *old_name = tree_get_text(edit->node, "name");
    g_autofree char *old_start = name_after(old ? old : ""), *start = name_after(text);
    if (!old_name || (*old_start && g_str_has_prefix(old_name, old_start))) {
        g_autofree char *name = g_strdup(start);
        for (int number = 2; is_name_taken(edit, name); number++) {
            g_free(name);
            name = g_strdup_printf("%s %d", start, number);
        }
        tree_set(edit->node, "name", tree_text(name));
    }
    lettering_set(edit->slides, edit->node, LETTERING_TEXT, text);
    return true;
}

static bool set_background(const struct edit *edit, const json_t *value) {
    if (!json_is_null(value) && !matches(value, "^#[0-9a-fA-F]{6}\\z"))
        return invalid(edit, "A background is written as " TEXT_BACKGROUND ".");
    const char *colour = json_is_null(value) ? TEXT_BACKGROUND : json_string_value(value);
    tree_set(edit->node, "background", tree_text(colour));
    lettering_suit_background(edit->node, (uint32_t)strtoul(colour + 1, NULL, 16));
    return true;
}

/* For a key that takes a mapping, or just the value of that mapping's `main_key`. */
static struct tree *open_mapping(const struct edit *edit, const char *key, const char *main_key) {
    struct tree *before = tree_get(edit->node, key), *map = tree_copy_map(before);
    if (before && before->kind == TREE_SCALAR)
        tree_set(map, main_key, tree_ref(before));
    tree_set(edit->node, key, map);
    return map;
}

static bool set_theme(const struct edit *edit, const json_t *value) {
    if (find_word(theme_names, value) < 0)
        return invalid(edit, "The themes are paper, chalk, night, clean and diner.");
    tree_set(open_mapping(edit, "table", "source"), "theme", tree_word(json_string_value(value)));
    return true;
}

static bool set_title(const struct edit *edit, const json_t *value) {
    g_autofree char *text = read_words(edit, value);
    if (!text)
        return false;
    const struct table_spec *defaults = slides_defaults(edit->slides)->table_defaults;
    g_autofree char *escaped = lettering_escape(text);
    bool is_needed = *text || (defaults && defaults->style.texts[TABLE_TITLE]);
    tree_set(open_mapping(edit, "table", "source"), "title", is_needed ? tree_text(escaped) : NULL);
    return true;
}

static bool read_areas(const struct edit *edit, const json_t *list, struct haze_areas *areas) {
    if (!json_is_array(list) || json_array_size(list) > HAZE_MAX_AREAS)
        return invalid(edit, "An effect takes a list of at most %d areas.", HAZE_MAX_AREAS);
    for (; areas->count < (int)json_array_size(list); areas->count++) {
        struct haze_area *area = &areas->items[areas->count];
        if (json_unpack(json_array_get(list, areas->count), "{s:F, s:F, s:F, s:F}", "x", &area->x,
                        "y", &area->y, "width", &area->width, "height", &area->height) < 0 ||
            MIN(area->x, area->y) < 0 || MAX(area->x, area->y) > 1 ||
            MIN(area->width, area->height) < 0.001 || MAX(area->width, area->height) > 4)
            return invalid(edit, "An area has x, y, width and height, in shares of the picture.");
    }
    return true;
}

static bool set_effect(const struct edit *edit, const json_t *effect, const json_t *list) {
    static const char *const effects[] = {"none", "water", "steam", "heat", NULL};
    const struct haze *inherited = &slides_defaults(edit->slides)->effects.haze;
    struct haze_areas areas = {0};
    if (find_word(effects, effect) < 0)
        return invalid(edit, "The effects are none, steam, heat and water.");
    if (!read_areas(edit, list, &areas))
        return false;
    const char *preset = json_string_value(effect);
    if (g_str_equal(preset, "none")) {
        set_switch(edit, "haze", false, inherited->preset != HAZE_NONE);
        return true;
    }
    struct tree *haze = open_mapping(edit, "haze", "preset");
    tree_set(haze, "preset", tree_word(preset));
    tree_set(haze, "area", areas.count || inherited->areas ? write_haze_areas(&areas) : NULL);
    /* Ripples die away toward the horizon, which therefore goes well above what is marked. */
    double top = 0.95;
    for (int i = 0; i < areas.count; i++)
        top = MIN(top, MAX(0, areas.items[i].y - (areas.items[i].height / 2)));
    bool has_horizon = areas.count > 0 && g_str_equal(preset, "water");
    tree_set(haze, "horizon",
             has_horizon ? tree_number((int)(MAX(0, top - 0.3) / 0.7 * 100), "%") : NULL);
    return true;
}

/* Maps that were given by hand stay. */
static void set_depth_map(const struct edit *edit, bool is_needed) {
    const struct map_spec *maps = edit->slide->entry->spec->maps;
    const char *own = tree_get_text(edit->node, "maps");
    if (!is_needed && own && g_ascii_strcasecmp(own, "auto") == 0)
        tree_set(edit->node, "maps", NULL);
    if (!is_needed || maps[MAP_DEPTH].is_auto || maps[MAP_DEPTH].path)
        return;
    if (maps[MAP_HAZE].path || maps[MAP_OCCLUSION].path)
        tree_set(open_mapping(edit, "maps", "depth"), "depth", tree_word("auto"));
    else
        tree_set(edit->node, "maps", tree_word("auto"));
}

static bool set_alive(const struct edit *edit, const json_t *value) {
    if (!json_is_object(value))
        return invalid(edit, "\"alive\" takes an object.");
    enum { DEPTH, EFFECT, AREAS, TITLE, COUNT };
    static const char *const names[COUNT] = {"depth", "effect", "areas", "title"};
    const json_t *fields[COUNT];
    bool differs[COUNT];
    for (int i = 0; i < COUNT; i++) {
        const json_t *old = json_object_get(json_object_get(edit->before, "alive"), names[i]);
        fields[i] = json_object_get(value, names[i]) ? json_object_get(value, names[i]) : old;
        differs[i] = !json_equal(fields[i], old);
    }
    if (!json_is_boolean(fields[DEPTH]))
        return invalid(edit, "\"depth\" takes true or false.");
    g_autofree char *title = read_words(edit, fields[TITLE]);
    if (!title)
        return false;
    if (differs[DEPTH] || differs[TITLE])
        set_depth_map(edit, json_is_true(fields[DEPTH]) || *title);
    if (differs[DEPTH])
        set_switch(edit, "parallax", json_is_true(fields[DEPTH]),
                   slides_defaults(edit->slides)->effects.parallax.strength > 0);
    if ((differs[EFFECT] || differs[AREAS]) && !set_effect(edit, fields[EFFECT], fields[AREAS]))
        return false;
    if (differs[TITLE])
        lettering_set(edit->slides, edit->node, LETTERING_TITLE, title);
    return true;
}

static const struct {
    const char *name;
    bool (*set)(const struct edit *edit, const json_t *value);
} editable[] = {
    {"enabled", set_enabled}, {"duration", set_duration},     {"when", set_when},
    {"text", set_text},       {"background", set_background}, {"theme", set_theme},
    {"title", set_title},     {"alive", set_alive},           {"caption", set_caption},
};

static struct tree *open_entry(const struct slide *slide) {
    struct tree *node = tree_copy_map(slide->node);
    if (!slide->node || slide->node->kind == TREE_SCALAR)
        tree_set(node, slide->kind == SLIDE_CLIP ? "video" : "image", tree_word(slide->file));
    if (!slide->file)
        tree_set(node, SLIDE_ID_KEY, tree_word(slide->id));
    node->is_flow = false;
    return node;
}

/* A schedule that the API cannot show is given as null too, and null must be able to remove it. */
static bool is_unchanged(const struct edit *edit, const char *name, const json_t *value) {
    bool has_schedule = g_str_equal(name, "when") && tree_get(edit->node, "when");
    return json_equal(value, json_object_get(edit->before, name)) &&
           !(has_schedule && json_is_null(value));
}

bool edit_slide(struct slides *slides, struct slide *slide, const json_t *fields, GError **error) {
    json_auto_t *before = describe_slide(slides, slide);
    g_autoptr(Tree) node = open_entry(slide);
    struct edit edit = {
        .slides = slides, .slide = slide, .node = node, .before = before, .error = error};
    bool has_changed = false;
    for (size_t i = 0; i < G_N_ELEMENTS(editable); i++) {
        const char *name = editable[i].name;
        const json_t *value = json_object_get(fields, name);
        bool applies = json_object_get(before, name) != NULL;
        if (!value || (!applies && json_is_null(value)) || is_unchanged(&edit, name, value))
            continue;
        if (!applies)
            return invalid(&edit, "This kind of slide has no \"%s\".", name);
        if (!editable[i].set(&edit, value))
            return false;
        has_changed = true;
    }
    bool is_bare = node->items->len == 2 && slide->file && slide->kind != SLIDE_TABLE;
    if (has_changed)
        slides_replace(slides, slide, is_bare ? tree_word(slide->file) : tree_ref(node));
    return true;
}

bool edit_add_text(struct slides *slides, const json_t *fields, char **id, GError **error) {
    g_autoptr(Tree) node = tree_create(TREE_MAP, false);
    struct edit edit = {
        .slides = slides, .slide = NULL, .node = node, .before = NULL, .error = error};
    const json_t *text = given(fields, "text"), *background = given(fields, "background");
    if (!set_text(&edit, text ? text : json_null()) ||
        !set_background(&edit, background ? background : json_null()))
        return false;
    *id = g_strdup_printf("text-%08x", g_random_int());
    tree_set(node, SLIDE_ID_KEY, tree_word(*id));
    slides_insert(slides, slides->count, tree_ref(node));
    return true;
}

void edit_add_table(struct slides *slides, const char *file) {
    struct tree *node = tree_create(TREE_MAP, false);
    tree_set(node, "table", tree_word(file));
    slides_insert(slides, slides->count, node);
}

bool edit_order(struct slides *slides, const json_t *ids, GError **error) {
    if (!json_is_array(ids))
        return content_refuse(error, CONTENT_INVALID, "\"order\" takes a list of slides' ids.");
    g_autoptr(GHashTable) by_id = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    g_autoptr(GPtrArray) order = g_ptr_array_new();
    for (size_t i = 0; i < slides->count; i++)
        g_hash_table_insert(by_id, slides->items[i].id, &slides->items[i]);
    for (size_t i = 0; i < json_array_size(ids); i++) {
        const char *id = json_string_value(json_array_get(ids, i));
        struct slide *slide = id ? g_hash_table_lookup(by_id, id) : NULL;
        if (id && !slide)
            return content_refuse(error, CONTENT_CONFLICT, CHANGED_MEANWHILE);
        if (!slide || !g_hash_table_add(seen, slide))
            return content_refuse(error, CONTENT_INVALID, "\"order\" takes each slide's id once.");
        g_ptr_array_add(order, slide);
    }
    slides_reorder(slides, order);
    return true;
}
