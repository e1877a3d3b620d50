#include "stage/sheet.h"

#define PLAIN_ALERT 0xb3121b
#define PLAIN_CARD 0x1c1f26

struct live_text live_text_make(char *source, const struct placeholder_values *values) {
    return (struct live_text){source, source ? placeholder_expand(source, values) : NULL};
}

void live_text_finish(struct live_text *live) {
    g_clear_pointer(&live->source, g_free);
    g_clear_pointer(&live->shown, g_free);
}

void layer_load(struct layer *layer, struct worker *worker, const struct sheet_order *order,
                size_t index, const struct placeholder_values *values) {
    const struct overlay_spec *overlay = &order->overlays->items[index];
    struct load_context context = sheet_order_overlay(order, overlay, values);
    g_autoptr(GError) error = NULL;
    char *source = NULL;
    *layer = (struct layer){0};
    if (!load_sprite(worker, &context, overlay, &layer->sprite, &source, &error)) {
        layer->error = g_strdup(error->message);
        /* Another value may do better, such as one that fits in a QR code. */
        source = overlay_has_file(overlay) ? NULL : g_strdup(overlay->source);
    }
    layer->live = live_text_make(source, values);
}

void layer_finish(struct layer *layer) {
    sprite_finish(&layer->sprite);
    live_text_finish(&layer->live);
    g_clear_pointer(&layer->error, g_free);
}

static bool load_slide(struct sheet *sheet, struct worker *worker,
                       const struct placeholder_values *values, GError **error) {
    struct picture_request request = sheet_order_picture(&sheet->order, values);
    struct picture_info info = {0};
    if (!load_picture(worker, &request, &sheet->picture, &info, error))
        return false;
    sheet->live = live_text_make(info.live_text, values);
    sheet->motion = info.motion;
    sheet->clip_length = info.length;
    /* A wall's tile may show nothing but the bars. */
    if (info.motion == MOTION_STILL || !sheet->picture.colour.pixels)
        return true;
    /* Every clip loops, since a pause or a lone slide may outlast it; `clip_end` stops it. */
    sheet->clip = clip_open(worker, &request, &sheet->picture, error);
    if (sheet->clip && sheet->order.clip_time > 0)
        clip_wait(sheet->clip, worker, sheet->order.clip_time);
    return sheet->clip != NULL;
}

static bool load_layers(struct sheet *sheet, struct worker *worker,
                        const struct placeholder_values *values, GError **error) {
    const struct overlay_list *overlays = sheet->order.overlays;
    sheet->layers = g_new0(struct layer, overlays->count);
    sheet->layer_count = overlays->count;
    for (size_t i = 0; i < overlays->count; i++) {
        struct layer *layer = &sheet->layers[i];
        layer_load(layer, worker, &sheet->order, i, values);
        /* A menu without its prices is worse than no menu. */
        if (layer->error && sheet->order.entry && overlay_has_file(&overlays->items[i]))
            return refuse(error, "%s: %s", overlays->items[i].source, layer->error);
    }
    return true;
}

static void load_card_or_colour(struct sheet *sheet, struct worker *worker) {
    const struct sheet_order *order = &sheet->order;
    const struct card *card = &order->card;
    struct load_context context = {.view = order->view, .region = order->drawn};
    g_autoptr(GError) error = NULL;
    if (!load_card(worker, &context, card->style, card->title, card->body, &sheet->picture,
                   &error)) {
        sheet->error = g_strdup(error->message);
        sheet->picture = (struct picture){
            .background = card->style == CARD_ALERT ? PLAIN_ALERT : PLAIN_CARD,
        };
    }
}

static struct sheet *sheet_create(const struct sheet_order *order) {
    struct sheet *sheet = g_new0(struct sheet, 1);
    sheet->references = 1;
    sheet->clip_end = USEC_NEVER;
    sheet->order = sheet_order_copy(order);
    return sheet;
}

struct sheet *sheet_load(struct worker *worker, const struct sheet_order *order,
                         const struct placeholder_values *values) {
    struct sheet *sheet = sheet_create(order);
    g_autoptr(GError) error = NULL;
    if (order->card.title)
        load_card_or_colour(sheet, worker);
    else if ((order->entry && !load_slide(sheet, worker, values, &error)) ||
             !load_layers(sheet, worker, values, &error))
        sheet->error = g_strdup(error->message);
    return sheet;
}

struct sheet *sheet_from_still(struct picture *still, const struct view *view) {
    struct sheet *sheet = sheet_create(&(struct sheet_order){.view = *view});
    sheet->picture = *still;
    *still = (struct picture){0};
    return sheet;
}

struct sheet *sheet_ref(struct sheet *sheet) {
    sheet->references++;
    return sheet;
}

void sheet_unref(struct sheet *sheet) {
    if (!sheet || --sheet->references > 0)
        return;
    for (size_t i = 0; i < sheet->layer_count; i++)
        layer_finish(&sheet->layers[i]);
    g_free(sheet->layers);
    clip_destroy(sheet->clip);
    picture_finish(&sheet->picture);
    live_text_finish(&sheet->live);
    sheet_order_finish(&sheet->order);
    g_free(sheet->error);
    g_free(sheet);
}

bool sheet_fills(struct sheet *sheet, const struct sheet_order *order) {
    if (!sheet || !sheet_order_equal(&sheet->order, order))
        return false;
    if (sheet->order.playlist != order->playlist) {
        struct sheet_order newer = sheet_order_copy(order);
        sheet_order_finish(&sheet->order);
        sheet->order = newer;
    }
    return true;
}
