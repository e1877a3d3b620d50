#include "stage/prepare_queue.h"

#include "base/random.h"
#include "stage/prepare_job.h"

#define MAX_WANTED 32
/* Maps that the cache would not take are kept in memory, up to this much. */
#define MAX_UNSAVED_BYTES ((size_t)8 << 20)
#define LOOK_FOR_MODEL (5 * USEC_PER_SEC)
#define SHORTEST_PAUSE (10 * USEC_PER_SEC)
#define MODEL_PROBLEM "maps: auto"

enum state { PENDING, AWAITS_MODEL, READY, FAILED };

/* One picture as it is now. The queue's lists only point to these. */
struct record {
    uint64_t id;
    char *path;
    uint64_t storage;
    enum state state;
    usec rests_until; /* so that nothing is tried over and over */
    bool is_wanted;   /* a slide is flat for the lack of it */
    unsigned serial;  /* see struct prepared */
    struct depth_map unsaved;
    struct failure failure;
    bool is_own_problem; /* the picture decodes, so that nobody else will report `failure` */
};

struct prepare_queue {
    struct prepare_options options;
    const char *cache; /* interned, since loads may outlast the queue */
    GHashTable *by_id;
    GPtrArray *records; /* in the show's order */
    guint next;         /* none before it has work, until `rewind_at` */
    usec rewind_at;
    GQueue wanted;  /* the newest first */
    GQueue unsaved; /* the oldest first */
    unsigned serials;

    struct worker *estimator; /* NULL while there is nothing to do */
    struct prepare_job *job;
    struct record *working; /* NULL if the job only looks for a model, or its file has left */
    bool is_destroyed;

    struct clip_copies *copies;
    struct copy_job *step; /* it runs in place of `job` */
    usec started;          /* either of them */
    usec copies_lead;      /* how much more time copies have had than work ahead */

    struct failure cache_failure, model_failure;
    char *failed_model; /* its id; NULL if there was none to try */
    usec look_at;       /* for another */
};

static void record_finish(void *data) {
    struct record *record = data;
    g_free(record->path);
    depth_map_finish(&record->unsaved);
    failure_clear(&record->failure);
}

static void record_unref(void *record) {
    g_rc_box_release_full(record, record_finish);
}

static struct record *record_at(const struct prepare_queue *queue, guint index) {
    return queue->records->pdata[index];
}

static uint64_t id_of(const struct entry *entry) {
    return random_mix(entry->files.stamp, g_str_hash(entry->path));
}

static struct record *find(const struct prepare_queue *queue, const struct entry *entry) {
    return entry_needs_depth(entry) ? g_hash_table_lookup(queue->by_id, &(uint64_t){id_of(entry)})
                                    : NULL;
}

/* `known` is its record from an earlier listing, or NULL. */
static struct record *add(struct prepare_queue *queue, const struct entry *entry,
                          struct record *known) {
    struct record *record = known ? g_rc_box_acquire(known) : g_rc_box_new0(struct record);
    if (!known)
        *record = (struct record){
            .id = id_of(entry), .path = g_strdup(entry->path), .storage = entry->files.storage};
    g_hash_table_insert(queue->by_id, &record->id, record);
    g_ptr_array_add(queue->records, record);
    return record;
}

static size_t count_in(const struct prepare_queue *queue, enum state state) {
    size_t count = 0;
    for (guint i = 0; i < queue->records->len; i++)
        count += record_at(queue, i)->state == state;
    return count;
}

static void make_pending(struct prepare_queue *queue, enum state state) {
    for (guint i = 0; i < queue->records->len; i++) {
        struct record *record = record_at(queue, i);
        if (record->state == state) {
            record->state = PENDING;
            record->rests_until = 0;
        }
    }
    queue->next = 0;
}

static void begin_records(struct prepare_queue *queue) {
    queue->by_id = g_hash_table_new(g_int64_hash, g_int64_equal);
    queue->records = g_ptr_array_new_with_free_func(record_unref);
    queue->next = 0;
}

struct prepare_queue *prepare_queue_create(const struct prepare_options *options) {
    g_autofree char *cache = cache_choose_folder(options->cache);
    struct prepare_queue *queue = g_new(struct prepare_queue, 1);
    *queue = (struct prepare_queue){
        .options = *options, .cache = g_intern_string(cache), .rewind_at = USEC_NEVER};
    begin_records(queue);
    queue->copies = clip_copies_create(&(struct copies_options){.cache = queue->cache,
                                                                .changed = options->changed,
                                                                .problem = options->problem,
                                                                .data = options->data});
    return queue;
}

void prepare_queue_destroy(struct prepare_queue *queue) {
    if (!queue)
        return;
    queue->is_destroyed = true;
    if (queue->job)
        prepare_job_cancel(queue->job);
    if (queue->step)
        copy_job_cancel(queue->step);
    if (queue->job || queue->step)
        return;
    clip_copies_destroy(queue->copies);
    worker_destroy(queue->estimator);
    g_queue_clear(&queue->wanted);
    g_queue_clear(&queue->unsaved);
    g_hash_table_unref(queue->by_id);
    g_ptr_array_unref(queue->records);
    failure_clear(&queue->model_failure);
    failure_clear(&queue->cache_failure);
    g_free(queue->failed_model);
    g_free(queue);
}

static bool has_left(const struct prepare_queue *queue, const struct record *record) {
    return !g_hash_table_contains(queue->by_id, &record->id);
}

static void drop_those_that_left(const struct prepare_queue *queue, GQueue *list) {
    for (GList *link = list->head, *next = NULL; link; link = next) {
        next = link->next;
        if (has_left(queue, link->data))
            g_queue_delete_link(list, link);
    }
}

void prepare_queue_set_files(struct prepare_queue *queue, struct show_files *files) {
    g_autoptr(GPtrArray) earlier = queue->records;
    g_autoptr(GHashTable) known = queue->by_id;
    begin_records(queue);
    for (guint i = 0; i < files->playlists->len; i++) {
        const struct playlist *playlist = files->playlists->pdata[i];
        for (size_t k = 0; k < playlist->count; k++) {
            const struct entry *entry = &playlist->entries[k];
            if (entry_needs_depth(entry) && !entry->files.unlisted && !find(queue, entry))
                add(queue, entry, g_hash_table_lookup(known, &(uint64_t){id_of(entry)}));
        }
    }
    clip_copies_set_files(queue->copies, files);
    drop_those_that_left(queue, &queue->wanted);
    drop_those_that_left(queue, &queue->unsaved);
    if (queue->working && has_left(queue, queue->working))
        queue->working = NULL;
    if (count_in(queue, AWAITS_MODEL) == 0)
        failure_clear(&queue->model_failure);
    if (queue->unsaved.length + count_in(queue, PENDING) == 0)
        failure_clear(&queue->cache_failure);
}

/* With no `file`, nobody is told. */
static void note(struct prepare_queue *queue, struct failure *failure, const char *file,
                 const GError *error, const char *consequence) {
    g_autofree char *message = g_strdup_printf("%s. %s", error->message, consequence);
    usec now = clock_monotonic();
    if (failure_note(failure, error_kind_of(error), message, now) && file) {
        struct stage_problem problem = prepare_job_problem(file, failure);
        queue->options.problem(queue->options.data, &problem);
    }
    failure->retry_at = MAX(failure->retry_at, now + SHORTEST_PAUSE);
}

static void note_model_failure(struct prepare_queue *queue, struct prepare_job *job) {
    note(queue, &queue->model_failure, MODEL_PROBLEM, job->error,
         "Photographs with no depth map play flat");
    g_free(queue->failed_model);
    queue->failed_model = g_steal_pointer(&job->map.model);
}

/* A model that has failed is not run again for each picture, but only when its pause is over. */
static const char *model_to_avoid(const struct prepare_queue *queue) {
    const struct failure *failure = &queue->model_failure;
    return failure->message && failure->retry_at > clock_monotonic() ? queue->failed_model : NULL;
}

static void take_model(struct prepare_queue *queue, struct prepare_job *job) {
    queue->look_at = clock_monotonic() + LOOK_FOR_MODEL;
    if (job->map.model_failed) {
        if (job->error && (job->path || queue->model_failure.message))
            note_model_failure(queue, job);
    } else if (queue->model_failure.message && job->map.used_model) {
        failure_clear(&queue->model_failure);
        make_pending(queue, AWAITS_MODEL);
    }
}

static void keep_unsaved(struct prepare_queue *queue, struct record *record,
                         struct depth_map *map) {
    record->unsaved = *map;
    *map = (struct depth_map){0};
    g_queue_push_tail(&queue->unsaved, record);
    size_t total = 0;
    for (GList *link = queue->unsaved.head; link; link = link->next)
        total += g_bytes_get_size(((struct record *)link->data)->unsaved.png);
    while (total > MAX_UNSAVED_BYTES) {
        struct record *oldest = g_queue_pop_head(&queue->unsaved);
        total -= g_bytes_get_size(oldest->unsaved.png);
        depth_map_finish(&oldest->unsaved);
        oldest->state = PENDING;
    }
}

static void take_map(struct prepare_queue *queue, struct record *record, struct prepare_job *job) {
    if (g_queue_remove(&queue->unsaved, record))
        depth_map_finish(&record->unsaved);
    if (job->cache_error) {
        note(queue, &queue->cache_failure, queue->cache, job->cache_error,
             "Depth maps that it cannot keep are made again when they are shown");
        keep_unsaved(queue, record, &job->map);
        queue->next = 0;
    } else if (!job->is_wanted) {
        /* One that is wanted pushes others out, and so says nothing about the room there is. */
        failure_clear(&queue->cache_failure);
    }
}

/* Returns whether loads of the file will now find something new. */
static bool take_result(struct prepare_queue *queue, struct record *record,
                        struct prepare_job *job) {
    take_model(queue, job);
    if (job->map.model_failed) {
        record->state = AWAITS_MODEL;
        return false;
    }
    g_queue_remove(&queue->wanted, record);
    if (job->error) {
        record->state = FAILED;
        record->is_own_problem = job->map.step == MAP_NEEDS_MODEL;
        note(queue, &record->failure, record->is_own_problem ? record->path : NULL, job->error,
             "It has no depth map, and plays flat");
        record->rests_until = record->failure.retry_at;
        queue->rewind_at = MIN(queue->rewind_at, record->rests_until);
        return false;
    }
    bool is_new = !record->unsaved.png && (job->map.png || record->is_wanted);
    failure_clear(&record->failure);
    record->state = READY;
    record->is_wanted = false;
    record->rests_until = is_new ? clock_monotonic() + SHORTEST_PAUSE : 0;
    if (job->map.png)
        take_map(queue, record, job);
    return is_new;
}

/* With no `record`, it only tries the model. */
static struct prepare_job *make_job(struct prepare_queue *queue, const struct record *record) {
    enum worker_pace pace = queue->options.tasks ? PACE_IDLE : PACE_NORMAL;
    if (!queue->estimator)
        queue->estimator = estimator_create(pace);
    struct prepare_job *job =
        prepare_job_create(record ? record->path : NULL, queue->cache, queue->estimator, pace);
    job->bad_model = g_strdup(model_to_avoid(queue));
    if (!record)
        return job;
    job->is_wanted = record->is_wanted;
    job->kept = clip_copies_list_names(queue->copies);
    if (record->unsaved.png) {
        job->map = (struct depth_map){.name = g_strdup(record->unsaved.name),
                                      .png = g_bytes_ref(record->unsaved.png)};
        return job;
    }
    prepare_job_claim_storage(job->worker, record->storage, &job->error);
    return job;
}

static void run(void *data) {
    prepare_job_run(((struct prepare_queue *)data)->job);
}

static void run_step(void *data) {
    copy_job_run(((struct prepare_queue *)data)->step);
}

static void end_turn(struct prepare_queue *queue, bool has_news) {
    if (queue->is_destroyed)
        prepare_queue_destroy(queue);
    else
        queue->options.changed(queue->options.data, has_news);
}

static void on_step_done(void *data) {
    struct prepare_queue *queue = data;
    usec now = clock_monotonic();
    queue->step = NULL;
    queue->copies_lead += now - queue->started;
    end_turn(queue, clip_copies_end_step(queue->copies, now));
}

static void on_done(void *data) {
    struct prepare_queue *queue = data;
    struct prepare_job *job = g_steal_pointer(&queue->job);
    struct record *record = g_steal_pointer(&queue->working);
    if (!job->has_run && !job->error)
        g_set_error(&job->error, SWELTER_ERROR, ERROR_PASSING, NO_THREAD);
    bool is_new = record && !queue->is_destroyed && take_result(queue, record, job);
    if (is_new)
        record->serial = ++queue->serials;
    if (!job->path && !queue->is_destroyed)
        take_model(queue, job);
    prepare_job_destroy(job);
    queue->copies_lead -= clock_monotonic() - queue->started;
    end_turn(queue, is_new);
}

static bool has_work(struct prepare_queue *queue, const struct record *record, usec now) {
    if (record->state == AWAITS_MODEL || (record->state == READY && !record->unsaved.png))
        return false;
    if (record->rests_until > now)
        queue->rewind_at = MIN(queue->rewind_at, record->rests_until);
    return record->rests_until <= now;
}

static struct record *choose(struct prepare_queue *queue, usec now) {
    if (queue->rewind_at <= now) {
        queue->next = 0;
        queue->rewind_at = USEC_NEVER;
    }
    for (GList *link = queue->wanted.head; link; link = link->next) {
        if (has_work(queue, link->data, now))
            return link->data;
    }
    /* Work ahead would be thrown away while the cache takes nothing. */
    if (failure_next_retry(&queue->cache_failure, now) != USEC_NEVER)
        return NULL;
    for (; queue->next < queue->records->len; queue->next++) {
        if (has_work(queue, record_at(queue, queue->next), now))
            return record_at(queue, queue->next);
    }
    if (queue->unsaved.length == 0)
        failure_clear(&queue->cache_failure);
    return NULL;
}

usec prepare_queue_update(struct prepare_queue *queue, usec now) {
    if (queue->job || queue->step)
        return USEC_NEVER;
    usec look_at = queue->model_failure.message ? queue->look_at : USEC_NEVER;
    usec step_at = clip_copies_next_step(queue->copies, now);
    struct record *record = choose(queue, now);
    bool has_job = record || look_at <= now, has_step = step_at <= now;
    queue->started = now;
    if (!has_job || !has_step)
        queue->copies_lead = 0;
    if (has_job && (queue->copies_lead >= 0 || (record && record->is_wanted))) {
        queue->working = record;
        queue->job = make_job(queue, record);
        tasks_start(queue->options.tasks, run, on_done, queue);
        return USEC_NEVER;
    }
    if (!has_job)
        g_clear_pointer(&queue->estimator, worker_destroy);
    queue->step = clip_copies_begin_step(queue->copies, now);
    if (queue->step) {
        tasks_start(queue->options.tasks, run_step, on_step_done, queue);
        return USEC_NEVER;
    }
    usec wake = MIN(look_at, queue->rewind_at),
         retry_at = failure_next_retry(&queue->cache_failure, now);
    return MIN(wake, MIN(step_at, retry_at));
}

void prepare_queue_retry(struct prepare_queue *queue) {
    failure_retry_now(&queue->model_failure);
    failure_retry_now(&queue->cache_failure);
    queue->look_at = 0;
    clip_copies_retry(queue->copies);
    make_pending(queue, FAILED);
    /* Their maps may have been deleted, or be those of another model than the one there is now. */
    make_pending(queue, READY);
    queue->options.changed(queue->options.data, false);
}

struct prepared prepare_queue_look(const struct prepare_queue *queue, const struct entry *entry) {
    if (!entry_needs_depth(entry))
        return (struct prepared){0};
    const struct record *record = find(queue, entry);
    return (struct prepared){.cache = queue->cache,
                             .unsaved_map = record ? record->unsaved.png : NULL,
                             .serial = record ? record->serial : 0};
}

void prepare_queue_want(struct prepare_queue *queue, const struct load_key *key) {
    struct record *record = find(queue, key->entry);
    if (!record || record->serial != key->prepared.serial || !queue->options.tasks)
        return;
    /* It has been dropped from the cache. */
    if (record->state == READY)
        record->state = PENDING;
    record->is_wanted = true;
    g_queue_remove(&queue->wanted, record);
    g_queue_push_head(&queue->wanted, record);
    if (queue->wanted.length > MAX_WANTED) {
        g_queue_pop_tail(&queue->wanted);
        queue->next = 0;
    }
    queue->options.changed(queue->options.data, false);
}

void prepare_queue_wait(struct prepare_queue *queue, const struct entry *entry) {
    struct record *record = find(queue, entry);
    if (!entry_needs_depth(entry) || (record && (record->state == FAILED || record->unsaved.png)))
        return;
    record = record ? record : add(queue, entry, NULL);
    record->is_wanted = true;
    struct prepare_job *job = make_job(queue, record);
    prepare_job_run(job);
    take_result(queue, record, job);
    prepare_job_destroy(job);
}

struct clip_copies *prepare_queue_copies(const struct prepare_queue *queue) {
    return queue->options.tasks ? queue->copies : NULL;
}

struct prepare_progress prepare_queue_progress(const struct prepare_queue *queue) {
    return (struct prepare_progress){.total = queue->records->len,
                                     .ready = count_in(queue, READY),
                                     .failed = count_in(queue, FAILED),
                                     .file = queue->working ? queue->working->path : NULL};
}

static void add_problem(GArray *problems, const char *file, const struct failure *failure) {
    struct stage_problem problem = prepare_job_problem(file, failure);
    if (failure->message)
        g_array_append_val(problems, problem);
}

void prepare_queue_list_problems(const struct prepare_queue *queue, GArray *problems) {
    add_problem(problems, MODEL_PROBLEM, &queue->model_failure);
    add_problem(problems, queue->cache, &queue->cache_failure);
    clip_copies_list_problems(queue->copies, problems);
    for (guint i = 0; i < queue->records->len; i++) {
        const struct record *record = record_at(queue, i);
        if (record->is_own_problem)
            add_problem(problems, record->path, &record->failure);
    }
}
