#include "show/screen_reader.h"

#include "show/overlay_reader.h"
#include "show/slide_reader.h"
#include "show/when_reader.h"

#include <stdlib.h>

#define MAX_TILES 16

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

void read_screen_slides(struct reader *reader, yaml_node_t *node, const struct key *key,
                        void *field) {
    struct slide_list *slides = reader_allocate(reader, 1, sizeof *slides);
    read_slides(reader, node, key, slides);
    *(struct slide_list **)field = slides;
}

void read_screen_overlays(struct reader *reader, yaml_node_t *node, const struct key *key,
                          void *field) {
    struct overlay_list *overlays = reader_allocate(reader, 1, sizeof *overlays);
    read_standing_overlays(reader, node, key, overlays);
    *(struct overlay_list **)field = overlays;
}

static const char *const rotations[] = {"0", "90", "180", "270", NULL};

/* `display` takes these from DISPLAY_KEYS on. */
#define DISPLAY_KEYS 3
static const struct key output_keys[] = {
    {"slides", read_screen_slides, AT(slides), 0, 0, NULL},
    {"overlays", read_screen_overlays, AT(overlays), 0, 0, NULL},
    {"zones", read_zones, AT(zones), 0, 0, NULL},
    {"mode", read_mode, AT(mode), 0, 0, NULL},
    {"rotate", read_rotate, AT(rotate), 0, 0, rotations},
    {"when", read_when, AT(when), 0, 0, NULL},
    {"cec", read_bool, AT(cec), 0, 0, NULL},
    {"wall", read_wall, 0, 0, 0, wall_keys},
    {0},
};

void read_display(struct reader *reader, yaml_node_t *node, const struct key *key, void *field) {
    reader_mapping(reader, node, key->name, output_keys + DISPLAY_KEYS, field);
}

void read_output(struct reader *reader, yaml_node_t *node, struct screen_spec *screen) {
    reader_mapping(reader, node, "an output", output_keys, screen);
}
