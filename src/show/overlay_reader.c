#include "show/values.h"

#define MAX_OVERLAYS 200
#define MAX_PIXELS 10000
#define MAX_TEXT 16384

static const char *const anchors[] = {"top-left",     "top",   "top-right",   "left",
                                      "center",       "right", "bottom-left", "bottom",
                                      "bottom-right", NULL};
static const char *const alignments[] = {"auto", "left", "center", "right", NULL};

static void read_anchor(struct reader *reader, yaml_node_t *node, const struct key *key,
                        void *field) {
    struct overlay_spec *overlay = field;
    int index = 4;
    read_choice(reader, node, key, &index);
    int row = index / 3;
    overlay->anchor_x = (index % 3) * 0.5;
    overlay->anchor_y = row * 0.5;
}

#define AT(member) offsetof(struct overlay_spec, member)

/* The first four are in the order of enum overlay_kind. */
static const struct key overlay_keys[] = {
    {"svg", read_path, AT(source), 0, 0, NULL},
    {"image", read_path, AT(source), 0, 0, NULL},
    {"text", read_text, AT(source), 0, MAX_TEXT, NULL},
    {"qr", read_text, AT(source), 0, MAX_TEXT, NULL},
    {"anchor", read_anchor, 0, 0, 0, anchors},
    {"x", read_length, AT(x), -MAX_PIXELS, MAX_PIXELS, NULL},
    {"y", read_length, AT(y), -MAX_PIXELS, MAX_PIXELS, NULL},
    {"width", read_length, AT(width), 1, MAX_PIXELS, NULL},
    {"height", read_length, AT(height), 1, MAX_PIXELS, NULL},
    {"margin", read_length, AT(margin), 0, 500, NULL},
    {"opacity", read_share, AT(opacity), 0, 1, NULL},
    {"behind", read_bool, AT(behind), 0, 0, NULL},
    {"haze", read_share, AT(haze), 0, 1, NULL},
    {"scroll", read_number, AT(scroll), 0, 5000, NULL},
    {"when", read_when, AT(when), 0, 0, NULL},
    {"tap", read_binding, AT(tap), 0, 0, NULL},
    {"font", read_text, AT(font), 1, 200, NULL},
    {"size", read_length, AT(size), 1, 1000, NULL},
    {"color", read_colour, AT(color), 0, 0, NULL},
    {"background", read_colour, AT(background), 0, 0, NULL},
    {"align", read_choice, AT(align), 0, 0, alignments},
    {0},
};

static void read_overlay(struct reader *reader, yaml_node_t *node, struct overlay_spec *overlay) {
    *overlay = (struct overlay_spec){.place = node_place(node),
                                     .anchor_x = 0.5,
                                     .anchor_y = 0.5,
                                     .margin = {LENGTH_PERCENT, 3},
                                     .opacity = 1};
    uint32_t kinds = reader_mapping(reader, node, "an overlay", overlay_keys, overlay) & 0xf;
    if (kinds == 0 || kinds & (kinds - 1))
        reader_error(reader, node, "an overlay takes exactly one of svg, image, text and qr");
    else
        overlay->kind = g_bit_nth_lsf(kinds, -1);
}

void read_overlays(struct reader *reader, yaml_node_t *node, const struct key *key, void *field) {
    struct overlay_list *list = field;
    if (node_count(node) > MAX_OVERLAYS) {
        reader_error(reader, node, "a list takes at most %d overlays", MAX_OVERLAYS);
        return;
    }
    list->count = node_count(node);
    list->items = reader_allocate(reader, list->count, sizeof *list->items);
    for (size_t i = 0; i < list->count; i++)
        read_overlay(reader, node_item(reader, node, i), &list->items[i]);
}
