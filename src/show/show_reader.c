/* The top level of the config, and the settings of the screens. */
#include "base/placeholder.h"
#include "show/values.h"

#include <stdlib.h>

#define MAX_TILES 16
#define MAX_OUTPUTS 64

static void read_mode(struct reader *reader, yaml_node_t *node, const struct key *key,
                      void *field) {
    const char *text = reader_scalar(reader, node, key->name);
    if (!text)
        return;
    g_auto(GStrv) parts = g_regex_split_simple("^([1-9]\\d{1,4}) ?[x\u00d7] ?([1-9]\\d{1,4})(?: ?@ "
                                               "?|$)((?:\\d{1,3}(?:[.,]\\d+)?)?) ?(?:hz)?$",
                                               text, G_REGEX_CASELESS, 0);
    if (g_strv_length(parts) >= 4)
        *(struct mode_spec *)field =
            (struct mode_spec){(int)strtol(parts[1], NULL, 10), (int)strtol(parts[2], NULL, 10),
                               g_ascii_strtod(g_strdelimit(parts[3], ",", '.'), NULL)};
    else
        reader_error(reader, node,
                     "mode takes a size such as 1920x1080 or 1920x1080@60, not \"%s\"", text);
}

static void read_rotate(struct reader *reader, yaml_node_t *node, const struct key *key,
                        void *field) {
    int quarters = 0;
    read_choice(reader, node, key, &quarters);
    *(int *)field = quarters * 90;
}

#define AT(member) offsetof(struct screen_spec, member)

static const struct key wall_keys[] = {
    {"columns", read_integer, AT(wall.columns), 1, MAX_TILES, NULL},
    {"rows", read_integer, AT(wall.rows), 1, MAX_TILES, NULL},
    {"column", read_integer, AT(wall.column), 1, MAX_TILES, NULL},
    {"row", read_integer, AT(wall.row), 1, MAX_TILES, NULL},
    {"bezel", read_length, AT(wall.bezel), 0, 500, NULL},
    {0},
};

static void read_wall(struct reader *reader, yaml_node_t *node, const struct key *key,
                      void *field) {
    struct screen_spec *screen = field;
    read_keys(reader, node, key, screen);
    if (screen->wall.column > screen->wall.columns || screen->wall.row > screen->wall.rows)
        reader_error(reader, node, "column %d, row %d is outside a wall of %d by %d",
                     screen->wall.column, screen->wall.row, screen->wall.columns,
                     screen->wall.rows);
}

static void read_screen_slides(struct reader *reader, yaml_node_t *node, const struct key *key,
                               void *field) {
    struct slide_list *slides = reader_allocate(reader, 1, sizeof *slides);
    read_slides(reader, node, key, slides);
    *(struct slide_list **)field = slides;
}

static void read_screen_overlays(struct reader *reader, yaml_node_t *node, const struct key *key,
                                 void *field) {
    struct overlay_list *overlays = reader_allocate(reader, 1, sizeof *overlays);
    read_overlays(reader, node, key, overlays);
    for (size_t i = 0; i < overlays->count; i++) {
        if (overlays->items[i].behind || overlays->items[i].haze > 0)
            reader_report(reader, SEVERITY_WARNING, overlays->items[i].place,
                          "behind and haze work only in a slide's own overlays");
    }
    *(struct overlay_list **)field = overlays;
}

static const char *const rotations[] = {"0", "90", "180", "270", NULL};

/* `display` takes these from DISPLAY_KEYS on. */
#define DISPLAY_KEYS 2
static const struct key output_keys[] = {
    {"slides", read_screen_slides, AT(slides), 0, 0, NULL},
    {"overlays", read_screen_overlays, AT(overlays), 0, 0, NULL},
    {"mode", read_mode, AT(mode), 0, 0, NULL},
    {"rotate", read_rotate, AT(rotate), 0, 0, rotations},
    {"when", read_when, AT(when), 0, 0, NULL},
    {"wall", read_wall, 0, 0, 0, wall_keys},
    {0},
};

static void read_output(struct reader *reader, yaml_node_t *name, yaml_node_t *value, void *data) {
    struct show *show = data;
    if (show->output_count == MAX_OUTPUTS) {
        reader_error(reader, name, "at most %d outputs can be listed", MAX_OUTPUTS);
        return;
    }
    struct screen_spec *screen = &show->outputs[show->output_count++];
    *screen = show->display;
    screen->output = reader_keep(reader, g_strdup((const char *)name->data.scalar.value));
    reader_mapping(reader, value, "an output", output_keys, screen);
}

static void read_outputs(struct reader *reader, yaml_node_t *node, const struct key *key,
                         void *field) {
    struct show *show = field;
    show->outputs = reader_allocate(reader, MAX_OUTPUTS, sizeof *show->outputs);
    reader_each_pair(reader, node, key->name, true, read_output, show);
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

#define IN_SHOW(member) offsetof(struct show, member)

enum { KEY_SLIDES = 2, KEY_OUTPUTS = 16 };

/* What is inherited comes before what inherits it. */
static const struct key show_keys[] = {
    {"defaults", read_defaults, 0, 0, 0, NULL},
    {"slides", read_screen_slides, IN_SHOW(display.slides), 0, 0, NULL},
    {"overlays", read_screen_overlays, IN_SHOW(display.overlays), 0, 0, NULL},
    {"display", read_keys, IN_SHOW(display), 0, 0, output_keys + DISPLAY_KEYS},
    {"outputs", read_outputs, 0, 0, 0, NULL},
    {"fallback", read_slides, IN_SHOW(fallback), 0, 0, NULL},
    {"shuffle", read_bool, IN_SHOW(shuffle), 0, 0, NULL},
    {"sync", read_bool, IN_SHOW(sync), 0, 0, NULL},
    {"proof_of_play", read_bool, IN_SHOW(proof_of_play), 0, 0, NULL},
    {"variables", read_variables, IN_SHOW(variables), 0, 0, NULL},
    {"input", read_input, IN_SHOW(input), 0, 0, NULL},
    {0},
};

void read_show(struct reader *reader, struct show *show) {
    yaml_node_t *root = yaml_document_get_root_node(&reader->document);
    uint32_t given = root ? reader_mapping(reader, root, "the config", show_keys, show) : 0;
    if (!(given & (KEY_SLIDES | KEY_OUTPUTS)) && !reader->failed)
        reader_report(reader, SEVERITY_ERROR, (struct place){1, 1}, "the config has no \"slides\"");
}
