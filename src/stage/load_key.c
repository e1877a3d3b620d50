#include "stage/load_key.h"

#include "base/random.h"
#include "render/sample_margin.h"

struct load_key load_key_copy(const struct load_key *key) {
    struct load_key copy = *key;
    if (copy.playlist)
        playlist_ref(copy.playlist);
    copy.card.title = g_strdup(key->card.title);
    copy.card.body = g_strdup(key->card.body);
    return copy;
}

void load_key_finish(struct load_key *key) {
    g_clear_pointer(&key->playlist, playlist_unref);
    g_free(key->card.title);
    g_free(key->card.body);
    *key = (struct load_key){0};
}

static bool same_slide(const struct entry *a, const struct entry *b) {
    return a && b ? a->spec == b->spec && g_str_equal(a->name, b->name) : a == b;
}

static bool same_card(const struct card_text *a, const struct card_text *b) {
    return a->style == b->style && g_strcmp0(a->title, b->title) == 0 &&
           g_strcmp0(a->body, b->body) == 0;
}

bool load_key_is_like(const struct load_key *a, const struct load_key *b) {
    return same_slide(a->entry, b->entry) && a->overlays == b->overlays &&
           same_card(&a->card, &b->card) && view_equal(&a->view, &b->view) &&
           rect_equal(a->drawn, b->drawn);
}

bool load_key_equal(const struct load_key *a, const struct load_key *b) {
    return a->files.stamp == b->files.stamp && load_key_is_like(a, b);
}

void load_key_renew(struct load_key *copy, const struct load_key *key) {
    if (copy->playlist == key->playlist)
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
    return (struct process_label){.storage = key->files.storage,
                                  .subject =
                                      random_mix(random_mix(what, where), key->files.storage)};
}

struct picture_request load_key_picture(const struct load_key *key,
                                        const struct placeholder_values *values) {
    const struct entry *entry = key->entry;
    struct sample_margin margin =
        sample_margin_of_picture(&entry->spec->effects, &key->view, key->drawn);
    return (struct picture_request){
        .context = {key->view, margin.region, margin.pad, *values, NULL},
        .path = entry->path,
        .page = entry->page,
        .fit = entry->spec->fit,
        .background = entry->spec->background,
        .blur_background = entry->spec->blur_background,
        .oversample = margin.oversample,
        .maps = entry->maps,
    };
}

struct load_context load_key_overlay(const struct load_key *key, const struct overlay_spec *overlay,
                                     const struct placeholder_values *values) {
    static const struct haze no_haze = {.preset = HAZE_NONE};
    const struct haze *haze = key->entry ? &key->entry->spec->effects.haze : &no_haze;
    int pad = sample_margin_of_sprite(haze, overlay->haze, &key->view);
    return (struct load_context){key->view, rect_grow(key->drawn, pad), pad, *values, NULL};
}
