#include "show/show.h"

#include "base/placeholder.h"
#include "show/document.h"
#include "show/include_reader.h"
#include "show/input_reader.h"
#include "show/screen_reader.h"
#include "show/slide_reader.h"
#include "show/source_reader.h"
#include "show/table.h"
#include "show/values.h"

#include <string.h>

#define MAX_OUTPUTS 64

static const struct slide_list no_slides;

static struct show *show_create(const char *path) {
    static const struct overlay_list no_overlays;
    static const struct zone_list no_zones;
    struct show *show = g_atomic_rc_box_new0(struct show);
    show->path = g_canonicalize_filename(path, NULL);
    show->arena = g_ptr_array_new_with_free_func(g_free);
    show->variables = variables_create();
    show->parts = variables_create();
    show->proof_of_play = true;
    show->display = (struct screen_spec){.wall = {1, 1, 1, 1, {0}},
                                         .slides = &no_slides,
                                         .overlays = &no_overlays,
                                         .zones = &no_zones};
    input_spec_init(&show->input);
    return show;
}

static void show_finish(void *data) {
    struct show *show = data;
    g_free(show->path);
    g_free(show->text);
    g_ptr_array_unref(show->arena);
    g_hash_table_unref(show->variables);
    g_hash_table_unref(show->parts);
    g_hash_table_unref(show->input.keys);
}

struct show *show_ref(struct show *show) {
    return g_atomic_rc_box_acquire(show);
}

void show_unref(struct show *show) {
    if (show)
        g_atomic_rc_box_release_full(show, show_finish);
}

static void add_output(struct reader *reader, yaml_node_t *name, yaml_node_t *value, void *data) {
    struct show *show = data;
    if (show->output_count == MAX_OUTPUTS) {
        reader_error(reader, name, "at most %d outputs can be listed", MAX_OUTPUTS);
        return;
    }
    struct screen_spec *screen = &show->outputs[show->output_count++];
    *screen = show->display;
    screen->output = reader_keep(reader, g_strdup((const char *)name->data.scalar.value));
    read_output(reader, value, screen);
}

static void read_outputs(struct reader *reader, yaml_node_t *node, const struct key *key,
                         void *field) {
    struct show *show = field;
    show->outputs = reader_allocate(reader, MAX_OUTPUTS, sizeof *show->outputs);
    reader_each_pair(reader, node, key->name, true, add_output, show);
}

static void read_variable(struct reader *reader, yaml_node_t *name, yaml_node_t *value,
                          void *variables) {
    const char *typed = (const char *)name->data.scalar.value;
    g_autoptr(GError) error = NULL;
    char *text = NULL;
    if (!variable_check_name(typed, &error))
        reader_error(reader, name, "%s", error->message);
    if (g_hash_table_size(variables) == VARIABLES_MAX_COUNT)
        reader_error(reader, name, "at most %d variables can be listed", VARIABLES_MAX_COUNT);
    read_text(reader, value, &(struct key){.name = typed, .max = VARIABLE_MAX_VALUE}, &text);
    g_hash_table_insert(variables, g_strdup(typed), g_strdup(text));
}

static void read_variables(struct reader *reader, yaml_node_t *node, const struct key *key,
                           void *field) {
    reader_each_pair(reader, node, key->name, false, read_variable, *(GHashTable **)field);
}

static void read_shuffle(struct reader *reader, yaml_node_t *node, const struct key *key,
                         void *field) {
    read_bool(reader, node, key, field);
    reader->shuffle = *(bool *)field;
}

/* read_with_includes has seen to it. */
static void skip(struct reader *reader, yaml_node_t *node, const struct key *key, void *field) {
}

#define IN_SHOW(member) offsetof(struct show, member)

enum { KEY_SLIDES = 8, KEY_ZONES = 16, KEY_OUTPUTS = 128 };

/* What is inherited comes before what inherits it. */
static const struct key show_keys[] = {
    {"sources", read_sources, 0, 0, 0, NULL},
    {"shuffle", read_shuffle, IN_SHOW(shuffle), 0, 0, NULL},
    {"defaults", read_defaults, 0, 0, 0, NULL},
    {"slides", read_screen_slides, IN_SHOW(display.slides), 0, 0, NULL},
    {"zones", read_zones, IN_SHOW(display.zones), 0, 0, NULL},
    {"overlays", read_screen_overlays, IN_SHOW(display.overlays), 0, 0, NULL},
    {"display", read_display, IN_SHOW(display), 0, 0, NULL},
    {"outputs", read_outputs, 0, 0, 0, NULL},
    {"fallback", read_slides, IN_SHOW(fallback), 0, 0, NULL},
    {"sync", read_bool, IN_SHOW(sync), 0, 0, NULL},
    {"proof_of_play", read_bool, IN_SHOW(proof_of_play), 0, 0, NULL},
    {"variables", read_variables, IN_SHOW(variables), 0, 0, NULL},
    {"input", read_input, IN_SHOW(input), 0, 0, NULL},
    {"include", skip, 0, 0, 0, NULL},
    {0},
};

static struct zone_spec *find_main_zone(const struct zone_list *zones) {
    for (size_t i = 0; i < zones->count; i++) {
        if (zones->items[i].is_main)
            return &zones->items[i];
    }
    return NULL;
}

struct main_check {
    struct reader *reader;
    const struct zone_spec *main;
};

static void refuse_other_main(void *data, struct show_item item) {
    const struct main_check *check = data;
    if (item.zone && item.zone->is_main && item.zone != check->main)
        reader_report(check->reader, SEVERITY_ERROR, item.zone->place,
                      "only one zone can be main, and it must be among the top-level zones");
}

static void refuse_slide_zones(struct reader *reader, const struct slide_list *slides) {
    for (size_t i = 0; i < slides->count; i++) {
        if (slides->items[i].zones)
            reader_report(reader, SEVERITY_ERROR, slides->items[i].place,
                          "this slide plays in the main zone, so it cannot have zones");
    }
}

static void fill_main_zone(struct reader *reader, struct show *show) {
    struct zone_spec *zone = find_main_zone(show->display.zones);
    show_visit(show, refuse_other_main, &(struct main_check){reader, zone});
    if (!zone)
        return;
    zone->slides = *show->display.slides;
    zone->fallback = show->fallback;
    refuse_slide_zones(reader, &zone->slides);
    refuse_slide_zones(reader, &zone->fallback);
    bool all_follow = true;
    for (size_t i = 0; i < show->output_count; i++) {
        struct screen_spec *screen = &show->outputs[i];
        if (screen->slides == show->display.slides && screen->zones == show->display.zones)
            screen->slides = &no_slides;
        else
            all_follow = false;
    }
    show->display.slides = &no_slides;
    /* An output that goes its own way has no other fallback. */
    if (all_follow)
        show->fallback = no_slides;
}

static void read_show(struct reader *reader, struct show *show, const char *text, size_t length) {
    yaml_node_t *root = document_open(reader, show->path, text, length);
    root = read_with_includes(reader, show->path, root);
    if (reader->failed)
        return;
    show->text = g_strndup(text, length);
    uint32_t given = root ? reader_mapping(reader, root, "the config", show_keys, show) : 0;
    if (!(given & (KEY_SLIDES | KEY_ZONES | KEY_OUTPUTS)) && !reader->failed)
        reader_report(reader, SEVERITY_ERROR, (struct place){1, 1, NULL},
                      "the config has no \"slides\"");
    if (!reader->failed)
        fill_main_zone(reader, show);
}

/* A bare folder or picture. */
static void read_path_as_show(struct reader *reader, struct show *show) {
    struct slide_list *slides = reader_allocate(reader, 1, sizeof *slides);
    *slides = (struct slide_list){
        reader_keep(reader, g_memdup2(&default_slide, sizeof default_slide)), 1};
    slides->items->path = show->path;
    show->display.slides = slides;
    document_open(reader, show->path, "", 0);
    slide_add_playlist(reader, slides->items);
}

static int compare_places(const void *a, const void *b) {
    struct place first = (*(struct problem *const *)a)->place;
    struct place second = (*(struct problem *const *)b)->place;
    if (first.file != second.file)
        return g_strcmp0(first.file, second.file);
    return first.line != second.line ? first.line - second.line : first.column - second.column;
}

static void note_caption(void *show, struct show_item item) {
    if (item.overlay && item.overlay->kind == OVERLAY_TEXT)
        ((struct show *)show)->has_captions |=
            strstr(item.overlay->source, "${" PHOTO_PREFIX) != NULL;
}

/* `text` is NULL for a bare folder or picture. */
static struct show *read_any(const char *path, const char *text, size_t length,
                             struct show_parts parts, GPtrArray *problems) {
    struct show *show = show_create(path);
    g_autoptr(GPtrArray) files = g_ptr_array_new_with_free_func(document_close);
    g_autoptr(GHashTable) layers = g_hash_table_new_full(NULL, NULL, g_free, NULL);
    g_autoptr(GHashTable) zone_list_uses = g_hash_table_new(g_str_hash, g_str_equal);
    parts.used = show->parts;
    struct reader reader = {.path = path,
                            .files = files,
                            .parts = &parts,
                            .layers = layers,
                            .problems = problems,
                            .arena = show->arena,
                            .defaults = &default_slide,
                            .sources = &show->sources,
                            .zone_list_uses = zone_list_uses};
    if (text)
        read_show(&reader, show, text, length);
    else
        read_path_as_show(&reader, show);
    g_ptr_array_sort(problems, compare_places);
    if (reader.failed)
        g_clear_pointer(&show, show_unref);
    else
        show_visit(show, note_caption, show);
    return show;
}

struct show *show_parse_with(const char *path, const char *text, size_t length,
                             struct show_parts parts, GPtrArray *problems) {
    return read_any(path, text ? text : "", length, parts, problems);
}

struct show *show_parse(const char *path, const char *text, size_t length, GPtrArray *problems) {
    return show_parse_with(path, text, length, (struct show_parts){0}, problems);
}

struct show *show_from_listing(const char *path, const struct listing *config,
                               struct show_parts parts, GPtrArray *problems) {
    if (config->problems->len > 0) {
        problems_extend(problems, config->problems);
        return NULL;
    }
    if (!config->text)
        return read_any(path, NULL, 0, parts, problems);
    size_t length = 0;
    const char *text = g_bytes_get_data(config->text, &length);
    return show_parse_with(path, text, length, parts, problems);
}

struct show *show_load(const char *path, GPtrArray *problems) {
    g_autoptr(Listing) config = listing_source_direct(NULL, path, LIST_CONFIG);
    return show_from_listing(path, config, (struct show_parts){.list = listing_source_direct},
                             problems);
}

bool show_equal(const struct show *a, const struct show *b) {
    return g_strcmp0(a->text, b->text) == 0 && variables_equal(a->parts, b->parts);
}

const struct screen_spec *show_screen(const struct show *show, const char *output) {
    for (size_t i = 0; output && i < show->output_count; i++) {
        if (g_ascii_strcasecmp(output, show->outputs[i].output) == 0)
            return &show->outputs[i];
    }
    return &show->display;
}

const struct zone_spec *show_main_zone(const struct show *show, const char *output) {
    for (size_t i = 0; !output && i < show->output_count; i++) {
        if (show->outputs[i].slides != &no_slides || show->outputs[i].zones != show->display.zones)
            return NULL;
    }
    const struct screen_spec *screen = show_screen(show, output);
    return screen->slides == &no_slides ? find_main_zone(screen->zones) : NULL;
}

struct visitor {
    show_visitor *visit;
    void *data;
    GHashTable *zone_lists; /* that have been met, since many slides may share one */
};

static void visit_overlays(const struct visitor *visitor, const struct overlay_list *overlays) {
    for (size_t i = 0; i < overlays->count; i++)
        visitor->visit(visitor->data, (struct show_item){.overlay = &overlays->items[i]});
}

static void visit_slide(const struct visitor *visitor, const struct slide_spec *slide,
                        const struct slide_spec *folder) {
    visitor->visit(visitor->data, (struct show_item){.slide = slide, .folder = folder});
    visit_overlays(visitor, &slide->overlays);
}

static void visit_slides(const struct visitor *visitor, const struct slide_list *slides) {
    for (size_t i = 0; i < slides->count; i++) {
        const struct slide_spec *slide = &slides->items[i];
        visit_slide(visitor, slide, NULL);
        for (size_t k = 0; slide->playlist && k < slide->playlist->listed.count; k++)
            visit_slide(visitor, &slide->playlist->listed.items[k], slide);
        if (slide->playlist)
            visit_slide(visitor, &slide->playlist->rest, slide);
    }
}

static void visit_zones(const struct visitor *visitor, const struct zone_list *zones) {
    if (!zones || !g_hash_table_add(visitor->zone_lists, (void *)zones))
        return;
    for (size_t i = 0; i < zones->count; i++) {
        const struct zone_spec *zone = &zones->items[i];
        visitor->visit(visitor->data, (struct show_item){.zone = zone});
        visit_slides(visitor, &zone->slides);
        visit_slides(visitor, &zone->fallback);
        visit_overlays(visitor, &zone->overlays);
    }
}

static void visit_main_slides(const struct visitor *visitor, const struct slide_list *slides) {
    visit_slides(visitor, slides);
    for (size_t i = 0; i < slides->count; i++)
        visit_zones(visitor, slides->items[i].zones);
}

void show_visit(const struct show *show, show_visitor *visit, void *data) {
    g_autoptr(GHashTable) zone_lists = g_hash_table_new(NULL, NULL);
    struct visitor visitor = {.visit = visit, .data = data, .zone_lists = zone_lists};
    for (size_t i = 0; i <= show->output_count; i++) {
        const struct screen_spec *screen = i == 0 ? &show->display : &show->outputs[i - 1];
        if (i == 0 || screen->slides != show->display.slides)
            visit_main_slides(&visitor, screen->slides);
        if (i == 0 || screen->overlays != show->display.overlays)
            visit_overlays(&visitor, screen->overlays);
        visit_zones(&visitor, screen->zones);
    }
    visit_main_slides(&visitor, &show->fallback);
}

static void add_names(void *names, struct show_item item) {
    const struct overlay_spec *overlay = item.overlay;
    if (item.slide)
        when_add_variables(item.slide->when, names);
    if (item.zone)
        when_add_variables(item.zone->when, names);
    if (overlay)
        when_add_variables(overlay->when, names);
    if (!overlay || overlay_has_file(overlay))
        return;
    g_autofree char *text = overlay->table ? table_live_text(overlay->table) : NULL;
    g_autofree char **used = placeholder_variables(text ? text : overlay->source);
    for (char **name = used; *name; name++)
        g_hash_table_add(names, *name);
}

void show_add_variables(const struct show *show, GHashTable *names) {
    show_visit(show, add_names, names);
    when_add_variables(show->display.when, names);
    for (size_t i = 0; i < show->output_count; i++)
        when_add_variables(show->outputs[i].when, names);
}
