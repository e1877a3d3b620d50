#include "fleet/release/follow.h"

#include "base/log.h"
#include "base/progress.h"
#include "base/text.h"
#include "fleet/release/swap_time.h"
#include "fleet/release/update.h"

#include <stdio.h>
#include <unistd.h>

#define LOOK_INTERVAL (100 * USEC_PER_MSEC)
/* For a box that is at work, since checking a large release on a small box takes long. */
#define WORK_PATIENCE (900 * USEC_PER_SEC)
/* Between two lines of progress, where there is no terminal for a bar. */
#define LINE_INTERVAL (5 * USEC_PER_SEC)

enum outcome { SILENT, WORKING, FAILING, OFFLINE, REFUSED, READY, OUTCOME_COUNT };

struct followed {
    const struct box *box;
    enum outcome outcome;
    usec advanced_at;
    json_int_t bytes, total;
    char *told; /* its last line */
};

struct following {
    GHashTable *boxes; /* struct followed, by struct box */
    int64_t sequence;
    usec patience, line_at;
};

static void followed_destroy(void *data) {
    g_free(((struct followed *)data)->told);
    g_free(data);
}

static const char *text_or(const json_t *object, const char *key, const char *otherwise) {
    const char *text = message_text(object, key);
    return text ? text : otherwise;
}

static json_int_t count_of(const json_t *update, const char *key) {
    return CLAMP(json_integer_value(json_object_get(update, key)), 0, INT64_C(1) << 53);
}

char *follow_describe(const json_t *status) {
    json_t *update = json_object_get(status, "update");
    const char *state = text_or(update, "state", "");
    g_autofree char *release = text_printable(text_or(update, "release", "a release"));
    if (g_str_equal(state, UPDATE_WAITING)) {
        g_autofree char *time = swap_time_format(count_of(update, "at"));
        if (!json_object_get(update, "next_at") ||
            count_of(update, "next_at") == count_of(update, "at"))
            return g_strdup_printf("%s plays from %s", release, time);
        g_autofree char *next = text_printable(text_or(update, "next_release", "a release"));
        g_autofree char *next_time = swap_time_format(count_of(update, "next_at"));
        return g_strdup_printf("%s plays from %s, and the last, %s, from %s", next, next_time,
                               release, time);
    }
    if (g_str_equal(state, UPDATE_FETCHING) && count_of(update, "total") > 0)
        return g_strdup_printf("fetching %s, %.1f of %.1f MB", release,
                               (double)count_of(update, "bytes") / 1e6,
                               (double)count_of(update, "total") / 1e6);
    if (g_str_equal(state, UPDATE_FETCHING) || g_str_equal(state, UPDATE_CHECKING))
        return g_strdup_printf("%s %s", state, release);
    return NULL;
}

/* `line` is left NULL if there is nothing to say. */
static enum outcome judge(const struct box *box, int64_t sequence, char **line) {
    json_t *update = json_object_get(box->status, "update");
    const char *state = count_of(update, "order") >= sequence ? text_or(update, "state", "") : "";
    const char *error = message_text(update, "error");
    const char *release = text_or(box->status, "release", "no release");
    if (*state && count_of(update, "order") > sequence) {
        *line = g_strdup("has been given a newer order");
        return REFUSED;
    }
    if (g_str_equal(state, UPDATE_DONE)) {
        *line = g_strdup_printf("plays %s", release);
        return READY;
    }
    if (g_str_equal(state, UPDATE_WAITING)) {
        g_autofree char *time = swap_time_format(count_of(update, "at"));
        *line =
            g_strdup_printf("is ready to play %s at %s", text_or(update, "release", "it"), time);
        return READY;
    }
    if (g_str_equal(state, UPDATE_REFUSED)) {
        *line = g_strdup_printf("refused %s", error ? error : "it");
        return REFUSED;
    }
    if (!box->is_online) {
        *line = g_strdup("is offline, and will catch up when it returns");
        return OFFLINE;
    }
    if (*state && error) {
        *line = g_strdup_printf("will try again: %s", error);
        return FAILING;
    }
    return *state ? WORKING : SILENT;
}

static void tell(struct followed *followed, const char *line) {
    if (!line || g_strcmp0(line, followed->told) == 0)
        return;
    g_free(followed->told);
    followed->told = g_strdup(line);
    g_autofree char *printable = text_printable(line);
    progress_clear();
    printf("%s %s\n", followed->box->name, printable);
    (void)fflush(stdout);
}

static void on_changed(void *data, const struct box *box) {
    struct following *following = data;
    struct followed *followed = g_hash_table_lookup(following->boxes, box);
    if (!followed) {
        followed = g_new(struct followed, 1);
        *followed = (struct followed){.box = box, .advanced_at = clock_monotonic()};
        g_hash_table_insert(following->boxes, (void *)box, followed);
    }
    if (followed->outcome == READY || followed->outcome == REFUSED)
        return;
    g_autofree char *line = NULL;
    enum outcome outcome = judge(box, following->sequence, &line);
    json_t *update =
        outcome == WORKING || outcome == FAILING ? json_object_get(box->status, "update") : NULL;
    if (outcome != followed->outcome || count_of(update, "bytes") > followed->bytes)
        followed->advanced_at = clock_monotonic();
    followed->outcome = outcome;
    followed->bytes = MAX(followed->bytes, count_of(update, "bytes"));
    followed->total = MAX(followed->total, count_of(update, "total"));
    tell(followed, line);
}

static bool is_awaited(const struct following *following, const struct followed *followed) {
    usec patience = following->patience;
    if (followed->outcome == WORKING)
        patience = MAX(patience, WORK_PATIENCE);
    return followed->outcome < OFFLINE && clock_monotonic() - followed->advanced_at < patience;
}

/* Returns whether any box is still awaited. */
static bool show_progress(struct following *following) {
    unsigned awaited = 0;
    double bytes = 0, total = 0;
    GHashTableIter all;
    g_hash_table_iter_init(&all, following->boxes);
    for (void *value = NULL; g_hash_table_iter_next(&all, NULL, &value);) {
        const struct followed *followed = value;
        awaited += is_awaited(following, followed);
        bytes += (double)(followed->outcome == READY ? followed->total : followed->bytes);
        total += (double)followed->total;
    }
    if (awaited == 0)
        return false;
    unsigned count = g_hash_table_size(following->boxes);
    progress_show(total > 0 ? bytes / total : -1, "waiting for %u of %u boxes", awaited, count);
    if (!isatty(STDERR_FILENO) && clock_monotonic() >= following->line_at) {
        following->line_at = clock_monotonic() + LINE_INTERVAL;
        printf("Waiting for %u of %u boxes", awaited, count);
        if (total > 0)
            printf("; %.0f%% fetched", 100 * bytes / total);
        putchar('\n');
        (void)fflush(stdout);
    }
    return true;
}

static int sum_up(const struct following *following, const GPtrArray *boxes) {
    unsigned counts[OUTCOME_COUNT] = {0};
    for (guint i = 0; i < boxes->len; i++) {
        struct followed *followed = g_hash_table_lookup(following->boxes, boxes->pdata[i]);
        enum outcome outcome = followed ? followed->outcome : SILENT;
        counts[outcome]++;
        if (followed && outcome <= WORKING)
            tell(followed, outcome == SILENT ? "has not answered" : "has not finished yet");
    }
    unsigned failed = counts[REFUSED] + counts[FAILING];
    progress_clear();
    printf("%u ready, %u failed, %u offline or silent\n", counts[READY], failed,
           boxes->len - counts[READY] - failed);
    if (failed > 0)
        return EXIT_REFUSED;
    return counts[READY] < boxes->len ? EXIT_SILENT : EXIT_SUCCESS;
}

static bool never(void *data) {
    return false;
}

int follow_order(struct roster *roster, int64_t sequence, usec patience) {
    g_autoptr(GHashTable) known = g_hash_table_new_full(NULL, NULL, NULL, followed_destroy);
    struct following following = {.boxes = known,
                                  .sequence = sequence,
                                  .patience = patience,
                                  .line_at = clock_monotonic() + LINE_INTERVAL};
    g_autoptr(GPtrArray) first = roster_boxes(roster, NULL);
    for (guint i = 0; first && i < first->len; i++)
        on_changed(&following, first->pdata[i]);
    roster_watch(roster, on_changed, &following);
    while (show_progress(&following))
        operator_wait(never, NULL, LOOK_INTERVAL);
    roster_watch(roster, NULL, NULL);
    g_autoptr(GError) error = NULL;
    g_autoptr(GPtrArray) boxes = roster_boxes(roster, &error);
    if (boxes)
        return sum_up(&following, boxes);
    log_warning("the order is kept for later, but %s", error->message);
    return EXIT_SILENT;
}
