#include "stage/prepare_queue.h"

#include "base/random.h"
#include "stage/prepare_job.h"

#define MAX_WANTED 32
/* Maps that the cache would not take are kept in memory, up to this much. */
#define MAX_UNSAVED_BYTES ((size_t)8 << 20)
#define MAX_STUCK_JOBS 2
#define LOOK_FOR_MODEL (5 * USEC_PER_SEC)
#define SHORTEST_PAUSE (10 * USEC_PER_SEC)
#define LONGEST_MODEL_PAUSE (600 * USEC_PER_SEC)

enum state { UNTRIED, AWAITS_MODEL, READY, FAILED };

/* One picture as it is now. The records are the queue: the rest of it only points into them. */
struct record {
    uint64_t id;
    char *path;
    uint64_t storage;
    enum state state;
    bool is_wanted;
    unsigned serial; /* see struct prepared */
    usec ready_at;
    struct depth_map unsaved;
    struct failure failure;
    bool is_own_problem; /* the picture decodes, so that nobody else will report `failure` */
};

struct prepare_queue {
    struct prepare_options options;
    const char *cache; /* interned, since loads may outlast the queue */
    GHashTable *by_id;
    GPtrArray *records; /* in the show's order */
    guint next;         /* none before it is due */
    usec rewind_at;     /* when one of those will be */
    GQueue wanted;      /* the newest first */
    GQueue unsaved;     /* the oldest first */
    unsigned serials;

    struct worker *estimator; /* NULL while there is nothing to do */
    struct prepare_job *job;
    struct record *working; /* NULL if the job's file has left the show */
    bool is_destroyed;

    struct failure model_failure, cache_failure;
    bool model_is_missing, cache_is_at_limit;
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

static uint64_t id_of(const struct entry *entry) {
    return random_mix(entry->files.stamp, g_str_hash(entry->path));
}

static struct record *find(const struct prepare_queue *queue, const struct entry *entry) {
    uint64_t id = entry && entry_needs_depth(entry) ? id_of(entry) : 0;
    return id ? g_hash_table_lookup(queue->by_id, &id) : NULL;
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
    return queue;
}

void prepare_queue_destroy(struct prepare_queue *queue) {
    if (!queue)
        return;
    queue->is_destroyed = true;
    if (queue->job) {
        prepare_job_cancel(queue->job);
        return;
    }
    worker_destroy(queue->estimator);
    g_queue_clear(&queue->wanted);
    g_queue_clear(&queue->unsaved);
    g_hash_table_unref(queue->by_id);
    g_ptr_array_unref(queue->records);
    failure_clear(&queue->model_failure);
    failure_clear(&queue->cache_failure);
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

static bool is_in_state(const struct prepare_queue *queue, enum state state) {
    for (guint i = 0; i < queue->records->len; i++) {
        if (((const struct record *)queue->records->pdata[i])->state == state)
            return true;
    }
    return false;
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
    drop_those_that_left(queue, &queue->wanted);
    drop_those_that_left(queue, &queue->unsaved);
    if (queue->working && has_left(queue, queue->working))
        queue->working = NULL;
    if (!is_in_state(queue, AWAITS_MODEL))
        failure_clear(&queue->model_failure);
    if (queue->unsaved.length == 0) {
        failure_clear(&queue->cache_failure);
        queue->cache_is_at_limit = false;
    }
}

static struct stage_problem problem_of(const char *file, const struct failure *failure) {
    return (struct stage_problem){
        .file = file, .message = failure->message, .kind = failure->kind, .in_folder = true};
}

static void note(struct prepare_queue *queue, struct failure *failure, const char *file,
                 const GError *error, const char *consequence) {
    g_autofree char *message = g_strdup_printf("%s. %s", error->message, consequence);
    usec now = clock_monotonic();
    if (failure_note(failure, error_kind_of(error), message, now) && file) {
        struct stage_problem problem = problem_of(file, failure);
        queue->options.problem(queue->options.data, &problem);
    }
    failure->retry_at = MAX(failure->retry_at, now + SHORTEST_PAUSE);
}

#define MODEL_PROBLEM "maps: auto"

static void note_model_failure(struct prepare_queue *queue, const struct prepare_job *job) {
    struct failure *failure = &queue->model_failure;
    note(queue, failure, MODEL_PROBLEM, job->error, "Until then, photographs play flat");
    queue->model_is_missing = job->map.model_is_missing;
    failure->retry_at =
        MIN(failure->retry_at,
            clock_monotonic() + (queue->model_is_missing ? LOOK_FOR_MODEL : LONGEST_MODEL_PAUSE));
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
        oldest->state = UNTRIED;
    }
}

static void take_map(struct prepare_queue *queue, struct record *record, struct prepare_job *job) {
    if (g_queue_remove(&queue->unsaved, record))
        depth_map_finish(&record->unsaved);
    if (job->stored == CACHE_STORED) {
        /* One that is wanted may have pushed another out. */
        if (!job->is_wanted || !queue->cache_is_at_limit) {
            queue->next = queue->cache_failure.message ? 0 : queue->next;
            failure_clear(&queue->cache_failure);
            queue->cache_is_at_limit = false;
        }
        return;
    }
    if (job->stored == CACHE_AT_LIMIT) {
        queue->cache_is_at_limit = true;
        g_set_error(&job->cache_error, SWELTER_ERROR, ERROR_LASTING,
                    "the cache is full at its limit of %g MB; $SWELTER_CACHE_MB raises that",
                    (double)cache_limit() / 1e6);
    }
    if (!job->cache_error)
        g_set_error(&job->cache_error, SWELTER_ERROR, ERROR_PASSING, "the cache cannot be written");
    note(queue, &queue->cache_failure, queue->cache, job->cache_error,
         "Depth maps that it cannot keep are made again when they are shown");
    keep_unsaved(queue, record, &job->map);
}

/* Returns whether loads of the file will now find something new. */
static bool take_result(struct prepare_queue *queue, struct record *record,
                        struct prepare_job *job) {
    if (job->map.model_failed) {
        record->state = AWAITS_MODEL;
        note_model_failure(queue, job);
        return false;
    }
    if (queue->model_failure.message &&
        (job->probes || job->map.used_model || record->state == AWAITS_MODEL)) {
        failure_clear(&queue->model_failure);
        queue->next = 0;
    }
    g_queue_remove(&queue->wanted, record);
    if (job->error) {
        record->state = FAILED;
        record->is_own_problem = job->map.step == MAP_NEEDS_MODEL;
        note(queue, &record->failure, record->is_own_problem ? record->path : NULL, job->error,
             "It has no depth map, and plays flat");
        queue->rewind_at = MIN(queue->rewind_at, record->failure.retry_at);
        return false;
    }
    bool is_new = !record->unsaved.png && (job->map.png || record->is_wanted);
    failure_clear(&record->failure);
    record->state = READY;
    record->is_wanted = false;
    if (job->map.png)
        take_map(queue, record, job);
    if (is_new) {
        record->serial = ++queue->serials;
        record->ready_at = clock_monotonic();
    }
    return is_new;
}

static struct prepare_job *make_job(struct prepare_queue *queue, struct record *record) {
    enum worker_pace pace = queue->options.tasks ? PACE_IDLE : PACE_NORMAL;
    if (!queue->estimator)
        queue->estimator = estimator_create(pace);
    struct prepare_job *job =
        prepare_job_create(record->path, queue->cache, queue->estimator, pace);
    job->is_wanted = record->is_wanted;
    job->probes =
        record->state == AWAITS_MODEL && queue->model_failure.message && queue->model_is_missing;
    if (record->unsaved.png)
        job->map = (struct depth_map){.name = g_strdup(record->unsaved.name),
                                      .png = g_bytes_ref(record->unsaved.png)};
    /* Counted apart from the loads, which must not be held back by one that is merely idle. */
    uint64_t storage = random_mix(record->storage, 3);
    worker_set_label(job->worker, (struct process_label){.storage = storage});
    if (process_count_stuck(storage) >= MAX_STUCK_JOBS)
        g_set_error(&job->error, SWELTER_ERROR, ERROR_PASSING, NOT_ANSWERING);
    return job;
}

static void run(void *data) {
    prepare_job_run(((struct prepare_queue *)data)->job);
}

static void on_done(void *data) {
    struct prepare_queue *queue = data;
    struct prepare_job *job = g_steal_pointer(&queue->job);
    struct record *record = g_steal_pointer(&queue->working);
    bool is_new = record && !queue->is_destroyed && take_result(queue, record, job);
    prepare_job_destroy(job);
    if (queue->is_destroyed)
        prepare_queue_destroy(queue);
    else
        queue->options.changed(queue->options.data, is_new);
}

static bool is_due(struct prepare_queue *queue, const struct record *record, usec now) {
    if (record->state != FAILED)
        return record->state == UNTRIED;
    if (record->failure.retry_at > now)
        queue->rewind_at = MIN(queue->rewind_at, record->failure.retry_at);
    return record->failure.retry_at <= now;
}

/* Work ahead would be thrown away without room for it, and would fail without a model. */
static struct record *choose(struct prepare_queue *queue, usec now) {
    bool has_model = !queue->model_failure.message;
    for (GList *link = queue->wanted.head; link; link = link->next) {
        const struct record *record = link->data;
        if (record->state == UNTRIED || (record->state == AWAITS_MODEL && has_model))
            return link->data;
    }
    /* Once the cache takes one, it is given the rest. */
    if (queue->unsaved.head &&
        (!queue->cache_failure.message || queue->cache_failure.retry_at <= now))
        return queue->unsaved.head->data;
    if (!has_model && queue->model_failure.retry_at > now)
        return NULL;
    if (!has_model || queue->rewind_at <= now) {
        queue->next = 0;
        queue->rewind_at = USEC_NEVER;
    }
    bool has_room = !queue->cache_failure.message;
    for (; queue->next < queue->records->len; queue->next++) {
        struct record *record = queue->records->pdata[queue->next];
        if (record->state == AWAITS_MODEL
                ? !has_model || has_room
                : has_model && (has_room || record->is_wanted) && is_due(queue, record, now))
            return record;
    }
    return NULL;
}

usec prepare_queue_update(struct prepare_queue *queue, usec now) {
    if (queue->job)
        return USEC_NEVER;
    queue->working = choose(queue, now);
    if (queue->working) {
        queue->job = make_job(queue, queue->working);
        tasks_start(queue->options.tasks, run, on_done, queue);
        return USEC_NEVER;
    }
    g_clear_pointer(&queue->estimator, worker_destroy);
    usec wake = MIN(failure_next_retry(&queue->model_failure, now),
                    failure_next_retry(&queue->cache_failure, now));
    return queue->rewind_at > now ? MIN(wake, queue->rewind_at) : wake;
}

void prepare_queue_retry(struct prepare_queue *queue) {
    failure_retry_now(&queue->model_failure);
    failure_retry_now(&queue->cache_failure);
    for (guint i = 0; i < queue->records->len; i++)
        failure_retry_now(&((struct record *)queue->records->pdata[i])->failure);
    queue->next = 0;
    queue->options.changed(queue->options.data, false);
}

struct prepared prepare_queue_look(const struct prepare_queue *queue, const struct entry *entry) {
    const struct record *record = find(queue, entry);
    if (!entry || !entry_needs_depth(entry))
        return (struct prepared){0};
    return (struct prepared){queue->cache, record ? record->unsaved.png : NULL,
                             record ? record->serial : 0};
}

void prepare_queue_want(struct prepare_queue *queue, const struct load_key *key) {
    struct record *record = find(queue, key->entry);
    if (!record || record->serial != key->prepared.serial || !queue->options.tasks)
        return;
    if (record->state == READY) {
        /* It has been dropped from the cache. If it was made just now, making it again won't help.
         */
        if (record->serial && clock_monotonic() - record->ready_at < SHORTEST_PAUSE)
            return;
        record->state = UNTRIED;
    }
    record->is_wanted = true;
    g_queue_remove(&queue->wanted, record);
    g_queue_push_head(&queue->wanted, record);
    if (queue->wanted.length > MAX_WANTED)
        g_queue_pop_tail(&queue->wanted);
    queue->options.changed(queue->options.data, false);
}

void prepare_queue_wait(struct prepare_queue *queue, const struct entry *entry) {
    if (!entry_needs_depth(entry) || find(queue, entry))
        return;
    struct record *record = add(queue, entry, NULL);
    record->is_wanted = true;
    struct prepare_job *job = make_job(queue, record);
    prepare_job_run(job);
    take_result(queue, record, job);
    prepare_job_destroy(job);
}

struct prepare_progress prepare_queue_progress(const struct prepare_queue *queue) {
    struct prepare_progress progress = {.total = queue->records->len};
    for (guint i = 0; i < queue->records->len; i++)
        progress.ready += ((const struct record *)queue->records->pdata[i])->state == READY;
    progress.file = queue->working && !queue->job->probes ? queue->working->path : NULL;
    return progress;
}

static void add_problem(GArray *problems, const char *file, const struct failure *failure) {
    struct stage_problem problem = problem_of(file, failure);
    if (failure->message)
        g_array_append_val(problems, problem);
}

void prepare_queue_list_problems(const struct prepare_queue *queue, GArray *problems) {
    add_problem(problems, MODEL_PROBLEM, &queue->model_failure);
    add_problem(problems, queue->cache, &queue->cache_failure);
    for (guint i = 0; i < queue->records->len; i++) {
        const struct record *record = queue->records->pdata[i];
        if (record->is_own_problem)
            add_problem(problems, record->path, &record->failure);
    }
}
