#include "stage/typesetter.h"

#include "base/log.h"

#include <math.h>

/* Whatever a library leaks ends with the worker. */
#define BATCHES_PER_WORKER 2000
#define RETRY_DELAY (2 * USEC_PER_SEC)
#define THE_PICTURE SIZE_MAX

/* One picture or overlay to draw again. The thread reads `order`, never `sheet`. */
struct piece {
    struct sheet *sheet;
    size_t index; /* of a layer, or THE_PICTURE */
    struct sheet_order order;
    char *slide;
    struct layer layer; /* the result; for a picture, all of it but the sprite */
    struct picture picture;
};

struct batch {
    struct typesetter *typesetter; /* NULL once that is gone */
    struct worker *worker;
    struct moment moment;
    GArray *pieces;
    bool worker_died;
};

static void draw_picture(struct piece *piece, struct worker *worker,
                         const struct placeholder_values *values) {
    struct picture_request request = sheet_order_picture(&piece->order, values);
    request.colour_only = true;
    struct picture_info info = {0};
    g_autoptr(GError) error = NULL;
    if (load_picture(worker, &request, &piece->picture, &info, &error))
        piece->layer.live = live_text_make(info.live_text, values);
    else
        piece->layer.error = g_strdup(error->message);
}

static struct placeholder_values values_at(const struct moment *moment, const char *slide) {
    return (struct placeholder_values){moment->variables, moment->wall, slide};
}

static void draw_batch(void *data) {
    struct batch *batch = data;
    uint64_t deaths = worker_death_count();
    for (guint i = 0; i < batch->pieces->len; i++) {
        struct piece *piece = &g_array_index(batch->pieces, struct piece, i);
        struct placeholder_values values = values_at(&batch->moment, piece->slide);
        if (piece->index == THE_PICTURE)
            draw_picture(piece, batch->worker, &values);
        else
            layer_load(&piece->layer, batch->worker, &piece->order, piece->index, &values);
    }
    batch->worker_died = worker_death_count() != deaths;
}

/* The old pixels stay, and the piece rests until its text changes again. */
static void give_up(struct live_text *live, const struct piece *piece,
                    const struct moment *moment) {
    struct placeholder_values values = values_at(moment, piece->slide);
    g_free(live->shown);
    live->shown = placeholder_expand(live->source, &values);
}

static void install_picture(struct piece *piece, const struct moment *moment) {
    struct sheet *sheet = piece->sheet;
    /* Another shape means another file, and the whole slide is about to be loaded again. */
    if (piece->layer.error || !rect_equal(piece->picture.held, sheet->picture.held) ||
        piece->picture.colour.size != sheet->picture.colour.size) {
        if (piece->layer.error)
            log_warning("%s: %s", piece->order.entry->path, piece->layer.error);
        give_up(&sheet->live, piece, moment);
        return;
    }
    image_finish(&sheet->picture.colour);
    sheet->picture.colour = piece->picture.colour;
    piece->picture.colour = (struct image){0};
    live_text_finish(&sheet->live);
    sheet->live = piece->layer.live;
    piece->layer.live = (struct live_text){0};
}

/* Whole laps are taken off the ticker's time, since a lap is about to change its length. */
static usec shift_after_laps(const struct piece *piece, const struct layer *old, usec elapsed) {
    double speed =
        piece->order.overlays->items[piece->index].scroll * view_scale(&piece->order.view);
    if (old->sprite.period <= 0 || speed == 0)
        return elapsed;
    double lap = old->sprite.period / fabs(speed) * USEC_PER_SEC;
    return elapsed - (usec)fmod((double)(elapsed - old->ticker_shift), lap);
}

static void install_layer(struct piece *piece, const struct moment *moment) {
    struct layer *layer = &piece->sheet->layers[piece->index];
    if (piece->layer.error && !piece->layer.live.source) {
        log_warning("%s: %s", piece->order.overlays->items[piece->index].source,
                    piece->layer.error);
        give_up(&layer->live, piece, moment);
        return;
    }
    piece->layer.ticker_shift = shift_after_laps(piece, layer, moment->now - piece->sheet->began);
    layer_finish(layer);
    *layer = piece->layer;
    piece->layer = (struct layer){0};
}

static void piece_finish(void *data) {
    struct piece *piece = data;
    layer_finish(&piece->layer);
    picture_finish(&piece->picture);
    sheet_order_finish(&piece->order);
    sheet_unref(piece->sheet);
    g_free(piece->slide);
}

static void install_batch(void *data) {
    struct batch *batch = data;
    struct typesetter *typesetter = batch->typesetter;
    for (guint i = 0; typesetter && i < batch->pieces->len; i++) {
        struct piece *piece = &g_array_index(batch->pieces, struct piece, i);
        if (piece->layer.error && batch->worker_died)
            typesetter->retry_at = batch->moment.now + RETRY_DELAY;
        else if (piece->index == THE_PICTURE)
            install_picture(piece, &batch->moment);
        else
            install_layer(piece, &batch->moment);
    }
    if (!typesetter)
        worker_destroy(batch->worker);
    g_array_unref(batch->pieces);
    g_hash_table_unref(batch->moment.variables);
    g_free(batch);
    if (typesetter) {
        typesetter->batch = NULL;
        typesetter->finished(typesetter->data);
    }
}

struct survey {
    const struct moment *moment;
    const char *slide;
    bool warm_up; /* take one piece even if it is current, so that the first change is quick */
    bool any_live;
    usec next_change;
    GArray *stale;
};

static void survey_text(struct survey *survey, struct sheet *sheet, size_t index,
                        const struct live_text *live) {
    if (!live->source)
        return;
    const struct moment *moment = survey->moment;
    const char *slide = sheet->order.entry ? sheet->order.entry->name : survey->slide;
    struct placeholder_values values = values_at(moment, slide);
    g_autofree char *text = placeholder_expand(live->source, &values);
    survey->any_live = true;
    survey->next_change =
        MIN(survey->next_change, placeholder_next_change(live->source, moment->wall));
    if (g_str_equal(text, live->shown) && !(survey->warm_up && survey->stale->len == 0))
        return;
    struct piece piece = {.sheet = sheet_ref(sheet),
                          .index = index,
                          .order = sheet_order_copy(&sheet->order),
                          .slide = g_strdup(slide)};
    g_array_append_val(survey->stale, piece);
}

static void survey_sheet(struct survey *survey, struct sheet *sheet) {
    if (!sheet || sheet->error)
        return;
    survey_text(survey, sheet, THE_PICTURE, &sheet->live);
    for (size_t i = 0; i < sheet->layer_count; i++)
        survey_text(survey, sheet, i, &sheet->layers[i].live);
}

static void start_batch(struct typesetter *typesetter, GArray *pieces,
                        const struct moment *moment) {
    if (!typesetter->worker) {
        typesetter->worker = worker_create();
        typesetter->batches = 0;
    }
    typesetter->batches++;
    struct batch *batch = g_new(struct batch, 1);
    *batch = (struct batch){typesetter, typesetter->worker, *moment, g_array_ref(pieces), false};
    g_hash_table_ref(moment->variables);
    typesetter->batch = batch;
    tasks_start(typesetter->tasks, draw_batch, install_batch, batch);
}

usec typesetter_update(struct typesetter *typesetter, const struct typesetter_sheets *sheets,
                       const struct moment *moment) {
    if (typesetter->batch)
        return USEC_NEVER;
    if (moment->now < typesetter->retry_at)
        return typesetter->retry_at;
    if (typesetter->batches >= BATCHES_PER_WORKER)
        g_clear_pointer(&typesetter->worker, worker_destroy);

    g_autoptr(GArray) stale = g_array_new(FALSE, FALSE, sizeof(struct piece));
    g_array_set_clear_func(stale, piece_finish);
    struct survey survey = {moment, sheets->slide, !typesetter->worker, false, USEC_NEVER, stale};
    for (size_t i = 0; i < G_N_ELEMENTS(sheets->visible); i++)
        survey_sheet(&survey, sheets->visible[i]);
    if (stale->len == 0)
        survey_sheet(&survey, sheets->waiting);

    if (stale->len > 0)
        start_batch(typesetter, stale, moment);
    else if (!survey.any_live)
        g_clear_pointer(&typesetter->worker, worker_destroy);
    return survey.next_change == USEC_NEVER ? USEC_NEVER
                                            : moment->now + (survey.next_change - moment->wall);
}

void typesetter_finish(struct typesetter *typesetter) {
    if (typesetter->batch) {
        typesetter->batch->typesetter = NULL;
        worker_cancel(typesetter->worker);
    } else {
        worker_destroy(typesetter->worker);
    }
}
