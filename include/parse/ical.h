/* The components and properties of an iCalendar file, with the lines that they are on. */
#pragma once

#include "parse/civil.h"

#include <stdbool.h>

struct ical_property {
    const char *name; /* in capitals */
    const char *tzid; /* or NULL */
    const char *value;
    int line;
};

struct ical_component {
    const char *name;   /* in capitals */
    GArray *properties; /* of struct ical_property */
    GPtrArray *children;
};

/* A line may be folded in the middle of a character. This moves such folds, in place. */
void ical_join_characters(char *text);

/* Gives a component that holds each VCALENDAR. It points into `text`, which it changes. */
struct ical_component *ical_read(char *text, GError **error);
void ical_destroy(struct ical_component *component);
typedef struct ical_component IcalComponent;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(IcalComponent, ical_destroy)

/* The first after `previous`, which may be NULL. */
const struct ical_property *ical_next(const struct ical_component *component, const char *name,
                                      const struct ical_property *previous);
#define ical_foreach(component, name, property)                                                    \
    for (const struct ical_property *(property) = ical_next(component, name, NULL); (property);    \
         (property) = ical_next(component, name, property))
/* "" if there is none. */
const char *ical_value(const struct ical_component *component, const char *name);
/* With its escapes undone. The caller frees it. */
char *ical_text(const char *value);

struct ical_time {
    civil time;
    bool is_date, is_utc;
};

/* Reads up to a comma, a slash or the end. */
bool ical_read_time(const char *value, struct ical_time *time);
/* Of a list with commas; NULL after the last. */
const char *ical_next_value(const char *value);
/* Says that its value is not valid, and yields false. */
bool ical_refuse(const struct ical_property *property, GError **error);
