#include "disk/scanner.h"

#include "base/alarm.h"

#define TIMEOUT (1500 * USEC_PER_MSEC)

struct item {
    struct scanner *scanner;
    char *path;
    enum listing_mode mode;
    bool needed;
    struct listing *listing;
    GVariant *watches;
    struct failure failure; /* also times the next look at an incomplete listing */
    bool unreachable;       /* the failure is of the path itself, not of something inside it */

    struct disk_call *call;
    enum disk_delay delay;
    bool again; /* it may have changed since `call` began */
    /* While `call` hangs on something inside a folder, this one lists the rest. */
    struct disk_call *side_call;
};

struct scanner {
    struct disk *disk;
    struct scanner_listener listener;
    GHashTable *items; /* by key_of */
    unsigned calls_by_delay[DISK_HUNG + 1];
    sd_event_source *timer;
    usec retry_at;
};

static char *key_of(const char *path, enum listing_mode mode) {
    return g_strdup_printf("%u%s", mode, path);
}

static bool is_text(const struct item *item) {
    return item->mode == LIST_CONFIG || item->mode == LIST_TEXT;
}

static struct disk_call *ask(struct item *item, const struct disk_listener *listener) {
    return disk_call(item->scanner->disk, DISK_LIST,
                     g_variant_new(DISK_LIST_ARGUMENTS, item->path, item->mode), listener, item);
}

static void end_call(struct item *item) {
    item->scanner->calls_by_delay[item->delay]--;
    item->call = NULL;
    g_clear_pointer(&item->side_call, disk_cancel);
}

static void item_destroy(void *data) {
    struct item *item = data;
    if (item->call) {
        disk_cancel(item->call);
        end_call(item);
    }
    listing_unref(item->listing);
    g_clear_pointer(&item->watches, g_variant_unref);
    failure_clear(&item->failure);
    g_free(item->path);
    g_free(item);
}

static void retry_by(struct scanner *scanner, usec at) {
    scanner->retry_at = MIN(scanner->retry_at, at);
    alarm_set(scanner->timer, scanner->retry_at);
}

/* This and take_result return whether anything is new. */
static bool note_failure(struct item *item, enum error_kind kind, const char *message) {
    bool is_new = failure_note(&item->failure, kind, message, clock_monotonic());
    item->unreachable = true;
    retry_by(item->scanner, item->failure.retry_at);
    return is_new;
}

static bool take_result(struct item *item, GVariant *result) {
    g_autoptr(GVariant) packed = g_variant_get_child_value(result, 0);
    g_autoptr(GVariant) watches = g_variant_get_child_value(result, 1);
    g_autoptr(Listing) listing = listing_unpack(packed);
    if (item->listing && listing->incomplete)
        listing_fill_gaps(listing, item->listing);
    bool is_new = item->unreachable || !item->listing || !listing_equal(item->listing, listing) ||
                  !g_variant_equal(item->watches, watches);
    if (listing->incomplete)
        note_failure(item, ERROR_PASSING, "incomplete");
    else
        failure_clear(&item->failure);
    item->unreachable = false;
    if (!is_new)
        return false;
    listing_unref(item->listing);
    item->listing = g_steal_pointer(&listing);
    g_clear_pointer(&item->watches, g_variant_unref);
    /* A copy, or the whole reply would stay in memory for its sake. */
    g_autoptr(GBytes) bytes = g_bytes_new(g_variant_get_data(watches), g_variant_get_size(watches));
    item->watches = g_variant_ref_sink(
        g_variant_new_from_bytes(G_VARIANT_TYPE(DISK_WATCHES_TYPE), bytes, FALSE));
    return true;
}

static void tell(const struct scanner *scanner, bool is_new) {
    if (is_new)
        scanner->listener.changed(scanner->listener.data);
    scanner->listener.progressed(scanner->listener.data);
}

static void on_side_delayed(void *data, enum disk_delay delay) {
    struct item *item = data;
    if (delay == DISK_HUNG)
        g_clear_pointer(&item->side_call, disk_cancel);
}

static void on_side_done(void *data, GVariant *result, const GError *error) {
    struct item *item = data;
    item->side_call = NULL;
    tell(item->scanner, result && take_result(item, result));
}

static void list_the_rest(struct item *item) {
    static const struct disk_listener listener = {
        .timeout = TIMEOUT, .delayed = on_side_delayed, .done = on_side_done};
    if (!item->side_call && item->mode != LIST_FILE && !is_text(item))
        item->side_call = ask(item, &listener);
}

static void on_delayed(void *data, enum disk_delay delay) {
    struct item *item = data;
    struct scanner *scanner = item->scanner;
    scanner->calls_by_delay[item->delay]--;
    scanner->calls_by_delay[delay]++;
    item->delay = delay;
    bool is_new = false;
    if (delay == DISK_HUNG) {
        /* What is known to hang inside a folder is not laid to the folder again. */
        if (!item->listing || !item->listing->incomplete)
            is_new = note_failure(item, ERROR_PASSING, NOT_ANSWERING);
        list_the_rest(item);
    }
    tell(scanner, is_new);
}

static void start(struct item *item);

static void on_done(void *data, GVariant *result, const GError *error) {
    struct item *item = data;
    end_call(item);
    bool is_new = result ? take_result(item, result)
                         : note_failure(item, error_kind_of(error), error->message);
    if (item->again)
        start(item);
    tell(item->scanner, is_new);
}

static void start(struct item *item) {
    static const struct disk_listener usual = {
        .timeout = TIMEOUT, .delayed = on_delayed, .done = on_done};
    static const struct disk_listener urgent = {
        .timeout = TIMEOUT, .delayed = on_delayed, .done = on_done, .is_urgent = true};
    item->again = false;
    item->delay = DISK_ON_TIME;
    item->scanner->calls_by_delay[DISK_ON_TIME]++;
    item->call = ask(item, is_text(item) ? &urgent : &usual);
}

void scanner_need(struct scanner *scanner, const char *path, enum listing_mode mode, bool afresh) {
    g_autofree char *key = key_of(path, mode);
    struct item *item = g_hash_table_lookup(scanner->items, key);
    if (!item) {
        item = g_new(struct item, 1);
        *item = (struct item){.scanner = scanner, .path = g_strdup(path), .mode = mode};
        g_hash_table_insert(scanner->items, g_steal_pointer(&key), item);
        afresh = true;
    }
    /* Many slides may name one file. */
    afresh = afresh && !item->needed;
    item->needed = true;
    if (!afresh)
        return;
    if (!item->call) {
        start(item);
        return;
    }
    item->again = true;
    if (item->delay == DISK_HUNG)
        list_the_rest(item);
}

static gboolean is_unneeded(void *key, void *data, void *unused) {
    struct item *item = data;
    bool needed = item->needed;
    item->needed = false;
    return !needed;
}

void scanner_prune(struct scanner *scanner) {
    g_hash_table_foreach_remove(scanner->items, is_unneeded, NULL);
}

bool scanner_is_waiting(const struct scanner *scanner, enum disk_delay delay) {
    return scanner->calls_by_delay[DISK_ON_TIME] > 0 ||
           (delay == DISK_HUNG && scanner->calls_by_delay[DISK_SLOW] > 0);
}

static const struct item *find(const struct scanner *scanner, const char *path,
                               enum listing_mode mode) {
    g_autofree char *key = key_of(path, mode);
    return g_hash_table_lookup(scanner->items, key);
}

bool scanner_is_waiting_for(const struct scanner *scanner, const char *path,
                            enum listing_mode mode) {
    const struct item *item = find(scanner, path, mode);
    return item && item->call && item->delay != DISK_HUNG;
}

struct listing *scanner_listing(const struct scanner *scanner, const char *path,
                                enum listing_mode mode) {
    const struct item *item = find(scanner, path, mode);
    return item ? item->listing : NULL;
}

static void retry_if_due(void *key, void *data, void *now) {
    struct item *item = data;
    if (!item->call && failure_is_due(&item->failure, *(usec *)now))
        start(item);
    retry_by(item->scanner, failure_next_retry(&item->failure, *(usec *)now));
}

static int on_timer(sd_event_source *source, uint64_t time, void *data) {
    struct scanner *scanner = data;
    usec now = clock_monotonic();
    scanner->retry_at = USEC_NEVER;
    g_hash_table_foreach(scanner->items, retry_if_due, &now);
    return 0;
}

static void unref_listing(void *listing) {
    listing_unref(listing);
}

static void add_listing(void *key, void *data, void *snapshot) {
    const struct item *item = data;
    if (item->listing)
        g_hash_table_insert(snapshot, g_strdup(key), listing_ref(item->listing));
}

GHashTable *scanner_snapshot(const struct scanner *scanner) {
    GHashTable *snapshot = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, unref_listing);
    g_hash_table_foreach(scanner->items, add_listing, snapshot);
    return snapshot;
}

struct listing *snapshot_find(GHashTable *snapshot, const char *path, enum listing_mode mode) {
    g_autofree char *key = key_of(path, mode);
    return g_hash_table_lookup(snapshot, key);
}

const struct failure *scanner_failure(const struct scanner *scanner, const char *path,
                                      enum listing_mode mode) {
    const struct item *item = find(scanner, path, mode);
    return item && item->unreachable ? &item->failure : NULL;
}

static void add_problem(void *key, void *data, void *problems) {
    const struct item *item = data;
    if (item->unreachable && item->mode != LIST_CONFIG)
        problems_add(problems, SEVERITY_ERROR, item->path, (struct place){0}, "%s",
                     item->failure.message);
}

void scanner_add_problems(const struct scanner *scanner, GPtrArray *problems) {
    g_hash_table_foreach(scanner->items, add_problem, problems);
}

static void add_watches(void *key, void *data, void *watches) {
    const struct item *item = data;
    if (item->watches)
        g_ptr_array_add(watches, item->watches);
}

bool scanner_install_watches(const struct scanner *scanner, struct watcher *watcher) {
    g_autoptr(GPtrArray) watches = g_ptr_array_new();
    g_hash_table_foreach(scanner->items, add_watches, watches);
    return watcher_install(watcher, watches);
}

struct scanner *scanner_create(sd_event *loop, struct disk *disk,
                               const struct scanner_listener *listener) {
    struct scanner *scanner = g_new(struct scanner, 1);
    *scanner = (struct scanner){
        .disk = disk,
        .listener = *listener,
        .items = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, item_destroy),
        .timer = alarm_create(loop, on_timer, scanner),
        .retry_at = USEC_NEVER,
    };
    return scanner;
}

void scanner_destroy(struct scanner *scanner) {
    if (!scanner)
        return;
    g_hash_table_unref(scanner->items);
    sd_event_source_disable_unref(scanner->timer);
    g_free(scanner);
}
