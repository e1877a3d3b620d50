/* How often each slide has played, by day. Only what is not saved yet is kept in memory. Safe from
 * any thread. Dates are local, as 2027-03-01. */
#pragma once

#include <glib.h>
#include <jansson.h>
#include <stdbool.h>

#define PLAY_LOG_MAX_DAYS 400
/* Past these a play still counts for its day, but not for a slide. The oldest days give way. */
#define PLAY_LOG_MAX_SLIDES_A_DAY 2500
#define PLAY_LOG_MAX_SLIDES 20000

struct play_log;

struct play_log *play_log_create(const char *path);
/* It does not save. */
void play_log_destroy(struct play_log *log);

/* `label` may be NULL. */
void play_log_count(struct play_log *log, const char *date, const char *slide, const char *label);
/* Writes nothing if nothing has played. What cannot be written waits for the next time. */
void play_log_save(struct play_log *log);
/* As GET /api/plays replies, for the days that end with `last`. */
json_t *play_log_report(struct play_log *log, GDateTime *last, int days);
