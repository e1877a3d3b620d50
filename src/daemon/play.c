#include "daemon/play.h"

#include "base/text.h"

#define SD_JOURNAL_SUPPRESS_LOCATION
#include <syslog.h>
#include <systemd/sd-journal.h>

struct play play_begin(const struct stage_showing *showing, const struct moment *moment) {
    return (struct play){.serial = showing->serial,
                         .name = g_strdup(showing->name),
                         .file = g_strdup(showing->file),
                         .zone = g_strdup(showing->zone),
                         .label = g_strdup(showing->label),
                         .began = moment->now,
                         .began_wall = moment->wall};
}

void play_log(const struct play *play, const char *output, usec ended) {
    if (!play->name)
        return;
    g_autofree char *name = text_printable(play->name);
    g_autofree char *file = text_printable(play->file ? play->file : "");
    double seconds = usec_to_seconds(MAX(0, ended - play->began));
    g_autofree char *zone = text_printable(play->zone ? play->zone : "");
    g_autofree char *label = text_printable(play->label ? play->label : "");
    g_autofree char *zone_field = *zone ? g_strconcat("SWELTER_ZONE=", zone, NULL) : NULL;
    g_autofree char *label_field = *label ? g_strconcat("SWELTER_LABEL=", label, NULL) : NULL;
    const char *first = zone_field ? zone_field : label_field;
    const char *second = zone_field ? label_field : NULL;
    /* The format of a field that is absent is the NULL that ends the list. */
    sd_journal_send("MESSAGE=Played %s%s%s on %s for %.1f s", name, *zone ? " in zone " : "", zone,
                    output, seconds, "PRIORITY=%d", LOG_INFO, "SYSLOG_IDENTIFIER=swelter",
                    "SWELTER_EVENT=play", "SWELTER_SLIDE=%s", name, "SWELTER_FILE=%s", file,
                    "SWELTER_OUTPUT=%s", output, "SWELTER_START=%.3f",
                    usec_to_seconds(play->began_wall), "SWELTER_SECONDS=%.3f", seconds,
                    first ? "%s" : NULL, first, second ? "%s" : NULL, second, NULL);
}

void play_clear(struct play *play) {
    g_free(play->name);
    g_free(play->file);
    g_free(play->zone);
    g_free(play->label);
    *play = (struct play){0};
}
