#include "fleet/plays/counter.h"

#include "base/log.h"
#include "command/json_text.h"
#include "command/slide_event.h"
#include "fleet/plays/ledger.h"

/* Seldom, to spare a memory card, and the store. */
#define SAVE_SECONDS 300
#define SAVES_PER_SEND 12
#define MAX_ASKERS 8
#define MAX_UNSAVED_DAYS 62

/* Belongs to its thread while that runs. */
struct work {
    json_t *days, *askers;
    bool sends;
    GError *error;
};

struct counter {
    struct agent *agent;
    struct ledger ledger;
    json_t *unsaved; /* as a tally's days */
    json_t *askers;  /* the ids of the orders that wait for the next send */
    int saves_until_send;
    guint timer;
    char *problem;
    GThread *thread;
    struct work work;
    int cancel;
};

static void begin_work(struct counter *counter);

static void join_work(struct counter *counter) {
    g_thread_join(g_steal_pointer(&counter->thread));
    tally_add(counter->unsaved, counter->work.days, "", "~");
    json_decref(counter->work.days);
}

static void note_outcome(struct counter *counter, const GError *error) {
    g_autofree char *problem =
        error ? g_strconcat("the plays wait to be stored: ", error->message, NULL) : NULL;
    if (g_strcmp0(problem, counter->problem) == 0)
        return;
    if (problem)
        log_warning("%s", problem);
    g_free(counter->problem);
    counter->problem = g_steal_pointer(&problem);
    agent_status_changed(counter->agent);
}

static gboolean end_work(void *data) {
    struct counter *counter = data;
    join_work(counter);
    g_autoptr(GError) error = counter->work.error;
    json_auto_t *askers = counter->work.askers;
    note_outcome(counter, error);
    if (error)
        counter->saves_until_send = MIN(counter->saves_until_send, 1);
    for (size_t i = 0; i < json_array_size(askers); i++) {
        json_t *reply = message_create();
        json_object_set(reply, "id", json_array_get(askers, i));
        json_object_set_new(reply, "error",
                            json_text(error                   ? error->message
                                      : counter->ledger.store ? NULL
                                                              : "its config has no store"));
        agent_publish(counter->agent, PLAYS_KIND, reply, false, NULL);
    }
    if (counter->saves_until_send <= 0)
        begin_work(counter);
    return G_SOURCE_REMOVE;
}

static void *do_work(void *data) {
    struct counter *counter = data;
    struct work *work = &counter->work;
    /* Only what is on the disk is sent, so that a total in the store never falls. */
    if (ledger_save(&counter->ledger, work->days, &work->error) && work->sends)
        ledger_send(&counter->ledger, &counter->cancel, &work->error);
    g_idle_add(end_work, counter);
    return NULL;
}

static void begin_work(struct counter *counter) {
    bool is_due = counter->saves_until_send <= 0;
    if (counter->thread || (!is_due && json_object_size(counter->unsaved) == 0))
        return;
    if (is_due)
        counter->saves_until_send = SAVES_PER_SEND;
    counter->work = (struct work){.days = counter->unsaved,
                                  .askers = counter->askers,
                                  .sends = is_due && counter->ledger.store};
    counter->unsaved = json_object();
    counter->askers = json_array();
    counter->thread = g_thread_new("plays", do_work, counter);
}

static gboolean on_timer(void *data) {
    struct counter *counter = data;
    counter->saves_until_send--;
    begin_work(counter);
    return G_SOURCE_CONTINUE;
}

static void on_order(void *data, const struct message *message, json_t *order) {
    struct counter *counter = data;
    if (!order || message->is_retained || json_array_size(counter->askers) == MAX_ASKERS)
        return;
    json_array_append(counter->askers, json_object_get(order, "id"));
    counter->saves_until_send = 0;
    begin_work(counter);
}

static void on_event(void *data, json_t *event) {
    struct counter *counter = data;
    struct slide_event play;
    if (slide_event_read(event, &play) && json_object_size(counter->unsaved) <= MAX_UNSAVED_DAYS)
        tally_count(counter->unsaved, play.day, play.label ? play.label : "", 1);
}

static void describe(void *data, json_t *status, json_t *problems) {
    const struct counter *counter = data;
    if (counter->problem)
        json_array_append_new(problems, json_text(counter->problem));
}

static void *create(struct agent *agent) {
    const struct agent_options *options = agent_options(agent);
    struct counter *counter = g_new(struct counter, 1);
    *counter =
        (struct counter){.agent = agent,
                         .ledger = {.folder = g_build_filename(options->state, PLAYS_FOLDER, NULL),
                                    .box = options->config->name,
                                    .store = options->config->store},
                         .unsaved = json_object(),
                         .askers = json_array(),
                         /* Boxes that start together must not all write to the store together. */
                         .saves_until_send = g_random_int_range(1, SAVES_PER_SEND + 1),
                         .timer = g_timeout_add_seconds(SAVE_SECONDS, on_timer, counter)};
    agent_listen(agent, PLAYS_KIND, on_order, counter);
    return counter;
}

static void destroy(void *data) {
    struct counter *counter = data;
    if (counter->thread) {
        g_atomic_int_set(&counter->cancel, 1);
        join_work(counter);
        g_idle_remove_by_data(counter);
        json_decref(counter->work.askers);
        g_clear_error(&counter->work.error);
    }
    g_autoptr(GError) error = NULL;
    if (!ledger_save(&counter->ledger, counter->unsaved, &error))
        log_warning("the latest plays are lost: %s", error->message);
    g_source_remove(counter->timer);
    json_decref(counter->unsaved);
    json_decref(counter->askers);
    g_free(counter->ledger.folder);
    g_free(counter->problem);
    g_free(counter);
}

const struct agent_part play_counter_part = {
    .create = create, .destroy = destroy, .daemon_event = on_event, .describe = describe};
