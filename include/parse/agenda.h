/* A calendar's events in a few days, and the table that is made of them. */
#pragma once

#include "base/dataset.h"
#include "parse/civil.h"

#define AGENDA_MAX_EVENTS 20000

struct agenda_event {
    civil start, end; /* instants */
    bool is_all_day;
    const char *title, *location, *description;
};

struct agenda {
    civil now, from, to; /* instants */
    GArray *events;      /* of struct agenda_event */
};

/* Sorts the events. */
struct dataset *agenda_to_dataset(const struct agenda *agenda, GError **error);
