#include "show/slide_reader.h"

#include "show/colour.h"
#include "show/effect_reader.h"
#include "show/files.h"
#include "show/input_reader.h"
#include "show/overlay_reader.h"
#include "show/playlist_reader.h"
#include "show/table_reader.h"
#include "show/when_reader.h"

#include <math.h>
#include <string.h>

#define MAX_SLIDES 10000
#define MAX_SLIDE (366 * 86400)
#define MAX_ZONES_IN_CONFIG 256
#define MAX_ZONE_NAME 64
#define MAX_EVERY 100

const struct slide_spec default_slide = {
    .source = SOURCE_EITHER,
    .duration = 10 * USEC_PER_SEC,
    .rotation = {.every = 1},
    .effects = {.haze = {HAZE_NONE, NAN, NAN, NAN, 0.5, 0.7, NULL},
                .zoom = {false, 1, 1.1, 0.5, 0.5}},
    .transition = {.column_width = 2, .spread = 100, .roughness = 50, .speed = 360, .smooth = true},
};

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
    if (key->offset == MAP_DEPTH && node_is_word(node, "auto"))
        map->is_auto = true;
    else if (node_is_word(node, "auto"))
        reader_error(reader, node,
                     "only depth can be auto; the occlusion then follows from it, and haze can "
                     "have an area");
    else if (node->type != YAML_MAPPING_NODE)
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
    bool is_auto = node_is_word(node, "auto");
    bool on = false, is_switch = node_to_bool(node, &on);
    if (is_switch && on)
        reader_error(reader, node, "maps takes auto, none or a file");
    else if (!is_auto && !is_switch)
        read_path(reader, node, key, &packed);
    if (packed && file_map_kinds(packed) == 1 << MAP_DEPTH)
        reader_warning(reader, node,
                       "this is read as three maps in one; for depth alone write \"maps: {depth: "
                       "FILE}\", or \"maps: auto\" if it lies beside the picture");
    for (int kind = 0; kind < MAP_KIND_COUNT; kind++)
        maps[kind] = (struct map_spec){packed, !packed ? CHANNEL_GREY : CHANNEL_RED + kind, false,
                                       node_place(node), is_auto && kind == MAP_DEPTH};
}

static void read_background(struct reader *reader, yaml_node_t *node, const struct key *key,
                            void *field) {
    struct slide_spec *slide = field;
    struct colour colour = {0};
    slide->blur_background = node_is_word(node, "blur");
    if (!slide->blur_background)
        read_colour(reader, node, key, &colour);
    /* There is only black behind a slide. */
    slide->background = 0;
    for (int shift = 0; shift < 24; shift += 8)
        slide->background |= (colour.argb >> shift & 0xff) * (colour.argb >> 24) / 255 << shift;
}

/* The id is what tells a reload that these are the zones that are playing already. */
static void read_slide_zones(struct reader *reader, yaml_node_t *node, const struct key *key,
                             void *field) {
    struct slide_spec *slide = field;
    struct zone_list *zones = NULL;
    if (reader->in_playlist) {
        reader_error(reader, node, "zones belong in the config, not in a folder's playlist");
        return;
    }
    read_zones(reader, node, key, &zones);
    slide->zones = zones->count > 0 ? zones : NULL;
    const char *owner = slide->name ? slide->name : slide->path ? slide->path : "";
    int uses = GPOINTER_TO_INT(g_hash_table_lookup(reader->zone_list_uses, owner)) + 1;
    g_hash_table_insert(reader->zone_list_uses, (void *)owner, GINT_TO_POINTER(uses));
    zones->id = reader_keep(reader, g_strdup_printf("%d %s", uses, owner));
}

#define AT(member) offsetof(struct slide_spec, member)

enum {
    KEY_IMAGE = 1,
    KEY_VIDEO = 2,
    KEY_FOLDER = 4,
    KEY_NAME = 8,
    KEY_DURATION = 16,
    KEY_TAKE = 32,
    KEY_ORDER = 64,
};

static const char *const orders[] = {"name", "oldest", "newest", "shuffle", NULL};
static const char *const lighter_copies[] = {"auto", "always", "never", NULL};

/* Among the defaults it is a look for the tables that follow, and no table itself. */
static void read_slide_table(struct reader *reader, yaml_node_t *node, const struct key *key,
                             void *field) {
    struct slide_spec *slide = field;
    bool is_default = slide == reader->defaults;
    if (is_default && node->type != YAML_MAPPING_NODE)
        reader_error(reader, node,
                     "among the defaults, table takes keys such as theme; to lay a table over "
                     "every slide, put it under overlays");
    else
        read_table(reader, node, key, is_default ? (void *)&slide->table_defaults : &slide->table);
}

static const struct key slide_keys[] = {
    {"image", read_path, AT(path), 0, 0, NULL},
    {"video", read_path, AT(path), 0, 0, NULL},
    {"folder", read_path, AT(path), 0, 0, NULL},
    {"name", read_text, AT(name), 1, 255, NULL},
    {"duration", read_duration, AT(duration), 0.01, MAX_SLIDE, NULL},
    {"take", read_integer, AT(rotation.take), 1, FOLDER_MAX_FILES, NULL},
    {"order", read_choice, AT(rotation.order), 0, 0, orders},
    {"every", read_integer, AT(rotation.every), 1, MAX_EVERY, NULL},
    {"label", read_text, AT(label), 1, 255, NULL},
    {"table", read_slide_table, 0, 0, 0, NULL},
    {"recursive", read_bool, AT(recursive), 0, 0, NULL},
    {"hidden", read_bool, AT(hidden), 0, 0, NULL},
    {"fit", read_fit, AT(fit), 0, 0, NULL},
    {"crop", read_crop, AT(crop), 0, 1, "auto or "},
    {"background", read_background, 0, 0, 0, NULL},
    {"lighter_copy", read_choice, AT(lighter_copy), 0, 0, lighter_copies},
    {"maps", read_maps, AT(maps), 0, 0, NULL},
    {"haze", read_haze, AT(effects.haze), 0, 0, NULL},
    {"parallax", read_parallax, AT(effects.parallax), 0, 0, NULL},
    {"zoom", read_zoom, AT(effects.zoom), 0, 0, NULL},
    {"grain", read_grain, AT(effects.grain), 0, 1, NULL},
    {"transition", read_transition, AT(transition), 0, 0, NULL},
    {"overlays", read_overlays, AT(overlays), 0, 0, NULL},
    {"hardware_decoding", read_bool, AT(hardware_decoding), 0, 0, NULL},
    {"when", read_when, AT(when), 0, 0, NULL},
    /* Last, so that zones among the defaults inherit the rest of them. */
    {"zones", read_slide_zones, 0, 0, 0, NULL},
    {0},
};

void read_defaults(struct reader *reader, yaml_node_t *node, const struct key *key, void *field) {
    struct slide_spec *defaults =
        reader_keep(reader, g_memdup2(reader->defaults, sizeof *defaults));
    reader->defaults = defaults;
    uint32_t given = reader_mapping(reader, node, key->name, slide_keys, defaults);
    if (given & (KEY_FOLDER | KEY_NAME))
        reader_error(reader, node, "name and folder belong to one slide, and cannot be defaults");
    if (given & (KEY_TAKE | KEY_ORDER) && reader->in_playlist)
        reader_warning(reader, node, "take and order go on the folder's entry in the config");
}

static void read_slide(struct reader *reader, yaml_node_t *node, struct slide_spec *slide) {
    *slide = *reader->defaults;
    slide->place = node_place(node);
    if (node->type != YAML_MAPPING_NODE) {
        read_path(reader, node, &(struct key){.name = "a slide"}, &slide->path);
        if (slide->path && file_is_named(slide->path, "csv tsv"))
            reader_warning(reader, node, "to show this as a board, write \"table: \" before it");
        return;
    }
    uint32_t given = reader_mapping(reader, node, "a slide", slide_keys, slide);
    uint32_t sources = given & (KEY_IMAGE | KEY_VIDEO | KEY_FOLDER);
    if (sources & (sources - 1))
        reader_error(reader, node, "a slide takes only one of image, video and folder");
    slide->own_zones = slide->zones != reader->defaults->zones;
    slide->source = given & KEY_FOLDER ? SOURCE_FOLDER : SOURCE_FILE;
    /* A folder's duration is for its stills. */
    slide->own_duration = (given & KEY_DURATION) && !(given & KEY_FOLDER);
    if (given & KEY_FOLDER && reader->in_playlist)
        reader_error(reader, node, "a playlist lists files, not folders");
    if (given & (KEY_TAKE | KEY_ORDER) && !(given & KEY_FOLDER))
        reader_warning(reader, node, "take and order work only on a folder");
    if (slide->table)
        overlays_add_table(reader, node, slide);
}

void slide_add_playlist(struct reader *reader, struct slide_spec *slide) {
    /* A playlist lists only files, and one that named its own folder would be read without end. */
    if (!slide->path || slide_seems_a_file(slide) || reader->in_playlist)
        return;
    /* Its files inherit from it before what it leaves open is filled in. */
    read_folder_playlist(reader, slide, read_defaults, read_slides);
    struct slide_spec *rest = slide->playlist ? &slide->playlist->rest : NULL;
    if (rest)
        parallax_complete(&rest->effects.parallax, rest->maps[MAP_DEPTH].is_auto);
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
        read_slide(reader, node_item(node, i), slide);
        slide_add_playlist(reader, slide);
        parallax_complete(&slide->effects.parallax, slide->maps[MAP_DEPTH].is_auto);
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

static void refuse_zones(struct reader *reader, yaml_node_t *node, const struct key *key,
                         void *field) {
    reader_error(reader, node, "a zone cannot have zones of its own; put them beside it");
}

static void refuse_misplaced(struct reader *reader, yaml_node_t *node, const struct key *key,
                             void *field) {
    reader_error(reader, node, "a zone has no \"%s\"; write %s", key->name,
                 (const char *)key->detail);
}

#define MISPLACED(name, example) {name, refuse_misplaced, 0, 0, 0, example}
#define IN_ZONE(member) offsetof(struct zone_spec, member)

enum { KEY_ZONE_SLIDES = 2, KEY_ZONE_FALLBACK = 4 };

static const struct key zone_keys[] = {
    {"defaults", read_defaults, 0, 0, 0, NULL},
    {"slides", read_slides, IN_ZONE(slides), 0, 0, NULL},
    {"fallback", read_slides, IN_ZONE(fallback), 0, 0, NULL},
    {"main", read_bool, IN_ZONE(is_main), 0, 0, NULL},
    {"shuffle", read_bool, IN_ZONE(shuffle), 0, 0, NULL},
    {"overlays", read_standing_overlays, IN_ZONE(overlays), 0, 0, NULL},
    PLACEMENT_KEYS(struct zone_spec),
    {"when", read_when, IN_ZONE(when), 0, 0, NULL},
    {"tap", read_binding, IN_ZONE(tap), 0, 0, NULL},
    {"zones", refuse_zones, 0, 0, 0, NULL},
    MISPLACED("background", "defaults: {background: ...}"),
    MISPLACED("transition", "defaults: {transition: ...}"),
    MISPLACED("duration", "defaults: {duration: ...}"),
    MISPLACED("fit", "defaults: {fit: ...}"),
    MISPLACED("image", "slides: [FILE]"),
    MISPLACED("video", "slides: [FILE]"),
    MISPLACED("folder", "slides: [FOLDER/]"),
    MISPLACED("table", "slides: [{table: FILE}]"),
    MISPLACED("text", "overlays: [{text: ...}]"),
    MISPLACED("left", "x: ..."),
    MISPLACED("top", "y: ..."),
    MISPLACED("right", "anchor: top-right"),
    MISPLACED("bottom", "anchor: bottom-left"),
    {0},
};

/* What the defaults lay on the whole screen would be wrong inside a zone. */
static struct slide_spec defaults_for_zone(const struct slide_spec *outer) {
    struct slide_spec defaults = *outer;
    defaults.path = NULL;
    defaults.overlays = (struct overlay_list){0};
    defaults.zones = NULL;
    memset(defaults.maps, 0, sizeof defaults.maps);
    defaults.maps[MAP_DEPTH].is_auto = outer->maps[MAP_DEPTH].is_auto;
    return defaults;
}

static void read_zone(struct reader *reader, yaml_node_t *name, yaml_node_t *value, void *data) {
    struct zone_list *list = data;
    if (list->count == MAX_ZONES) {
        reader_error(reader, name, "a screen or a slide takes at most %d zones", MAX_ZONES);
        return;
    }
    if (reader->zone_count > MAX_ZONES_IN_CONFIG)
        return;
    if (++reader->zone_count > MAX_ZONES_IN_CONFIG) {
        reader_error(reader, name,
                     "a config takes at most %d zones; slides can share theirs "
                     "through \"defaults\"",
                     MAX_ZONES_IN_CONFIG);
        return;
    }
    struct zone_spec *zone = &list->items[list->count];
    *zone = (struct zone_spec){
        .index = list->count++, .place = node_place(name), .shuffle = reader->shuffle};
    read_text(reader, name, &(struct key){.name = "a zone's name", .min = 1, .max = MAX_ZONE_NAME},
              &zone->name);

    const struct slide_spec *outer = reader->defaults;
    struct slide_spec inherited = defaults_for_zone(outer);
    reader->defaults = &inherited;
    reader->in_zone = true;
    uint32_t given = reader_mapping(reader, value, "a zone", zone_keys, zone);
    if (zone->is_main && given & (KEY_ZONE_SLIDES | KEY_ZONE_FALLBACK))
        reader_error(reader, name,
                     "the main zone plays the top-level slides and fallback, and cannot have its "
                     "own");
    if (!zone->is_main && !(given & KEY_ZONE_SLIDES)) {
        /* A ticker needs only a background to lie on. */
        struct slide_spec *slide = reader_keep(reader, g_memdup2(reader->defaults, sizeof *slide));
        slide->name = zone->name;
        slide->place = zone->place;
        slide->is_backdrop = true;
        slide->rotation = default_slide.rotation;
        parallax_complete(&slide->effects.parallax, slide->maps[MAP_DEPTH].is_auto);
        zone->slides = (struct slide_list){.items = slide, .count = 1};
    }
    reader->in_zone = false;
    reader->defaults = outer;
}

/* Schedules and folders are known only as the show plays, which has the same limit. */
static bool always_has_clip(const struct zone_spec *zone) {
    bool has_clip = false;
    for (size_t i = 0; !zone->when && i < zone->slides.count; i++) {
        const struct slide_spec *slide = &zone->slides.items[i];
        if (slide->hidden)
            continue;
        if (!slide->path || !file_is_named_like_clip(slide->path))
            return false;
        has_clip = has_clip || !slide->when;
    }
    return has_clip;
}

void read_zones(struct reader *reader, yaml_node_t *node, const struct key *key, void *field) {
    struct zone_list *list = reader_allocate(reader, 1, sizeof *list);
    *(struct zone_list **)field = list;
    if (reader->in_zone) {
        refuse_zones(reader, node, key, field);
        return;
    }
    if (node->type == YAML_SEQUENCE_NODE) {
        if (node_count(node) > 0)
            reader_error(reader, node,
                         "zones takes names with no dash before them, as in "
                         "\"menu: {width: 66%%, slides: [menu.svg]}\"");
        return;
    }
    struct zone_spec zones[MAX_ZONES];
    list->items = zones;
    reader_each_pair(reader, node, key->name, false, read_zone, list);
    list->items = reader_keep(reader, g_memdup2(zones, list->count * sizeof *zones));
    for (size_t i = 0, clips = 0; i < list->count; i++) {
        if (always_has_clip(&zones[i]) && ++clips == MAX_CLIP_ZONES + 1)
            reader_report(reader, SEVERITY_ERROR, zones[i].place, TOO_MANY_CLIPS);
    }
}
