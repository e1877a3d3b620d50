#include "daemon/sources.h"

#include "base/alarm.h"
#include "base/random.h"
#include "control/server.h"
#include "daemon/source_job.h"
#include "disk/cache.h"
#include "show/fetch_record.h"
#include "show/source_check.h"
#include "stage/stall.h"

/* After this, nothing waits for a file that is being read. */
#define JOB_TIMEOUT (1500 * USEC_PER_MSEC)
#define MAX_JOBS_ON_TIME 3
#define KEPT_FOLDER "kept"

/* A file as it was seen. */
struct version {
    uint64_t stamp; /* 0: it is not known, or there is no copy yet */
    uint64_t storage;
    usec checked; /* when it was changed, or fetched; a wall-clock time */
};

struct source {
    const struct source_spec *spec;
    char *identity; /* all of the spec that the content depends on */
    char *path;
    struct version on_disk, tried, good;
    struct dataset *dataset;
    usec read_at; /* wall-clock time */
    struct failure failure;
    bool is_trusted; /* after a reload, the next content may have any header */
    char *fetch_error;
    struct job *job;
};

struct job {
    struct sources *sources; /* NULL once it is cancelled */
    struct source *source;
    struct source_job reading;
    struct version version;
    usec started;
};

/* A dataset on its way to the cache. */
struct keeping {
    struct sources *sources; /* NULL once that has gone */
    char *path;
    struct dataset *dataset;
    atomic_bool cancelled;
};

struct sources {
    struct tasks *tasks;
    struct scanner_listener listener;
    char *cache;
    struct show *show;
    GPtrArray *all; /* in the show's order */
    GHashTable *datasets;
    GQueue keepings; /* the first is being written */
    sd_event_source *timer;
};

static void source_destroy(void *data) {
    struct source *source = data;
    if (source->job) {
        source->job->sources = NULL;
        worker_cancel(source->job->reading.worker);
    }
    dataset_unref(source->dataset);
    failure_clear(&source->failure);
    g_free(source->fetch_error);
    g_free(source->identity);
    g_free(source->path);
    g_free(source);
}

static bool is_calendar(const struct source *source) {
    return source->dataset && dataset_format(source->dataset) == DATA_CALENDAR;
}

/* NULL if none is kept: a fetched copy is always good, and a kept one's age is not known. */
static char *kept_path(const struct sources *sources, const struct source *source) {
    g_autofree char *hash = g_compute_checksum_for_string(G_CHECKSUM_SHA256, source->identity, -1);
    if (source->spec->url || source->spec->stale || is_calendar(source))
        return NULL;
    return g_strdup_printf("%s/" KEPT_FOLDER "/%.32s", sources->cache, hash);
}

static void write_kept(void *data) {
    struct keeping *keeping = data;
    cache_store(keeping->path, dataset_bytes(keeping->dataset), &(struct cache_rules){0},
                &keeping->cancelled, NULL);
}

static void keeping_destroy(void *data) {
    struct keeping *keeping = data;
    dataset_unref(keeping->dataset);
    g_free(keeping->path);
    g_free(keeping);
}

static void end_keeping(void *data) {
    struct sources *sources = ((struct keeping *)data)->sources;
    keeping_destroy(data);
    if (!sources)
        return;
    g_queue_pop_head(&sources->keepings);
    if (sources->keepings.head)
        tasks_start(sources->tasks, write_kept, end_keeping, sources->keepings.head->data);
}

/* One at a time, so that an older one never lands last. */
static void keep(struct sources *sources, const struct source *source) {
    char *path = kept_path(sources, source);
    if (!path)
        return;
    struct keeping *keeping = g_new(struct keeping, 1);
    *keeping = (struct keeping){sources, path, dataset_ref(source->dataset), false};
    for (GList *link = sources->keepings.head ? sources->keepings.head->next : NULL; link;
         link = link->next) {
        if (g_str_equal(((struct keeping *)link->data)->path, path)) {
            keeping_destroy(link->data);
            link->data = keeping;
            return;
        }
    }
    g_queue_push_tail(&sources->keepings, keeping);
    if (sources->keepings.length == 1)
        tasks_start(sources->tasks, write_kept, end_keeping, keeping);
}

static bool is_stale(const struct source *source, usec wall) {
    /* Yesterday's events must not pass for today's. */
    struct local_time today = is_calendar(source) ? local_time_at(wall) : (struct local_time){0};
    if (is_calendar(source) && (!today.known || (source->failure.message &&
                                                 today.day != local_time_at(source->read_at).day)))
        return true;
    return source->dataset && source_spec_is_stale(source->spec, source->good.checked, wall);
}

/* Returns whether they are new. */
static bool publish(struct sources *sources) {
    g_autoptr(GHashTable) datasets = datasets_create();
    bool is_same = sources->all->len == g_hash_table_size(sources->datasets);
    for (guint i = 0; i < sources->all->len; i++) {
        const struct source *source = sources->all->pdata[i];
        struct dataset *shown = is_stale(source, clock_wall()) ? NULL : source->dataset;
        char *key = name_fold(source->spec->name);
        void *before = NULL;
        is_same &=
            g_hash_table_lookup_extended(sources->datasets, key, NULL, &before) && before == shown;
        g_hash_table_insert(datasets, key, shown ? dataset_ref(shown) : NULL);
    }
    if (is_same)
        return false;
    g_hash_table_unref(sources->datasets);
    sources->datasets = g_steal_pointer(&datasets);
    return true;
}

/* Returns whether its problem is new, or has ended. */
static bool take_result(struct sources *sources, struct source *source, const struct job *job) {
    const struct source_job *reading = &job->reading;
    bool had_failed = source->failure.message != NULL;
    bool is_new = reading->dataset &&
                  (!source->dataset ||
                   !g_bytes_equal(dataset_bytes(source->dataset), dataset_bytes(reading->dataset)));
    /* With nothing better to show, it is taken even so, but not kept. */
    g_autoptr(GError) harm = NULL;
    if (is_new && !reading->error &&
        (source->is_trusted || source_keeps_header(reading->dataset, source->dataset, &harm)))
        source_suits_tables(sources->show, source->spec, reading->dataset, source->dataset, &harm);
    source->is_trusted = false;
    if (harm && source->dataset)
        return failure_note_error(&source->failure, harm, clock_monotonic());
    if (is_new) {
        dataset_unref(source->dataset);
        source->dataset = dataset_ref(reading->dataset);
    }
    if (!reading->has_run)
        return failure_note(&source->failure, ERROR_PASSING, NO_THREAD, clock_monotonic());
    if (reading->error)
        return failure_note_error(&source->failure, reading->error, clock_monotonic());
    failure_clear(&source->failure);
    source->good = job->version.stamp == source->on_disk.stamp ? source->on_disk : job->version;
    source->read_at = reading->options.now;
    if (is_new && !harm)
        keep(sources, source);
    return had_failed;
}

static void proceed(struct sources *sources, bool has_news);

static void run_job(void *job) {
    source_job_run(&((struct job *)job)->reading);
}

static void end_job(void *data) {
    struct job *job = data;
    if (job->sources) {
        job->source->job = NULL;
        proceed(job->sources, take_result(job->sources, job->source, job));
    }
    source_job_finish(&job->reading);
    g_free(job);
}

/* Returns whether its problem is new. */
static bool start_job(struct sources *sources, struct source *source) {
    /* Counted apart from the slides' workers, so that neither can use up the other's room. */
    uint64_t storage = random_mix(source->on_disk.storage, 2);
    struct process_label label = {.storage = storage,
                                  .subject = random_mix(storage, g_str_hash(source->identity)),
                                  .group = storage};
    source->tried = source->on_disk;
    if (!stall_allows_start(label, source->failure.message != NULL))
        return failure_note(&source->failure, ERROR_PASSING, NOT_ANSWERING, clock_monotonic());
    g_autofree char *kept = source->dataset ? NULL : kept_path(sources, source);
    struct job *job = g_new(struct job, 1);
    *job = (struct job){.sources = sources,
                        .source = source,
                        .version = source->on_disk,
                        .started = clock_monotonic()};
    source_job_init(&job->reading, source->spec, source->path, kept);
    worker_set_label(job->reading.worker, label);
    source->job = job;
    tasks_start(sources->tasks, run_job, end_job, job);
    return false;
}

static bool is_on_time(const struct source *source) {
    return source->job && clock_monotonic() < source->job->started + JOB_TIMEOUT;
}

static bool is_due(const struct source *source) {
    usec wall = clock_wall();
    if (source->job || !source->on_disk.stamp)
        return false;
    if (source->on_disk.stamp != source->tried.stamp)
        return true;
    if (source->failure.message)
        return failure_is_due(&source->failure, clock_monotonic());
    return is_calendar(source) &&
           (wall >= dataset_valid_until(source->dataset) || wall < source->read_at);
}

/* On the monotonic clock. */
static usec next_change(const struct source *source) {
    usec now = clock_monotonic(), wall = clock_wall();
    usec next = is_on_time(source) ? source->job->started + JOB_TIMEOUT
                                   : failure_next_retry(&source->failure, now);
    usec valid_until = is_calendar(source) ? dataset_valid_until(source->dataset) : USEC_NEVER;
    if (is_calendar(source) && source->failure.message)
        valid_until = wall + (60 * USEC_PER_SEC);
    usec stale_at = source->spec->stale ? source->good.checked + source->spec->stale : USEC_NEVER;
    usec times[] = {valid_until, stale_at};
    for (size_t i = 0; i < G_N_ELEMENTS(times); i++) {
        if (times[i] >= wall && times[i] != USEC_NEVER)
            next = MIN(next, now + (times[i] - wall) + 1);
    }
    return next;
}

static void proceed(struct sources *sources, bool has_news) {
    int on_time = 0;
    usec wake = USEC_NEVER;
    for (guint i = 0; i < sources->all->len; i++)
        on_time += is_on_time(sources->all->pdata[i]);
    for (guint i = 0; i < sources->all->len; i++) {
        struct source *source = sources->all->pdata[i];
        if (on_time < MAX_JOBS_ON_TIME && is_due(source)) {
            has_news |= start_job(sources, source);
            on_time += is_on_time(source);
        }
        wake = MIN(wake, next_change(source));
    }
    alarm_set(sources->timer, wake);
    if (publish(sources) || has_news)
        sources->listener.changed(sources->listener.data);
    sources->listener.progressed(sources->listener.data);
}

static int on_timer(sd_event_source *timer, uint64_t time, void *sources) {
    proceed(sources, false);
    return 0;
}

void sources_follow_clock(struct sources *sources) {
    proceed(sources, false);
}

void sources_retry(struct sources *sources) {
    for (guint i = 0; i < sources->all->len; i++) {
        struct source *source = sources->all->pdata[i];
        source->is_trusted = source->failure.message != NULL;
        failure_retry_now(&source->failure);
    }
}

void sources_find_needs(const struct sources *sources, const struct show *show,
                        void (*need)(void *data, const char *path, enum listing_mode mode),
                        void *data) {
    for (size_t i = 0; i < show->sources.count; i++) {
        const struct source_spec *spec = &show->sources.items[i];
        g_autofree char *path = source_file_path(sources->cache, spec);
        g_autofree char *record = spec->url ? fetch_record_path(sources->cache, spec) : NULL;
        need(data, path, LIST_FILE);
        if (record)
            need(data, record, LIST_TEXT);
    }
}

static struct source *take_or_create(struct sources *sources, const struct source_spec *spec) {
    char *path = source_file_path(sources->cache, spec);
    char *identity = g_strdup_printf("%d %d %s %s", spec->format, spec->days,
                                     spec->encoding ? spec->encoding : "", path);
    for (guint i = 0; i < sources->all->len; i++) {
        struct source *source = sources->all->pdata[i];
        if (g_str_equal(source->identity, identity)) {
            g_free(path);
            g_free(identity);
            source->spec = spec;
            return g_ptr_array_steal_index(sources->all, i);
        }
    }
    struct source *source = g_new(struct source, 1);
    *source = (struct source){.spec = spec, .identity = identity, .path = path};
    return source;
}

static void look_at_disk(const struct sources *sources, struct source *source,
                         const struct scanner *scanner) {
    const struct listing *listing = scanner_listing(scanner, source->path, LIST_FILE);
    const struct listing *zone = scanner_listing(scanner, TIME_ZONE_PATH, LIST_FILE);
    if (!listing)
        return;
    const struct listed_file *file = listing_file(listing, 0);
    /* Dates are given in the local time. A file that is absent is tried too, for the message. */
    source->on_disk =
        (struct version){random_mix(file->stamp, zone ? listing_file(zone, 0)->stamp : 0) | 1,
                         file->storage, file->changed * USEC_PER_SEC};
    if (source->spec->url) {
        g_autofree char *path = fetch_record_path(sources->cache, source->spec);
        const struct listing *text = scanner_listing(scanner, path, LIST_TEXT);
        struct fetch_record record = fetch_record_parse(text ? text->text : NULL);
        source->on_disk.stamp = file->stamp ? source->on_disk.stamp : 0;
        source->on_disk.checked = record.checked;
        g_free(source->fetch_error);
        source->fetch_error = g_steal_pointer(&record.error);
        fetch_record_finish(&record);
    }
    if (source->on_disk.stamp == source->good.stamp)
        source->good = source->on_disk;
}

void sources_set(struct sources *sources, struct show *show, const struct scanner *scanner) {
    GPtrArray *all = g_ptr_array_new_with_free_func(source_destroy);
    for (size_t i = 0; i < show->sources.count; i++) {
        struct source *source = take_or_create(sources, &show->sources.items[i]);
        look_at_disk(sources, source, scanner);
        /* What did not suit the tables may suit the new ones. */
        if (show != sources->show)
            failure_retry_now(&source->failure);
        g_ptr_array_add(all, source);
    }
    g_ptr_array_unref(sources->all);
    sources->all = all;
    show_ref(show);
    show_unref(sources->show);
    sources->show = show;
    proceed(sources, false);
}

bool sources_are_reading(const struct sources *sources) {
    for (guint i = 0; i < sources->all->len; i++) {
        if (is_on_time(sources->all->pdata[i]))
            return true;
    }
    return false;
}

const char *sources_cache(const struct sources *sources) {
    return sources->cache;
}

GHashTable *sources_datasets(const struct sources *sources) {
    return sources->datasets;
}

/* NULL if it has none. The caller frees it. */
static char *problem_of(const struct source *source) {
    const char *why = source->fetch_error ? source->fetch_error : source->failure.message;
    if (is_stale(source, clock_wall()))
        return g_strconcat(SOURCE_IS_STALE, why ? ": " : NULL, why, NULL);
    if (!why && source->spec->url && !source->on_disk.stamp)
        return g_strdup(SOURCE_IS_UNFETCHED);
    return g_strdup(why);
}

void sources_add_problems(const struct sources *sources, GPtrArray *problems) {
    for (guint i = 0; i < sources->all->len; i++) {
        const struct source *source = sources->all->pdata[i];
        g_autofree char *problem = problem_of(source);
        g_autofree char *title = source_spec_title(source->spec);
        if (problem)
            problems_add(problems, SEVERITY_ERROR, title, (struct place){0}, "%s", problem);
    }
}

json_t *sources_describe(const struct sources *sources) {
    json_t *described = json_array();
    for (guint i = 0; i < sources->all->len; i++) {
        const struct source *source = sources->all->pdata[i];
        g_autofree char *problem = problem_of(source);
        usec checked = source->good.checked;
        json_array_append_new(
            described,
            json_pack("{s:o, s:b, s:o, s:o}", "name", json_text(source->spec->name), "shown",
                      source->dataset && !is_stale(source, clock_wall()), "age",
                      checked ? json_integer(MAX(0, clock_wall() - checked) / USEC_PER_SEC)
                              : json_null(),
                      "error", json_text(problem)));
    }
    return described;
}

struct sources *sources_create(sd_event *loop, struct tasks *tasks, const char *cache,
                               const struct scanner_listener *listener) {
    struct sources *sources = g_new(struct sources, 1);
    *sources = (struct sources){.tasks = tasks,
                                .listener = *listener,
                                .cache = cache_choose_folder(cache),
                                .all = g_ptr_array_new_with_free_func(source_destroy),
                                .datasets = datasets_create(),
                                .timer = alarm_create(loop, on_timer, sources)};
    return sources;
}

void sources_destroy(struct sources *sources) {
    struct keeping *running = g_queue_pop_head(&sources->keepings);
    if (running) {
        running->sources = NULL;
        running->cancelled = true;
    }
    g_queue_clear_full(&sources->keepings, keeping_destroy);
    g_ptr_array_unref(sources->all);
    g_hash_table_unref(sources->datasets);
    show_unref(sources->show);
    sd_event_source_disable_unref(sources->timer);
    g_free(sources->cache);
    g_free(sources);
}
