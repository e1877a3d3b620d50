#include "stage/load_key.h"

#include "base/random.h"
#include "render/sample_margin.h"
#include "show/table.h"

struct load_key load_key_of_slide(struct playlist *playlist, const struct entry *entry,
                                  const struct view *view, struct rect drawn) {
    return (struct load_key){.playlist = playlist,
                             .entry = entry,
                             .overlays = &entry->spec->overlays,
                             .files = entry->files,
                             .view = *view,
                             .drawn = drawn};
}

struct load_key load_key_copy(const struct load_key *key) {
    struct load_key copy = *key;
    if (copy.playlist)
        playlist_ref(copy.playlist);
    if (copy.prepared.unsaved_map)
        g_bytes_ref(copy.prepared.unsaved_map);
    copy.card.title = g_strdup(key->card.title);
    copy.card.body = g_strdup(key->card.body);
    copy.card.qr = g_strdup(key->card.qr);
    return copy;
}

void load_key_finish(struct load_key *key) {
    g_clear_pointer(&key->playlist, playlist_unref);
    g_clear_pointer(&key->prepared.unsaved_map, g_bytes_unref);
    g_free(key->card.title);
    g_free(key->card.body);
    g_free(key->card.qr);
    *key = (struct load_key){0};
}

/* Settings are compared by what the pixels depend on, so that an edit to some other part of the
 * config loads nothing again. */
static bool same_length(struct length a, struct length b) {
    return a.unit == b.unit && a.value == b.value;
}

static bool same_colour(struct colour a, struct colour b) {
    return a.set == b.set && a.argb == b.argb;
}

static bool same_placement(const struct placement *a, const struct placement *b) {
    return a->anchor_x == b->anchor_x && a->anchor_y == b->anchor_y && same_length(a->x, b->x) &&
           same_length(a->y, b->y) && same_length(a->width, b->width) &&
           same_length(a->height, b->height) && same_length(a->margin, b->margin);
}

bool load_key_same_overlay(const struct overlay_spec *a, const struct overlay_spec *b) {
    return a->kind == b->kind && g_str_equal(a->source, b->source) &&
           same_placement(&a->placement, &b->placement) && a->fit == b->fit &&
           same_length(a->radius, b->radius) && a->haze == b->haze && a->scroll == b->scroll &&
           g_strcmp0(a->font, b->font) == 0 && same_length(a->size, b->size) &&
           same_colour(a->color, b->color) && same_colour(a->background, b->background) &&
           a->align == b->align && a->has_depth == b->has_depth &&
           table_spec_equal(a->table, b->table);
}

static bool same_overlays(const struct overlay_list *a, const struct overlay_list *b) {
    if (a == b || !a || !b)
        return a == b;
    bool same = a->count == b->count;
    for (size_t i = 0; same && i < a->count; i++)
        same = load_key_same_overlay(&a->items[i], &b->items[i]);
    return same;
}

static bool same_maps(const struct map_spec *a, const struct map_spec *b) {
    for (int kind = 0; kind < MAP_KIND_COUNT; kind++) {
        if (g_strcmp0(a[kind].path, b[kind].path) != 0 || a[kind].channel != b[kind].channel ||
            a[kind].invert != b[kind].invert || a[kind].is_auto != b[kind].is_auto)
            return false;
    }
    return true;
}

static bool same_margin(const struct load_key *a, const struct load_key *b) {
    const struct effects *first = &a->entry->spec->effects, *second = &b->entry->spec->effects;
    struct sample_margin one = sample_margin_of_picture(first, &a->view, a->drawn);
    struct sample_margin other = sample_margin_of_picture(second, &b->view, b->drawn);
    return rect_equal(one.region, other.region) && one.pad == other.pad &&
           one.oversample == other.oversample &&
           sample_margin_of_sprite(&first->haze, 1, &a->view) ==
               sample_margin_of_sprite(&second->haze, 1, &b->view);
}

static bool same_parallax(const struct parallax *a, const struct parallax *b) {
    return a->strength == b->strength && a->focus == b->focus &&
           a->auto_strength == b->auto_strength && a->auto_focus == b->auto_focus &&
           a->layers == b->layers && a->overscan == b->overscan;
}

static bool same_areas(const struct haze_areas *a, const struct haze_areas *b) {
    bool same = a->count == b->count;
    for (int i = 0; same && i < a->count; i++)
        same = a->items[i].x == b->items[i].x && a->items[i].y == b->items[i].y &&
               a->items[i].width == b->items[i].width && a->items[i].height == b->items[i].height;
    return same;
}

static bool same_framing(const struct load_key *first, const struct load_key *second) {
    static const struct placeholder_values none;
    struct picture_request a = load_key_picture(first, &none), b = load_key_picture(second, &none);
    bool studies = picture_request_studies_depth(&a);
    if (a.crop.is_auto != b.crop.is_auto || a.crop.right != b.crop.right ||
        a.crop.down != b.crop.down || a.parallax_oversample != b.parallax_oversample ||
        studies != picture_request_studies_depth(&b) || !same_areas(&a.haze_areas, &b.haze_areas))
        return false;
    return (!studies && a.parallax_oversample == 1) ||
           (same_parallax(&a.parallax, &b.parallax) &&
            a.has_overlay_behind == b.has_overlay_behind && a.haze_margin[0] == b.haze_margin[0] &&
            a.haze_margin[1] == b.haze_margin[1]);
}

static bool same_slide(const struct load_key *a, const struct load_key *b) {
    if (!a->entry || !b->entry)
        return a->entry == b->entry;
    if (!g_str_equal(a->entry->name, b->entry->name))
        return false;
    const struct slide_spec *first = a->entry->spec, *second = b->entry->spec;
    return first == second ||
           (g_strcmp0(a->entry->path, b->entry->path) == 0 && a->entry->page == b->entry->page &&
            first->fit == second->fit && first->background == second->background &&
            first->blur_background == second->blur_background &&
            first->hardware_decoding == second->hardware_decoding &&
            first->lighter_copy == second->lighter_copy && same_maps(first->maps, second->maps) &&
            same_margin(a, b) && same_framing(a, b));
}

static bool same_card(const struct card_text *a, const struct card_text *b) {
    return a->style == b->style && g_strcmp0(a->title, b->title) == 0 &&
           g_strcmp0(a->body, b->body) == 0 && g_strcmp0(a->qr, b->qr) == 0;
}

bool load_key_is_like(const struct load_key *a, const struct load_key *b) {
    return same_slide(a, b) && same_overlays(a->overlays, b->overlays) &&
           same_card(&a->card, &b->card) && view_equal(&a->view, &b->view) &&
           rect_equal(a->drawn, b->drawn);
}

bool load_key_has_same_files(const struct load_key *a, const struct load_key *b) {
    return a->files.stamp == b->files.stamp && load_key_is_like(a, b);
}

bool load_key_equal(const struct load_key *a, const struct load_key *b) {
    return a->prepared.serial == b->prepared.serial && load_key_has_same_files(a, b);
}

void load_key_renew(struct load_key *copy, const struct load_key *key) {
    if (copy->playlist == key->playlist && copy->overlays == key->overlays)
        return;
    struct load_key newer = load_key_copy(key);
    load_key_finish(copy);
    *copy = newer;
}

struct process_label load_key_label(const struct load_key *key) {
    const struct entry *entry = key->entry;
    uint64_t what = key->card.title ? key->card.style + 1 : 0;
    if (entry)
        what = random_mix(g_str_hash(entry->name), entry->path ? g_str_hash(entry->path) : 0);
    uint64_t where = random_mix((uint64_t)key->view.tile.width, (uint64_t)key->view.tile.height);
    const char *zone = key->playlist ? playlist_zone_name(key->playlist) : NULL;
    uint64_t group = random_mix(entry ? entry_group(entry) : 0, zone ? g_str_hash(zone) : 0);
    return (struct process_label){.storage = key->files.storage,
                                  .group = group,
                                  .subject =
                                      random_mix(random_mix(what, where), key->files.storage)};
}

struct picture_request load_key_picture(const struct load_key *key,
                                        const struct placeholder_values *values) {
    const struct entry *entry = key->entry;
    const struct effects *effects = &entry->spec->effects;
    struct sample_margin margin = sample_margin_of_picture(effects, &key->view, key->drawn);
    bool has_overlay_behind = false;
    for (size_t i = 0; i < entry->spec->overlays.count; i++)
        has_overlay_behind |= entry->spec->overlays.items[i].behind;
    return (struct picture_request){
        .context = {key->view, margin.region, margin.pad, *values, NULL, NULL},
        .path = entry->path,
        .caption = entry->caption,
        .page = entry->page,
        .fit = entry->spec->fit,
        .background = entry->spec->background,
        .blur_background = entry->spec->blur_background,
        .oversample = margin.oversample,
        .maps = entry->maps,
        .crop = entry->spec->crop,
        .haze_areas = effects->haze.areas ? *effects->haze.areas : (struct haze_areas){0},
        .haze_margin = {margin.haze[0], margin.haze[1]},
        .parallax = effects->parallax,
        .parallax_oversample = parallax_oversample(&effects->parallax, effects->zoom.enabled),
        .has_overlay_behind = has_overlay_behind,
        .uses_hardware = entry->spec->hardware_decoding,
        .cache = key->prepared.cache,
        .unsaved_map = key->prepared.unsaved_map,
        .copy = key->prepared.copy,
    };
}

struct load_context load_key_overlay(const struct load_key *key, const struct overlay_spec *overlay,
                                     const struct placeholder_values *values) {
    static const struct haze no_haze = {.preset = HAZE_NONE};
    const struct haze *haze = key->entry ? &key->entry->spec->effects.haze : &no_haze;
    int pad = sample_margin_of_sprite(haze, overlay->haze, &key->view);
    int moved = key->entry && overlay->has_depth
                    ? sample_margin_of_parallax(&key->entry->spec->effects.parallax, &key->view)
                    : 0;
    return (struct load_context){key->view, rect_grow(key->drawn, pad + moved), pad, *values, NULL,
                                 NULL};
}
