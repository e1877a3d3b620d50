#include "base/log.h"
#include "base/text.h"
#include "daemon/parts.h"

#include <systemd/sd-daemon.h>

/* The outputs recover from a lost flip far sooner than this, so a frame owed for so long means that
 * only a restart will help. */
#define MAX_OVERDUE (3 * USEC_PER_SEC)

/* A card stands in for a first slide far sooner than this. */
#define MAX_BLANK (10 * USEC_PER_SEC)

static void describe_screen(GString *line, const struct screen *screen) {
    const struct output *output = screen->output;
    const char *doing = screen->play.name ? screen->play.name : "no slide";
    if (!output->powered)
        doing = "off";
    else if (store_alert(screen->daemon->store)->active)
        doing = "alert";
    g_string_append_printf(line, "%s%s %dx%d: %s", line->len ? "; " : "", screen->name,
                           output->mode.width, output->mode.height, doing);
}

void service_update_status(struct daemon *daemon) {
    if (daemon->stopping)
        return;
    g_autoptr(GString) line = g_string_new(NULL);
    for (guint i = 0; i < daemon->screens->len; i++) {
        const struct screen *screen = daemon->screens->pdata[i];
        if (screen->output)
            describe_screen(line, screen);
    }
    if (line->len == 0)
        g_string_append(line, "Waiting for a display");
    if (daemon->catalogue->failure)
        g_string_append_printf(line, "; %s", daemon->catalogue->failure);
    g_autofree char *printable = text_printable(line->str);
    sd_notifyf(0, "STATUS=%s", printable);
}

static const struct screen *stuck_screen(const struct daemon *daemon) {
    for (guint i = 0; i < daemon->screens->len; i++) {
        const struct screen *screen = daemon->screens->pdata[i];
        if (screen->output && (output_overdue(screen->output) > MAX_OVERDUE ||
                               screen->blank_since < clock_monotonic() - MAX_BLANK))
            return screen;
    }
    return NULL;
}

/* Frames are drawn on this loop, so a hung draw starves the watchdog as well. */
static int feed_watchdog(sd_event_source *source, uint64_t now, void *data) {
    struct daemon *daemon = data;
    uint64_t timeout = 0;
    if (sd_watchdog_enabled(0, &timeout) <= 0)
        return 0;
    const struct screen *stuck = stuck_screen(daemon);
    if (stuck)
        log_error("%s shows no new frames; leaving the watchdog to restart the service",
                  stuck->name);
    else
        sd_notify(0, "WATCHDOG=1");
    daemon_set_timer(daemon, &daemon->watchdog_timer, clock_monotonic() + (usec)(timeout / 3),
                     feed_watchdog);
    return 0;
}

void service_start(struct daemon *daemon) {
    service_update_status(daemon);
    sd_notify(0, "READY=1");
    feed_watchdog(NULL, 0, daemon);
}

void service_restart_if_upgraded(struct daemon *daemon) {
    g_autofree char *program = g_file_read_link("/proc/self/exe", NULL);
    if (!g_getenv("NOTIFY_SOCKET") || !program || !g_str_has_suffix(program, " (deleted)"))
        return;
    log_info("stopping, so that the new version is started");
    daemon_stop(daemon);
}
