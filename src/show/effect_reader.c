/* Each effect is a switch, a word or a mapping. A mapping changes only the keys that it has. */
#include "show/effect_reader.h"

#include "show/values.h"

#define MAX_TRANSITION 3600
#define TYPE_NAME(CONSTANT, name) #name,

static const char *const presets[] = {"none", "heat", "wave", "jet", "flame", "water", NULL};
static const char *const types[] = {TRANSITION_TYPES(TYPE_NAME) NULL};
static const char *const directions[] = {"down", "up", "left", "right", NULL};

static const struct key haze_keys[] = {
    {"preset", read_choice, offsetof(struct haze, preset), 0, 0, presets},
    {"amplitude", read_share, offsetof(struct haze, amplitude), 0, HAZE_MAX_AMPLITUDE, NULL},
    {"frequency", read_number, offsetof(struct haze, frequency), 0, 1000, NULL},
    {"speed", read_number, offsetof(struct haze, speed), -200, 200, NULL},
    {"horizon", read_share, offsetof(struct haze, horizon), 0, 0.99, NULL},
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

/* Returns whether the effect is on. */
static bool read_switch_or_keys(struct reader *reader, yaml_node_t *node, const struct key *key,
                                const struct key *keys, void *field) {
    bool on = true;
    if (node->type == YAML_MAPPING_NODE)
        reader_mapping(reader, node, key->name, keys, field);
    else
        read_bool(reader, node, key, &on);
    return on;
}

static const struct key parallax_keys[] = {
    {"strength", read_share, offsetof(struct parallax, strength), 0, PARALLAX_MAX_STRENGTH, NULL},
    {"focus", read_share, offsetof(struct parallax, focus), 0, 1, NULL},
    {0},
};

void read_parallax(struct reader *reader, yaml_node_t *node, const struct key *key, void *field) {
    struct parallax *parallax = field;
    if (parallax->strength == 0)
        parallax->strength = 0.015;
    if (!read_switch_or_keys(reader, node, key, parallax_keys, field))
        parallax->strength = 0;
}

static void read_toward(struct reader *reader, yaml_node_t *node, const struct key *key,
                        void *field) {
    struct zoom *zoom = field;
    if (node_count(node) != 2) {
        reader_error(reader, node, "toward takes a point, such as [70%%, 40%%]");
        return;
    }
    read_share(reader, node_item(reader, node, 0), key, &zoom->toward_x);
    read_share(reader, node_item(reader, node, 1), key, &zoom->toward_y);
}

static const struct key zoom_keys[] = {
    {"from", read_share, offsetof(struct zoom, from), 1, ZOOM_MAX_SCALE, NULL},
    {"to", read_share, offsetof(struct zoom, to), 1, ZOOM_MAX_SCALE, NULL},
    {"toward", read_toward, 0, 0, 1, NULL},
    {0},
};

void read_zoom(struct reader *reader, yaml_node_t *node, const struct key *key, void *field) {
    ((struct zoom *)field)->enabled = read_switch_or_keys(reader, node, key, zoom_keys, field);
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
