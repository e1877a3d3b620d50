#include "base/log.h"
#include "daemon/parts.h"

/* On the monotonic clock. */
static usec end_time(struct daemon *daemon) {
    const struct alert *alert = store_alert(daemon->store);
    if (!alert->active || alert->deadline == USEC_NEVER)
        return USEC_NEVER;
    struct moment moment = daemon_moment(daemon, clock_monotonic());
    return daemon->alert_ends ? daemon->alert_ends : moment.now + (alert->deadline - moment.wall);
}

json_t *alerts_describe(struct daemon *daemon) {
    const struct alert *alert = store_alert(daemon->store);
    if (!alert->active)
        return json_null();
    usec ends = end_time(daemon);
    json_t *seconds = ends == USEC_NEVER
                          ? json_null()
                          : json_real(usec_to_seconds(MAX(0, ends - clock_monotonic())));
    return json_pack("{s:o, s:o, s:i, s:o}", "text", json_text(alert->text), "slide",
                     json_text(alert->slide), "priority", alert->priority, "seconds", seconds);
}

static void publish(struct daemon *daemon, struct reply *reply) {
    alerts_apply(daemon);
    screens_refresh(daemon);
    control_broadcast(daemon->control, "alert",
                      json_pack("{s:o}", "alert", alerts_describe(daemon)));
    service_update_status(daemon);
    commands_reply_once_saved(daemon, reply);
}

static void end_alert(struct daemon *daemon, int priority, struct reply *reply) {
    log_info("the alert has ended");
    store_dismiss_alert(daemon->store, priority);
    daemon->alert_ends = 0;
    publish(daemon, reply);
}

static int on_deadline(sd_event_source *source, uint64_t now, void *data) {
    struct daemon *daemon = data;
    end_alert(daemon, store_alert(daemon->store)->priority, NULL);
    return 0;
}

/* After a step of the clock, the stored deadline has to be told in the new time. */
static void follow_clock(struct daemon *daemon, usec ends) {
    if (ends == USEC_NEVER || !daemon->alert_ends)
        return;
    struct alert alert = *store_alert(daemon->store);
    alert.deadline = daemon_moment(daemon, ends).wall;
    if (alert.deadline != store_alert(daemon->store)->deadline)
        store_set_alert(daemon->store, &alert);
}

void alerts_apply(struct daemon *daemon) {
    const struct alert *alert = store_alert(daemon->store);
    usec ends = end_time(daemon);
    follow_clock(daemon, ends);
    daemon_set_timer(daemon, &daemon->alert_timer, ends, on_deadline);
    for (guint i = 0; i < daemon->screens->len; i++) {
        const struct screen *screen = daemon->screens->pdata[i];
        struct stage_alert shown = {.text = alert->text ? alert->text : alert->slide};
        if (alert->slide)
            shown.slide =
                catalogue_find(daemon->catalogue, screen->name, alert->slide, &shown.playlist);
        if (screen->stage)
            stage_set_alert(screen->stage, alert->active ? &shown : NULL);
    }
}

static bool is_outranked(const struct alert *alert, int priority, struct reply *reply) {
    bool outranked = alert->active && priority < alert->priority;
    if (outranked)
        reply_fail(reply, "an alert of priority %d is up; this needs a priority at least as high",
                   alert->priority);
    return outranked;
}

void alerts_raise(struct daemon *daemon, const struct command *command, struct reply *reply) {
    struct playlist *playlist = NULL;
    if (is_outranked(store_alert(daemon->store), command->priority, reply))
        return;
    if (!command->text && !catalogue_find(daemon->catalogue, NULL, command->slide, &playlist)) {
        commands_refuse_slide(daemon, command, reply);
        return;
    }
    struct alert alert = {.text = command->text,
                          .slide = command->slide,
                          .priority = command->priority,
                          .deadline = USEC_NEVER};
    if (command->duration > 0) {
        daemon->alert_ends = clock_monotonic() + command->duration;
        alert.deadline = daemon_moment(daemon, daemon->alert_ends).wall;
    }
    store_set_alert(daemon->store, &alert);
    log_info("alert: %s", alert.text ? alert.text : alert.slide);
    publish(daemon, reply);
}

void alerts_dismiss(struct daemon *daemon, const struct command *command, struct reply *reply) {
    const struct alert *alert = store_alert(daemon->store);
    if (alert->active && !is_outranked(alert, command->priority, reply)) {
        end_alert(daemon, command->priority, reply);
    } else if (!alert->active) {
        /* One may be stored that could not be read yet. */
        store_dismiss_alert(daemon->store, command->priority);
        commands_reply_once_saved(daemon, reply);
    }
}
