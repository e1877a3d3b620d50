/* Reads overlays, and the placement that zones share with them. */
#pragma once

#include "show/values.h"

#define MAX_PLACEMENT_PIXELS 10000

/* The rows of a table of keys for the `placement` of `type`. */
// clang-format off
#define PLACEMENT_KEYS(type) \
    {"anchor", read_anchor, offsetof(type, placement), 0, 0, NULL}, \
    {"x", read_length, offsetof(type, placement.x), -MAX_PLACEMENT_PIXELS, MAX_PLACEMENT_PIXELS, NULL}, \
    {"y", read_length, offsetof(type, placement.y), -MAX_PLACEMENT_PIXELS, MAX_PLACEMENT_PIXELS, NULL}, \
    {"width", read_length, offsetof(type, placement.width), 1, MAX_PLACEMENT_PIXELS, NULL}, \
    {"height", read_length, offsetof(type, placement.height), 1, MAX_PLACEMENT_PIXELS, NULL}, \
    {"margin", read_length, offsetof(type, placement.margin), 0, 500, NULL}, \
    {"radius", read_length, offsetof(type, radius), 0, MAX_PLACEMENT_PIXELS, NULL}
// clang-format on

key_reader read_anchor, read_fit;
/* Both fill an overlay_list. The second is for overlays that belong to no slide. */
key_reader read_overlays, read_standing_overlays;
/* Puts the slide's own table under its other overlays. */
void overlays_add_table(struct reader *reader, yaml_node_t *node, struct slide_spec *slide);
