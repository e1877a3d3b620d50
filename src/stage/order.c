#include "stage/order.h"

#include "base/random.h"
#include "render/reach.h"

struct sheet_order sheet_order_copy(const struct sheet_order *order) {
    struct sheet_order copy = *order;
    if (copy.playlist)
        playlist_ref(copy.playlist);
    copy.card.title = g_strdup(order->card.title);
    copy.card.body = g_strdup(order->card.body);
    return copy;
}

void sheet_order_finish(struct sheet_order *order) {
    g_clear_pointer(&order->playlist, playlist_unref);
    g_free(order->card.title);
    g_free(order->card.body);
    *order = (struct sheet_order){0};
}

static bool same_slide(const struct entry *a, const struct entry *b) {
    return a && b ? a->spec == b->spec && g_str_equal(a->name, b->name) : a == b;
}

static bool same_card(const struct card *a, const struct card *b) {
    return a->style == b->style && g_strcmp0(a->title, b->title) == 0 &&
           g_strcmp0(a->body, b->body) == 0;
}

bool sheet_order_is_like(const struct sheet_order *a, const struct sheet_order *b) {
    return same_slide(a->entry, b->entry) && a->overlays == b->overlays &&
           same_card(&a->card, &b->card) && view_equal(&a->view, &b->view) &&
           rect_equal(a->drawn, b->drawn);
}

bool sheet_order_equal(const struct sheet_order *a, const struct sheet_order *b) {
    return a->files.stamp == b->files.stamp && sheet_order_is_like(a, b);
}

void sheet_order_renew(struct sheet_order *copy, const struct sheet_order *order) {
    if (copy->playlist == order->playlist)
        return;
    struct sheet_order newer = sheet_order_copy(order);
    sheet_order_finish(copy);
    *copy = newer;
}

struct process_label sheet_order_label(const struct sheet_order *order) {
    const struct entry *entry = order->entry;
    uint64_t what = order->card.title ? order->card.style + 1 : 0;
    if (entry)
        what = random_mix(g_str_hash(entry->name), entry->path ? g_str_hash(entry->path) : 0);
    uint64_t where =
        random_mix((uint64_t)order->view.tile.width, (uint64_t)order->view.tile.height);
    return (struct process_label){.storage = order->files.storage,
                                  .subject =
                                      random_mix(random_mix(what, where), order->files.storage)};
}

struct picture_request sheet_order_picture(const struct sheet_order *order,
                                           const struct placeholder_values *values) {
    const struct entry *entry = order->entry;
    struct reach reach = reach_of_picture(&entry->spec->effects, &order->view, order->drawn);
    return (struct picture_request){
        .context = {order->view, reach.region, reach.pad, *values, NULL},
        .path = entry->path,
        .page = entry->page,
        .fit = entry->spec->fit,
        .background = entry->spec->background,
        .blur_background = entry->spec->blur_background,
        .oversample = reach.oversample,
        .maps = entry->maps,
    };
}

struct load_context sheet_order_overlay(const struct sheet_order *order,
                                        const struct overlay_spec *overlay,
                                        const struct placeholder_values *values) {
    static const struct haze no_haze = {.preset = HAZE_NONE};
    const struct haze *haze = order->entry ? &order->entry->spec->effects.haze : &no_haze;
    int pad = reach_of_sprite(haze, overlay->haze, &order->view);
    return (struct load_context){order->view, rect_grow(order->drawn, pad), pad, *values, NULL};
}
