#include "stage/typesetter.h"

#include "stage/piece.h"
#include "stage/stall.h"

#include <pthread.h>

/* Whatever a library leaks ends with the worker. */
#define BATCHES_PER_WORKER 2000
/* How long one piece that is being drawn may keep the others waiting. */
#define PIECE_PATIENCE (5 * USEC_PER_SEC)
#define MAX_LONE_BATCHES 8

struct batch {
    struct typesetter *typesetter; /* NULL once it is cancelled */
    struct worker *worker;
    GPtrArray *pieces;
    guint installed; /* those before this are in their sheets already */
    usec now;        /* at the latest update */
    bool is_late;

    pthread_mutex_t lock;
    guint begun, end; /* under `lock`: how many pieces the thread has begun, and may */
    usec begun_at;    /* under `lock`, by the real clock */
};

static struct piece *begin_piece(struct batch *batch) {
    pthread_mutex_lock(&batch->lock);
    struct piece *piece = batch->begun < batch->end ? batch->pieces->pdata[batch->begun++] : NULL;
    batch->begun_at = clock_monotonic();
    pthread_mutex_unlock(&batch->lock);
    return piece;
}

static void draw_batch(void *data) {
    struct batch *batch = data;
    for (struct piece *piece = NULL; (piece = begin_piece(batch));)
        piece_draw(piece, batch->worker);
}

static void set_busy(const struct batch *batch, guint from, guint to, bool busy) {
    for (guint i = from; i < to; i++) {
        struct piece *piece = batch->pieces->pdata[i];
        sheet_part(piece->sheet, piece->index)->busy = busy;
    }
}

static void install_up_to(struct batch *batch, guint end) {
    set_busy(batch, batch->installed, end, false);
    for (; batch->installed < end; batch->installed++) {
        struct piece *piece = batch->pieces->pdata[batch->installed];
        if (batch->begun > 0)
            piece_install(piece, batch->now);
        else
            piece_fail(piece, ERROR_PASSING, NO_THREAD, batch->now);
    }
}

/* A picture file brings in a decoder, which should not stay in memory for the sake of a clock. */
static bool drew_only_live_text(const struct batch *batch) {
    for (guint i = 0; i < batch->end; i++) {
        const struct piece *piece = batch->pieces->pdata[i];
        if (!piece->is_picture && piece->order.overlays->items[piece->index].kind == OVERLAY_IMAGE)
            return false;
    }
    return true;
}

static void end_batch(void *data) {
    g_autofree struct batch *batch = data;
    struct typesetter *typesetter = batch->typesetter;
    if (typesetter) {
        install_up_to(batch, batch->end);
        typesetter->lone_batches = g_slist_remove(typesetter->lone_batches, batch);
    }
    if (typesetter && typesetter->batch == batch) {
        typesetter->batch = NULL;
        if (drew_only_live_text(batch) && ++typesetter->batches < BATCHES_PER_WORKER)
            typesetter->worker = g_steal_pointer(&batch->worker);
    }
    worker_destroy(batch->worker);
    g_ptr_array_unref(batch->pieces);
    pthread_mutex_destroy(&batch->lock);
    if (typesetter)
        typesetter->finished(typesetter->data);
}

static struct batch *start_batch(struct typesetter *typesetter, struct worker *worker,
                                 GPtrArray *pieces, usec now) {
    struct batch *batch = g_new(struct batch, 1);
    *batch = (struct batch){.typesetter = typesetter,
                            .worker = worker,
                            .pieces = g_ptr_array_ref(pieces),
                            .now = now,
                            .end = pieces->len};
    pthread_mutex_init(&batch->lock, NULL);
    set_busy(batch, 0, batch->end, true);
    tasks_start(typesetter->tasks, draw_batch, end_batch, batch);
    return batch;
}

static void cancel(void *data) {
    struct batch *batch = data;
    set_busy(batch, batch->installed, batch->end, false);
    batch->typesetter = NULL;
    worker_cancel(batch->worker);
}

/* If its current piece is late, the batch ends with that one. Returns whether that is news. */
static bool cut_off_if_late(struct batch *batch, usec now) {
    batch->now = now;
    guint end = batch->end;
    const char *why = NULL;
    pthread_mutex_lock(&batch->lock);
    struct piece *piece = batch->begun > 0 ? batch->pieces->pdata[batch->begun - 1] : NULL;
    if (piece && !batch->is_late && stall_detected(piece->label))
        why = NOT_ANSWERING;
    else if (piece && !batch->is_late && clock_monotonic() - batch->begun_at >= PIECE_PATIENCE)
        why = "slow to draw";
    if (why)
        batch->end = batch->begun;
    pthread_mutex_unlock(&batch->lock);
    if (!why)
        return false;
    batch->is_late = true;
    set_busy(batch, batch->end, end, false);
    install_up_to(batch, batch->end - 1);
    piece_fail(piece, ERROR_PASSING, why, now);
    return true;
}

static bool is_among(const struct typesetter_sheets *sheets, const struct sheet *sheet) {
    for (size_t i = 0; i < VISIBLE_SHEETS; i++) {
        if (sheets->visible[i] == sheet)
            return true;
    }
    return sheets->waiting == sheet;
}

static void review_batches(struct typesetter *typesetter, const struct typesetter_sheets *sheets,
                           usec now) {
    if (typesetter->batch && cut_off_if_late(typesetter->batch, now))
        typesetter->lone_batches =
            g_slist_prepend(typesetter->lone_batches, g_steal_pointer(&typesetter->batch));
    for (GSList **link = &typesetter->lone_batches; *link;) {
        struct batch *batch = (*link)->data;
        const struct piece *piece = batch->pieces->pdata[batch->end - 1];
        if (is_among(sheets, piece->sheet)) {
            cut_off_if_late(batch, now);
            link = &(*link)->next;
        } else {
            cancel(batch);
            *link = g_slist_delete_link(*link, *link);
        }
    }
}

struct survey {
    struct typesetter *typesetter;
    const struct moment *moment;
    const char *slide;
    bool warm_up; /* take one piece even if it is current, so that the first change is quick */
    bool any_live;
    usec wake;
    GPtrArray *stale;
};

static void retry_alone(struct survey *survey, struct piece *piece) {
    struct typesetter *typesetter = survey->typesetter;
    g_autoptr(GPtrArray) pieces = g_ptr_array_new_with_free_func(piece_destroy);
    g_ptr_array_add(pieces, piece);
    if (g_slist_length(typesetter->lone_batches) >= MAX_LONE_BATCHES)
        return;
    struct batch *batch = start_batch(typesetter, worker_create(), pieces, survey->moment->now);
    typesetter->lone_batches = g_slist_prepend(typesetter->lone_batches, batch);
}

static void survey_part(struct survey *survey, struct sheet *sheet, size_t index) {
    const struct moment *moment = survey->moment;
    struct part *part = sheet_part(sheet, index);
    const char *slide = sheet->order.entry ? sheet->order.entry->name : survey->slide;
    bool failed = part->failure.message != NULL;
    bool stale = part->is_new || failure_is_due(&part->failure, moment->now);
    if (part->source) {
        struct placeholder_values values = {moment->variables, moment->wall, slide};
        g_autofree char *text = placeholder_expand(part->source, &values);
        usec change = placeholder_next_change(part->source, moment->wall);
        if (change != USEC_NEVER)
            survey->wake = MIN(survey->wake, moment->now + (change - moment->wall));
        survey->any_live = true;
        stale = stale || g_strcmp0(text, part->shown) != 0 ||
                (survey->warm_up && !failed && survey->stale->len == 0);
    }
    if (stale && !part->busy && (failed || !survey->typesetter->batch)) {
        struct piece *piece = piece_create(sheet, index, slide, moment);
        if (!stall_allows_start(piece->label, failed)) {
            piece_fail(piece, ERROR_PASSING, NOT_ANSWERING, moment->now);
            piece_destroy(piece);
        } else if (failed) {
            retry_alone(survey, piece);
        } else {
            g_ptr_array_add(survey->stale, piece);
        }
    }
    survey->wake = MIN(survey->wake, failure_next_retry(&part->failure, moment->now));
}

static void survey_sheet(struct survey *survey, struct sheet *sheet) {
    if (!sheet || sheet->error)
        return;
    survey_part(survey, sheet, sheet->layer_count);
    for (size_t i = 0; i < sheet->layer_count; i++)
        survey_part(survey, sheet, i);
}

usec typesetter_update(struct typesetter *typesetter, const struct typesetter_sheets *sheets,
                       const struct moment *moment) {
    review_batches(typesetter, sheets, moment->now);
    g_autoptr(GPtrArray) stale = g_ptr_array_new_with_free_func(piece_destroy);
    struct survey survey = {.typesetter = typesetter,
                            .moment = moment,
                            .slide = sheets->slide,
                            .warm_up = !typesetter->worker,
                            .wake = USEC_NEVER,
                            .stale = stale};
    for (size_t i = 0; i < VISIBLE_SHEETS; i++)
        survey_sheet(&survey, sheets->visible[i]);
    if (stale->len == 0)
        survey_sheet(&survey, sheets->waiting);

    if (stale->len > 0) {
        if (!typesetter->worker)
            typesetter->batches = 0;
        struct worker *worker =
            typesetter->worker ? g_steal_pointer(&typesetter->worker) : worker_create();
        typesetter->batch = start_batch(typesetter, worker, stale, moment->now);
    } else if (!survey.any_live) {
        g_clear_pointer(&typesetter->worker, worker_destroy);
    }
    if (typesetter->batch || typesetter->lone_batches)
        return MIN(survey.wake, moment->now + STALL_CHECK);
    return survey.wake;
}

void typesetter_finish(struct typesetter *typesetter) {
    g_clear_pointer(&typesetter->batch, cancel);
    g_clear_slist(&typesetter->lone_batches, cancel);
    g_clear_pointer(&typesetter->worker, worker_destroy);
}
