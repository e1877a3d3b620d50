#include "web/manage/layout.h"

#include "web/manage/config_tree.h"

/* In percent. The bar is about 96 pixels high either way, and its clock 230 wide. */
static const struct shares {
    int side, bar, clock;
} landscape = {30, 9, 12}, portrait = {32, 5, 21};

static const char looks[] =
    "main: {main: true}\n"
    "side:\n"
    "  defaults: {background: blur}\n"
    "  slides: [{folder: " SIDE_FOLDER "}]\n"
    "  fallback:\n"
    "    - name: side\n"
    "      background: '#1b2836'\n"
    "      duration: 1h\n"
    "      overlays:\n"
    "        - {text: '${time:%A}', anchor: bottom, y: 50%, font: Inter SemiBold, size: 76,\n"
    "           background: transparent}\n"
    "        - {text: '${time:%-d %B}', anchor: top, y: 50%, size: 48, color: '#ffb454',\n"
    "           background: transparent}\n"
    "ticker:\n"
    "  defaults: {background: '#0f1720'}\n"
    "  overlays:\n"
    "    - {text: '${ticker}', scroll: 110, font: Inter Medium, size: 44,\n"
    "       background: transparent, when: {if: ticker}}\n"
    "    - {text: '${date}', anchor: left, x: 36, font: Inter Medium, size: 44,\n"
    "       background: transparent, when: {unless: ticker}}\n"
    "clock:\n"
    "  defaults: {background: '#ffb454'}\n"
    "  overlays:\n"
    "    - {text: '${time}', font: Inter Bold, size: 48, color: '#0f1720',\n"
    "       background: transparent}\n";

/* In percent. It is empty if the layout has no such zone. */
static struct rect rect_of(const char *zone, enum layout layout, bool is_portrait) {
    const struct shares *shares = is_portrait ? &portrait : &landscape;
    int side = layout & LAYOUT_SIDE ? shares->side : 0;
    int bar = layout & LAYOUT_TICKER ? shares->bar : 0, bottom = 100 - bar;
    if (g_str_equal(zone, "main") && layout != LAYOUT_FULL)
        return is_portrait ? (struct rect){0, 0, 100, bottom - side}
                           : (struct rect){0, 0, 100 - side, bottom};
    if (g_str_equal(zone, "side"))
        return is_portrait ? (struct rect){0, bottom - side, 100, side}
                           : (struct rect){100 - side, 0, side, bottom};
    if (g_str_equal(zone, "ticker"))
        return (struct rect){shares->clock, bottom, 100 - shares->clock, bar};
    return (struct rect){0, bottom, shares->clock, g_str_equal(zone, "clock") ? bar : 0};
}

static bool has_zone(enum layout layout, const char *zone) {
    struct rect rect = rect_of(zone, layout, false);
    return rect.width > 0 && rect.height > 0;
}

static void place(struct tree *zone, struct rect rect) {
    tree_set(zone, "x", tree_number(rect.x, "%"));
    tree_set(zone, "y", tree_number(rect.y, "%"));
    tree_set(zone, "width", tree_number(rect.width, "%"));
    tree_set(zone, "height", tree_number(rect.height, "%"));
}

/* Zones that were added by hand lie on top, and looks that were changed by hand stay. */
static struct tree *choose_zones(const struct tree *settings, enum layout before,
                                 enum layout layout) {
    g_autoptr(Tree) fresh = config_tree_read(looks);
    g_autoptr(Tree) written = tree_copy_map(tree_get(settings, "zones"));
    struct tree *zones = tree_create(TREE_MAP, false);
    for (const struct tree *from = fresh; from; from = from == fresh ? written : NULL) {
        for (guint i = 0; i < from->items->len; i += 2) {
            const char *name = ((struct tree *)from->items->pdata[i])->text;
            if (has_zone(layout, name) || (from == written && !has_zone(before, name)))
                tree_set(zones, name, tree_copy_map(from->items->pdata[i + 1]));
        }
    }
    return zones;
}

void layout_write(struct tree *settings, enum layout before, enum layout layout, bool is_portrait) {
    struct tree *zones = choose_zones(settings, before, layout);
    for (guint i = 0; layout != LAYOUT_FULL && i < zones->items->len; i += 2) {
        const char *name = ((struct tree *)zones->items->pdata[i])->text;
        struct tree *zone = zones->items->pdata[i + 1];
        if (has_zone(layout, name))
            place(zone, rect_of(name, layout, is_portrait));
    }
    config_tree_set(settings, "zones", zones);
}
