#include "stage/piece.h"

#include "base/random.h"

#include <math.h>

static const struct overlay_spec *overlay_of(const struct piece *piece) {
    return piece->is_picture ? NULL : &piece->order.overlays->items[piece->index];
}

static struct placeholder_values values_of(const struct piece *piece) {
    return (struct placeholder_values){piece->moment.variables, piece->moment.wall, piece->slide};
}

struct piece *piece_create(struct sheet *sheet, size_t index, const char *slide,
                           const struct moment *moment) {
    struct piece *piece = g_new(struct piece, 1);
    *piece = (struct piece){.sheet = sheet_ref(sheet),
                            .index = index,
                            .is_picture = index == sheet->layer_count,
                            .order = sheet_order_copy(&sheet->order),
                            .label = sheet_order_label(&sheet->order),
                            .slide = g_strdup(slide),
                            .moment = *moment};
    g_hash_table_ref(moment->variables);
    const struct overlay_spec *overlay = overlay_of(piece);
    piece->label.subject =
        random_mix(piece->label.subject + index, overlay ? g_str_hash(overlay->source) : 0);
    if (overlay && !overlay_has_file(overlay))
        piece->label.storage = 0;
    return piece;
}

void piece_destroy(void *data) {
    struct piece *piece = data;
    picture_finish(&piece->picture);
    sprite_finish(&piece->sprite);
    g_free(piece->live_text);
    g_clear_error(&piece->error);
    g_hash_table_unref(piece->moment.variables);
    g_free(piece->slide);
    sheet_order_finish(&piece->order);
    sheet_unref(piece->sheet);
    g_free(piece);
}

void piece_draw(struct piece *piece, struct worker *worker) {
    struct placeholder_values values = values_of(piece);
    worker_set_label(worker, piece->label);
    if (piece->is_picture) {
        struct picture_request request = sheet_order_picture(&piece->order, &values);
        request.colour_only = true;
        struct picture_info info = {0};
        load_picture(worker, &request, &piece->picture, &info, &piece->error);
        piece->live_text = info.live_text;
    } else {
        struct load_context context =
            sheet_order_overlay(&piece->order, overlay_of(piece), &values);
        load_sprite(worker, &context, overlay_of(piece), &piece->sprite, &piece->live_text,
                    &piece->error);
    }
}

void piece_fail(struct piece *piece, enum error_kind kind, const char *why, usec now) {
    struct part *part = sheet_part(piece->sheet, piece->index);
    struct placeholder_values values = values_of(piece);
    if (failure_note(&part->failure, kind, why, now))
        part->reported = false;
    /* Another value may do better, such as one that fits in a QR code. */
    part_set_text(part, g_strdup(part->source), &values);
    part->is_new = false;
}

/* Whole laps are taken off the ticker's time, since a lap is about to change its length. */
static usec shift_after_laps(const struct piece *piece, const struct layer *old) {
    usec elapsed = piece->moment.now - piece->sheet->began;
    double speed = overlay_of(piece)->scroll * view_scale(&piece->order.view);
    if (old->part.is_new)
        return 0;
    if (old->sprite.period <= 0 || speed == 0)
        return elapsed;
    double lap = old->sprite.period / fabs(speed) * USEC_PER_SEC;
    return elapsed - (usec)fmod((double)(elapsed - old->ticker_shift), lap);
}

static void install_sprite(struct piece *piece) {
    struct layer *layer = &piece->sheet->layers[piece->index];
    layer->ticker_shift = shift_after_laps(piece, layer);
    sprite_finish(&layer->sprite);
    layer->sprite = piece->sprite;
    piece->sprite = (struct sprite){0};
}

static bool install_picture(struct piece *piece) {
    struct picture *picture = &piece->sheet->picture;
    if (!rect_equal(piece->picture.held, picture->held) ||
        piece->picture.colour.size != picture->colour.size)
        return false;
    image_finish(&picture->colour);
    picture->colour = piece->picture.colour;
    piece->picture.colour = (struct image){0};
    return true;
}

void piece_install(struct piece *piece, usec now) {
    const struct overlay_spec *overlay = overlay_of(piece);
    if (piece->error) {
        enum error_kind kind = error_kind_of(piece->error);
        /* No code is better than one for the text before. */
        if (kind == ERROR_LASTING && overlay && !overlay_has_file(overlay))
            install_sprite(piece);
        piece_fail(piece, kind, piece->error->message, now);
        return;
    }
    if (overlay) {
        install_sprite(piece);
    } else if (!install_picture(piece)) {
        piece_fail(piece, ERROR_PASSING, "the file has changed, and is yet to be loaded again",
                   now);
        return;
    }
    struct part *part = sheet_part(piece->sheet, piece->index);
    struct placeholder_values values = values_of(piece);
    part_set_text(part, g_steal_pointer(&piece->live_text), &values);
    failure_clear(&part->failure);
    part->is_new = false;
}
