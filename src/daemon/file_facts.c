#include "daemon/file_facts.h"

#include "base/alarm.h"
#include "base/random.h"
#include "media/load.h"
#include "stage/stall.h"

#include <string.h>

/* As many as one worker opens. */
#define BATCH_FILES 64
/* A large folder plays meanwhile, and is put in order again this often. */
#define AWAITED_FOR (2 * USEC_PER_SEC)
#define REPORT_EVERY (20 * USEC_PER_SEC)

struct batch {
    struct fact_finder *finder; /* NULL once it is cancelled */
    struct worker *worker;
    size_t count;
    struct file_facts files[BATCH_FILES]; /* with their own paths */
    bool is_passing[BATCH_FILES];
};

struct fact_finder {
    struct tasks *tasks;
    struct scanner_listener listener;
    GHashTable *known, *unread, *deferred; /* the last after passing trouble */
    struct batch *batch;
    usec began, reported; /* of this stretch of work */
    bool has_news;
    struct failure failure;
    sd_event_source *timer;
};

GHashTable *facts_table_create(void) {
    return g_hash_table_new_full(g_str_hash, g_str_equal, NULL, g_free);
}

void facts_table_add(GHashTable *table, const struct file_facts *facts) {
    size_t size = strlen(facts->path) + 1;
    struct file_facts *copy = g_malloc(sizeof *copy + size);
    *copy = *facts;
    copy->path = memcpy(copy + 1, facts->path, size);
    g_hash_table_replace(table, (void *)copy->path, copy);
}

static void copy_facts(void *path, void *facts, void *table) {
    facts_table_add(table, facts);
}

static void run(void *data) {
    struct batch *batch = data;
    load_facts(batch->worker, batch->files, batch->count, batch->is_passing);
}

static void proceed(struct fact_finder *finder);

static void take_result(struct fact_finder *finder, const struct batch *batch) {
    for (size_t i = 0; i < batch->count; i++) {
        const struct file_facts *facts = &batch->files[i];
        const struct file_facts *wanted = g_hash_table_lookup(finder->unread, facts->path);
        if (!wanted || wanted->file.stamp != facts->file.stamp)
            continue;
        facts_table_add(batch->is_passing[i] ? finder->deferred : finder->known, facts);
        g_hash_table_remove(finder->unread, facts->path);
        finder->has_news |= !batch->is_passing[i];
    }
}

static void end_batch(void *data) {
    struct batch *batch = data;
    struct fact_finder *finder = batch->finder;
    if (finder) {
        finder->batch = NULL;
        take_result(finder, batch);
        proceed(finder);
    }
    for (size_t i = 0; i < batch->count; i++)
        g_free((char *)batch->files[i].path);
    worker_destroy(batch->worker);
    g_free(batch);
}

/* Of one file system, so that one that hangs holds up no other's files. */
static void start_batch(struct fact_finder *finder) {
    struct batch *batch = g_new0(struct batch, 1);
    GHashTableIter unread;
    void *value = NULL;
    g_hash_table_iter_init(&unread, finder->unread);
    while (batch->count < BATCH_FILES && g_hash_table_iter_next(&unread, NULL, &value)) {
        const struct file_facts *facts = value;
        if (batch->count > 0 && facts->file.storage != batch->files[0].file.storage)
            continue;
        batch->is_passing[batch->count] = true;
        batch->files[batch->count] = *facts;
        batch->files[batch->count++].path = g_strdup(facts->path);
    }
    uint64_t storage = random_mix(batch->files[0].file.storage, 3);
    struct process_label label = {.storage = storage, .subject = storage, .group = storage};
    batch->finder = finder;
    batch->worker = worker_create();
    worker_set_label(batch->worker, label);
    if (!stall_allows_start(label, false))
        worker_cancel(batch->worker);
    finder->batch = batch;
    tasks_start(finder->tasks, run, end_batch, batch);
}

static void proceed(struct fact_finder *finder) {
    usec now = clock_monotonic();
    if (!finder->batch && g_hash_table_size(finder->unread) > 0)
        start_batch(finder);
    if (!finder->batch && g_hash_table_size(finder->deferred) == 0)
        failure_clear(&finder->failure);
    else if (!finder->batch && failure_next_retry(&finder->failure, now) == USEC_NEVER)
        failure_note(&finder->failure, ERROR_PASSING, NOT_ANSWERING, now);
    alarm_set(finder->timer, fact_finder_is_awaited(finder)
                                 ? finder->began + AWAITED_FOR
                                 : failure_next_retry(&finder->failure, now));
    if (finder->has_news && (!finder->batch || now >= finder->reported + REPORT_EVERY)) {
        finder->has_news = false;
        finder->reported = now;
        finder->listener.changed(finder->listener.data);
    }
    finder->listener.progressed(finder->listener.data);
}

static int on_timer(sd_event_source *source, uint64_t time, void *data) {
    struct fact_finder *finder = data;
    if (failure_is_due(&finder->failure, clock_monotonic())) {
        g_hash_table_foreach(finder->deferred, copy_facts, finder->unread);
        g_hash_table_remove_all(finder->deferred);
    }
    proceed(finder);
    return 0;
}

static gboolean is_unwanted(void *path, void *value, void *wanted) {
    const struct file_facts *facts = value, *current = g_hash_table_lookup(wanted, path);
    return !current || current->file.stamp != facts->file.stamp;
}

static void add_if_new(void *path, void *facts, void *data) {
    struct fact_finder *finder = data;
    if (g_hash_table_contains(finder->known, path) || g_hash_table_contains(finder->unread, path) ||
        g_hash_table_contains(finder->deferred, path))
        return;
    facts_table_add(finder->unread, facts);
    if (!finder->batch)
        finder->began = finder->reported = clock_monotonic();
}

void fact_finder_set(struct fact_finder *finder, GHashTable *wanted) {
    g_hash_table_foreach_remove(finder->known, is_unwanted, wanted);
    g_hash_table_foreach_remove(finder->unread, is_unwanted, wanted);
    g_hash_table_foreach_remove(finder->deferred, is_unwanted, wanted);
    g_hash_table_foreach(wanted, add_if_new, finder);
    proceed(finder);
}

bool fact_finder_is_awaited(const struct fact_finder *finder) {
    return finder->batch && clock_monotonic() < finder->began + AWAITED_FOR;
}

GHashTable *fact_finder_known(const struct fact_finder *finder) {
    GHashTable *known = facts_table_create();
    g_hash_table_foreach(finder->known, copy_facts, known);
    return known;
}

struct fact_finder *fact_finder_create(sd_event *loop, struct tasks *tasks,
                                       const struct scanner_listener *listener) {
    struct fact_finder *finder = g_new(struct fact_finder, 1);
    *finder = (struct fact_finder){.tasks = tasks,
                                   .listener = *listener,
                                   .known = facts_table_create(),
                                   .unread = facts_table_create(),
                                   .deferred = facts_table_create(),
                                   .timer = alarm_create(loop, on_timer, finder)};
    return finder;
}

void fact_finder_destroy(struct fact_finder *finder) {
    if (finder->batch) {
        finder->batch->finder = NULL;
        worker_cancel(finder->batch->worker);
    }
    g_hash_table_unref(finder->known);
    g_hash_table_unref(finder->unread);
    g_hash_table_unref(finder->deferred);
    failure_clear(&finder->failure);
    sd_event_source_disable_unref(finder->timer);
    g_free(finder);
}
