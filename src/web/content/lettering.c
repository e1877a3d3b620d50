#include "web/content/lettering.h"

#include "base/placeholder.h"
#include "web/content/spec_writer.h"

#include <math.h>
#include <string.h>

/* Marks the overlays that the page has made. */
#define MARK_KEY "x-web"
#define INHERITED "inherited"

static const char *const marks[] = {"text", "title", "caption"};

/* In percentages, which suit any shape of screen. Text shrinks to fit its box. */
static const char *const designs[] = {
    "{font: Inter Display Bold, size: 13%, width: 82%, height: 74%, align: center,"
    " color: white, background: transparent}",
    "{behind: true, font: League Spartan Bold, size: 30%, y: 34%, width: 92%, height: 44%,"
    " align: center, color: white}",
    "{anchor: bottom, margin: 5%, font: Inter Medium, size: 5%,"
    " align: center, color: white, background: '#111111c0'}",
};

static char *replace(const char *text, const char *from, const char *to) {
    GString *result = g_string_new(text);
    g_string_replace(result, from, to, 0);
    return g_string_free(result, FALSE);
}

/* `rest` is what follows a "${". */
static bool is_plain_name(const char *rest) {
    static const char *const built_in[] = {"time", "date", "hostname", "slide", NULL};
    size_t length = strcspn(rest, "{}");
    g_autofree char *name = g_strndup(rest, length);
    return rest[length] == '}' &&
           (g_strv_contains(built_in, name) || variable_check_name(name, NULL));
}

char *lettering_escape(const char *text) {
    GString *result = g_string_new(NULL);
    for (const char *at = text; *at; at++) {
        if (g_str_has_prefix(at, "${") && !is_plain_name(at + 2))
            g_string_append(result, "${$}");
        else
            g_string_append_c(result, *at);
    }
    return g_string_free(result, FALSE);
}

char *lettering_unescape(const char *written) {
    return replace(written, "${$}", "$");
}

bool lettering_is_custom(const char *written) {
    g_autofree char *typed = lettering_unescape(written), *again = lettering_escape(typed);
    return !g_str_equal(again, written);
}

static bool has_mark(const struct tree *overlay, const char *mark) {
    return g_strcmp0(tree_get_text(overlay, "x_web"), mark) == 0;
}

/* The first text that was written by hand counts as a text slide's own. -1 if there is none. */
static int place_of(const struct tree *overlays, enum lettering kind) {
    int by_hand = -1;
    for (int i = (int)overlays->items->len - 1; i >= 0; i--) {
        const struct tree *overlay = overlays->items->pdata[i];
        if (has_mark(overlay, marks[kind]))
            return i;
        if (kind == LETTERING_TEXT && has_mark(overlay, NULL) && tree_get(overlay, "text"))
            by_hand = i;
    }
    return by_hand;
}

const char *lettering_find(const struct tree *slide, enum lettering kind) {
    g_autoptr(Tree) overlays = tree_copy_list(tree_get(slide, "overlays"));
    int place = place_of(overlays, kind);
    return place < 0 ? NULL : tree_get_text(overlays->items->pdata[place], "text");
}

static struct tree *design(const struct slides *slides, enum lettering kind) {
    g_autoptr(GBytes) text = g_bytes_new_static(designs[kind], strlen(designs[kind]));
    g_autoptr(Tree) keys = tree_parse(text, NULL, NULL);
    struct tree *overlay = tree_create(TREE_MAP, false);
    tree_set(overlay, "text", tree_text(""));
    for (guint i = 0; i < keys->items->len; i++)
        tree_add(overlay, tree_ref(keys->items->pdata[i]));
    /* A zone is read from as far away as the whole screen. */
    struct view view = slides->folder->view;
    double smallness = (double)view.screen_side / MIN(view.width, view.height);
    if (kind == LETTERING_CAPTION && smallness > 1.1)
        tree_set(overlay, "size", tree_number(round(MIN(50 * sqrt(smallness), 140)) / 10, "%"));
    tree_set(overlay, MARK_KEY, tree_word(marks[kind]));
    return overlay;
}

static char *name_inside(void *data, const char *path) {
    struct slides *slides = data;
    char *relative = slides_relative(slides, path);
    if (relative)
        return relative;
    g_autofree char *base = g_path_get_basename(path), *id = content_id("", path);
    char *name = g_strdup_printf(OVERLAY_COPIES "/%s-%s", id, base);
    g_hash_table_replace(slides->copies, g_strdup(name), g_strdup(path));
    return name;
}

/* A slide's overlays replace those of its defaults, so it has to repeat them: as aliases where
 * they are in the same file, and else as copies. */
static struct tree *list_inherited(struct slides *slides) {
    struct tree *in_playlist = tree_get(tree_get(slides->root, "defaults"), "overlays");
    struct tree *list = tree_copy_list(in_playlist);
    const struct overlay_list *in_config = &slides_defaults(slides)->overlays;
    struct spec_writer writer = {
        .name_file = name_inside, .data = slides, .pixel_scale = 1, .name_source = NULL};
    for (size_t i = 0; !in_playlist && i < in_config->count; i++) {
        struct tree *overlay = write_overlay(&writer, &in_config->items[i]);
        tree_set(overlay, MARK_KEY, tree_word(INHERITED));
        tree_add(list, overlay);
    }
    return list;
}

void lettering_set(struct slides *slides, struct tree *slide, enum lettering kind,
                   const char *text) {
    struct tree *before = tree_get(slide, "overlays");
    g_autoptr(Tree) own = tree_copy_list(before);
    g_autoptr(Tree) defaults =
        tree_copy_list(tree_get(tree_get(slides->root, "defaults"), "overlays"));
    bool inherits = !before, has_others = before && own->items->len == 0;
    for (guint i = own->items->len; i > 0; i--) {
        struct tree *overlay = own->items->pdata[i - 1];
        has_others |= has_mark(overlay, NULL) && !g_ptr_array_find(defaults->items, overlay, NULL);
    }
    /* What is repeated is taken afresh, unless someone has made the list their own. */
    for (guint i = own->items->len; !has_others && i > 0; i--) {
        struct tree *overlay = own->items->pdata[i - 1];
        inherits = true;
        if (has_mark(overlay, INHERITED) || has_mark(overlay, NULL))
            g_ptr_array_remove_index(own->items, i - 1);
    }
    int place = place_of(own, kind);
    g_autoptr(Tree) old = place < 0 ? NULL : g_ptr_array_steal_index(own->items, (guint)place);
    if (text && *text) {
        struct tree *overlay = old ? tree_copy_map(old) : design(slides, kind);
        g_autofree char *escaped = lettering_escape(text);
        tree_set(overlay, "text", tree_text(escaped));
        g_ptr_array_insert(own->items, place, overlay);
    }
    if (inherits && own->items->len == 0) {
        tree_set(slide, "overlays", NULL);
        return;
    }
    struct tree *all = inherits ? list_inherited(slides) : tree_create(TREE_LIST, false);
    all->is_flow = false;
    for (guint i = 0; i < own->items->len; i++)
        tree_add(all, tree_ref(own->items->pdata[i]));
    tree_set(slide, "overlays", all);
}

static double luminance(uint32_t rgb) {
    return (0.2126 * pow((rgb >> 16 & 0xff) / 255.0, 2.2)) +
           (0.7152 * pow((rgb >> 8 & 0xff) / 255.0, 2.2)) +
           (0.0722 * pow((rgb & 0xff) / 255.0, 2.2));
}

void lettering_suit_background(struct tree *slide, uint32_t background) {
    g_autoptr(Tree) overlays = tree_copy_list(tree_get(slide, "overlays"));
    int place = place_of(overlays, LETTERING_TEXT);
    if (place < 0 || !has_mark(overlays->items->pdata[place], marks[LETTERING_TEXT]))
        return;
    struct tree *overlay = tree_copy_map(overlays->items->pdata[place]);
    /* White keeps the contrast of 3 to 1 that large letters need. */
    tree_set(overlay, "color", tree_word(luminance(background) > 0.3 ? "#16161a" : "white"));
    tree_unref(overlays->items->pdata[place]);
    overlays->items->pdata[place] = overlay;
    tree_set(slide, "overlays", g_steal_pointer(&overlays));
}
