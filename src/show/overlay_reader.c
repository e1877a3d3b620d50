#include "show/overlay_reader.h"

#include "show/colour.h"
#include "show/input_reader.h"
#include "show/table_reader.h"
#include "show/when_reader.h"

#define MAX_OVERLAYS 200
#define MAX_TEXT 16384
/* Enough of the picture shows around a slide's table for it to be seen moving. */
#define TABLE_MARGIN_PERCENT 9

static const char *const anchors[] = {"top-left",     "top",   "top-right",   "left",
                                      "center",       "right", "bottom-left", "bottom",
                                      "bottom-right", NULL};
static const char *const alignments[] = {"auto", "left", "center", "right", NULL};
static const char *const fits[] = {"contain", "cover", "stretch", "none", NULL};

void read_anchor(struct reader *reader, yaml_node_t *node, const struct key *key, void *field) {
    struct placement *placement = field;
    int index = 4;
    read_choice(reader, node, &(struct key){.name = key->name, .detail = anchors}, &index);
    int row = index / 3;
    placement->anchor_x = (index % 3) * 0.5;
    placement->anchor_y = row * 0.5;
}

void read_fit(struct reader *reader, yaml_node_t *node, const struct key *key, void *field) {
    read_choice(reader, node, &(struct key){.name = key->name, .detail = fits}, field);
}

static void read_depth(struct reader *reader, yaml_node_t *node, const struct key *key,
                       void *field) {
    struct overlay_spec *overlay = field;
    overlay->has_depth = true;
    read_share(reader, node, key, &overlay->depth);
}

#define AT(member) offsetof(struct overlay_spec, member)

/* The first five are in the order of enum overlay_kind. */
static const struct key overlay_keys[] = {
    {"svg", read_path, AT(source), 0, 0, NULL},
    {"image", read_path, AT(source), 0, 0, NULL},
    {"text", read_text, AT(source), 0, MAX_TEXT, NULL},
    {"qr", read_text, AT(source), 0, MAX_TEXT, NULL},
    {"table", read_table, AT(table), 0, 0, NULL},
    PLACEMENT_KEYS(struct overlay_spec),
    {"opacity", read_share, AT(opacity), 0, 1, NULL},
    {"behind", read_bool, AT(behind), 0, 0, NULL},
    {"depth", read_depth, 0, 0, 1, NULL},
    {"haze", read_share, AT(haze), 0, 1, NULL},
    {"scroll", read_number, AT(scroll), 0, 5000, NULL},
    {"when", read_when, AT(when), 0, 0, NULL},
    {"tap", read_binding, AT(tap), 0, 0, NULL},
    {"font", read_text, AT(font), 1, 200, NULL},
    {"size", read_length, AT(size), 1, 1000, NULL},
    {"color", read_colour, AT(color), 0, 0, NULL},
    {"background", read_colour, AT(background), 0, 0, NULL},
    {"align", read_choice, AT(align), 0, 0, alignments},
    {"fit", read_fit, AT(fit), 0, 0, NULL},
    {0},
};

static struct overlay_spec default_overlay(const yaml_node_t *node) {
    return (struct overlay_spec){
        .place = node_place(node),
        .placement = {.anchor_x = 0.5, .anchor_y = 0.5, .margin = {LENGTH_PERCENT, 3}},
        .opacity = 1,
        .fit = FIT_STRETCH,
    };
}

static void finish_table(struct reader *reader, yaml_node_t *node, struct overlay_spec *overlay) {
    check_table(reader, node, overlay->table);
    overlay->source = overlay->table->name;
    if (overlay->scroll > 0)
        reader_error(reader, node, "a table cannot scroll; for a ticker write text: \"${SOURCE}\"");
    if (overlay->font || overlay->size.unit || overlay->color.set || overlay->background.set)
        reader_warning(reader, node, "a table's font, size and colours go inside \"table: {...}\"");
}

void overlays_add_table(struct reader *reader, yaml_node_t *node, struct slide_spec *slide) {
    struct overlay_list *list = &slide->overlays;
    struct overlay_spec *items = reader_allocate(reader, list->count + 1, sizeof *items);
    for (size_t i = 0; i < list->count; i++)
        items[i + 1] = list->items[i];
    *list = (struct overlay_list){items, list->count + 1};
    *items = default_overlay(node);
    items->kind = OVERLAY_TABLE;
    items->table = slide->table;
    items->placement.margin.value = slide->path ? TABLE_MARGIN_PERCENT : 0;
    slide->table->is_slide = true;
    slide->table->is_whole_slide = !slide->path;
    finish_table(reader, node, items);
}

static void read_overlay(struct reader *reader, yaml_node_t *node, struct overlay_spec *overlay) {
    *overlay = default_overlay(node);
    uint32_t kinds = reader_mapping(reader, node, "an overlay", overlay_keys, overlay) & 0x1f;
    if (overlay->table)
        finish_table(reader, node, overlay);
    if (kinds == 0 || kinds & (kinds - 1))
        reader_error(reader, node,
                     "an overlay takes exactly one of svg, image, text, qr and table");
    else
        overlay->kind = g_bit_nth_lsf(kinds, -1);
    if (overlay->behind && overlay->has_depth)
        reader_warning(reader, node, "depth takes the place of behind; leave one out");
    bool has_box = overlay->placement.width.unit && overlay->placement.height.unit;
    if (!overlay_has_file(overlay) && (overlay->fit != FIT_STRETCH || overlay->radius.unit))
        reader_warning(reader, node, "fit and radius work only on an svg or an image");
    else if (overlay->fit != FIT_STRETCH && !has_box)
        reader_warning(reader, node, "fit needs both a width and a height");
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
        read_overlay(reader, node_item(node, i), &list->items[i]);
}

void read_standing_overlays(struct reader *reader, yaml_node_t *node, const struct key *key,
                            void *field) {
    struct overlay_list *list = field;
    read_overlays(reader, node, key, list);
    for (size_t i = 0; i < list->count; i++) {
        if (list->items[i].behind || list->items[i].haze > 0)
            reader_report(reader, SEVERITY_WARNING, list->items[i].place,
                          "behind and haze work only in a slide's own overlays");
        if (list->items[i].has_depth)
            reader_report(reader, SEVERITY_WARNING, list->items[i].place,
                          "depth works only in a slide's own overlays");
    }
}
