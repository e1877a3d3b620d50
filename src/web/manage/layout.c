#include "web/manage/layout.h"

#include "web/manage/config_tree.h"

#include <string.h>

/* In percent. The bar is about 96 pixels high either way, and its clock 230 wide. */
static const struct shares {
    int side, bar, clock;
} landscape = {30, 9, 12}, portrait = {32, 5, 21};

static const char looks[] =
    "main:\n"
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

static bool is_one_of(const char *key, const char *words) {
    g_autofree char *word = g_ascii_strdown(key, -1);
    g_auto(GStrv) all = g_strsplit(words, " ", -1);
    return g_strv_contains((const char *const *)all, word);
}

static bool is_path(const char *key, const char *text, const char *joined) {
    if (!*text || g_path_is_absolute(text))
        return false;
    if (is_one_of(key, "slides fallback image video folder svg logo backdrop"))
        return true;
    /* These also take words, such as "auto" or a source's name. */
    return is_one_of(key, "file source table maps depth occlusion haze") &&
           (strchr(text, '/') || file_is_named(text, "csv tsv txt json xml rss atom ics") ||
            file_is_named_like_media(text) || g_file_test(joined, G_FILE_TEST_IS_REGULAR));
}

/* A copy whose paths mean the same in a file of another folder. */
static struct tree *copy_from(const char *folder, const char *key, struct tree *value) {
    if (value->kind == TREE_SCALAR) {
        g_autofree char *joined = g_build_filename(folder, value->text, NULL);
        return is_path(key, value->text, joined) ? tree_word(joined) : tree_ref(value);
    }
    if (is_one_of(key, "where columns is"))
        return tree_ref(value);
    struct tree *copy = value->kind == TREE_MAP ? tree_copy_map(value) : tree_copy_list(value);
    for (guint i = 0; i < copy->items->len; i++) {
        if (value->kind == TREE_MAP && i % 2 == 0)
            continue;
        const struct tree *name = value->kind == TREE_MAP ? copy->items->pdata[i - 1] : NULL;
        g_autoptr(Tree) item = copy->items->pdata[i];
        copy->items->pdata[i] = copy_from(folder, name && name->text ? name->text : key, item);
    }
    return copy;
}

/* A top-level key of the file in which `slides` were written, or NULL. */
static struct tree *copy_written(const struct show *show, const struct slide_list *slides,
                                 const char *key) {
    if (slides->count == 0)
        return NULL;
    const char *file = slides->items->place.file;
    const char *text = file ? g_hash_table_lookup(show->parts, file) : show->text;
    g_autofree char *folder = g_path_get_dirname(file ? file : show->path);
    g_autoptr(Tree) tree = config_tree_read(text ? text : "");
    return tree_get(tree, key) ? copy_from(folder, key, tree_get(tree, key)) : NULL;
}

static void fill_main(struct tree *zone, const struct show *show) {
    static const char *const not_inherited[] = {"image", "video", "maps", "overlays"};
    const struct slide_list *slides = show->display.slides;
    g_autoptr(Tree) defaults = copy_written(show, slides, "defaults");
    for (size_t i = 0; i < G_N_ELEMENTS(not_inherited); i++) {
        struct tree *value = tree_get(defaults, not_inherited[i]);
        config_tree_set_inside(zone, "defaults", not_inherited[i], value ? tree_ref(value) : NULL);
    }
    tree_set(zone, "slides", copy_written(show, slides, "slides"));
    tree_set(zone, "fallback", copy_written(show, &show->fallback, "fallback"));
}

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

void layout_write(struct tree *settings, enum layout before, enum layout layout, bool is_portrait,
                  const struct show *show) {
    struct tree *zones = choose_zones(settings, before, layout);
    for (guint i = 0; layout != LAYOUT_FULL && i < zones->items->len; i += 2) {
        const char *name = ((struct tree *)zones->items->pdata[i])->text;
        struct tree *zone = zones->items->pdata[i + 1];
        if (has_zone(layout, name))
            place(zone, rect_of(name, layout, is_portrait));
        if (!tree_get(tree_get(zone, "defaults"), "hidden"))
            config_tree_set_inside(zone, "defaults", "hidden", tree_switch(false));
        if (g_str_equal(name, "main"))
            fill_main(zone, show);
    }
    /* An included file cannot take the config's slides away, and their overlays would lie above
     * the zones. So they are hidden, and each zone takes that back. */
    config_tree_set_inside(settings, "defaults", "hidden",
                           layout != LAYOUT_FULL ? tree_switch(true) : NULL);
    config_tree_set(settings, "zones", zones);
}
