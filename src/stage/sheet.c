#include "stage/sheet.h"

#include "render/plain_card.h"

#include <string.h>

#define PLAIN_ALERT 0xb3121b
#define PLAIN_CARD 0x1c1f26

void part_set_text(struct part *part, char *source, const struct placeholder_values *values) {
    g_free(part->source);
    g_free(part->shown);
    part->source = source;
    part->shown = source ? placeholder_expand(source, values) : NULL;
}

static void part_finish(struct part *part) {
    part_set_text(part, NULL, NULL);
    failure_clear(&part->failure);
}

struct part *sheet_part(struct sheet *sheet, size_t index) {
    return index < sheet->layer_count ? &sheet->layers[index].part : &sheet->picture_part;
}

bool sheet_has_new_parts(const struct sheet *sheet) {
    for (size_t i = 0; i < sheet->layer_count; i++) {
        if (sheet->layers[i].part.is_new)
            return true;
    }
    return false;
}

void sheet_retry_parts(struct sheet *sheet) {
    for (size_t i = 0; sheet && i <= sheet->layer_count; i++)
        failure_retry_now(&sheet_part(sheet, i)->failure);
}

static bool load_slide(struct sheet *sheet, struct worker *worker,
                       const struct placeholder_values *values, GError **error) {
    struct picture_request request = sheet_order_picture(&sheet->order, values);
    struct picture_info info = {0};
    if (!load_picture(worker, &request, &sheet->picture, &info, error))
        return false;
    part_set_text(&sheet->picture_part, info.live_text, values);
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

static bool load_layer(struct sheet *sheet, size_t index, struct worker *worker,
                       const struct placeholder_values *values, GError **error) {
    const struct overlay_spec *overlay = &sheet->order.overlays->items[index];
    struct layer *layer = &sheet->layers[index];
    struct load_context context = sheet_order_overlay(&sheet->order, overlay, values);
    g_autoptr(GError) fault = NULL;
    char *source = NULL;
    if (load_sprite(worker, &context, overlay, &layer->sprite, &source, &fault)) {
        part_set_text(&layer->part, source, values);
        return true;
    }
    /* A menu without its prices is worse than no menu. */
    if (overlay_has_file(overlay))
        return refuse_as(error, error_kind_of(fault), "%s: %s", overlay->source, fault->message);
    if (error_kind_of(fault) != ERROR_LASTING)
        return refuse_as(error, error_kind_of(fault), "%s", fault->message);
    /* Only another value can do better, such as one that fits in a QR code. */
    part_set_text(&layer->part, g_strdup(overlay->source), values);
    layer->part.failure =
        (struct failure){.message = g_strdup(fault->message), .retry_at = USEC_NEVER};
    return true;
}

static void add_layers(struct sheet *sheet) {
    sheet->layer_count = sheet->order.overlays->count;
    sheet->layers = g_new0(struct layer, sheet->layer_count);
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
    const struct card *card = &order->card;
    if (card->title) {
        struct load_context context = {.view = order->view, .region = order->drawn};
        load_card(worker, &context, card->style, card->title, card->body, &sheet->picture,
                  &sheet->error);
        return sheet;
    }
    add_layers(sheet);
    bool going = load_slide(sheet, worker, values, &sheet->error);
    for (size_t i = 0; going && i < sheet->layer_count; i++)
        going = load_layer(sheet, i, worker, values, &sheet->error);
    return sheet;
}

struct sheet *sheet_failed(const struct sheet_order *order, const char *why) {
    struct sheet *sheet = sheet_create(order);
    sheet->error = g_error_new_literal(SWELTER_ERROR, ERROR_PASSING, why);
    return sheet;
}

struct sheet *sheet_plain_card(const struct sheet_order *order) {
    struct sheet *sheet = sheet_create(order);
    const struct card *card = &order->card;
    uint32_t background = card->style == CARD_ALERT ? PLAIN_ALERT : PLAIN_CARD;
    if (!plain_card_draw(&order->view, order->drawn, background, card->title, card->body,
                         &sheet->picture))
        sheet->picture.background = background;
    return sheet;
}

struct sheet *sheet_of_new_overlays(const struct sheet_order *order) {
    struct sheet *sheet = sheet_create(order);
    add_layers(sheet);
    for (size_t i = 0; i < sheet->layer_count; i++) {
        const struct overlay_spec *overlay = &order->overlays->items[i];
        sheet->layers[i].part =
            (struct part){.source = overlay_has_file(overlay) || !strstr(overlay->source, "${")
                                        ? NULL
                                        : g_strdup(overlay->source),
                          .is_new = true};
    }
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
    for (size_t i = 0; i < sheet->layer_count; i++) {
        sprite_finish(&sheet->layers[i].sprite);
        part_finish(&sheet->layers[i].part);
    }
    g_free(sheet->layers);
    clip_destroy(sheet->clip);
    picture_finish(&sheet->picture);
    part_finish(&sheet->picture_part);
    sheet_order_finish(&sheet->order);
    g_clear_error(&sheet->error);
    g_free(sheet);
}

bool sheet_fills(struct sheet *sheet, const struct sheet_order *order) {
    if (!sheet || !sheet_order_equal(&sheet->order, order))
        return false;
    sheet_order_renew(&sheet->order, order);
    return true;
}
