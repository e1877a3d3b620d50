#include "stage/part_updater.h"

#include "stage/part_job.h"
#include "stage/stall.h"

#include <pthread.h>

/* Whatever a library leaks ends with the worker. */
#define BATCHES_PER_WORKER 2000
/* How long one job that is being drawn may keep the others waiting. */
#define JOB_TIMEOUT (5 * USEC_PER_SEC)
#define MAX_LONE_BATCHES 8

struct batch {
    struct part_updater *updater; /* NULL once it is cancelled */
    struct worker *worker;
    GPtrArray *jobs;
    guint installed; /* those before this are in their loaded slides already */
    usec now;        /* at the latest update */
    bool is_late;

    pthread_mutex_t lock;
    guint begun, end; /* under `lock`: how many jobs the thread has begun, and may */
    usec begun_at;    /* under `lock`, by the real clock */
};

static struct part_job *begin_job(struct batch *batch) {
    pthread_mutex_lock(&batch->lock);
    struct part_job *job = batch->begun < batch->end ? batch->jobs->pdata[batch->begun++] : NULL;
    batch->begun_at = clock_monotonic();
    pthread_mutex_unlock(&batch->lock);
    return job;
}

static void draw_batch(void *data) {
    struct batch *batch = data;
    for (struct part_job *job = NULL; (job = begin_job(batch));)
        part_job_draw(job, batch->worker);
}

static void set_busy(const struct batch *batch, guint from, guint to, bool busy) {
    for (guint i = from; i < to; i++) {
        struct part_job *job = batch->jobs->pdata[i];
        loaded_slide_part(job->loaded, job->index)->busy = busy;
    }
}

static void install_up_to(struct batch *batch, guint end) {
    set_busy(batch, batch->installed, end, false);
    for (; batch->installed < end; batch->installed++) {
        struct part_job *job = batch->jobs->pdata[batch->installed];
        if (batch->begun > 0)
            part_job_install(job, batch->now);
        else
            part_job_fail(job, ERROR_PASSING, NO_THREAD, batch->now);
    }
}

/* A picture file brings in a decoder, which should not stay in memory for the sake of a clock. */
static bool drew_only_live_text(const struct batch *batch) {
    for (guint i = 0; i < batch->end; i++) {
        const struct part_job *job = batch->jobs->pdata[i];
        if (!job->is_picture && job->key.overlays->items[job->index].kind == OVERLAY_IMAGE &&
            !loaded_slide_part(job->loaded, job->index)->source)
            return false;
    }
    return true;
}

static void end_batch(void *data) {
    g_autofree struct batch *batch = data;
    struct part_updater *updater = batch->updater;
    if (updater) {
        install_up_to(batch, batch->end);
        updater->lone_batches = g_slist_remove(updater->lone_batches, batch);
    }
    if (updater && updater->batch == batch) {
        updater->batch = NULL;
        if (drew_only_live_text(batch) && ++updater->batches < BATCHES_PER_WORKER)
            updater->worker = g_steal_pointer(&batch->worker);
    }
    worker_destroy(batch->worker);
    g_ptr_array_unref(batch->jobs);
    pthread_mutex_destroy(&batch->lock);
    if (updater)
        updater->finished(updater->data);
}

static struct batch *start_batch(struct part_updater *updater, struct worker *worker,
                                 GPtrArray *jobs, usec now) {
    struct batch *batch = g_new(struct batch, 1);
    *batch = (struct batch){.updater = updater,
                            .worker = worker,
                            .jobs = g_ptr_array_ref(jobs),
                            .now = now,
                            .end = jobs->len};
    pthread_mutex_init(&batch->lock, NULL);
    set_busy(batch, 0, batch->end, true);
    tasks_start(updater->tasks, draw_batch, end_batch, batch);
    return batch;
}

static void cancel(void *data) {
    struct batch *batch = data;
    set_busy(batch, batch->installed, batch->end, false);
    batch->updater = NULL;
    worker_cancel(batch->worker);
}

/* If its current job is late, the batch ends with that one. Returns whether that is news. */
static bool cut_off_if_late(struct batch *batch, usec now) {
    batch->now = now;
    guint end = batch->end;
    const char *why = NULL;
    pthread_mutex_lock(&batch->lock);
    struct part_job *job = batch->begun > 0 ? batch->jobs->pdata[batch->begun - 1] : NULL;
    if (job && !batch->is_late && stall_detected(job->label))
        why = job->label.storage ? NOT_ANSWERING : "the process that draws it does not answer";
    else if (job && !batch->is_late && clock_monotonic() - batch->begun_at >= JOB_TIMEOUT)
        why = "slow to draw";
    if (why)
        batch->end = batch->begun;
    pthread_mutex_unlock(&batch->lock);
    if (!why)
        return false;
    batch->is_late = true;
    set_busy(batch, batch->end, end, false);
    install_up_to(batch, batch->end - 1);
    part_job_fail(job, ERROR_PASSING, why, now);
    return true;
}

static bool is_among(const struct updated_slides *slides, const struct loaded_slide *loaded) {
    for (size_t i = 0; i < VISIBLE_SLIDES; i++) {
        if (slides->visible[i] == loaded)
            return true;
    }
    return slides->waiting == loaded;
}

static void review_batches(struct part_updater *updater, const struct updated_slides *slides,
                           usec now) {
    if (updater->batch && cut_off_if_late(updater->batch, now))
        updater->lone_batches =
            g_slist_prepend(updater->lone_batches, g_steal_pointer(&updater->batch));
    for (GSList **link = &updater->lone_batches; *link;) {
        struct batch *batch = (*link)->data;
        const struct part_job *job = batch->jobs->pdata[batch->end - 1];
        if (is_among(slides, job->loaded)) {
            cut_off_if_late(batch, now);
            link = &(*link)->next;
        } else {
            cancel(batch);
            *link = g_slist_delete_link(*link, *link);
        }
    }
}

struct survey {
    struct part_updater *updater;
    const struct moment *moment;
    const struct updated_slides *slides;
    bool warm_up; /* take one job even if it is current, so that the first change is quick */
    bool any_live;
    usec wake;
    GPtrArray *stale;
};

static void retry_alone(struct survey *survey, struct part_job *job) {
    struct part_updater *updater = survey->updater;
    g_autoptr(GPtrArray) jobs = g_ptr_array_new_with_free_func(part_job_destroy);
    g_ptr_array_add(jobs, job);
    if (g_slist_length(updater->lone_batches) >= MAX_LONE_BATCHES)
        return;
    struct batch *batch = start_batch(updater, worker_create(), jobs, survey->moment->now);
    updater->lone_batches = g_slist_prepend(updater->lone_batches, batch);
}

static void wake_for_clock(struct survey *survey, const char *text) {
    const struct moment *moment = survey->moment;
    usec change = placeholder_next_change(text, moment->wall);
    if (change != USEC_NEVER)
        survey->wake = MIN(survey->wake, moment->now + (change - moment->wall));
}

static bool text_is_stale(struct survey *survey, const struct part *part,
                          const struct placeholder_values *values) {
    g_autofree char *text = placeholder_expand(part->source, values);
    wake_for_clock(survey, part->source);
    survey->any_live = true;
    return g_strcmp0(text, part->shown) != 0 ||
           (survey->warm_up && !part->failure.message && survey->stale->len == 0);
}

/* The page to draw, or -1. A table keeps no worker waiting, since it has a second to change in. */
static int find_stale_page(struct survey *survey, const struct loaded_slide *loaded, size_t index,
                           const struct placeholder_values *values) {
    const struct table_spec *table = loaded->key.overlays->items[index].table;
    const struct loaded_overlay *item = &loaded->overlays[index];
    usec now = survey->moment->now, wait = USEC_NEVER;
    g_autofree char *live_text = table_live_text(table);
    g_autofree char *signature = table_signature(table, values);
    int page = table_pages_wanted(&item->pages, signature,
                                  loaded_slide_page_clock(loaded, index, now), &wait);
    wake_for_clock(survey, live_text);
    if (wait != USEC_NEVER && loaded->turns_pages)
        survey->wake = MIN(survey->wake, now + wait);
    survey->any_live |= item->pages.count > 1;
    if (item->part.failure.message) {
        bool is_other = g_strcmp0(signature, item->part.shown) != 0;
        return is_other || failure_is_due(&item->part.failure, now) ? MAX(0, page) : -1;
    }
    /* A slide whose table has emptied is about to leave, and should not go blank first. */
    return page >= 0 && table->is_slide && !table_has_content(table, values) ? -1 : page;
}

static void survey_part(struct survey *survey, struct loaded_slide *loaded, size_t index) {
    const struct moment *moment = survey->moment;
    struct part *part = loaded_slide_part(loaded, index);
    const struct entry *entry = loaded->key.entry;
    struct placeholder_values values = {.scope = moment->scope,
                                        .wall_time = moment->wall,
                                        .slide = entry ? entry->name : survey->slides->slide,
                                        .photo = entry ? &loaded->photo : survey->slides->photo};
    bool is_table = index < loaded->overlay_count && loaded->key.overlays->items[index].table;
    int page = is_table ? find_stale_page(survey, loaded, index, &values) : -1;
    bool failed = part->failure.message != NULL;
    bool stale = (part->source && text_is_stale(survey, part, &values)) || page >= 0 ||
                 part->is_new || failure_is_due(&part->failure, moment->now);
    if (stale && !part->busy && (failed || !survey->updater->batch)) {
        struct part_job *job = part_job_create(loaded, index, MAX(0, page), &values, moment->now);
        if (!stall_allows_start(job->label, failed)) {
            part_job_fail(job, ERROR_PASSING, NOT_ANSWERING, moment->now);
            part_job_destroy(job);
        } else if (failed) {
            retry_alone(survey, job);
        } else {
            g_ptr_array_add(survey->stale, job);
        }
    }
    survey->wake = MIN(survey->wake, failure_next_retry(&part->failure, moment->now));
}

static void survey_slide(struct survey *survey, struct loaded_slide *loaded) {
    if (!loaded || loaded->error || loaded->is_placeholder)
        return;
    survey_part(survey, loaded, loaded->overlay_count);
    for (size_t i = 0; i < loaded->overlay_count; i++)
        survey_part(survey, loaded, i);
}

usec part_updater_update(struct part_updater *updater, const struct updated_slides *slides,
                         const struct moment *moment) {
    review_batches(updater, slides, moment->now);
    g_autoptr(GPtrArray) stale = g_ptr_array_new_with_free_func(part_job_destroy);
    struct survey survey = {.updater = updater,
                            .moment = moment,
                            .slides = slides,
                            .warm_up = !updater->worker,
                            .wake = USEC_NEVER,
                            .stale = stale};
    for (size_t i = 0; i < VISIBLE_SLIDES; i++)
        survey_slide(&survey, slides->visible[i]);
    if (stale->len == 0)
        survey_slide(&survey, slides->waiting);

    if (stale->len > 0) {
        if (!updater->worker)
            updater->batches = 0;
        struct worker *worker =
            updater->worker ? g_steal_pointer(&updater->worker) : worker_create();
        updater->batch = start_batch(updater, worker, stale, moment->now);
    } else if (!survey.any_live) {
        g_clear_pointer(&updater->worker, worker_destroy);
    }
    if (updater->batch || updater->lone_batches)
        return MIN(survey.wake, moment->now + STALL_CHECK);
    return survey.wake;
}

void part_updater_finish(struct part_updater *updater) {
    g_clear_pointer(&updater->batch, cancel);
    g_clear_slist(&updater->lone_batches, cancel);
    g_clear_pointer(&updater->worker, worker_destroy);
}
