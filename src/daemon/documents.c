#include "daemon/documents.h"

#include "base/alarm.h"
#include "base/random.h"
#include "media/load.h"
#include "stage/stall.h"

/* How long one document that is being parsed may keep the others waiting. */
#define JOB_TIMEOUT (2 * USEC_PER_SEC)
#define VARIABLES_TIMEOUT USEC_PER_SEC
#define MAX_JOBS 12
#define PROBE_SIDE 16

struct record {
    char *path;
    struct listed_file file;
    bool is_known; /* `pages` or `variables` are of the file as it is */
    int pages;
    char **variables;
    struct failure failure;
    struct job *job;
    bool is_queued, is_kept;
};

struct job {
    struct documents *documents;
    struct record *record; /* NULL once it is cancelled */
    struct worker *worker;
    struct process_label label;
    usec started;
    char *path;
    struct listed_file file;

    bool has_run;
    int pages;
    char *live_text;
    GError *error;
};

struct waiter {
    variables_handler *done;
    void *data;
    usec deadline;
};

struct documents {
    struct tasks *tasks;
    struct scanner_listener listener;
    GHashTable *records; /* by path */
    GQueue queue;        /* of records */
    struct job *current; /* the other jobs are late */
    GSList *jobs;
    struct worker *warm_worker;
    unsigned uncounted; /* PDFs in the queue that have not failed */
    GQueue waiters;
    sd_event_source *timer;
    usec retry_at;
};

static void cancel(struct job *job) {
    struct documents *documents = job->documents;
    documents->jobs = g_slist_remove(documents->jobs, job);
    if (documents->current == job)
        documents->current = NULL;
    job->record->job = NULL;
    job->record = NULL;
    worker_cancel(job->worker);
}

static void record_destroy(void *data) {
    struct record *record = data;
    if (record->job)
        cancel(record->job);
    failure_clear(&record->failure);
    g_strfreev(record->variables);
    g_free(record->path);
    g_free(record);
}

static bool is_awaited_count(const struct record *record) {
    return record->file.has_pages && !record->failure.message;
}

static void enqueue(struct documents *documents, struct record *record) {
    if (record->job || record->is_queued)
        return;
    record->is_queued = true;
    documents->uncounted += is_awaited_count(record);
    if (record->failure.message)
        g_queue_push_tail(&documents->queue, record);
    else
        g_queue_push_head(&documents->queue, record);
}

static void note_failure(struct documents *documents, struct record *record, enum error_kind kind,
                         const char *why) {
    bool has_changed = failure_note(&record->failure, kind, why, clock_monotonic());
    if (!record->file.has_pages)
        return;
    documents->retry_at = MIN(documents->retry_at, record->failure.retry_at);
    if (has_changed)
        documents->listener.changed(documents->listener.data);
}

static void read_live_text(struct job *job) {
    static const struct map_spec no_maps[MAP_KIND_COUNT];
    struct view view = view_for_panel(PROBE_SIDE, PROBE_SIDE, 0, NULL);
    struct picture_request request = {
        .context = {.view = view, .region = view.tile},
        .path = job->path,
        .oversample = 1,
        .maps = no_maps,
    };
    struct picture picture = {0};
    struct picture_info info = {0};
    load_picture(job->worker, &request, &picture, &info, &job->error);
    picture_finish(&picture);
    job->live_text = g_steal_pointer(&info.live_text);
    picture_info_finish(&info);
}

static void run(void *data) {
    struct job *job = data;
    job->has_run = true;
    if (job->file.has_pages)
        load_pages(job->worker, job->path, &job->pages, &job->error);
    else
        read_live_text(job);
}

/* A file that cannot be parsed has one page and no variables, and says why when it is to play. */
static void take_result(struct documents *documents, struct record *record, const struct job *job) {
    bool is_same_file = job->file.stamp == record->file.stamp;
    enum error_kind kind = job->has_run && is_same_file ? error_kind_of(job->error) : ERROR_PASSING;
    bool failed = job->error || !job->has_run;
    bool has_changed =
        record->file.has_pages && (record->pages != job->pages || record->failure.message);
    if (!failed || kind == ERROR_LASTING) {
        record->is_known = is_same_file;
        record->pages = job->pages;
        g_strfreev(record->variables);
        record->variables = placeholder_variables(job->live_text ? job->live_text : "");
    }
    if (failed) {
        note_failure(documents, record, kind, job->error ? job->error->message : NO_THREAD);
        return;
    }
    failure_clear(&record->failure);
    if (!is_same_file)
        enqueue(documents, record);
    if (has_changed)
        documents->listener.changed(documents->listener.data);
}

static void proceed(struct documents *documents);

static void end_job(void *data) {
    g_autofree struct job *job = data;
    struct documents *documents = job->record ? job->documents : NULL;
    if (documents) {
        documents->jobs = g_slist_remove(documents->jobs, job);
        job->record->job = NULL;
        if (documents->current == job) {
            documents->current = NULL;
            documents->warm_worker = g_steal_pointer(&job->worker);
        }
        take_result(documents, job->record, job);
        proceed(documents);
        documents->listener.progressed(documents->listener.data);
    }
    worker_destroy(job->worker);
    g_clear_error(&job->error);
    g_free(job->live_text);
    g_free(job->path);
}

static void start_job(struct documents *documents, struct record *record) {
    /* Counted apart from the slides' workers, so that neither can use up the other's room. */
    uint64_t storage = random_mix(record->file.storage, 1);
    struct process_label label = {.storage = storage,
                                  .subject = random_mix(storage, g_str_hash(record->path)),
                                  .group = storage};
    if (!stall_allows_start(label, record->failure.message != NULL) ||
        g_slist_length(documents->jobs) >= MAX_JOBS) {
        note_failure(documents, record, ERROR_PASSING, NOT_ANSWERING);
        return;
    }
    struct job *job = g_new(struct job, 1);
    *job = (struct job){.documents = documents,
                        .record = record,
                        .worker = g_steal_pointer(&documents->warm_worker),
                        .label = label,
                        .started = clock_monotonic(),
                        .path = g_strdup(record->path),
                        .file = record->file};
    job->worker = job->worker ? job->worker : worker_create();
    worker_set_label(job->worker, label);
    documents->current = record->job = job;
    documents->jobs = g_slist_prepend(documents->jobs, job);
    tasks_start(documents->tasks, run, end_job, job);
}

/* NULL unless every SVG is known. */
static GHashTable *known_variables(const struct documents *documents) {
    g_autoptr(GHashTable) names = g_hash_table_new(g_str_hash, g_str_equal);
    GHashTableIter records;
    void *value = NULL;
    g_hash_table_iter_init(&records, documents->records);
    while (g_hash_table_iter_next(&records, NULL, &value)) {
        const struct record *record = value;
        if (!record->is_known && !record->file.has_pages)
            return NULL;
        for (char **name = record->variables; name && *name; name++)
            g_hash_table_add(names, *name);
    }
    return g_steal_pointer(&names);
}

static void answer_waiters(struct documents *documents) {
    if (documents->waiters.length == 0)
        return;
    g_autoptr(GHashTable) names = known_variables(documents);
    for (struct waiter *waiter = NULL; (waiter = g_queue_peek_head(&documents->waiters));) {
        if (!names && documents->current && clock_monotonic() < waiter->deadline)
            return;
        g_queue_pop_head(&documents->waiters);
        waiter->done(waiter->data, names);
        g_free(waiter);
    }
}

static void proceed(struct documents *documents) {
    while (!documents->current && documents->queue.length > 0) {
        struct record *record = g_queue_pop_head(&documents->queue);
        record->is_queued = false;
        documents->uncounted -= is_awaited_count(record);
        start_job(documents, record);
    }
    g_clear_pointer(&documents->warm_worker, worker_destroy);
    answer_waiters(documents);
    usec check_at = documents->current ? clock_monotonic() + STALL_CHECK : USEC_NEVER;
    alarm_set(documents->timer, MIN(check_at, documents->retry_at));
}

static void enqueue_if_due(void *path, void *value, void *data) {
    struct documents *documents = data;
    struct record *record = value;
    usec now = clock_monotonic();
    if (!record->file.has_pages)
        return;
    if (record->failure.message ? failure_is_due(&record->failure, now) : !record->is_known)
        enqueue(documents, record);
    documents->retry_at = MIN(documents->retry_at, failure_next_retry(&record->failure, now));
}

static void enqueue_counts(struct documents *documents) {
    documents->retry_at = USEC_NEVER;
    g_hash_table_foreach(documents->records, enqueue_if_due, documents);
}

static int on_timer(sd_event_source *source, uint64_t time, void *data) {
    struct documents *documents = data;
    struct job *job = documents->current;
    usec now = clock_monotonic();
    bool hangs = job && stall_detected(job->label);
    if (hangs || (job && now - job->started >= JOB_TIMEOUT)) {
        documents->current = NULL;
        note_failure(documents, job->record, ERROR_PASSING, hangs ? NOT_ANSWERING : "slow to read");
    }
    if (documents->retry_at <= now)
        enqueue_counts(documents);
    proceed(documents);
    documents->listener.progressed(documents->listener.data);
    return 0;
}

static void keep(struct documents *documents, const struct document *document) {
    struct record *record = g_hash_table_lookup(documents->records, document->path);
    if (!record || record->file.has_pages != document->file.has_pages) {
        record = g_new(struct record, 1);
        *record = (struct record){.path = g_strdup(document->path)};
        g_hash_table_replace(documents->records, record->path, record);
    } else if (record->file.stamp != document->file.stamp) {
        record->is_known = false;
        failure_clear(&record->failure);
    }
    record->file = document->file;
    record->is_kept = true;
}

static gboolean is_dropped(void *path, void *value, void *unused) {
    struct record *record = value;
    bool is_kept = record->is_kept;
    record->is_kept = record->is_queued = false;
    return !is_kept;
}

void documents_set(struct documents *documents, const GPtrArray *files) {
    g_queue_clear(&documents->queue);
    documents->uncounted = 0;
    for (guint i = 0; i < files->len; i++)
        keep(documents, files->pdata[i]);
    g_hash_table_foreach_remove(documents->records, is_dropped, NULL);
    enqueue_counts(documents);
    proceed(documents);
}

bool documents_are_counting(const struct documents *documents) {
    return documents->uncounted > 0 ||
           (documents->current && is_awaited_count(documents->current->record));
}

static void add_count(void *path, void *value, void *counts) {
    const struct record *record = value;
    if (record->pages > 0)
        g_hash_table_insert(counts, g_strdup(path), GINT_TO_POINTER(record->pages));
}

GHashTable *documents_page_counts(const struct documents *documents) {
    GHashTable *counts = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_hash_table_foreach(documents->records, add_count, counts);
    return counts;
}

static void enqueue_if_unread(void *path, void *value, void *documents) {
    struct record *record = value;
    bool is_due = !record->failure.message || failure_is_due(&record->failure, clock_monotonic());
    if (!record->file.has_pages && !record->is_known && is_due)
        enqueue(documents, record);
}

void documents_find_variables(struct documents *documents, variables_handler *done, void *data) {
    struct waiter *waiter = g_new(struct waiter, 1);
    *waiter = (struct waiter){
        .done = done, .data = data, .deadline = clock_monotonic() + VARIABLES_TIMEOUT};
    g_queue_push_tail(&documents->waiters, waiter);
    g_hash_table_foreach(documents->records, enqueue_if_unread, documents);
    proceed(documents);
}

static void retry_now(void *path, void *record, void *unused) {
    failure_retry_now(&((struct record *)record)->failure);
}

void documents_retry(struct documents *documents) {
    g_hash_table_foreach(documents->records, retry_now, NULL);
    enqueue_counts(documents);
    proceed(documents);
}

static void add_problem(void *path, void *value, void *problems) {
    const struct record *record = value;
    if (record->file.has_pages && failure_is_passing(&record->failure))
        problems_add(problems, SEVERITY_ERROR, path, (struct place){0}, "%s",
                     record->failure.message);
}

void documents_add_problems(const struct documents *documents, GPtrArray *problems) {
    g_hash_table_foreach(documents->records, add_problem, problems);
}

struct documents *documents_create(sd_event *loop, struct tasks *tasks,
                                   const struct scanner_listener *listener) {
    struct documents *documents = g_new(struct documents, 1);
    *documents = (struct documents){
        .tasks = tasks,
        .listener = *listener,
        .records = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, record_destroy),
        .timer = alarm_create(loop, on_timer, documents),
        .retry_at = USEC_NEVER,
    };
    return documents;
}

void documents_destroy(struct documents *documents) {
    g_queue_clear(&documents->queue);
    g_hash_table_unref(documents->records);
    for (struct waiter *waiter = NULL; (waiter = g_queue_pop_head(&documents->waiters));) {
        waiter->done(waiter->data, NULL);
        g_free(waiter);
    }
    sd_event_source_disable_unref(documents->timer);
    g_free(documents);
}
