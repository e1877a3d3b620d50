#include "show/show.h"

#include "base/placeholder.h"
#include "show/values.h"

#include <math.h>

static struct show *show_create(const char *path) {
    static const struct slide_list no_slides;
    static const struct overlay_list no_overlays;
    struct show *show = g_atomic_rc_box_new0(struct show);
    show->path = g_canonicalize_filename(path, NULL);
    show->arena = g_ptr_array_new_with_free_func(g_free);
    show->variables = variables_create();
    show->proof_of_play = true;
    show->display = (struct screen_spec){
        .wall = {1, 1, 1, 1, {0}}, .slides = &no_slides, .overlays = &no_overlays};
    input_spec_init(&show->input);
    return show;
}

static void show_finish(void *data) {
    struct show *show = data;
    g_free(show->path);
    g_free(show->text);
    g_ptr_array_unref(show->arena);
    g_hash_table_unref(show->variables);
    g_hash_table_unref(show->input.keys);
}

struct show *show_ref(struct show *show) {
    return g_atomic_rc_box_acquire(show);
}

void show_unref(struct show *show) {
    if (show)
        g_atomic_rc_box_release_full(show, show_finish);
}

static int compare_places(const void *a, const void *b) {
    struct place first = (*(struct problem *const *)a)->place;
    struct place second = (*(struct problem *const *)b)->place;
    return first.line != second.line ? first.line - second.line : first.column - second.column;
}

struct show *show_parse(const char *path, const char *text, size_t length, GPtrArray *problems) {
    struct show *show = show_create(path);
    struct reader reader = {.path = path,
                            .folder = g_path_get_dirname(show->path),
                            .problems = problems,
                            .arena = show->arena,
                            .defaults = &default_slide};
    if (reader_open(&reader, text, length)) {
        show->text = g_strndup(text, length);
        read_show(&reader, show);
    }
    reader_close(&reader);
    g_ptr_array_sort(problems, compare_places);
    if (reader.failed)
        g_clear_pointer(&show, show_unref);
    return show;
}

static struct show *show_of_path(const char *path) {
    struct show *show = show_create(path);
    struct slide_list *slides = g_new(struct slide_list, 1);
    *slides = (struct slide_list){g_memdup2(&default_slide, sizeof default_slide), 1};
    slides->items->path = show->path;
    g_ptr_array_add(show->arena, slides->items);
    g_ptr_array_add(show->arena, slides);
    show->display.slides = slides;
    return show;
}

struct show *show_from_listing(const char *path, const struct listing *config,
                               GPtrArray *problems) {
    if (config->problems->len > 0) {
        problems_extend(problems, config->problems);
        return NULL;
    }
    if (!config->text)
        return show_of_path(path);
    size_t length = 0;
    const char *text = g_bytes_get_data(config->text, &length);
    return show_parse(path, text ? text : "", length, problems);
}

struct show *show_load(const char *path, GPtrArray *problems) {
    g_autoptr(GError) error = NULL;
    g_autoptr(Listing) config = listing_make(path, LIST_CONFIG, NULL, &error);
    if (!config)
        config = listing_of_error(path, LIST_CONFIG, error);
    return show_from_listing(path, config, problems);
}

const struct screen_spec *show_screen(const struct show *show, const char *output) {
    for (size_t i = 0; output && i < show->output_count; i++) {
        if (g_ascii_strcasecmp(output, show->outputs[i].output) == 0)
            return &show->outputs[i];
    }
    return &show->display;
}

static void visit_overlays(const struct overlay_list *overlays, show_visitor *visit, void *data) {
    for (size_t i = 0; i < overlays->count; i++)
        visit(data, NULL, &overlays->items[i]);
}

static void visit_slides(const struct slide_list *slides, show_visitor *visit, void *data) {
    for (size_t i = 0; i < slides->count; i++) {
        visit(data, &slides->items[i], NULL);
        visit_overlays(&slides->items[i].overlays, visit, data);
    }
}

void show_visit(const struct show *show, show_visitor *visit, void *data) {
    for (size_t i = 0; i <= show->output_count; i++) {
        const struct screen_spec *screen = i == 0 ? &show->display : &show->outputs[i - 1];
        if (i == 0 || screen->slides != show->display.slides)
            visit_slides(screen->slides, visit, data);
        if (i == 0 || screen->overlays != show->display.overlays)
            visit_overlays(screen->overlays, visit, data);
    }
    visit_slides(&show->fallback, visit, data);
}

static void add_names(void *names, const struct slide_spec *slide,
                      const struct overlay_spec *overlay) {
    if (slide)
        when_add_variables(slide->when, names);
    if (overlay)
        when_add_variables(overlay->when, names);
    if (!overlay || overlay_has_file(overlay))
        return;
    g_autofree char **used = placeholder_variables(overlay->source);
    for (char **name = used; *name; name++)
        g_hash_table_add(names, *name);
}

void show_add_variables(const struct show *show, GHashTable *names) {
    show_visit(show, add_names, names);
    when_add_variables(show->display.when, names);
    for (size_t i = 0; i < show->output_count; i++)
        when_add_variables(show->outputs[i].when, names);
}

double length_resolve(struct length length, double whole, double scale) {
    return length.value * (length.unit == LENGTH_PERCENT ? whole / 100 : scale);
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
