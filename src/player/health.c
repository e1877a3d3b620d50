#include "player/health.h"

#define QUICK_LOAD (250 * USEC_PER_MSEC)
/* A folder whose storage fails would otherwise be tried to its end before any other slide. */
#define FAILURES_TO_BLOCK 4
#define FOLDER_BLOCK (4 * USEC_PER_SEC)
/* More than can be tried one by one within seconds. */
#define MANY_FAILURES 20

struct record {
    struct file_summary files;
    struct failure failure;
    usec clip_length, load_time, broke_off_at;
};

struct block {
    uint64_t key;
    unsigned failures; /* in a row */
    usec until;
};

static void record_destroy(void *data) {
    struct record *record = data;
    failure_clear(&record->failure);
    g_free(record);
}

void health_init(struct health *health) {
    *health = (struct health){
        .records = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, record_destroy),
        .blocks = g_hash_table_new_full(g_int64_hash, g_int64_equal, NULL, g_free),
        .pages_lengths = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free),
    };
}

static void copy_record(void *name, void *data, void *records) {
    struct record *record = g_memdup2(data, sizeof *record);
    record->failure.message = g_strdup(record->failure.message);
    g_hash_table_insert(records, g_strdup(name), record);
}

static void copy_block(void *key, void *block, void *blocks) {
    g_hash_table_add(blocks, g_memdup2(block, sizeof(struct block)));
}

static void copy_length(void *name, void *length, void *lengths) {
    g_hash_table_insert(lengths, g_strdup(name), g_memdup2(length, sizeof(usec)));
}

void health_copy(struct health *copy, const struct health *health) {
    health_init(copy);
    g_hash_table_foreach(health->records, copy_record, copy->records);
    g_hash_table_foreach(health->blocks, copy_block, copy->blocks);
    g_hash_table_foreach(health->pages_lengths, copy_length, copy->pages_lengths);
}

void health_finish(struct health *health) {
    g_hash_table_unref(health->records);
    g_hash_table_unref(health->blocks);
    g_hash_table_unref(health->pages_lengths);
}

static gboolean is_outdated(void *name, void *data, void *playlist) {
    const struct record *record = data;
    const struct entry *entry = playlist_find(playlist, name);
    return !entry || !g_str_equal(entry->name, name) || entry->files.stamp != record->files.stamp;
}

static gboolean is_gone(void *name, void *length, void *playlist) {
    return !playlist_find(playlist, name);
}

void health_set_playlist(struct health *health, const struct playlist *playlist) {
    g_hash_table_foreach_remove(health->records, is_outdated, (void *)playlist);
    g_hash_table_foreach_remove(health->pages_lengths, is_gone, (void *)playlist);
}

static struct block *block_for(struct health *health, uint64_t key) {
    struct block *block = g_hash_table_lookup(health->blocks, &key);
    if (!block) {
        block = g_new(struct block, 1);
        *block = (struct block){.key = key, .until = INT64_MIN};
        g_hash_table_add(health->blocks, block);
    }
    return block;
}

void health_block_group(struct health *health, const struct entry *entry, usec until) {
    block_for(health, entry_group(entry))->until = until;
}

static struct record *record_for(struct health *health, const struct entry *entry) {
    struct record *record = g_hash_table_lookup(health->records, entry->name);
    if (!record) {
        record = g_new0(struct record, 1);
        record->files = entry->files;
        g_hash_table_insert(health->records, g_strdup(entry->name), record);
    }
    return record;
}

static gboolean shares_outage(void *name, void *data, void *storage) {
    const struct record *record = data;
    return failure_is_passing(&record->failure) && record->files.storage == *(uint64_t *)storage;
}

/* Its storage is back. If many slides had failed with it, they simply rejoin the loop. */
static void end_outage(struct health *health, uint64_t storage) {
    unsigned count = 0;
    GHashTableIter records;
    void *record = NULL;
    g_hash_table_iter_init(&records, health->records);
    while (g_hash_table_iter_next(&records, NULL, &record))
        count += shares_outage(NULL, record, &storage);
    if (count > MANY_FAILURES)
        g_hash_table_foreach_remove(health->records, shares_outage, &storage);
}

void health_note_loaded(struct health *health, const struct entry *entry, usec clip_length,
                        usec load_time) {
    const struct failure *failure = health_failure(health, entry);
    if (failure && failure_is_passing(failure))
        end_outage(health, entry->files.storage);
    uint64_t group = entry_group(entry);
    g_hash_table_remove(health->blocks, &group);
    g_hash_table_remove(health->records, entry->name);

    health->last_load_time = load_time > QUICK_LOAD ? load_time : 0;
    health->slowest_load = MAX(health->slowest_load, health->last_load_time);
    if (clip_length == 0 && health->last_load_time == 0)
        return;
    struct record *record = record_for(health, entry);
    record->clip_length = clip_length;
    record->load_time = health->last_load_time;
}

usec health_pages_length(const struct health *health, const struct entry *entry) {
    const usec *length = g_hash_table_lookup(health->pages_lengths, entry->name);
    return length ? *length : 0;
}

bool health_note_pages_length(struct health *health, const struct entry *entry, usec length) {
    bool is_new = health_pages_length(health, entry) != length;
    if (is_new)
        copy_length((void *)entry->name, &length, health->pages_lengths);
    return is_new;
}

bool health_note_failed(struct health *health, const struct entry *entry, enum error_kind kind,
                        const char *why, usec now) {
    struct record *record = record_for(health, entry);
    /* A clip that is damaged further on is still worth playing as far as it goes. */
    if (kind == ERROR_LASTING)
        record->broke_off_at = 0;
    if (kind != ERROR_LASTING && entry->folder && !record->failure.message) {
        struct block *block = block_for(health, entry_group(entry));
        if (++block->failures % FAILURES_TO_BLOCK == 0)
            block->until = now + FOLDER_BLOCK;
    }
    return failure_note(&record->failure, kind, why, now);
}

void health_note_broke_off(struct health *health, const struct entry *entry, usec time) {
    record_for(health, entry)->broke_off_at = time;
}

static void retry_now(void *name, void *data, void *unused) {
    struct record *record = data;
    failure_retry_now(&record->failure);
}

void health_retry_all(struct health *health) {
    g_hash_table_foreach(health->records, retry_now, NULL);
    g_hash_table_remove_all(health->blocks);
}

static void retry_if_table(void *name, void *record, void *playlist) {
    const struct entry *entry = playlist_find(playlist, name);
    for (size_t i = 0; entry && i < entry->spec->overlays.count; i++) {
        if (entry->spec->overlays.items[i].table)
            retry_now(name, record, NULL);
    }
}

void health_retry_tables(struct health *health, const struct playlist *playlist) {
    g_hash_table_foreach(health->records, retry_if_table, (void *)playlist);
}

const struct failure *health_failure(const struct health *health, const struct entry *entry) {
    const struct record *record = g_hash_table_lookup(health->records, entry->name);
    return record && record->failure.message ? &record->failure : NULL;
}

bool health_can_play(const struct health *health, const struct entry *entry, usec now) {
    if (entry->files.unlisted || health_failure(health, entry))
        return false;
    if (g_hash_table_size(health->blocks) == 0)
        return true;
    uint64_t group = entry_group(entry);
    const struct block *block = g_hash_table_lookup(health->blocks, &group);
    return !block || now >= block->until;
}

usec health_clip_length(const struct health *health, const struct entry *entry) {
    const struct record *record = g_hash_table_lookup(health->records, entry->name);
    return record ? record->clip_length : 0;
}

usec health_broke_off_at(const struct health *health, const struct entry *entry) {
    const struct record *record = g_hash_table_lookup(health->records, entry->name);
    return record ? record->broke_off_at : 0;
}

/* A slide that has never been loaded is taken to be like the last. */
usec health_load_time(const struct health *health, const struct entry *entry) {
    const struct record *record = g_hash_table_lookup(health->records, entry->name);
    return record && record->load_time ? record->load_time : health->last_load_time;
}

static int compare_places(const void *a, const void *b) {
    const struct entry *first = ((const struct failed_entry *)a)->entry;
    const struct entry *second = ((const struct failed_entry *)b)->entry;
    return (first > second) - (first < second);
}

GArray *health_list_failed(const struct health *health, const struct playlist *playlist) {
    GArray *failed = g_array_new(FALSE, FALSE, sizeof(struct failed_entry));
    GHashTableIter records;
    void *name = NULL, *value = NULL;
    g_hash_table_iter_init(&records, health->records);
    while (g_hash_table_iter_next(&records, &name, &value)) {
        const struct record *record = value;
        if (record->failure.message) {
            struct failed_entry item = {playlist_find(playlist, name), &record->failure};
            g_array_append_val(failed, item);
        }
    }
    g_array_sort(failed, compare_places);
    return failed;
}

/* A thousand bad files must not keep one that is likely to load waiting. */
static bool goes_before(const struct failure *a, const struct failure *b) {
    return failure_is_passing(a) != failure_is_passing(b) ? failure_is_passing(a)
                                                          : a->retry_at < b->retry_at;
}

const struct entry *health_take_retry(struct health *health, const struct playlist *playlist,
                                      usec now) {
    struct failure *first = NULL;
    const char *first_name = NULL;
    GHashTableIter records;
    void *name = NULL, *value = NULL;
    g_hash_table_iter_init(&records, health->records);
    while (g_hash_table_iter_next(&records, &name, &value)) {
        struct failure *failure = &((struct record *)value)->failure;
        if (failure_is_due(failure, now) && (!first || goes_before(failure, first))) {
            first = failure;
            first_name = name;
        }
    }
    if (!first)
        return NULL;
    first->retry_at = now + USEC_PER_SEC;
    return playlist_find(playlist, first_name);
}

usec health_next_retry(const struct health *health) {
    usec next = USEC_NEVER;
    GHashTableIter records;
    void *value = NULL;
    g_hash_table_iter_init(&records, health->records);
    while (g_hash_table_iter_next(&records, NULL, &value)) {
        const struct record *record = value;
        if (record->failure.message)
            next = MIN(next, record->failure.retry_at);
    }
    return next;
}

usec health_next_unblock(const struct health *health, usec now) {
    usec next = USEC_NEVER;
    GHashTableIter blocks;
    void *value = NULL;
    g_hash_table_iter_init(&blocks, health->blocks);
    while (g_hash_table_iter_next(&blocks, NULL, &value)) {
        const struct block *block = value;
        if (block->until > now)
            next = MIN(next, block->until);
    }
    return next;
}
