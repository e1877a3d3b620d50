#include "parse/calendar.h"

#include "base/problem.h"
#include "parse/agenda.h"
#include "parse/cell.h"
#include "parse/html.h"
#include "parse/recurrence.h"
#include "parse/time_zone.h"

#include <libical/ical.h>
#include <string.h>

/* No two clocks are further apart. */
#define MARGIN (27 * CIVIL_HOUR)
/* The steps that placing one date is counted as. */
#define DATE_STEPS 10

/* The events that share a UID. */
struct series {
    GPtrArray *replaced; /* their RECURRENCE-ID properties */
    bool is_private, is_cancelled;
};

struct calendar {
    struct agenda agenda;
    struct time_zones *zones;
    GHashTable *series;
    GPtrArray *texts; /* that the agenda borrows */
    int64_t steps;
};

/* A time on some clock. */
struct moment {
    civil time;
    const struct time_zone *zone;
    bool is_date;
};

/* A day may have 23 or 25 hours. */
struct length {
    int64_t days, seconds;
};

struct event {
    const struct ical_component *component;
    int line;
    struct moment start;
    struct length length;
    /* Sets of civil, that it is not to be listed at. */
    GHashTable *skipped_instants, *skipped_days;
    struct agenda_event listed;
};

static bool has_value(const struct ical_component *component, const char *name, const char *value) {
    return g_ascii_strcasecmp(ical_value(component, name), value) == 0;
}

/* RFC 5545 takes a class that it does not know for private. */
static bool is_private(const struct ical_component *component) {
    return !has_value(component, "CLASS", "") && !has_value(component, "CLASS", "PUBLIC");
}

static bool is_cancelled(const struct ical_component *component) {
    return has_value(component, "STATUS", "CANCELLED") ||
           has_value(component, "STATUS", "CANCELED");
}

/* `moment` comes with the zone for a time that names none. */
static bool read_moment(struct calendar *calendar, const struct ical_property *property,
                        const char *value, struct moment *moment, GError **error) {
    struct ical_time time;
    if (!ical_read_time(value, &time))
        return ical_refuse(property, error);
    moment->time = time.time;
    moment->is_date = time.is_date;
    if (time.is_date || time.is_utc) {
        moment->zone = time.is_date ? NULL : time_zone_utc();
    } else if (property->tzid && *property->tzid) {
        moment->zone = time_zones_find(calendar->zones, property, error);
        if (!moment->zone)
            return false;
    }
    return recurrence_spend(&calendar->steps, DATE_STEPS, property->line, error);
}

static civil instant_of(struct moment moment) {
    return time_zone_instant(moment.zone, moment.time);
}

/* `value` is a duration or an end. */
static bool read_length(struct calendar *calendar, const struct ical_property *property,
                        const char *value, struct moment start, struct length *length,
                        GError **error) {
    if (g_ascii_isdigit(*value)) {
        struct moment end = {.zone = start.zone};
        if (!read_moment(calendar, property, value, &end, error))
            return false;
        *length = start.is_date
                      ? (struct length){(end.time - start.time + CIVIL_DAY - 1) / CIVIL_DAY, 0}
                      : (struct length){0, instant_of(end) - instant_of(start)};
    } else {
        g_autofree char *one = g_strndup(value, strcspn(value, ","));
        struct icaldurationtype parts = icaldurationtype_from_string(one);
        if (icaldurationtype_is_bad_duration(parts) || parts.weeks > 10000 || parts.days > 100000)
            return ical_refuse(property, error);
        *length = (struct length){((int64_t)parts.weeks * 7) + parts.days,
                                  (parts.hours * CIVIL_HOUR) + (parts.minutes * CIVIL_MINUTE) +
                                      parts.seconds};
        if (parts.is_neg)
            *length = (struct length){0};
    }
    *length = (struct length){MAX(length->days, 0), MAX(length->seconds, 0)};
    return true;
}

static GHashTable *create_set(void) {
    return g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, NULL);
}

static bool add_to_set(GHashTable *set, civil time) {
    return g_hash_table_add(set, g_memdup2(&time, sizeof time));
}

/* For an EXDATE or a RECURRENCE-ID. */
static bool skip_times(struct calendar *calendar, struct event *event,
                       const struct ical_property *property, GError **error) {
    if (!recurrence_spend(&calendar->steps, (int64_t)strlen(property->value) / 16, property->line,
                          error))
        return false;
    for (const char *value = property->value; value && *value; value = ical_next_value(value)) {
        struct moment moment = {.zone = event->start.zone};
        if (!read_moment(calendar, property, value, &moment, error))
            return false;
        if (moment.is_date || event->start.is_date)
            add_to_set(event->skipped_days, civil_midnight(moment.time));
        else
            add_to_set(event->skipped_instants, instant_of(moment));
    }
    return true;
}

static const char *keep_text(struct calendar *calendar, const struct event *event, const char *name,
                             bool may_be_html) {
    g_autofree char *text = ical_text(ical_value(event->component, name));
    char *words = may_be_html ? html_to_words(text, MARKUP_UNSURE) : cell_one_line(g_strdup(text));
    g_ptr_array_add(calendar->texts, words);
    return words;
}

static bool list_event(struct calendar *calendar, struct event *event, struct moment start,
                       struct length length, GError **error) {
    struct agenda *agenda = &calendar->agenda;
    struct agenda_event *listed = &event->listed;
    if (start.is_date && length.days == 0 && length.seconds == 0)
        length.days = 1;
    civil day = civil_midnight(start.time);
    listed->is_all_day = start.is_date;
    listed->start = instant_of(start);
    listed->end =
        time_zone_instant(start.zone, start.time + (length.days * CIVIL_DAY)) + length.seconds;
    if (listed->start >= agenda->to ||
        (listed->end <= agenda->from && listed->start < agenda->from) ||
        g_hash_table_contains(event->skipped_days, &day) ||
        !add_to_set(event->skipped_instants, listed->start))
        return true;
    if (agenda->events->len == AGENDA_MAX_EVENTS)
        return refuse(error, "line %d: there are more than %d events in the days to be shown",
                      event->line, AGENDA_MAX_EVENTS);
    if (!listed->title) {
        listed->title = keep_text(calendar, event, "SUMMARY", false);
        listed->location = keep_text(calendar, event, "LOCATION", false);
        listed->description = keep_text(calendar, event, "DESCRIPTION", true);
    }
    g_array_append_val(agenda->events, *listed);
    return true;
}

static bool list_rule(struct calendar *calendar, struct event *event,
                      const struct ical_property *rule, GError **error) {
    civil span = (event->length.days * CIVIL_DAY) + event->length.seconds;
    struct recurrence recurrence = {.rule = rule,
                                    .start = event->start.time,
                                    .from = calendar->agenda.from - span - MARGIN - CIVIL_DAY,
                                    .to = calendar->agenda.to + MARGIN,
                                    .steps = &calendar->steps};
    g_autoptr(GArray) times = g_array_new(FALSE, FALSE, sizeof(civil));
    civil until = 0;
    if (!recurrence_expand(&recurrence, times, &until, error) ||
        !recurrence_spend(&calendar->steps, (int64_t)times->len * DATE_STEPS, rule->line, error))
        return false;
    for (guint i = 0; i < times->len; i++) {
        struct moment start = event->start;
        start.time = g_array_index(times, civil, i);
        /* Programs end a series of whole days on either clock's midnight. */
        bool is_over = instant_of(start) > until && (!start.is_date || start.time > until);
        if (!is_over && !list_event(calendar, event, start, event->length, error))
            return false;
    }
    return true;
}

static bool list_dates(struct calendar *calendar, struct event *event,
                       const struct ical_property *dates, GError **error) {
    for (const char *value = dates->value; value && *value; value = ical_next_value(value)) {
        struct moment start = {.zone = event->start.zone};
        struct length length = event->length;
        const char *end = value + strcspn(value, ",/");
        if (!read_moment(calendar, dates, value, &start, error) ||
            (*end == '/' && !read_length(calendar, dates, end + 1, start, &length, error)))
            return false;
        if (start.is_date && !event->start.is_date)
            start = (struct moment){start.time + (event->start.time % CIVIL_DAY), event->start.zone,
                                    false};
        if (!list_event(calendar, event, start, length, error))
            return false;
    }
    return true;
}

/* `series` is NULL for an event that replaces one of a series' own. */
static bool list_times(struct calendar *calendar, struct event *event, const struct series *series,
                       GError **error) {
    const struct ical_component *component = event->component;
    if (!series)
        return list_event(calendar, event, event->start, event->length, error);
    for (guint i = 0; i < series->replaced->len; i++) {
        if (!skip_times(calendar, event, series->replaced->pdata[i], error))
            return false;
    }
    ical_foreach(component, "EXDATE", dates) {
        if (!skip_times(calendar, event, dates, error))
            return false;
    }
    ical_foreach(component, "RDATE", dates) {
        if (!list_dates(calendar, event, dates, error))
            return false;
    }
    ical_foreach(component, "RRULE", rule) {
        if (!list_rule(calendar, event, rule, error))
            return false;
    }
    return list_event(calendar, event, event->start, event->length, error);
}

static void series_destroy(void *data) {
    g_ptr_array_unref(((struct series *)data)->replaced);
    g_free(data);
}

static struct series *series_of(struct calendar *calendar, const struct ical_component *component) {
    const char *uid = ical_value(component, "UID");
    struct series *series = g_hash_table_lookup(calendar->series, uid);
    if (!series) {
        series = g_new0(struct series, 1);
        series->replaced = g_ptr_array_new();
        g_hash_table_insert(calendar->series, (void *)uid, series);
    }
    return series;
}

static bool read_event(struct calendar *calendar, const struct ical_component *component,
                       GError **error) {
    const struct series *series = series_of(calendar, component);
    const struct ical_property *replaced = ical_next(component, "RECURRENCE-ID", NULL);
    const struct ical_property *start = ical_next(component, "DTSTART", NULL);
    const struct ical_property *end =
        ical_next(component, *ical_value(component, "DTEND") ? "DTEND" : "DURATION", NULL);
    start = start ? start : replaced;
    if (!start || is_private(component) || is_cancelled(component) ||
        (replaced && (series->is_private || series->is_cancelled)))
        return true;
    g_autoptr(GHashTable) instants = create_set(), days = create_set();
    struct event event = {.component = component,
                          .line = start->line,
                          .skipped_instants = instants,
                          .skipped_days = days};
    if (!read_moment(calendar, start, start->value, &event.start, error))
        return false;
    if (has_value(component, "X-MICROSOFT-CDO-ALLDAYEVENT", "TRUE") &&
        event.start.time % CIVIL_DAY == 0)
        event.start = (struct moment){event.start.time, NULL, true};
    return (!end || read_length(calendar, end, end->value, event.start, &event.length, error)) &&
           list_times(calendar, &event, replaced ? NULL : series, error);
}

static void note_event(struct calendar *calendar, const struct ical_component *component) {
    struct series *series = series_of(calendar, component);
    const struct ical_property *replaced = ical_next(component, "RECURRENCE-ID", NULL);
    if (!*ical_value(component, "UID"))
        return;
    if (!replaced) {
        series->is_private |= is_private(component);
        series->is_cancelled |= is_cancelled(component);
    } else if (*replaced->value) {
        g_ptr_array_add(series->replaced, (void *)replaced);
    }
}

static bool read_events(struct calendar *calendar, const struct ical_component *root,
                        GError **error) {
    g_autoptr(GPtrArray) events = g_ptr_array_new();
    for (guint i = 0; i < root->children->len; i++) {
        const GPtrArray *parts = ((struct ical_component *)root->children->pdata[i])->children;
        for (guint k = 0; k < parts->len; k++) {
            struct ical_component *part = parts->pdata[k];
            if (g_str_equal(part->name, "VTIMEZONE")) {
                time_zones_define(calendar->zones, part);
            } else if (g_str_equal(part->name, "VEVENT")) {
                note_event(calendar, part);
                g_ptr_array_add(events, part);
            }
        }
    }
    for (guint i = 0; i < events->len; i++) {
        if (!read_event(calendar, events->pdata[i], error))
            return false;
    }
    return true;
}

struct dataset *calendar_to_dataset(char *text, usec now, int days, GError **error) {
    g_autoptr(IcalComponent) root = ical_read(text, error);
    if (!root)
        return NULL;
    tzset();
    civil instant = CIVIL_1970 + (now / USEC_PER_SEC), today = civil_midnight(civil_local(instant));
    civil end = today + (CLAMP(days, 1, CALENDAR_MAX_DAYS) * CIVIL_DAY);
    g_autoptr(GArray) events = g_array_new(FALSE, FALSE, sizeof(struct agenda_event));
    g_autoptr(GHashTable) series =
        g_hash_table_new_full(g_str_hash, g_str_equal, NULL, series_destroy);
    g_autoptr(GPtrArray) texts = g_ptr_array_new_with_free_func(g_free);
    struct calendar calendar = {
        .agenda = {instant, time_zone_instant(NULL, today), time_zone_instant(NULL, end), events},
        .series = series,
        .texts = texts};
    /* An event may end long after the days that are shown. */
    g_autoptr(TimeZones) zones =
        time_zones_create(end + (CALENDAR_MAX_DAYS * CIVIL_DAY), &calendar.steps);
    calendar.zones = zones;
    return read_events(&calendar, root, error) ? agenda_to_dataset(&calendar.agenda, error) : NULL;
}
