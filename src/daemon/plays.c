#include "base/text.h"
#include "daemon/parts.h"

#define SD_JOURNAL_SUPPRESS_LOCATION
#include <syslog.h>
#include <systemd/sd-journal.h>

static void write_entry(const struct screen *screen, usec length) {
    const struct play *play = &screen->play;
    g_autofree char *name = text_printable(play->name);
    g_autofree char *file = text_printable(play->file ? play->file : "");
    double seconds = usec_to_seconds(length);
    sd_journal_send("MESSAGE=Played %s on %s for %.1f s", name, screen->name, seconds,
                    "PRIORITY=%d", LOG_INFO, "SYSLOG_IDENTIFIER=swelter", "SWELTER_EVENT=play",
                    "SWELTER_SLIDE=%s", name, "SWELTER_FILE=%s", file, "SWELTER_OUTPUT=%s",
                    screen->name, "SWELTER_START=%.3f", usec_to_seconds(play->began_wall),
                    "SWELTER_SECONDS=%.3f", seconds, NULL);
}

void play_end(struct screen *screen, usec at) {
    struct play *play = &screen->play;
    /* A preview is seen by no audience. */
    if (play->name && screen->daemon->catalogue->show->proof_of_play &&
        daemon_has_display(screen->daemon))
        write_entry(screen, MAX(0, at - play->began));
    g_free(play->name);
    g_free(play->file);
    *play = (struct play){0};
}

void play_note(struct screen *screen, usec shown_at) {
    struct stage_showing showing = stage_showing(screen->stage);
    if (showing.serial == screen->play.serial)
        return;
    struct daemon *daemon = screen->daemon;
    play_end(screen, shown_at);
    screen->play = (struct play){showing.serial, g_strdup(showing.name), g_strdup(showing.file),
                                 shown_at, daemon_moment(daemon, shown_at).wall};
    if (showing.name) {
        screen->plays++;
        control_broadcast(daemon->control, "slide",
                          json_pack("{s:o, s:o}", "output", json_text(screen->name), "slide",
                                    json_text(showing.name)));
    }
    service_update_status(daemon);
}
