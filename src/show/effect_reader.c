/* Each effect is a switch, a word or a mapping. A mapping changes only the keys that it has. */
#include "show/effect_reader.h"

#include "show/values.h"

#define MAX_TRANSITION 3600
#define PAINTED_STRENGTH 0.015
#define AUTO_STRENGTH 0.03
#define GENTLE_GRAIN 0.05
#define TYPE_NAME(CONSTANT, name) #name,

static const char *const presets[] = {"none",  "heat",  "wave",  "jet",
                                      "flame", "water", "steam", NULL};
static const char *const paths[] = {"sway", "orbit", "push", "random", NULL};
static const char *const types[] = {TRANSITION_TYPES(TYPE_NAME) NULL};
static const char *const directions[] = {"down", "up", "left", "right", NULL};

static const struct key area_keys[] = {
    {"x", read_share, offsetof(struct haze_area, x), 0, 1, NULL},
    {"y", read_share, offsetof(struct haze_area, y), 0, 1, NULL},
    {"width", read_share, offsetof(struct haze_area, width), 0.001, 4, NULL},
    {"height", read_share, offsetof(struct haze_area, height), 0.001, 4, NULL},
    {0},
};

static void read_areas(struct reader *reader, yaml_node_t *node, const struct key *key,
                       void *field) {
    if (node_count(node) > HAZE_MAX_AREAS) {
        reader_error(reader, node, "haze takes at most %d areas; paint a haze map for more",
                     HAZE_MAX_AREAS);
        return;
    }
    struct haze_areas *areas = reader_allocate(reader, 1, sizeof *areas);
    *(struct haze_areas **)field = areas;
    for (; areas->count < (int)node_count(node); areas->count++) {
        struct haze_area *area = &areas->items[areas->count];
        *area = (struct haze_area){0.5, 0.5, 0.3, 0.5};
        reader_mapping(reader, node_item(node, areas->count), "an area", area_keys, area);
    }
}

static const struct key haze_keys[] = {
    {"preset", read_choice, offsetof(struct haze, preset), 0, 0, presets},
    {"amplitude", read_share, offsetof(struct haze, amplitude), 0, HAZE_MAX_AMPLITUDE, NULL},
    {"frequency", read_number, offsetof(struct haze, frequency), 0, 1000, NULL},
    {"speed", read_number, offsetof(struct haze, speed), -200, 200, NULL},
    {"horizon", read_share, offsetof(struct haze, horizon), 0, 0.99, NULL},
    {"opacity", read_share, offsetof(struct haze, opacity), 0, 1, NULL},
    {"area", read_areas, offsetof(struct haze, areas), 0, 0, NULL},
    {0},
};

void read_haze(struct reader *reader, yaml_node_t *node, const struct key *key, void *field) {
    struct haze *haze = field;
    bool on = true;
    bool is_switch = node_to_bool(node, &on);
    if (haze->preset == HAZE_NONE)
        haze->preset = HAZE_HEAT;
    if (is_switch && !on)
        haze->preset = HAZE_NONE;
    else if (node->type == YAML_MAPPING_NODE)
        reader_mapping(reader, node, key->name, haze_keys, haze);
    else if (!is_switch)
        read_choice(reader, node, &(struct key){.name = key->name, .detail = presets},
                    &haze->preset);
}

static void read_strength(struct reader *reader, yaml_node_t *node, const struct key *key,
                          void *field) {
    struct parallax *parallax = field;
    parallax->auto_strength = node_is_word(node, "auto");
    parallax->strength = AUTO_STRENGTH;
    if (!parallax->auto_strength)
        read_share(reader, node, key, &parallax->strength);
}

static void read_focus(struct reader *reader, yaml_node_t *node, const struct key *key,
                       void *field) {
    struct parallax *parallax = field;
    parallax->auto_focus = node_is_word(node, "auto");
    if (!parallax->auto_focus)
        read_share(reader, node, key, &parallax->focus);
}

enum { KEY_STRENGTH = 1, KEY_FOCUS = 2, KEY_LAYERS = 4, KEY_OVERSCAN = 8 };

static const struct key parallax_keys[] = {
    {"strength", read_strength, 0, 0, PARALLAX_MAX_STRENGTH, NULL},
    {"focus", read_focus, 0, 0, 1, NULL},
    {"layers", read_bool, offsetof(struct parallax, layers), 0, 0, NULL},
    {"overscan", read_bool, offsetof(struct parallax, overscan), 0, 0, NULL},
    {"path", read_choice, offsetof(struct parallax, path), 0, 0, paths},
    {0},
};

static bool is_path(const yaml_node_t *node) {
    bool found = false;
    for (const char *const *path = paths; *path; path++)
        found = found || node_is_word(node, *path);
    return found;
}

void read_parallax(struct reader *reader, yaml_node_t *node, const struct key *key, void *field) {
    struct parallax *parallax = field;
    bool on = true;
    if (parallax->strength == 0) {
        parallax->strength = PAINTED_STRENGTH;
        parallax->auto_strength = false;
        parallax->given &= ~KEY_STRENGTH;
    }
    if (node->type == YAML_MAPPING_NODE)
        parallax->given |= reader_mapping(reader, node, key->name, parallax_keys, parallax);
    else if (is_path(node))
        read_choice(reader, node, &(struct key){.name = key->name, .detail = paths},
                    &parallax->path);
    else
        read_bool(reader, node, key, &on);
    if (!on)
        parallax->strength = 0;
}

void parallax_complete(struct parallax *parallax, bool has_auto_depth) {
    if (!has_auto_depth || parallax->strength == 0)
        return;
    if (!(parallax->given & KEY_STRENGTH)) {
        parallax->strength = AUTO_STRENGTH;
        parallax->auto_strength = true;
    }
    parallax->auto_focus |= !(parallax->given & KEY_FOCUS);
    parallax->layers |= !(parallax->given & KEY_LAYERS);
    parallax->overscan |= !(parallax->given & KEY_OVERSCAN);
}

static void read_point(struct reader *reader, yaml_node_t *node, const struct key *key, double *x,
                       double *y) {
    if (node_count(node) != 2) {
        reader_error(reader, node, "%s takes %sa point, such as [70%%, 40%%]", key->name,
                     key->detail ? (const char *)key->detail : "");
        return;
    }
    read_share(reader, node_item(node, 0), key, x);
    read_share(reader, node_item(node, 1), key, y);
}

static void read_toward(struct reader *reader, yaml_node_t *node, const struct key *key,
                        void *field) {
    struct zoom *zoom = field;
    read_point(reader, node, key, &zoom->toward_x, &zoom->toward_y);
}

void read_crop(struct reader *reader, yaml_node_t *node, const struct key *key, void *field) {
    double x = 0.5, y = 0.5;
    bool is_auto = node_is_word(node, "auto");
    if (!is_auto && !node_is_word(node, "center") && !node_is_word(node, "centre"))
        read_point(reader, node, key, &x, &y);
    *(struct crop *)field = (struct crop){is_auto, x - 0.5, y - 0.5};
}

void read_grain(struct reader *reader, yaml_node_t *node, const struct key *key, void *field) {
    bool on = false;
    if (node_to_bool(node, &on))
        *(double *)field = on ? GENTLE_GRAIN : 0;
    else
        read_share(reader, node, key, field);
}

static const struct key zoom_keys[] = {
    {"from", read_share, offsetof(struct zoom, from), 1, ZOOM_MAX_SCALE, NULL},
    {"to", read_share, offsetof(struct zoom, to), 1, ZOOM_MAX_SCALE, NULL},
    {"toward", read_toward, 0, 0, 1, NULL},
    {0},
};

void read_zoom(struct reader *reader, yaml_node_t *node, const struct key *key, void *field) {
    struct zoom *zoom = field;
    zoom->enabled = true;
    if (node->type == YAML_MAPPING_NODE)
        reader_mapping(reader, node, key->name, zoom_keys, zoom);
    else
        read_bool(reader, node, key, &zoom->enabled);
}

#define AT(member) offsetof(struct transition, member)

static const struct key transition_keys[] = {
    {"type", read_choice, AT(type), 0, 0, types},
    {"duration", read_duration, AT(duration), 0.001, MAX_TRANSITION, NULL},
    {"direction", read_choice, AT(direction), 0, 0, directions},
    {"seed", read_integer, AT(seed), G_MININT, G_MAXINT, NULL},
    {"column_width", read_number, AT(column_width), 0.1, 1080, NULL},
    {"spread", read_number, AT(spread), 0, 2160, NULL},
    {"roughness", read_number, AT(roughness), 0, 4320, NULL},
    {"speed", read_number, AT(speed), 1, 100000, NULL},
    {"smooth", read_bool, AT(smooth), 0, 0, NULL},
    {0},
};

void read_transition(struct reader *reader, yaml_node_t *node, const struct key *key, void *field) {
    struct transition *transition = field;
    bool on = true;
    if (node->type == YAML_MAPPING_NODE)
        reader_mapping(reader, node, key->name, transition_keys, transition);
    else if (node_to_bool(node, &on) && !on)
        transition->type = TRANSITION_CUT;
    else
        read_choice(reader, node, &(struct key){.name = key->name, .detail = types},
                    &transition->type);
}
