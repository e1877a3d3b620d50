/* A worker may have been taken over by a file, so nothing that it claims is used unchecked. */
#include "media/load.h"

#include "base/log.h"
#include "media/call.h"
#include "media/clip_copy.h"
#include "show/table_rows.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#define MAX_COORDINATE (1 << 24)
#define MAX_CLIP (INT64_C(366) * 86400 * USEC_PER_SEC)

static bool is_valid_rect(struct rect rect) {
    return llabs(rect.x) < MAX_COORDINATE && llabs(rect.y) < MAX_COORDINATE && rect.width >= 0 &&
           rect.height >= 0 && rect.width < MAX_COORDINATE && rect.height < MAX_COORDINATE;
}

static bool covers(const struct image *image, struct rect rect) {
    return is_valid_rect(rect) && image->width == rect.width && image->height == rect.height &&
           (!image->pixels || image->pixel_size == 4);
}

static bool has_layout(const struct image *image, int width, int height, int pixel_size, int pad) {
    return image->pixels && image->width == width && image->height == height &&
           image->pixel_size == pixel_size && image->pad == pad;
}

static bool is_map_of(const struct image *map, const struct image *colour, int pad) {
    return has_layout(map, colour->width, colour->height, 1, pad);
}

static bool is_within_oversample(int sampled, int plain, double oversample) {
    return sampled >= plain && sampled <= plain * oversample;
}

/* What the cells and origins hold is checked as it is used. */
static bool layers_are_valid(const struct picture *picture) {
    const struct depth_layers *layers = &picture->layers;
    const struct image *atlas = &layers->colour;
    int pad = picture->colour.pad, count = layers->count;
    int columns = layer_cells_in(picture->colour.width, pad);
    int rows = layer_cells_in(picture->colour.height, pad);
    return count == 0 ||
           (count > 0 && count <= MAX_DEPTH_LAYERS && picture->depth.pixels &&
            has_layout(&layers->cells, columns + 1, count * rows, sizeof(struct layer_cell), 0) &&
            has_layout(&layers->origins, columns, count * layer_bands_in(rows),
                       sizeof(struct layer_origin), 0) &&
            has_layout(atlas, atlas->width, atlas->height, 4, pad) &&
            atlas->stride / 4 <= PICTURE_MAX_ROW && is_map_of(&layers->depth, atlas, pad) &&
            (!picture->occludes || is_map_of(&layers->occlusion, atlas, pad)));
}

static bool is_between(double value, double least, double most) {
    return value >= least && value <= most;
}

static bool framing_is_valid(const struct framing *framing, const struct parallax *parallax) {
    return is_between(framing->strength, 0, parallax->strength) &&
           is_between(framing->focus, 0, 1) && is_between(framing->subject_x, 0, 1) &&
           is_between(framing->subject_y, 0, 1) && is_between(framing->overscan, 0, MAX_OVERSCAN);
}

static bool picture_is_valid(const struct picture *picture, const struct picture_request *request) {
    const struct image *colour = &picture->colour;
    int pad = request->context.pad;
    double oversample = MAX(1, request->oversample) * MAX(1, request->parallax_oversample) *
                        MAX(1, picture->framing.overscan);
    if (!covers(&picture->backdrop, picture->backdrop_area) || !is_valid_rect(picture->area) ||
        !is_valid_rect(picture->loaded_rect) || !is_valid_rect(picture->source_rect) ||
        !is_valid_rect(picture->hazy) || !framing_is_valid(&picture->framing, &request->parallax))
        return false;
    if (!colour->pixels)
        return rect_is_empty(picture->loaded_rect);
    return colour->pixel_size == 4 && colour->pad == pad && !rect_is_empty(picture->area) &&
           (pad == 0 || colour->stride / 4 <= PICTURE_MAX_ROW) &&
           colour->width >= picture->loaded_rect.width &&
           colour->height >= picture->loaded_rect.height &&
           is_within_oversample(picture->source_rect.width, picture->area.width, oversample) &&
           is_within_oversample(picture->source_rect.height, picture->area.height, oversample) &&
           (!picture->depth.pixels || is_map_of(&picture->depth, colour, pad)) &&
           (!picture->haze.pixels || is_map_of(&picture->haze, colour, 0)) &&
           layers_are_valid(picture);
}

static bool sprite_is_valid(const struct sprite *sprite, int pad) {
    return covers(&sprite->image, sprite->area) && is_valid_rect(sprite->box) &&
           sprite->period >= 0 && sprite->period < MAX_COORDINATE &&
           (!sprite->image.pixels || sprite->image.pad == pad) &&
           (sprite->period > 0 || sprite->image.stride / 4 <= PICTURE_MAX_ROW);
}

static bool fetch_once(struct worker *worker, struct call *call, GError **error) {
    if (!worker_call(worker, worker, call, error))
        return false;
    const struct picture_request *request = &call->request.picture;
    struct answer *answer = &call->answer;
    struct image *images[] = ANSWER_IMAGES(answer);
    int failure = 0;
    int files = 0;
    for (size_t i = 0; i < G_N_ELEMENTS(images); i++) {
        if (images[i]->width == 0)
            *images[i] = (struct image){0};
        else if (!attachments_map_image(&call->received, files++, images[i]))
            failure = errno;
    }
    if (!picture_is_valid(&answer->picture, request) ||
        !sprite_is_valid(&answer->sprite, request->context.pad))
        failure = failure ? failure : EBADMSG;
    if (failure) {
        picture_finish(&answer->picture);
        sprite_finish(&answer->sprite);
        return refuse_as(error, failure == EBADMSG ? ERROR_LASTING : ERROR_PASSING,
                         "cannot take the decoder's pixels: %s", g_strerror(failure));
    }
    return true;
}

/* Only the worker can tell which values an SVG needs. */
static bool fetch(struct worker *worker, struct call *call, GError **error) {
    if (!fetch_once(worker, call, error))
        return false;
    if (!attachments_text(&call->sent, TEXT_EXPANDED) &&
        call_add_values(call, attachments_text(&call->received, TEXT_LIVE))) {
        call_forget_answer(call);
        if (!fetch_once(worker, call, error))
            return false;
    }
    GPtrArray *warnings = call->request.picture.context.warnings;
    const GPtrArray *texts = call->received.texts;
    for (guint i = TEXT_WARNINGS; warnings && i < texts->len; i++)
        g_ptr_array_add(warnings, g_strdup(texts->pdata[i] ? texts->pdata[i] : ""));
    return true;
}

bool load_picture(struct worker *worker, const struct picture_request *request,
                  struct picture *picture, struct picture_info *info, GError **error) {
    *picture = (struct picture){
        .background = request->background,
        .framing = {request->parallax.strength, request->parallax.focus, 1, 0.5, 0.5}};
    *info = (struct picture_info){0};
    if (!request->path)
        return true;
    log_debug("loading %s", request->path);
    scoped_call call;
    call_init(&call, REQUEST_PICTURE, &request->context);
    call_set_picture(&call, request);
    GBytes *map = request->unsaved_map;
    if (map &&
        !attachments_add_bytes(&call.sent, g_bytes_get_data(map, NULL), g_bytes_get_size(map)))
        return refuse_as(error, ERROR_PASSING, "cannot hand over the map: %s", g_strerror(errno));
    if (!fetch(worker, &call, error))
        return false;
    sprite_finish(&call.answer.sprite);
    *picture = call.answer.picture;
    *info =
        (struct picture_info){.motion = call.answer.motion,
                              .length = CLAMP(call.answer.length, USEC_PER_MSEC, MAX_CLIP),
                              .live_text = g_strdup(attachments_text(&call.received, TEXT_LIVE)),
                              .lacks_depth = call.answer.lacks_depth};
    if (request->copy != COPY_NEVER && call.answer.copy_use != COPY_UNWANTED)
        info->copy_name = call_cache_name(&call, COPY_SUFFIX);
    info->copy_use = info->copy_name ? call.answer.copy_use : COPY_UNWANTED;
    for (int field = 0; field < PHOTO_FIELD_COUNT; field++) {
        const char *text = attachments_text(&call.received, TEXT_PHOTO + field);
        info->photo.fields[field] =
            text ? g_utf8_make_valid(text, (gssize)strnlen(text, VARIABLE_MAX_VALUE)) : NULL;
    }
    return true;
}

bool load_sprite(struct worker *worker, const struct load_context *context,
                 const struct overlay_spec *overlay, struct sprite *sprite, char **live_text,
                 GError **error) {
    scoped_call call;
    call_init(&call, REQUEST_SPRITE, context);
    call.request.overlay = *overlay;
    attachments_set_text(&call.sent, TEXT_MAIN, overlay->source);
    attachments_set_text(&call.sent, TEXT_MORE, overlay->font);
    g_autofree char *text =
        overlay_has_text(overlay) ? placeholder_expand(overlay->source, &context->values) : NULL;
    attachments_set_text(&call.sent, TEXT_EXPANDED, text);
    if (!fetch(worker, &call, error))
        return false;
    picture_finish(&call.answer.picture);
    *sprite = call.answer.sprite;
    *live_text = g_strdup(attachments_text(&call.received, TEXT_LIVE));
    return true;
}

bool load_table(struct worker *worker, const struct load_context *context,
                const struct overlay_spec *overlay, int page, struct sprite *sprite, int *pages,
                GError **error) {
    g_autoptr(Table) table = table_fill(overlay->table, &context->values, error);
    *sprite = (struct sprite){0};
    *pages = 1;
    if (!table)
        return false;
    if (!overlay->table->is_slide && !table_has_content(overlay->table, &context->values))
        return true;
    /* A slide that is asked for by name, though its source has nothing. */
    if (!scope_dataset(context->values.scope, overlay->table->source))
        g_clear_pointer(&table->style.texts[TABLE_EMPTY], g_free);
    scoped_call call;
    call_init(&call, REQUEST_SPRITE, context);
    call.request.overlay = *overlay;
    call.request.picture.page = page;
    attachments_set_text(&call.sent, TEXT_MAIN, table->style.texts[TABLE_LOGO]);
    attachments_set_text(&call.sent, TEXT_MORE, table->style.texts[TABLE_BACKDROP]);
    g_autoptr(GBytes) packed = table_pack(table);
    if (!attachments_add_bytes(&call.sent, g_bytes_get_data(packed, NULL),
                               g_bytes_get_size(packed)))
        return refuse_as(error, ERROR_PASSING, "cannot hand over the table: %s", g_strerror(errno));
    if (!fetch(worker, &call, error))
        return false;
    picture_finish(&call.answer.picture);
    *sprite = call.answer.sprite;
    *pages = CLAMP(call.answer.pages, 1, TABLE_MAX_ROWS);
    return true;
}

bool load_card(struct worker *worker, const struct load_context *context,
               const struct card_text *card, struct picture *picture, GError **error) {
    scoped_call call;
    call_init(&call, REQUEST_CARD, context);
    call.request.style = card->style;
    attachments_set_text(&call.sent, TEXT_MAIN, card->title);
    attachments_set_text(&call.sent, TEXT_MORE, card->body);
    attachments_set_text(&call.sent, TEXT_EXPANDED, card->qr);
    if (!fetch(worker, &call, error))
        return false;
    sprite_finish(&call.answer.sprite);
    *picture = call.answer.picture;
    return true;
}

struct dataset *load_dataset(struct worker *worker, const char *path,
                             const struct data_options *options, GError **error) {
    scoped_call call;
    call_init(&call, REQUEST_DATA, NULL);
    call.request.data = *options;
    attachments_set_text(&call.sent, TEXT_MAIN, path);
    attachments_set_text(&call.sent, TEXT_MORE, options->encoding);
    attachments_set_text(&call.sent, TEXT_SLIDE, options->name);
    if (!worker_call(worker, worker, &call, error))
        return NULL;
    g_autoptr(GBytes) bytes = attachments_map_bytes(&call.received, 0);
    struct dataset *dataset = bytes ? dataset_from_bytes(bytes) : NULL;
    if (!dataset)
        g_set_error(error, SWELTER_ERROR, ERROR_PASSING, "cannot take the parser's result");
    return dataset;
}

bool load_pages(struct worker *worker, const char *path, int *pages, GError **error) {
    scoped_call call;
    call_init(&call, REQUEST_PAGES, NULL);
    attachments_set_text(&call.sent, TEXT_MAIN, path);
    bool counted = worker_call(worker, worker, &call, error);
    *pages = counted ? MAX(1, call.answer.pages) : 1;
    return counted;
}

static int count_pages(void *worker, const char *path) {
    int pages = 1;
    load_pages(worker, path, &pages, NULL);
    return pages;
}

static bool load_facts_at_once(struct worker *worker, struct file_facts *files, size_t count,
                               bool *is_passing) {
    scoped_call call;
    call_init(&call, REQUEST_FACTS, NULL);
    for (size_t i = 0; i < count; i++)
        attachments_set_text(&call.sent, TEXT_VARIABLES + i, files[i].path);
    g_autoptr(GError) error = NULL;
    g_autoptr(GBytes) bytes = worker_call(worker, worker, &call, &error)
                                  ? attachments_map_bytes(&call.received, 0)
                                  : NULL;
    bool is_whole = bytes && g_bytes_get_size(bytes) == count * sizeof(struct facts_answer);
    for (size_t i = 0; i < count; i++) {
        struct facts_answer answer = {.is_passing = error_kind_of(error) != ERROR_LASTING};
        if (is_whole)
            answer = ((const struct facts_answer *)g_bytes_get_data(bytes, NULL))[i];
        files[i].taken = answer.taken;
        files[i].clip_length =
            answer.clip_length ? CLAMP(answer.clip_length, USEC_PER_MSEC, MAX_CLIP) : 0;
        is_passing[i] = answer.is_passing != 0;
    }
    return is_whole || error_kind_of(error) != ERROR_LASTING;
}

void load_facts(struct worker *worker, struct file_facts *files, size_t count, bool *is_passing) {
    for (size_t first = 0; first < count; first += FACTS_MAX_FILES) {
        size_t some = MIN(count - first, FACTS_MAX_FILES);
        /* One file that ends the worker must not cost the others their facts. */
        if (load_facts_at_once(worker, files + first, some, is_passing + first) || some == 1)
            continue;
        for (size_t i = first; i < first + some; i++)
            load_facts_at_once(worker, files + i, 1, is_passing + i);
    }
}

static void find_facts(void *worker, struct file_facts *files, size_t count) {
    bool *is_passing = g_new0(bool, count);
    load_facts(worker, files, count, is_passing);
    g_free(is_passing);
}

struct file_source load_file_source(struct worker *worker) {
    return (struct file_source){.list = listing_source_direct,
                                .count_pages = count_pages,
                                .find_facts = find_facts,
                                .data = worker};
}
