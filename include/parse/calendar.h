#pragma once

#include "base/dataset.h"

#define CALENDAR_MAX_DAYS 366

/* The events that touch the local day of `now` and the `days - 1` after it, as a list of records.
 * `text` is iCalendar in valid UTF-8, and is changed. */
struct dataset *calendar_to_dataset(char *text, usec now, int days, GError **error);
