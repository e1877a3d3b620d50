#include "daemon/reloader.h"

#include "base/alarm.h"

#include <malloc.h>

/* For storage that answers, but slowly. The first picture waits less. */
#define PATIENCE (5 * USEC_PER_SEC)
#define FIRST_COUNT_PATIENCE USEC_PER_SEC

enum phase { IDLE, READING, PARSING, LISTING, BUILDING, COUNTING, BUILDING_AGAIN };

struct round {
    struct reloader *reloader; /* NULL once that has gone */
    bool afresh;
    GPtrArray *replies;
    struct catalogue_source source;
    struct catalogue *catalogue;
    GHashTable *listings, *page_counts;
    task_step *work;
    bool has_worked;
};

struct reloader {
    struct reloader_options options;
    struct scanner *scanner;
    struct documents *documents;
    struct catalogue *catalogue;
    sd_event_source *timer;

    enum phase phase;
    usec deadline; /* of a phase that waits */
    struct round *round;

    /* For the next round. */
    bool is_requested, is_outdated;
    GPtrArray *replies;
};

static void answer(void *reply, void *failure) {
    if (failure)
        reply_fail(reply, "%s", (const char *)failure);
    else
        reply_succeed(reply, NULL);
}

static void round_destroy(struct round *round, const char *failure) {
    g_ptr_array_foreach(round->replies, answer, (void *)failure);
    g_ptr_array_unref(round->replies);
    listing_unref(round->source.config);
    g_free(round->source.saved_text);
    catalogue_destroy(round->catalogue);
    g_free(round);
}

static void wait_in(struct reloader *reloader, enum phase phase, usec patience) {
    reloader->phase = phase;
    reloader->deadline = clock_monotonic() + patience;
}

/* Always by way of the loop, so that no phase begins inside another's call. */
static void wake(void *data) {
    alarm_set(((struct reloader *)data)->timer, 0);
}

static void on_changed(void *data) {
    reloader_rebuild(data);
}

static void parse(void *data) {
    struct round *round = data;
    round->catalogue = catalogue_read_config(&round->source);
}

static void build(void *data) {
    struct round *round = data;
    catalogue_build(round->catalogue, round->listings, round->page_counts);
    g_clear_pointer(&round->listings, g_hash_table_unref);
    g_clear_pointer(&round->page_counts, g_hash_table_unref);
}

static void work(void *data) {
    struct round *round = data;
    round->work(round);
    round->has_worked = true;
}

static void end_work(void *data);

static void start_work(struct reloader *reloader, enum phase phase, task_step *step) {
    reloader->phase = phase;
    reloader->round->work = step;
    reloader->round->has_worked = false;
    tasks_start(reloader->options.tasks, work, end_work, reloader->round);
}

static void start_reading(struct reloader *reloader) {
    struct round *round = g_new(struct round, 1);
    *round = (struct round){
        .reloader = reloader, .afresh = reloader->is_requested, .replies = reloader->replies};
    reloader->round = round;
    reloader->replies = g_ptr_array_new();
    reloader->is_requested = false;
    scanner_need(reloader->scanner, reloader->options.path, LIST_CONFIG, round->afresh);
    wait_in(reloader, READING, PATIENCE);
}

/* A new reference. A config that cannot be read has that as its one problem. */
static struct listing *current_config(const struct reloader *reloader) {
    const char *path = reloader->options.path;
    const struct failure *failure = scanner_failure(reloader->scanner, path, LIST_CONFIG);
    struct listing *config = scanner_listing(reloader->scanner, path, LIST_CONFIG);
    if (config && !failure)
        return listing_ref(config);
    g_autoptr(GError) error = g_error_new_literal(SWELTER_ERROR, ERROR_PASSING,
                                                  failure ? failure->message : NOT_ANSWERING);
    return listing_of_error(path, LIST_CONFIG, error);
}

static void start_parsing(struct reloader *reloader) {
    const struct reloader_options *options = &reloader->options;
    reloader->round->source = (struct catalogue_source){
        .path = options->path,
        .config = current_config(reloader),
        .saved_text = g_strdup(store_config(options->store, options->path)),
        .previous = reloader->catalogue};
    start_work(reloader, PARSING, parse);
}

static void need(void *data, const char *path, enum listing_mode mode) {
    struct reloader *reloader = data;
    scanner_need(reloader->scanner, path, mode, reloader->round->afresh);
}

static void start_listing(struct reloader *reloader) {
    playlist_find_needs(reloader->round->catalogue->show, need, reloader);
    /* Schedules and clocks follow a change of time zone. */
    need(reloader, "/etc/localtime", LIST_FILE);
    scanner_prune(reloader->scanner);
    wait_in(reloader, LISTING, PATIENCE);
}

/* With a show on screen, a new one had better come whole; and a reply says that it has. */
static bool is_patient(const struct reloader *reloader) {
    const struct round *round = reloader->round;
    return reloader->catalogue &&
           (round->replies->len > 0 || round->catalogue->show != reloader->catalogue->show);
}

static void start_building(struct reloader *reloader, enum phase phase) {
    reloader->is_outdated = false;
    reloader->round->listings = scanner_snapshot(reloader->scanner);
    reloader->round->page_counts = documents_page_counts(reloader->documents);
    start_work(reloader, phase, build);
}

static char *first_storage_problem(const struct reloader *reloader) {
    g_autoptr(GPtrArray) problems = problems_create();
    reloader_add_problems(reloader, problems);
    const struct problem *first = NULL;
    for (guint i = 0; i < problems->len; i++) {
        const struct problem *problem = problems->pdata[i];
        if (!first || g_strcmp0(problem->file, first->file) < 0)
            first = problem;
    }
    return first ? problem_format(first) : NULL;
}

static bool has_read_latest(const struct reloader *reloader, const struct round *round) {
    const struct reloader_options *options = &reloader->options;
    g_autoptr(Listing) config = current_config(reloader);
    return (config == round->source.config || listing_equal(config, round->source.config)) &&
           g_strcmp0(round->source.saved_text, store_config(options->store, options->path)) == 0;
}

static void end_round(struct reloader *reloader) {
    struct round *round = g_steal_pointer(&reloader->round);
    struct catalogue *old = reloader->catalogue;
    reloader->phase = IDLE;
    reloader->is_outdated |= !has_read_latest(reloader, round);
    reloader->is_requested |= scanner_install_watches(reloader->scanner, reloader->options.watcher);
    reloader->catalogue = g_steal_pointer(&round->catalogue);
    reloader->catalogue->storage_problem = first_storage_problem(reloader);
    reloader->options.changed(reloader->options.data, reloader->catalogue, old);
    catalogue_destroy(old);
    round_destroy(round, reloader->catalogue->failure);
    /* A large folder's old playlist would otherwise stay resident. */
    malloc_trim(0);
}

static void end_work(void *data) {
    struct round *round = data;
    struct reloader *reloader = round->reloader;
    /* Without a thread, a late frame is better than a show that never changes. */
    if (!round->has_worked)
        work(round);
    if (!reloader) {
        round_destroy(round, "the daemon is stopping");
        return;
    }
    if (reloader->phase == PARSING) {
        start_listing(reloader);
    } else {
        documents_set(reloader->documents, round->catalogue->documents);
        if (reloader->phase == BUILDING && documents_are_counting(reloader->documents))
            wait_in(reloader, COUNTING, is_patient(reloader) ? PATIENCE : FIRST_COUNT_PATIENCE);
        else
            end_round(reloader);
    }
    wake(reloader);
}

static bool is_waiting(const struct reloader *reloader) {
    if (reloader->phase == READING)
        return scanner_is_waiting_for(reloader->scanner, reloader->options.path, LIST_CONFIG);
    if (reloader->phase == LISTING)
        return scanner_is_waiting(reloader->scanner, is_patient(reloader) ? DISK_HUNG : DISK_SLOW);
    return reloader->phase == COUNTING && documents_are_counting(reloader->documents);
}

static int on_timer(sd_event_source *source, uint64_t time, void *data) {
    struct reloader *reloader = data;
    if (reloader->phase == IDLE && (reloader->is_requested || reloader->is_outdated))
        start_reading(reloader);
    if (is_waiting(reloader) && clock_monotonic() < reloader->deadline)
        alarm_set(reloader->timer, reloader->deadline);
    else if (reloader->phase == READING)
        start_parsing(reloader);
    else if (reloader->phase == LISTING)
        start_building(reloader, BUILDING);
    else if (reloader->phase == COUNTING)
        start_building(reloader, BUILDING_AGAIN);
    return 0;
}

void reloader_request(struct reloader *reloader, struct reply *reply) {
    if (reply)
        g_ptr_array_add(reloader->replies, reply);
    reloader->is_requested = true;
    wake(reloader);
}

void reloader_rebuild(struct reloader *reloader) {
    reloader->is_outdated = true;
    wake(reloader);
}

bool reloader_is_listing(const struct reloader *reloader) {
    return scanner_is_waiting(reloader->scanner, DISK_HUNG) ||
           documents_are_counting(reloader->documents);
}

void reloader_add_problems(const struct reloader *reloader, GPtrArray *problems) {
    scanner_add_problems(reloader->scanner, problems);
    documents_add_problems(reloader->documents, problems);
}

struct documents *reloader_documents(const struct reloader *reloader) {
    return reloader->documents;
}

struct reloader *reloader_create(const struct reloader_options *options) {
    struct reloader *reloader = g_new(struct reloader, 1);
    struct scanner_listener listener = {wake, on_changed, reloader};
    *reloader =
        (struct reloader){.options = *options,
                          .scanner = scanner_create(options->loop, options->disk, &listener),
                          .documents = documents_create(options->loop, options->tasks, &listener),
                          .timer = alarm_create(options->loop, on_timer, reloader),
                          .replies = g_ptr_array_new()};
    reloader_request(reloader, NULL);
    return reloader;
}

void reloader_destroy(struct reloader *reloader) {
    if (!reloader)
        return;
    documents_destroy(reloader->documents);
    scanner_destroy(reloader->scanner);
    enum phase phase = reloader->phase;
    if (phase == PARSING || phase == BUILDING || phase == BUILDING_AGAIN) {
        reloader->round->reloader = NULL;
        tasks_drain(reloader->options.tasks);
    } else if (reloader->round) {
        round_destroy(reloader->round, "the daemon is stopping");
    }
    g_ptr_array_foreach(reloader->replies, answer, (void *)"the daemon is stopping");
    g_ptr_array_unref(reloader->replies);
    catalogue_destroy(reloader->catalogue);
    sd_event_source_disable_unref(reloader->timer);
    g_free(reloader);
}
