#include "daemon/config.h"

#include "base/alarm.h"
#include "base/log.h"
#include "daemon/file_facts.h"

#include <malloc.h>

/* For storage that answers, but slowly. The first picture waits less. */
#define TIMEOUT (5 * USEC_PER_SEC)
#define FIRST_COUNT_TIMEOUT USEC_PER_SEC

/* Each parse may name files that the next one reads. Past this, another round goes on. */
#define MAX_PARSES 70

#define STOPPING "the daemon is stopping"

enum phase { IDLE, READING, PARSING, LISTING, BUILDING, COUNTING, BUILDING_AGAIN };

struct round {
    struct config *config; /* NULL once that has gone */
    bool afresh;
    GPtrArray *replies;
    struct config_source source;
    struct config_snapshot *snapshot;
    int parses;
    struct known_files known;
    task_step *work;
    bool has_worked;
};

struct config {
    struct config_options options;
    struct scanner *scanner;
    struct documents *documents;
    struct fact_finder *fact_finder;
    struct sources *sources;
    struct config_snapshot *snapshot;
    GHashTable *reported; /* the lines of its problems */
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

static void clear_source(struct config_source *source) {
    listing_unref(source->config);
    g_free(source->saved_text);
    g_clear_pointer(&source->saved_parts, g_hash_table_unref);
}

static void round_destroy(struct round *round, const char *failure) {
    g_ptr_array_foreach(round->replies, answer, (void *)failure);
    g_ptr_array_unref(round->replies);
    clear_source(&round->source);
    config_snapshot_destroy(round->snapshot);
    g_free(round);
}

static void wait_in(struct config *config, enum phase phase, usec timeout) {
    config->phase = phase;
    config->deadline = clock_monotonic() + timeout;
}

/* Always by way of the loop, so that no phase begins inside another's call. */
static void wake(void *data) {
    alarm_set(((struct config *)data)->timer, 0);
}

static void on_changed(void *data) {
    config_rebuild(data);
}

static void parse(void *data) {
    struct round *round = data;
    config_snapshot_destroy(round->snapshot);
    round->snapshot = config_snapshot_parse(&round->source);
    g_clear_pointer(&round->source.listings, g_hash_table_unref);
}

static void build(void *data) {
    struct round *round = data;
    config_snapshot_build(round->snapshot, &round->known);
    g_clear_pointer(&round->known.listings, g_hash_table_unref);
    g_clear_pointer(&round->known.page_counts, g_hash_table_unref);
    g_clear_pointer(&round->known.facts, g_hash_table_unref);
}

static void work(void *data) {
    struct round *round = data;
    round->work(round);
    round->has_worked = true;
}

static void end_work(void *data);

static void start_work(struct config *config, enum phase phase, task_step *step) {
    config->phase = phase;
    config->round->work = step;
    config->round->has_worked = false;
    tasks_start(config->options.tasks, work, end_work, config->round);
}

static void start_reading(struct config *config) {
    struct round *round = g_new(struct round, 1);
    *round = (struct round){
        .config = config, .afresh = config->is_requested, .replies = config->replies};
    log_debug("checking %s and its files for changes", config->options.path);
    config->round = round;
    config->replies = g_ptr_array_new();
    config->is_requested = false;
    scanner_need(config->scanner, config->options.path, LIST_CONFIG, round->afresh);
    wait_in(config, READING, TIMEOUT);
}

/* A new reference. A config that cannot be read has that as its one problem. */
static struct listing *current_listing(const struct config *config) {
    const char *path = config->options.path;
    const struct failure *failure = scanner_failure(config->scanner, path, LIST_CONFIG);
    struct listing *listing = scanner_listing(config->scanner, path, LIST_CONFIG);
    if (listing && !failure)
        return listing_ref(listing);
    g_autoptr(GError) error = g_error_new_literal(SWELTER_ERROR, ERROR_PASSING,
                                                  failure ? failure->message : NOT_ANSWERING);
    return listing_of_error(path, LIST_CONFIG, error);
}

static void start_parsing(struct config *config) {
    const struct config_options *options = &config->options;
    clear_source(&config->round->source);
    config->round->afresh &= config->round->parses++ == 0;
    config->round->source =
        (struct config_source){.path = options->path,
                               .config = current_listing(config),
                               .listings = scanner_snapshot(config->scanner),
                               .saved_text = g_strdup(store_config(options->store, options->path)),
                               .saved_parts = g_hash_table_ref(store_config_parts(options->store)),
                               .previous = config->snapshot};
    start_work(config, PARSING, parse);
}

static void need(void *data, const char *path, enum listing_mode mode) {
    struct config *config = data;
    scanner_need(config->scanner, path, mode, config->round->afresh);
}

static void start_listing(struct config *config) {
    const struct config_snapshot *snapshot = config->round->snapshot;
    need(config, config->options.path, LIST_CONFIG);
    for (guint i = 0; i < snapshot->asked_parts->len; i++) {
        const struct asked_part *part = &g_array_index(snapshot->asked_parts, struct asked_part, i);
        if (part->mode == LIST_TEXT)
            need(config, part->path, LIST_TEXT);
    }
    sources_find_needs(config->sources, snapshot->show, need, config);
    playlist_find_needs(snapshot->show, need, config);
    /* Schedules and clocks follow a change of time zone. */
    need(config, TIME_ZONE_PATH, LIST_FILE);
    scanner_prune(config->scanner);
    wait_in(config, LISTING, TIMEOUT);
}

/* With a show on screen, a new one had better come whole; and a reply says that it has. */
static bool waits_for_all(const struct config *config) {
    const struct round *round = config->round;
    return config->snapshot &&
           (round->replies->len > 0 || round->snapshot->show != config->snapshot->show);
}

static void start_building(struct config *config, enum phase phase) {
    sources_set(config->sources, config->round->snapshot->show, config->scanner);
    config->is_outdated = false;
    config->round->known = (struct known_files){scanner_snapshot(config->scanner),
                                                documents_page_counts(config->documents),
                                                fact_finder_known(config->fact_finder)};
    start_work(config, phase, build);
}

static char *first_storage_problem(const struct config *config) {
    g_autoptr(GPtrArray) problems = problems_create();
    config_add_storage_problems(config, problems);
    const struct problem *first = NULL;
    for (guint i = 0; i < problems->len; i++) {
        const struct problem *problem = problems->pdata[i];
        if (!first || g_strcmp0(problem->file, first->file) < 0)
            first = problem;
    }
    return first ? problem_format(first) : NULL;
}

static bool has_read_latest(const struct config *config, const struct round *round) {
    const struct config_options *options = &config->options;
    g_autoptr(Listing) listing = current_listing(config);
    return (listing == round->source.config || listing_equal(listing, round->source.config)) &&
           !config_snapshot_has_old_parts(round->snapshot, config->scanner) &&
           g_strcmp0(round->source.saved_text, store_config(options->store, options->path)) == 0;
}

static void report(const struct config *config, const struct problem *problem, const char *line) {
    log_write(problem->severity == SEVERITY_ERROR ? LOG_ERR : LOG_WARNING, "%s", line);
    if (problem->severity == SEVERITY_ERROR)
        control_broadcast(
            config->options.control, "problem",
            json_pack("{s:o, s:o}", "file", json_text(problem->file), "error", json_text(line)));
}

/* Remote folders are read every few seconds, so each problem is told once while it lasts. */
static void report_new_problems(struct config *config) {
    g_autoptr(GPtrArray) problems = problems_create();
    problems_extend(problems, config->snapshot->problems);
    config_add_storage_problems(config, problems);
    config_snapshot_add_playlist_problems(config->snapshot, problems);
    g_autoptr(GHashTable) before = config->reported;
    config->reported = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (guint i = 0; i < problems->len; i++) {
        g_autofree char *line = problem_format(problems->pdata[i]);
        if (g_hash_table_add(config->reported, g_strdup(line)) &&
            !(before && g_hash_table_contains(before, line)))
            report(config, problems->pdata[i], line);
    }
}

static void install(struct config *config, struct config_snapshot *snapshot) {
    const struct config_options *options = &config->options;
    struct config_snapshot *old = config->snapshot;
    bool has_new_show = !old || old->show != snapshot->show;
    config->snapshot = snapshot;
    snapshot->datasets = g_hash_table_ref(sources_datasets(config->sources));
    snapshot->storage_problem = first_storage_problem(config);
    report_new_problems(config);
    if (!snapshot->failure) {
        if (has_new_show || old->failure)
            log_info("loaded %s", options->path);
        if (snapshot->show->text)
            store_set_config(options->store, options->path, snapshot->show->text,
                             snapshot->show->parts);
    } else if (snapshot->has_show &&
               (has_new_show || g_strcmp0(old->failure, snapshot->failure) != 0)) {
        log_warning("playing the last config that loaded");
    }
    options->changed(options->data, has_new_show);
    config_snapshot_destroy(old);
}

static void end_round(struct config *config) {
    struct round *round = g_steal_pointer(&config->round);
    config->phase = IDLE;
    config->is_outdated |= !has_read_latest(config, round);
    config->is_requested |= scanner_install_watches(config->scanner, config->options.watcher);
    install(config, g_steal_pointer(&round->snapshot));
    round_destroy(round, config->snapshot->failure);
    /* A large folder's old playlist would otherwise stay resident. */
    malloc_trim(0);
}

static bool is_counting(const struct config *config) {
    return documents_are_counting(config->documents) || sources_are_reading(config->sources) ||
           fact_finder_is_awaited(config->fact_finder);
}

static void end_work(void *data) {
    struct round *round = data;
    struct config *config = round->config;
    /* Without a thread, a late frame is better than a show that never changes. */
    if (!round->has_worked)
        work(round);
    if (!config) {
        round_destroy(round, STOPPING);
        return;
    }
    if (config->phase == PARSING) {
        start_listing(config);
    } else {
        documents_set(config->documents, round->snapshot->documents);
        fact_finder_set(config->fact_finder, round->snapshot->wanted_facts);
        if (config->phase == BUILDING && is_counting(config))
            wait_in(config, COUNTING, waits_for_all(config) ? TIMEOUT : FIRST_COUNT_TIMEOUT);
        else
            end_round(config);
    }
    wake(config);
}

static bool is_waiting_for_include(const struct config *config) {
    const GArray *parts = config->round->snapshot->asked_parts;
    for (guint i = 0; i < parts->len; i++) {
        if (scanner_is_waiting_for(config->scanner, g_array_index(parts, struct asked_part, i).path,
                                   LIST_TEXT))
            return true;
    }
    return false;
}

static bool must_parse_again(const struct config *config) {
    return config->phase == LISTING && config->round->parses < MAX_PARSES &&
           config_snapshot_has_old_parts(config->round->snapshot, config->scanner);
}

static bool is_waiting(const struct config *config) {
    if (config->phase == READING)
        return scanner_is_waiting_for(config->scanner, config->options.path, LIST_CONFIG);
    if (config->phase == LISTING)
        return scanner_is_waiting(config->scanner, waits_for_all(config) ? DISK_HUNG : DISK_SLOW) ||
               is_waiting_for_include(config);
    return config->phase == COUNTING && is_counting(config);
}

static int on_timer(sd_event_source *source, uint64_t time, void *data) {
    struct config *config = data;
    if (config->phase == IDLE && (config->is_requested || config->is_outdated))
        start_reading(config);
    if (is_waiting(config) && clock_monotonic() < config->deadline)
        alarm_set(config->timer, config->deadline);
    else if (config->phase == READING || must_parse_again(config))
        start_parsing(config);
    else if (config->phase == LISTING)
        start_building(config, BUILDING);
    else if (config->phase == COUNTING)
        start_building(config, BUILDING_AGAIN);
    return 0;
}

const struct config_snapshot *config_current(const struct config *config) {
    return config->snapshot;
}

void config_rescan(struct config *config) {
    config->is_requested = true;
    wake(config);
}

void config_reload(struct config *config, struct reply *reply) {
    documents_retry(config->documents);
    sources_retry(config->sources);
    if (reply)
        g_ptr_array_add(config->replies, reply);
    config_rescan(config);
}

void config_rebuild(struct config *config) {
    config->is_outdated = true;
    wake(config);
}

void config_follow_clock(struct config *config) {
    sources_follow_clock(config->sources);
}

const struct sources *config_sources(const struct config *config) {
    return config->sources;
}

bool config_is_listing(const struct config *config) {
    return scanner_is_waiting(config->scanner, DISK_HUNG) ||
           documents_are_counting(config->documents);
}

void config_add_storage_problems(const struct config *config, GPtrArray *problems) {
    scanner_add_problems(config->scanner, problems);
    documents_add_problems(config->documents, problems);
    sources_add_problems(config->sources, problems);
}

void config_find_file_variables(struct config *config, variables_handler *done, void *data) {
    if (config->snapshot->knows_every_file)
        documents_find_variables(config->documents, done, data);
    else
        done(data, NULL);
}

struct config *config_create(const struct config_options *options) {
    struct config *config = g_new(struct config, 1);
    struct scanner_listener listener = {.progressed = wake, .changed = on_changed, .data = config};
    *config = (struct config){
        .options = *options,
        .scanner = scanner_create(options->loop, options->disk, &listener),
        .documents = documents_create(options->loop, options->tasks, &listener),
        .fact_finder = fact_finder_create(options->loop, options->tasks, &listener),
        .sources = sources_create(options->loop, options->tasks, options->cache, &listener),
        .timer = alarm_create(options->loop, on_timer, config),
        .replies = g_ptr_array_new()};
    config_rescan(config);
    return config;
}

void config_destroy(struct config *config) {
    if (!config)
        return;
    documents_destroy(config->documents);
    fact_finder_destroy(config->fact_finder);
    sources_destroy(config->sources);
    scanner_destroy(config->scanner);
    enum phase phase = config->phase;
    if (phase == PARSING || phase == BUILDING || phase == BUILDING_AGAIN) {
        config->round->config = NULL;
        tasks_drain(config->options.tasks);
    } else if (config->round) {
        round_destroy(config->round, STOPPING);
    }
    g_ptr_array_foreach(config->replies, answer, (void *)STOPPING);
    g_ptr_array_unref(config->replies);
    config_snapshot_destroy(config->snapshot);
    g_clear_pointer(&config->reported, g_hash_table_unref);
    sd_event_source_disable_unref(config->timer);
    g_free(config);
}
