#include "daemon/service.h"

#include "base/alarm.h"
#include "base/log.h"
#include "base/text.h"

#include <systemd/sd-daemon.h>

/* The outputs recover from a lost flip far sooner than this, so a frame owed for so long means that
 * only a restart will help. */
#define MAX_OVERDUE (3 * USEC_PER_SEC)

/* A card stands in for a first slide far sooner than this. */
#define MAX_BLANK (10 * USEC_PER_SEC)

struct service {
    struct service_options options;
    sd_event_source *watchdog_timer;
    char *status; /* as last sent */
};

static void describe_screen(GString *line, const struct screen *screen, bool has_alert) {
    const struct output *output = screen->output;
    const char *doing = screen->zone_plays->len > 0 ? "zones" : "no slide";
    if (screen->play.name)
        doing = screen->play.name;
    if (!output->powered)
        doing = "off";
    else if (has_alert)
        doing = "alert";
    g_string_append_printf(line, "%s%s %dx%d: %s", line->len ? "; " : "", screen->name,
                           output->mode.width, output->mode.height, doing);
}

void service_update(struct service *service) {
    const struct screens *screens = service->options.screens;
    const char *failure = config_current(service->options.config)->failure;
    g_autoptr(GString) line = g_string_new(NULL);
    for (size_t i = 0; i < screens_count(screens); i++) {
        const struct screen *screen = screens_at(screens, i);
        if (screen->output)
            describe_screen(line, screen, alerts_current(service->options.alerts) != NULL);
    }
    if (line->len == 0)
        g_string_append(line, "Waiting for a display");
    if (failure)
        g_string_append_printf(line, "; %s", failure);
    g_autofree char *printable = text_printable(line->str);
    if (g_strcmp0(printable, service->status) == 0 || sd_notifyf(0, "STATUS=%s", printable) < 0)
        return;
    g_free(service->status);
    service->status = g_steal_pointer(&printable);
}

static const struct screen *stuck_screen(const struct screens *screens) {
    for (size_t i = 0; i < screens_count(screens); i++) {
        const struct screen *screen = screens_at(screens, i);
        if (screen->output && (output_overdue(screen->output) > MAX_OVERDUE ||
                               screen->blank_since < clock_monotonic() - MAX_BLANK))
            return screen;
    }
    return NULL;
}

/* Frames are drawn on this loop, so a hung draw stops the watchdog as well. */
static int feed_watchdog(sd_event_source *source, uint64_t now, void *data) {
    const struct service *service = data;
    uint64_t timeout = 0;
    if (sd_watchdog_enabled(0, &timeout) <= 0)
        return 0;
    const struct screen *stuck = stuck_screen(service->options.screens);
    if (stuck)
        log_error("%s shows no new frames; leaving the watchdog to restart the service",
                  stuck->name);
    else
        sd_notify(0, "WATCHDOG=1");
    alarm_set(service->watchdog_timer, clock_monotonic() + (usec)(timeout / 3));
    return 0;
}

struct service *service_create(const struct service_options *options) {
    struct service *service = g_new(struct service, 1);
    *service = (struct service){
        .options = *options, .watchdog_timer = alarm_create(options->loop, feed_watchdog, service)};
    service_update(service);
    sd_notify(0, "READY=1");
    feed_watchdog(service->watchdog_timer, 0, service);
    return service;
}

void service_destroy(struct service *service) {
    if (!service)
        return;
    sd_event_source_disable_unref(service->watchdog_timer);
    g_free(service->status);
    g_free(service);
}

bool service_has_upgrade(void) {
    g_autofree char *program = g_file_read_link("/proc/self/exe", NULL);
    return g_getenv("NOTIFY_SOCKET") && program && g_str_has_suffix(program, " (deleted)");
}
