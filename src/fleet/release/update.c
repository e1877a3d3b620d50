#include "fleet/release/update.h"

#include "base/log.h"
#include "base/problem.h"
#include "base/text.h"
#include "fleet/files.h"
#include "fleet/release/handover.h"
#include "fleet/release/install.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <unistd.h>

#define PROGRESS_INTERVAL USEC_PER_SEC
#define MAX_ERROR_LETTERS 600
#define MAX_SAVED_ORDERS 64

struct update {
    const char *folder, *store;
    struct daemon_link *daemon;
    json_t *targets;
    struct installed installed;
    GArray *orders;   /* that have not been carried out */
    bool may_go_back; /* false while it starts over with the orders of other groups */
    int64_t newest;   /* the sequence that its reports answer */
    const char *id;   /* of the release that it works on, or NULL */
    struct plan plan;
    const char *pending[PLAN_MAX_WAITING + 3]; /* as in struct install */
    usec reported_at;
    GError *error; /* the newest order's, else an earlier one's */
    bool newest_failed, has_passing_error;
    bool is_harmless; /* the error is an answer for the sender, and no problem of the box */
};

static json_t *short_id(const char *id) {
    return id ? json_stringn(id, SHORT_ID_LENGTH) : json_null();
}

/* Takes over `details`. */
static void report(const struct update *update, const char *state, json_t *details) {
    const struct installed *installed = &update->installed;
    json_t *described = json_pack("{s:I, s:s, s:o}", "order", (json_int_t)update->newest, "state",
                                  state, "release", short_id(update->id));
    json_object_update_new(described, details);
    const struct plan *plan = &update->plan;
    if (plan->waiting_count > 0) {
        json_object_set_new(described, "at", json_integer(plan->waiting[0]->at));
        const struct release_order *next = plan->waiting[plan->waiting_count - 1];
        json_object_set_new(described, "next_at", json_integer(next->at));
        json_object_set_new(described, "next_release", short_id(next->release));
    }
    json_auto_t *line =
        json_pack("{s:o, s:o}", "release", short_id(installed->count ? installed->ids[0] : NULL),
                  "update", described);
    json_dumpf(line, stdout, JSON_COMPACT);
    putchar('\n');
    (void)fflush(stdout);
}

static void report_progress(void *data, int64_t done, int64_t total) {
    struct update *update = data;
    if (clock_monotonic() < update->reported_at + PROGRESS_INTERVAL)
        return;
    update->reported_at = clock_monotonic();
    report(update, UPDATE_FETCHING,
           json_pack("{s:I, s:I}", "bytes", (json_int_t)done, "total", (json_int_t)total));
}

static void report_checking(void *update) {
    report(update, UPDATE_CHECKING, json_object());
}

static bool applies(const struct update *update, const char *target) {
    for (size_t i = 0; i < json_array_size(update->targets); i++) {
        if (g_strcmp0(json_string_value(json_array_get(update->targets, i)), target) == 0)
            return true;
    }
    return false;
}

static void drop_old_orders(struct update *update) {
    const struct release_order *last = &update->installed.last;
    /* A box that has left the group of its last order follows those that it has now. */
    update->may_go_back = applies(update, last->target);
    int64_t done = update->may_go_back ? last->sequence : 0;
    for (guint i = update->orders->len; i-- > 0;) {
        const struct release_order *order = &g_array_index(update->orders, struct release_order, i);
        if (order->sequence <= done || !applies(update, order->target))
            g_array_remove_index(update->orders, i);
    }
    update->newest = MAX(done, orders_newest(update->orders));
}

/* They are saved so that a download or a timed swap outlives a reboot with no broker. */
static void gather_orders(struct update *update, json_t *messages) {
    g_autofree char *path = g_build_filename(update->folder, INSTALLED_ORDERS, NULL);
    json_auto_t *saved = json_load_file(path, 0, NULL);
    orders_read(update->orders, saved, NULL);
    for (size_t i = 0; i < json_array_size(messages); i++)
        orders_read(update->orders, json_array_get(messages, i), NULL);
    drop_old_orders(update);
    json_auto_t *known = orders_dump(update->orders, MAX_SAVED_ORDERS);
    if (update->orders->len == 0 || json_equal(known, saved))
        return;
    g_autofree char *text = json_dumps(known, JSON_INDENT(2));
    g_autoptr(GError) error = NULL;
    if (!files_replace(path, text, strlen(text), &error))
        log_warning("the orders cannot be saved: %s", error->message);
}

static bool provide(struct update *update, const struct release_order *order, bool reads_all,
                    GError **error) {
    update->id = order->release;
    if (installed_is_whole(update->folder, order->release, reads_all))
        return true;
    report(update, UPDATE_FETCHING, json_object());
    struct install install = {.installed = &update->installed,
                              .store = update->store,
                              .id = order->release,
                              .pending = update->pending,
                              .progress = report_progress,
                              .checking = report_checking,
                              .data = update};
    return install_release(&install, error);
}

static bool swap(struct update *update, struct installed next, const struct release_order *last,
                 GError **error) {
    next.last = *last;
    if (!installed_write(&next, error))
        return false;
    if (next.count > 0 && !g_str_equal(next.ids[0], update->installed.ids[0]))
        log_info("swapped in release %.*s", SHORT_ID_LENGTH, next.ids[0]);
    update->installed = next;
    return true;
}

static bool deploy(struct update *update, const struct release_order *order,
                   const struct release_order *last, GError **error) {
    /* One with a time has been verified ahead, and must not be late. */
    if (!provide(update, order, order->at == 0, error))
        return false;
    struct installed next = update->installed;
    installed_push(&next, order->release);
    return handover_check(update->daemon, &next, error) && swap(update, next, last, error);
}

static bool roll_back(struct update *update, unsigned steps, const struct release_order *last,
                      GError **error) {
    struct installed next = update->installed;
    /* It never will have, so the order is done with. */
    if (next.count < 2) {
        update->is_harmless = swap(update, next, last, error);
        if (!update->is_harmless)
            return false;
        return refuse(error, "this box has no earlier release");
    }
    while (steps-- > 0 && next.count > 1)
        installed_pop(&next);
    report_checking(update);
    if (!installed_is_whole(update->folder, next.ids[0], true))
        return refuse(error, "release %.*s is damaged on this box; deploy its folder again",
                      SHORT_ID_LENGTH, next.ids[0]);
    return swap(update, next, last, error);
}

static bool carry_out(struct update *update, const struct plan *plan,
                      const struct release_order *last, GError **error) {
    bool done = true;
    if (plan->due && !order_is_rollback(plan->due))
        done = deploy(update, plan->due, last, error);
    else if (plan->due && update->may_go_back)
        done = roll_back(update, plan->steps_back, last, error);
    else if (last)
        done = swap(update, update->installed, last, error);
    if (!done || update->installed.count == 0)
        return done;
    update->id = update->installed.ids[0];
    return handover_check(update->daemon, &update->installed, error) &&
           handover_finish(update->daemon, error);
}

static struct plan make_plan(const struct update *update, int64_t before) {
    return orders_plan(update->orders, before, update->installed.ids[0],
                       clock_wall() / USEC_PER_SEC);
}

/* `older` may be NULL. */
static void list_pending(struct update *update, const struct release_order *older) {
    const struct plan *plan = &update->plan;
    const char **id = update->pending;
    if (older)
        *id++ = older->release;
    if (plan->due)
        *id++ = plan->due->release;
    for (unsigned i = plan->waiting_count; i-- > 0;)
        *id++ = plan->waiting[i]->release;
    *id = NULL;
}

/* A box that has missed orders ends up as one that was online: with the last good release. The
 * refused order stays to be carried out, and so does its error. */
static void fall_back(struct update *update, const struct release_order *refused) {
    const char *id = update->id;
    const struct release_order *newest = refused;
    while (!order_is_rollback(refused) && !update->has_passing_error) {
        struct plan plan = make_plan(update, refused->sequence);
        if (!plan.due)
            break;
        list_pending(update, plan.due);
        g_autoptr(GError) error = NULL;
        bool is_repeat = g_str_equal(plan.due->release, refused->release);
        if (!is_repeat && carry_out(update, &plan, plan.due, &error))
            break;
        update->has_passing_error = error && error_kind_of(error) != ERROR_LASTING;
        refused = plan.due;
    }
    /* The earlier ones have had their try, and would be fetched again with each retry. */
    if (!update->has_passing_error && newest != (void *)update->orders->data)
        swap(update, update->installed, newest - 1, NULL);
    update->id = id;
    update->is_harmless = false;
}

static bool prepare(struct update *update, const struct release_order *order, GError **error) {
    if (!provide(update, order, true, error))
        return false;
    struct installed next = update->installed;
    installed_push(&next, order->release);
    return handover_check(update->daemon, &next, error);
}

/* Takes over `error`. */
static void note_failure(struct update *update, GError *error, bool is_newest) {
    if (update->id)
        g_prefix_error(&error, "release %.*s: ", SHORT_ID_LENGTH, update->id);
    else
        g_prefix_error(&error, "rollback: ");
    update->has_passing_error |= error_kind_of(error) != ERROR_LASTING;
    update->newest_failed = is_newest;
    update->is_harmless &= !update->error && !update->id;
    g_clear_error(&update->error);
    update->error = error;
}

static void report_end(const struct update *update) {
    const char *state = update->plan.waiting_count > 0 ? UPDATE_WAITING : UPDATE_DONE;
    json_t *details = json_object();
    if (update->error) {
        g_autofree char *whole = text_printable(update->error->message);
        g_autofree char *text =
            g_utf8_substring(whole, 0, MIN(MAX_ERROR_LETTERS, g_utf8_strlen(whole, -1)));
        json_object_set_new(details, "error", json_string(text));
        json_object_set_new(details, "passing", json_boolean(update->has_passing_error));
        json_object_set_new(details, "harmless", json_boolean(update->is_harmless));
    }
    if (update->newest_failed)
        state = error_kind_of(update->error) == ERROR_LASTING ? UPDATE_REFUSED : UPDATE_RETRYING;
    report(update, state, details);
}

static void run(struct update *update, json_t *messages) {
    gather_orders(update, messages);
    struct plan plan = make_plan(update, INT64_MAX);
    update->plan = plan;
    list_pending(update, NULL);
    bool deploys = plan.due && !order_is_rollback(plan.due);
    update->id = deploys ? plan.due->release : NULL;
    if (update->orders->len > 0)
        report_checking(update);
    GError *error = NULL;
    /* With nothing to wait for, the orders that a rollback took back are done with too. */
    const struct release_order *last =
        plan.waiting_count == 0 && update->orders->len > 0
            ? &g_array_index(update->orders, struct release_order, update->orders->len - 1)
            : plan.due;
    bool done = carry_out(update, &plan, last, &error);
    if (!done)
        note_failure(update, g_steal_pointer(&error), plan.waiting_count == 0);
    if (!done && deploys && !update->has_passing_error)
        fall_back(update, plan.due);
    /* What a rollback has left stays until the next release, which may want its files. */
    if (done && deploys) {
        g_autoptr(GArray) waiting = orders_create();
        for (unsigned i = 0; i < plan.waiting_count; i++)
            orders_add(waiting, plan.waiting[i]);
        installed_tidy(&update->installed, waiting);
    }
    for (unsigned i = plan.waiting_count; i-- > 0;) {
        if (!prepare(update, plan.waiting[i], &error))
            note_failure(update, g_steal_pointer(&error), i == 0);
    }
    report_end(update);
}

/* Returns the folder, locked, since the round before this one may not have died yet. */
static int open_folder(struct update *update, GError **error) {
    if (!installed_start(update->folder, error))
        return -1;
    int folder = open(update->folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (folder < 0 || flock(folder, LOCK_EX) < 0)
        files_fail(error, "open", update->folder);
    else if (installed_read(&update->installed, update->folder, error))
        return folder;
    if (folder >= 0)
        close(folder);
    return -1;
}

static void ignore_event(void *data, json_t *event) {
}

static void ignore_change(void *data) {
}

int update_main(const char *folder, const char *socket) {
    prctl(PR_SET_NAME, UPDATE_COMMAND);
    json_auto_t *request = json_loadf(stdin, 0, NULL);
    g_autoptr(GArray) orders = orders_create();
    struct update update = {.folder = folder, .orders = orders};
    json_t *messages = NULL;
    if (json_unpack(request, "{s?s, s:o, s:o}", "store", &update.store, "targets", &update.targets,
                    "messages", &messages) < 0) {
        log_error(UPDATE_COMMAND " is for the agent's own use");
        return EXIT_FAILURE;
    }
    /* For the daemon, which is another user. */
    umask(022);
    int lock = open_folder(&update, &update.error);
    if (lock >= 0) {
        update.daemon = daemon_link_create(&(struct daemon_link_options){
            .socket = socket, .event = ignore_event, .changed = ignore_change});
        run(&update, messages);
        daemon_link_destroy(update.daemon);
        close(lock);
    } else {
        for (size_t i = 0; i < json_array_size(messages); i++)
            orders_read(orders, json_array_get(messages, i), NULL);
        update.newest = orders_newest(orders);
        update.newest_failed = update.has_passing_error = true;
        report_end(&update);
    }
    g_clear_error(&update.error);
    return EXIT_SUCCESS;
}
