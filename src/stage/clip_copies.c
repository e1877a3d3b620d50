#include "stage/clip_copies.h"

#include "base/log.h"
#include "base/random.h"
#include "stage/tasks.h"

/* A lasting failure counts as two. After so many, the original plays. */
#define MAX_STRIKES 3
#define PAUSE_AFTER_GIVING_UP (600 * USEC_PER_SEC)
/* Another try would wear the disk, and probably end the same way. */
#define PAUSE_AFTER_WRITING_IN_VAIN (86400 * USEC_PER_SEC)
/* So that a copy that keeps vanishing is not made without a break. */
#define PAUSE_AFTER_MAKING (2 * USEC_PER_SEC)

enum state { LIGHT, LACKING, UNCHECKED, READY };

struct use {
    const void *user;
    uint64_t slide;
};

/* One file at one size. It lives as long as it has a use. */
struct record {
    uint64_t id;
    GArray *uses;
    struct load_key key; /* of the latest load */
    char *name;          /* in the cache */
    usec length;
    enum state state;
    bool is_awaited; /* a slide stands still for the lack of it */
    bool is_damaged; /* the cache has a file of that name, which must not play */
    unsigned serial; /* changes when loads will find something new */
    unsigned strikes;
    usec rests_until;
    struct failure failure;
    struct copy_job *job;
    double share;
};

struct clip_copies {
    struct copies_options options;
    GPtrArray *records;
    GHashTable *by_id;
    unsigned serials;
    struct copy_job *running;
    struct record *working; /* NULL if `running` is no longer wanted */
};

static void record_destroy(void *data) {
    struct record *record = data;
    copy_job_destroy(record->job);
    g_array_unref(record->uses);
    load_key_finish(&record->key);
    failure_clear(&record->failure);
    g_free(record->name);
    g_free(record);
}

struct clip_copies *clip_copies_create(const struct copies_options *options) {
    struct clip_copies *copies = g_new(struct clip_copies, 1);
    *copies = (struct clip_copies){.options = *options,
                                   .records = g_ptr_array_new_with_free_func(record_destroy),
                                   .by_id = g_hash_table_new(g_int64_hash, g_int64_equal)};
    return copies;
}

void clip_copies_destroy(struct clip_copies *copies) {
    g_hash_table_unref(copies->by_id);
    g_ptr_array_unref(copies->records);
    g_free(copies);
}

static uint64_t file_id(const struct entry *entry) {
    return random_mix(g_str_hash(entry->path), entry->spec->lighter_copy);
}

static uint64_t slide_id(const struct entry *entry) {
    return random_mix(file_id(entry), g_str_hash(entry->name));
}

static uint64_t id_of(const struct load_key *key) {
    static const struct placeholder_values none;
    struct picture_request request = load_key_picture(key, &none);
    return random_mix(file_id(key->entry), clip_copy_shape(&request));
}

static struct record *find(const struct clip_copies *copies, const struct load_key *key) {
    if (copies->records->len == 0)
        return NULL;
    return g_hash_table_lookup(copies->by_id, &(uint64_t){id_of(key)});
}

static bool has_given_up(const struct record *record) {
    return record->strikes >= MAX_STRIKES;
}

static bool has_copy(const struct record *record) {
    return record->state == UNCHECKED || record->state == READY;
}

static void stop_job(struct clip_copies *copies, struct record *record) {
    struct copy_job *job = g_steal_pointer(&record->job);
    record->share = 0;
    if (copies->working != record) {
        copy_job_destroy(job);
        return;
    }
    copies->working = NULL;
    copy_job_cancel(job);
}

/* Ends each use that `has_ended`, and then the records that are left with none. */
static void end_uses(struct clip_copies *copies, const struct record *but,
                     bool (*has_ended)(const struct use *use, void *data), void *data) {
    for (guint k = copies->records->len; k > 0; k--) {
        struct record *record = copies->records->pdata[k - 1];
        for (guint i = record->uses->len; record != but && i > 0; i--) {
            if (has_ended(&g_array_index(record->uses, struct use, i - 1), data))
                g_array_remove_index_fast(record->uses, i - 1);
        }
        if (record->uses->len > 0)
            continue;
        stop_job(copies, record);
        g_hash_table_remove(copies->by_id, &record->id);
        g_ptr_array_remove_index(copies->records, k - 1);
    }
}

static bool is_not_among(const struct use *use, void *slides) {
    return !g_hash_table_contains(slides, &use->slide);
}

static bool is_of_user(const struct use *use, void *other) {
    return use->user == ((const struct use *)other)->user;
}

static bool is_same_use(const struct use *use, void *other) {
    return is_of_user(use, other) && use->slide == ((const struct use *)other)->slide;
}

void clip_copies_set_files(struct clip_copies *copies, const struct show_files *files) {
    if (copies->records->len == 0)
        return;
    g_autoptr(GHashTable) slides = g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, NULL);
    for (guint i = 0; i < files->playlists->len; i++) {
        const struct playlist *playlist = files->playlists->pdata[i];
        for (size_t k = 0; k < playlist->count; k++) {
            const struct entry *entry = &playlist->entries[k];
            uint64_t slide = entry->path ? slide_id(entry) : 0;
            g_hash_table_add(slides, g_memdup2(&slide, sizeof slide));
        }
    }
    end_uses(copies, NULL, is_not_among, slides);
}

void clip_copies_forget_user(struct clip_copies *copies, const void *user) {
    end_uses(copies, NULL, is_of_user, &(struct use){.user = user});
}

static void forget_failures(struct record *record) {
    failure_clear(&record->failure);
    record->strikes = 0;
    record->rests_until = 0;
}

void clip_copies_retry(struct clip_copies *copies) {
    for (guint k = 0; k < copies->records->len; k++) {
        struct record *record = copies->records->pdata[k];
        record->rests_until = 0;
        if (record->state == READY)
            record->state = UNCHECKED;
    }
}

static enum copy_wish wish_for_copy(const struct record *record) {
    return record->is_damaged ? COPY_AFRESH : COPY_ALWAYS;
}

void clip_copies_look(const struct clip_copies *copies, struct load_key *key) {
    enum lighter_copy setting = key->entry->spec->lighter_copy;
    if (!key->entry->path || setting == LIGHTER_NEVER)
        return;
    struct prepared *prepared = &key->prepared;
    const struct record *record = find(copies, key);
    prepared->cache = copies->options.cache;
    prepared->copy = setting == LIGHTER_ALWAYS ? COPY_ALWAYS : COPY_IF_HEAVY;
    if (!record)
        return;
    prepared->copy_serial = record->serial;
    prepared->serial += record->serial;
    /* A verdict stands for as long as the file does, so that it cannot go back and forth. */
    if (record->key.files.stamp == key->files.stamp)
        prepared->copy =
            record->state == LIGHT || has_given_up(record) ? COPY_NEVER : wish_for_copy(record);
}

static struct record *add(struct clip_copies *copies, const struct load_key *key) {
    struct record *record = g_new(struct record, 1);
    *record =
        (struct record){.id = id_of(key), .uses = g_array_new(FALSE, FALSE, sizeof(struct use))};
    g_hash_table_insert(copies->by_id, &record->id, record);
    g_ptr_array_add(copies->records, record);
    return record;
}

static void add_use(struct record *record, struct use use) {
    for (guint i = 0; i < record->uses->len; i++) {
        if (is_same_use(&g_array_index(record->uses, struct use, i), &use))
            return;
    }
    g_array_append_val(record->uses, use);
}

static void take_verdict(struct clip_copies *copies, struct record *record,
                         const struct loaded_slide *loaded) {
    bool is_other_file = g_strcmp0(record->name, loaded->copy_name) != 0;
    bool is_news = is_other_file || record->key.files.stamp != loaded->key.files.stamp;
    enum state state = loaded->copy_use == COPY_NEEDLESS  ? LIGHT
                       : loaded->copy_use == COPY_LACKING ? LACKING
                       : is_news || !has_copy(record)     ? UNCHECKED
                                                          : record->state;
    /* A slide's stamp also changes with its overlays, for which a copy is not begun again. */
    if (is_other_file || state != record->state)
        stop_job(copies, record);
    if (is_news) {
        forget_failures(record);
        record->is_damaged = false;
    }
    record->state = state;
    record->is_awaited |= state == LACKING;
    record->length = loaded->clip_length;
    g_free(record->name);
    record->name = g_strdup(loaded->copy_name);
    load_key_finish(&record->key);
    record->key = load_key_copy(&loaded->key);
}

void clip_copies_note_load(struct clip_copies *copies, const void *user,
                           const struct loaded_slide *loaded) {
    const struct load_key *key = &loaded->key;
    if (!key->entry->path)
        return;
    struct use use = {user, slide_id(key->entry)};
    struct record *record = find(copies, key);
    bool has_verdict = loaded->copy_use != COPY_UNWANTED;
    if (record && !has_verdict && record->key.files.stamp != key->files.stamp)
        record = NULL;
    if (!record && has_verdict)
        record = add(copies, key);
    if (record)
        add_use(record, use);
    end_uses(copies, record, is_same_use, &use);
    if (!has_verdict || (record->name && record->serial != key->prepared.copy_serial))
        return;
    take_verdict(copies, record, loaded);
    copies->options.changed(copies->options.data, false);
}

void clip_copies_doubt(struct clip_copies *copies, const struct load_key *key) {
    struct record *record = find(copies, key);
    if (!record || record->state != READY)
        return;
    record->state = UNCHECKED;
    copies->options.changed(copies->options.data, false);
}

/* Checks are quick, and go first. Then what has been begun, since that holds a decoder. */
static bool goes_before(const struct record *a, const struct record *b) {
    if (a->state != b->state)
        return a->state == UNCHECKED;
    return !a->job != !b->job ? a->job != NULL : a->length < b->length;
}

/* The one that is first when it is next time for any. */
static struct record *choose(const struct clip_copies *copies, usec now) {
    struct record *best = NULL;
    for (guint k = 0; k < copies->records->len; k++) {
        struct record *record = copies->records->pdata[k];
        if (record->state != LACKING && record->state != UNCHECKED)
            continue;
        usec wait = best ? MAX(now, record->rests_until) - MAX(now, best->rests_until) : -1;
        if (wait < 0 || (wait == 0 && goes_before(record, best)))
            best = record;
    }
    return best;
}

usec clip_copies_next_step(const struct clip_copies *copies, usec now) {
    const struct record *record = choose(copies, now);
    return record ? MAX(now, record->rests_until) : USEC_NEVER;
}

struct copy_job *clip_copies_begin_step(struct clip_copies *copies, usec now) {
    struct record *record = choose(copies, now);
    if (!record || record->rests_until > now)
        return NULL;
    copies->working = record;
    if (!record->job) {
        record->key.prepared.copy = wish_for_copy(record);
        record->job = copy_job_create(&record->key);
    }
    copies->running = record->job;
    copies->running->has_run = false;
    g_strfreev(copies->running->kept);
    copies->running->kept = clip_copies_list_names(copies);
    return copies->running;
}

static struct stage_problem problem_of(const struct record *record) {
    return prepare_job_problem(record->key.entry->path, &record->failure);
}

static bool take_failure(struct clip_copies *copies, struct record *record,
                         const struct copy_job *job, usec now) {
    enum error_kind kind = error_kind_of(job->error);
    bool had_given_up = has_given_up(record);
    /* A copy that cannot be checked goes on playing. */
    if (record->state == LACKING)
        record->strikes += kind != ERROR_LASTING ? 1 : job->is_final ? MAX_STRIKES : 2;
    g_autofree char *message = g_strdup_printf(
        "no lighter copy could be %s: %s. %s", record->state == LACKING ? "made" : "checked",
        job->error->message,
        has_given_up(record) ? "It plays as it is, and may stutter" : "That will be tried again");
    if (failure_note(&record->failure, kind, message, now)) {
        struct stage_problem problem = problem_of(record);
        copies->options.problem(copies->options.data, &problem);
    }
    usec pause = job->size > 0 ? PAUSE_AFTER_WRITING_IN_VAIN : PAUSE_AFTER_GIVING_UP;
    record->rests_until = MAX(record->failure.retry_at, has_given_up(record) ? now + pause : 0);
    return has_given_up(record) != had_given_up;
}

static bool take_result(struct record *record, const struct copy_job *job, usec now) {
    bool had_copy = has_copy(record);
    if (job->step == COPY_BAD) {
        record->state = LACKING;
        record->is_damaged = true;
        return had_copy;
    }
    forget_failures(record);
    record->is_damaged = false;
    record->state = job->key.files.stamp == record->key.files.stamp ? READY : UNCHECKED;
    bool has_news = !had_copy || record->is_awaited;
    record->is_awaited = false;
    if (has_news)
        record->rests_until = now + PAUSE_AFTER_MAKING;
    return has_news;
}

static void log_progress(struct copy_job *job) {
    const char *path = job->key.entry->path;
    if (job->error || job->size == 0)
        return;
    if (!job->is_in_log)
        log_info("%s: making a lighter copy; `swelterctl status` shows the progress", path);
    job->is_in_log = true;
    if (job->step == COPY_WRITTEN)
        log_info("%s: its lighter copy is ready (%.1f MB)", path, (double)job->size / 1e6);
}

bool clip_copies_end_step(struct clip_copies *copies, usec now) {
    struct copy_job *job = g_steal_pointer(&copies->running);
    struct record *record = g_steal_pointer(&copies->working);
    if (!record) {
        copy_job_destroy(job);
        return false;
    }
    if (!job->has_run && !job->error)
        g_set_error(&job->error, SWELTER_ERROR, ERROR_PASSING, NO_THREAD);
    record->share = job->share;
    log_progress(job);
    if (!job->error && job->step == COPY_GOING_ON) {
        /* The check has found no copy, and so is making one. */
        if (job->size > 0)
            record->state = LACKING;
        return false;
    }
    bool has_news =
        job->error ? take_failure(copies, record, job, now) : take_result(record, job, now);
    stop_job(copies, record);
    if (has_news)
        record->serial = ++copies->serials;
    return has_news;
}

char **clip_copies_list_names(const struct clip_copies *copies) {
    g_autoptr(GStrvBuilder) names = g_strv_builder_new();
    for (guint k = 0; k < copies->records->len; k++) {
        const struct record *record = copies->records->pdata[k];
        if (has_copy(record))
            g_strv_builder_add(names, record->name);
    }
    return g_strv_builder_end(names);
}

struct prepare_progress clip_copies_progress(const struct clip_copies *copies) {
    struct prepare_progress progress = {0};
    for (guint k = 0; k < copies->records->len; k++) {
        const struct record *record = copies->records->pdata[k];
        progress.total += record->state != LIGHT;
        progress.ready += has_copy(record);
        progress.failed += has_given_up(record);
        if (record->state == LACKING && record->job) {
            progress.file = record->key.entry->path;
            progress.share = record->share;
        }
    }
    return progress;
}

void clip_copies_list_problems(const struct clip_copies *copies, GArray *problems) {
    for (guint k = 0; k < copies->records->len; k++) {
        const struct record *record = copies->records->pdata[k];
        struct stage_problem problem = problem_of(record);
        if (record->failure.message)
            g_array_append_val(problems, problem);
    }
}
