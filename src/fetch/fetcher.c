#include "fetch/fetcher.h"

#include "base/log.h"
#include "fetch/refresh.h"
#include "fetch/schedule.h"
#include "show/fetch_record.h"

#include <errno.h>
#include <sys/eventfd.h>
#include <unistd.h>

/* All the entries of a show that share one copy. */
struct source {
    struct show *show; /* owns the spec */
    const struct source_spec *spec;
    char *copy_path;
    bool is_dropped; /* from the show, and kept only until its thread ends */
    usec since, pause;
    int tries, failures; /* the failures are those in a row */

    int ended_event;
    GThread *thread; /* NULL between tries; otherwise it owns what follows */
    atomic_bool has_ended;
    struct refresh refresh;
    GError *error;
};

struct fetcher {
    char *cache;
    bool once;
    GPtrArray *sources;
    int ended_event;
};

static void source_destroy(void *data) {
    struct source *source = data;
    if (source->thread)
        g_thread_join(source->thread);
    g_clear_error(&source->error);
    show_unref(source->show);
    g_free(source->copy_path);
    g_free(source);
}

struct fetcher *fetcher_create(const char *cache, bool once) {
    struct fetcher *fetcher = g_new(struct fetcher, 1);
    *fetcher =
        (struct fetcher){g_strdup(cache), once, g_ptr_array_new_with_free_func(source_destroy),
                         eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK)};
    if (fetcher->ended_event < 0)
        g_error("cannot make an event: %s", g_strerror(errno));
    return fetcher;
}

static void drop(struct source *source) {
    source->is_dropped = true;
    source->refresh.cancelled = true;
}

void fetcher_destroy(struct fetcher *fetcher) {
    for (guint i = 0; i < fetcher->sources->len; i++)
        drop(fetcher->sources->pdata[i]);
    g_ptr_array_unref(fetcher->sources);
    close(fetcher->ended_event);
    g_free(fetcher->cache);
    g_free(fetcher);
}

static bool is_same_spec(const struct source_spec *a, const struct source_spec *b) {
    return g_str_equal(a->name, b->name) && a->format == b->format && a->days == b->days &&
           a->every == b->every && a->timeout == b->timeout && g_strcmp0(a->ca, b->ca) == 0 &&
           g_strcmp0(a->encoding, b->encoding) == 0;
}

/* By the path of its copy, the spec that asks for each most often. */
static GHashTable *wanted_by(const struct show *show, const char *cache) {
    GHashTable *wanted = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (size_t i = 0; i < show->sources.count; i++) {
        struct source_spec *spec = &show->sources.items[i];
        if (!spec->url)
            continue;
        g_autofree char *path = fetch_copy_path(cache, spec);
        const struct source_spec *other = g_hash_table_lookup(wanted, path);
        if (!other || spec->every < other->every)
            g_hash_table_insert(wanted, g_steal_pointer(&path), spec);
    }
    return wanted;
}

static void add_source(struct fetcher *fetcher, struct show *show, const struct source_spec *spec) {
    struct source *source = g_new0(struct source, 1);
    source->show = show_ref(show);
    source->spec = spec;
    source->copy_path = fetch_copy_path(fetcher->cache, spec);
    source->ended_event = fetcher->ended_event;
    g_ptr_array_add(fetcher->sources, source);
}

void fetcher_set_show(struct fetcher *fetcher, struct show *show) {
    g_autoptr(GHashTable) wanted = wanted_by(show, fetcher->cache);
    for (guint i = 0; i < fetcher->sources->len; i++) {
        struct source *source = fetcher->sources->pdata[i];
        const struct source_spec *spec = g_hash_table_lookup(wanted, source->copy_path);
        if (source->is_dropped || !spec || !is_same_spec(spec, source->spec))
            drop(source);
        else
            g_hash_table_remove(wanted, source->copy_path);
    }
    GHashTableIter rest;
    g_hash_table_iter_init(&rest, wanted);
    for (void *spec = NULL; g_hash_table_iter_next(&rest, NULL, &spec);)
        add_source(fetcher, show, spec);
}

void fetcher_retry(struct fetcher *fetcher) {
    for (guint i = 0; i < fetcher->sources->len; i++) {
        struct source *source = fetcher->sources->pdata[i];
        if (source->failures > 0)
            source->pause = 0;
    }
}

static void *run_try(void *data) {
    struct source *source = data;
    refresh_run(&source->refresh, &source->error);
    source->has_ended = true;
    eventfd_write(source->ended_event, 1);
    return NULL;
}

static void start_try(const struct fetcher *fetcher, struct source *source) {
    source->refresh =
        (struct refresh){.cache = fetcher->cache, .spec = source->spec, .is_forced = fetcher->once};
    source->has_ended = false;
    source->tries++;
    source->thread = g_thread_new("fetch", run_try, source);
}

static void end_try(const struct fetcher *fetcher, struct source *source) {
    g_thread_join(g_steal_pointer(&source->thread));
    g_autoptr(GError) error = g_steal_pointer(&source->error);
    const struct refresh *refresh = &source->refresh;
    const struct source_spec *spec = source->spec;
    if (source->is_dropped)
        return;
    if (error) {
        if (source->failures++ == 0)
            log_error("%s: %s", spec->name, error->message);
        source->since = clock_wall();
        source->pause = schedule_back_off(source->failures, spec->every, refresh->is_unreachable,
                                          refresh->retry_after);
        return;
    }
    if (fetcher->once)
        log_info("%s: %s", spec->name, refresh->is_changed ? "fetched" : "unchanged");
    else if (source->failures > 0 || refresh->was_failing)
        log_info("%s: it works again", spec->name);
    source->failures = 0;
    source->since = refresh->checked;
    source->pause = spec->every;
}

static usec time_until_due(const struct fetcher *fetcher, const struct source *source) {
    if (source->thread || (fetcher->once && source->tries > 0))
        return USEC_NEVER;
    /* Anyone may empty a cache. */
    if (source->failures == 0 && access(source->copy_path, F_OK) < 0)
        return 0;
    return schedule_time_left(source->since, source->pause, clock_wall());
}

usec fetcher_step(struct fetcher *fetcher) {
    usec soonest = USEC_NEVER;
    eventfd_read(fetcher->ended_event, &(eventfd_t){0});
    for (guint i = fetcher->sources->len; i-- > 0;) {
        struct source *source = fetcher->sources->pdata[i];
        if (source->thread && source->has_ended)
            end_try(fetcher, source);
        if (source->is_dropped && !source->thread) {
            g_ptr_array_remove_index(fetcher->sources, i);
            continue;
        }
        usec left = time_until_due(fetcher, source);
        if (left == 0)
            start_try(fetcher, source);
        else
            soonest = MIN(soonest, left);
    }
    return soonest;
}

int fetcher_fd(const struct fetcher *fetcher) {
    return fetcher->ended_event;
}

bool fetcher_is_busy(const struct fetcher *fetcher) {
    for (guint i = 0; i < fetcher->sources->len; i++) {
        if (((const struct source *)fetcher->sources->pdata[i])->thread)
            return true;
    }
    return false;
}

bool fetcher_has_failures(const struct fetcher *fetcher) {
    for (guint i = 0; i < fetcher->sources->len; i++) {
        if (((const struct source *)fetcher->sources->pdata[i])->failures > 0)
            return true;
    }
    return false;
}
