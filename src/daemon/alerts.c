#include "daemon/alerts.h"

#include "base/alarm.h"
#include "base/log.h"

#include <string.h>

#define USUAL_NOTICE (10 * USEC_PER_SEC)

struct alerts {
    struct alerts_options options;
    sd_event_source *timer;
    struct duration_end end; /* of one raised in this run; if 0, the stored deadline rules */
    struct notice notice;
    sd_event_source *notice_timer;
};

const struct alert *alerts_current(const struct alerts *alerts) {
    const struct alert *alert = store_alert(alerts->options.store);
    return alert->active ? alert : NULL;
}

/* On the monotonic clock. */
static usec end_time(const struct alerts *alerts) {
    const struct alert *alert = alerts_current(alerts);
    if (!alert || alert->deadline == USEC_NEVER)
        return USEC_NEVER;
    if (alerts->end.monotonic)
        return alerts->end.monotonic;
    usec now = clock_monotonic();
    return now + (alert->deadline - wall_clock_at(alerts->options.clock, now));
}

json_t *alerts_describe(const struct alerts *alerts) {
    const struct alert *alert = alerts_current(alerts);
    if (!alert)
        return json_null();
    usec ends = end_time(alerts);
    json_t *seconds = ends == USEC_NEVER
                          ? json_null()
                          : json_real(usec_to_seconds(MAX(0, ends - clock_monotonic())));
    return json_pack("{s:o, s:o, s:i, s:o}", "text", json_text(alert->text), "slide",
                     json_text(alert->slide), "priority", alert->priority, "seconds", seconds);
}

static void follow_clock(struct alerts *alerts) {
    if (!wall_clock_move_end(alerts->options.clock, &alerts->end))
        return;
    struct alert alert = *store_alert(alerts->options.store);
    alert.deadline = alerts->end.deadline;
    store_set_alert(alerts->options.store, &alert);
}

void alerts_update(struct alerts *alerts) {
    const struct alert *alert = alerts_current(alerts);
    /* The end of an alert that has been replaced must not end its successor. */
    if (!alert || alert->deadline != alerts->end.deadline)
        alerts->end = (struct duration_end){0};
    if (alerts->end.monotonic)
        follow_clock(alerts);
    alarm_set(alerts->timer, end_time(alerts));
    alerts->options.changed(alerts->options.data);
}

static void publish(struct alerts *alerts) {
    alerts_update(alerts);
    control_broadcast(alerts->options.control, "alert",
                      json_pack("{s:o}", "alert", alerts_describe(alerts)));
}

static void end_alert(struct alerts *alerts, int priority) {
    log_info("the alert has ended");
    store_dismiss_alert(alerts->options.store, priority);
    publish(alerts);
}

static int on_deadline(sd_event_source *source, uint64_t now, void *data) {
    struct alerts *alerts = data;
    end_alert(alerts, store_alert(alerts->options.store)->priority);
    return 0;
}

static bool refuse_if_outranked(const struct alerts *alerts, const struct request *request) {
    const struct alert *alert = alerts_current(alerts);
    if (!alert || request->command->priority >= alert->priority)
        return false;
    reply_fail(request->reply,
               "an alert of priority %d is up; this needs a priority at least as high",
               alert->priority);
    return true;
}

void alerts_raise(struct alerts *alerts, const struct request *request) {
    const struct command *command = request->command;
    const struct config_snapshot *snapshot = config_current(alerts->options.config);
    struct playlist *playlist = NULL;
    if (refuse_if_outranked(alerts, request))
        return;
    if (!command->text && !config_snapshot_find(snapshot, NULL, command->slide, &playlist)) {
        request_refuse_slide(request, snapshot);
        return;
    }
    struct alert alert = {.text = command->text,
                          .slide = command->slide,
                          .priority = command->priority,
                          .deadline = USEC_NEVER};
    if (command->duration > 0) {
        usec ends = clock_monotonic() + command->duration;
        alert.deadline = wall_clock_at(alerts->options.clock, ends);
        alerts->end = (struct duration_end){.monotonic = ends, .deadline = alert.deadline};
    }
    store_set_alert(alerts->options.store, &alert);
    log_info("alert: %s", alert.text ? alert.text : alert.slide);
    publish(alerts);
    request_reply_once_saved(request, alerts->options.store);
}

void alerts_dismiss(struct alerts *alerts, const struct request *request) {
    if (refuse_if_outranked(alerts, request))
        return;
    /* With none up, one may still be stored that could not be read yet. */
    if (alerts_current(alerts))
        end_alert(alerts, request->command->priority);
    else
        store_dismiss_alert(alerts->options.store, request->command->priority);
    request_reply_once_saved(request, alerts->options.store);
}

const struct notice *alerts_notice(const struct alerts *alerts) {
    return alerts->notice.title ? &alerts->notice : NULL;
}

static void clear_notice(struct notice *notice) {
    g_free(notice->title);
    g_free(notice->body);
    g_free(notice->qr);
    *notice = (struct notice){0};
}

static int on_notice_end(sd_event_source *source, uint64_t now, void *data) {
    struct alerts *alerts = data;
    clear_notice(&alerts->notice);
    alerts->options.changed(alerts->options.data);
    return 0;
}

void alerts_show_notice(struct alerts *alerts, const struct request *request) {
    const struct command *command = request->command;
    const char *newline = strchr(command->text, '\n');
    clear_notice(&alerts->notice);
    alerts->notice = (struct notice){g_strndup(command->text, strcspn(command->text, "\n")),
                                     newline ? g_strdup(newline + 1) : NULL, g_strdup(command->qr)};
    alarm_set(alerts->notice_timer,
              clock_monotonic() + (command->duration ? command->duration : USUAL_NOTICE));
    alerts->options.changed(alerts->options.data);
    reply_succeed(request->reply, NULL);
}

struct alerts *alerts_create(const struct alerts_options *options) {
    struct alerts *alerts = g_new(struct alerts, 1);
    *alerts = (struct alerts){.options = *options,
                              .timer = alarm_create(options->loop, on_deadline, alerts),
                              .notice_timer = alarm_create(options->loop, on_notice_end, alerts)};
    alarm_set(alerts->timer, end_time(alerts));
    return alerts;
}

void alerts_destroy(struct alerts *alerts) {
    if (!alerts)
        return;
    sd_event_source_disable_unref(alerts->timer);
    sd_event_source_disable_unref(alerts->notice_timer);
    clear_notice(&alerts->notice);
    g_free(alerts);
}
