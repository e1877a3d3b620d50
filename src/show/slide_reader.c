#include "show/values.h"

#include <math.h>

#define MAX_SLIDES 10000
#define MAX_SLIDE (366 * 86400)

const struct slide_spec default_slide = {
    .source = SOURCE_EITHER,
    .duration = 10 * USEC_PER_SEC,
    .effects = {.haze = {HAZE_NONE, NAN, NAN, NAN, 0.5}, .zoom = {false, 1, 1.1, 0.5, 0.5}},
    .transition = {.column_width = 2, .spread = 100, .roughness = 50, .speed = 360, .smooth = true},
};

static const char *const fits[] = {"contain", "cover", "stretch", "none", NULL};
static const char *const channels[] = {"grey", "red", "green", "blue", "alpha", NULL};

static const struct key map_keys[] = {
    {"file", read_path, offsetof(struct map_spec, path), 0, 0, NULL},
    {"channel", read_choice, offsetof(struct map_spec, channel), 0, 0, channels},
    {"invert", read_bool, offsetof(struct map_spec, invert), 0, 0, NULL},
    {0},
};

static void read_map(struct reader *reader, yaml_node_t *node, const struct key *key, void *field) {
    struct map_spec *map = field;
    *map = (struct map_spec){.place = node_place(node)};
    if (node->type != YAML_MAPPING_NODE)
        read_path(reader, node, key, &map->path);
    else if (!(reader_mapping(reader, node, "a map", map_keys, map) & 1))
        reader_error(reader, node, "the %s map needs a file", key->name);
}

static const struct key maps_keys[] = {
    {"depth", read_map, MAP_DEPTH * sizeof(struct map_spec), 0, 0, NULL},
    {"haze", read_map, MAP_HAZE * sizeof(struct map_spec), 0, 0, NULL},
    {"occlusion", read_map, MAP_OCCLUSION * sizeof(struct map_spec), 0, 0, NULL},
    {0},
};

static void read_maps(struct reader *reader, yaml_node_t *node, const struct key *key,
                      void *field) {
    struct map_spec *maps = field;
    char *packed = NULL;
    if (node->type == YAML_MAPPING_NODE) {
        reader_mapping(reader, node, key->name, maps_keys, maps);
        return;
    }
    read_path(reader, node, key, &packed);
    for (int kind = 0; kind < MAP_KIND_COUNT; kind++)
        maps[kind] = (struct map_spec){packed, CHANNEL_RED + kind, false, node_place(node)};
}

static void read_background(struct reader *reader, yaml_node_t *node, const struct key *key,
                            void *field) {
    struct slide_spec *slide = field;
    struct colour colour = {0};
    slide->blur_background = node->type == YAML_SCALAR_NODE &&
                             g_ascii_strcasecmp((const char *)node->data.scalar.value, "blur") == 0;
    if (!slide->blur_background)
        read_colour(reader, node, key, &colour);
    /* There is only black behind a slide. */
    slide->background = 0;
    for (int shift = 0; shift < 24; shift += 8)
        slide->background |= (colour.argb >> shift & 0xff) * (colour.argb >> 24) / 255 << shift;
}

#define AT(member) offsetof(struct slide_spec, member)

enum { KEY_IMAGE = 1, KEY_VIDEO = 2, KEY_FOLDER = 4, KEY_NAME = 8, KEY_DURATION = 16 };

static const struct key slide_keys[] = {
    {"image", read_path, AT(path), 0, 0, NULL},
    {"video", read_path, AT(path), 0, 0, NULL},
    {"folder", read_path, AT(path), 0, 0, NULL},
    {"name", read_text, AT(name), 1, 255, NULL},
    {"duration", read_duration, AT(duration), 0.01, MAX_SLIDE, NULL},
    {"recursive", read_bool, AT(recursive), 0, 0, NULL},
    {"hidden", read_bool, AT(hidden), 0, 0, NULL},
    {"fit", read_choice, AT(fit), 0, 0, fits},
    {"background", read_background, 0, 0, 0, NULL},
    {"maps", read_maps, AT(maps), 0, 0, NULL},
    {"haze", read_haze, AT(effects.haze), 0, 0, NULL},
    {"parallax", read_parallax, AT(effects.parallax), 0, 0, NULL},
    {"zoom", read_zoom, AT(effects.zoom), 0, 0, NULL},
    {"transition", read_transition, AT(transition), 0, 0, NULL},
    {"overlays", read_overlays, AT(overlays), 0, 0, NULL},
    {"when", read_when, AT(when), 0, 0, NULL},
    {0},
};

void read_defaults(struct reader *reader, yaml_node_t *node, const struct key *key, void *field) {
    struct slide_spec *defaults =
        reader_keep(reader, g_memdup2(&default_slide, sizeof default_slide));
    if (reader_mapping(reader, node, key->name, slide_keys, defaults) & (KEY_FOLDER | KEY_NAME))
        reader_error(reader, node, "name and folder belong to one slide, and cannot be defaults");
    reader->defaults = defaults;
}

static void read_slide(struct reader *reader, yaml_node_t *node, struct slide_spec *slide) {
    *slide = *reader->defaults;
    slide->place = node_place(node);
    if (node->type != YAML_MAPPING_NODE) {
        read_path(reader, node, &(struct key){.name = "a slide"}, &slide->path);
        return;
    }
    uint32_t given = reader_mapping(reader, node, "a slide", slide_keys, slide);
    uint32_t sources = given & (KEY_IMAGE | KEY_VIDEO | KEY_FOLDER);
    if (sources & (sources - 1))
        reader_error(reader, node, "a slide takes only one of image, video and folder");
    slide->source = given & KEY_FOLDER ? SOURCE_FOLDER : SOURCE_FILE;
    /* A folder's duration is for its stills. */
    slide->own_duration = (given & KEY_DURATION) && !(given & KEY_FOLDER);
}

void read_slides(struct reader *reader, yaml_node_t *node, const struct key *key, void *field) {
    struct slide_list *list = field;
    if (node_count(node) > MAX_SLIDES) {
        reader_error(reader, node, "a list takes at most %d slides; a folder may hold more",
                     MAX_SLIDES);
        return;
    }
    list->count = node_count(node);
    list->items = reader_allocate(reader, list->count, sizeof *list->items);
    g_autoptr(GHashTable) named = g_hash_table_new(g_str_hash, g_str_equal);
    for (size_t i = 0; i < list->count; i++) {
        struct slide_spec *slide = &list->items[i];
        read_slide(reader, node_item(reader, node, i), slide);
        const struct slide_spec *first =
            slide->name ? g_hash_table_lookup(named, slide->name) : NULL;
        if (first)
            reader_report(reader, SEVERITY_ERROR, slide->place,
                          "the name \"%s\" is already used on line %d", slide->name,
                          first->place.line);
        else if (slide->name)
            g_hash_table_insert(named, slide->name, slide);
    }
}
