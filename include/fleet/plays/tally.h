/* One box's plays in one month, the same on the box and in the store:
 *
 *   {"format": 1, "id": ID, "days": {"2027-03-01": {LABEL: PLAYS}}}
 *
 * "" stands for no label. A tally holds totals and replaces its earlier copy, so sending it twice
 * counts nothing twice. A box that has lost its own begins another, with a new id. */
#pragma once

#include <glib.h>
#include <jansson.h>
#include <stdbool.h>

#define PLAYS_FOLDER "plays"
/* The kind of the order to send them now, and of its reply. */
#define PLAYS_KIND "plays"
#define MONTH_LENGTH 7
/* Plays of further labels count as having none. */
#define TALLY_MAX_LABELS_A_DAY 500

json_t *tally_create(void);
/* A file that is damaged or of a later format is a lasting error. */
json_t *tally_load(const char *path, GError **error);

/* `days` is that of a tally. */
void tally_count(json_t *days, const char *day, const char *label, json_int_t plays);
/* Adds the days of `more` from `first` to `last`. */
void tally_add(json_t *days, json_t *more, const char *first, const char *last);

/* Whether it is a real day, written as 2027-03-01. */
bool tally_is_day(const char *text);
