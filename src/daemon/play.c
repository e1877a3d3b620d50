#include "daemon/play.h"

#include "base/text.h"

#define SD_JOURNAL_SUPPRESS_LOCATION
#include <syslog.h>
#include <systemd/sd-journal.h>

void play_begin(struct play *play, const struct stage_showing *showing,
                const struct moment *moment) {
    *play = (struct play){.serial = showing->serial,
                          .name = g_strdup(showing->name),
                          .file = g_strdup(showing->file),
                          .began = moment->now,
                          .began_wall = moment->wall};
}

void play_log(const struct play *play, const char *output, usec ended) {
    if (!play->name)
        return;
    g_autofree char *name = text_printable(play->name);
    g_autofree char *file = text_printable(play->file ? play->file : "");
    double seconds = usec_to_seconds(MAX(0, ended - play->began));
    sd_journal_send("MESSAGE=Played %s on %s for %.1f s", name, output, seconds, "PRIORITY=%d",
                    LOG_INFO, "SYSLOG_IDENTIFIER=swelter", "SWELTER_EVENT=play", "SWELTER_SLIDE=%s",
                    name, "SWELTER_FILE=%s", file, "SWELTER_OUTPUT=%s", output,
                    "SWELTER_START=%.3f", usec_to_seconds(play->began_wall), "SWELTER_SECONDS=%.3f",
                    seconds, NULL);
}

void play_clear(struct play *play) {
    g_free(play->name);
    g_free(play->file);
    *play = (struct play){0};
}
