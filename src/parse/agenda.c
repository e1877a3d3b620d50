#include "parse/agenda.h"

#include "base/date.h"
#include "parse/time_zone.h"

/* The local midnight of the day that it is listed under: its first, or today if it has begun. */
static civil day_of(const struct agenda *agenda, const struct agenda_event *event) {
    return civil_midnight(civil_local(MAX(event->start, agenda->from)));
}

static bool fills_day(const struct agenda_event *event, civil day) {
    return event->is_all_day ||
           (civil_local(event->start) <= day && civil_local(event->end) >= day + CIVIL_DAY);
}

static int compare_events(const void *a, const void *b, void *agenda) {
    const struct agenda_event *left = a, *right = b;
    civil day = day_of(agenda, left), order = day - day_of(agenda, right);
    if (order == 0)
        order = fills_day(right, day) - fills_day(left, day);
    if (order == 0)
        order = left->start != right->start ? left->start - right->start : left->end - right->end;
    return (order > 0) - (order < 0);
}

/* In the locale's words. */
static char *format_day(civil time, const char *format) {
    char text[200] = "";
    GDate date = civil_date(time);
    return g_strdup(g_date_strftime(text, sizeof text, format, &date) ? text : "");
}

/* Where an event lasts a day or more, a time on another day has its weekday. */
static char *format_span(civil start, civil end, civil day) {
    g_autofree char *from = civil_format_time(start), *to = civil_format_time(end);
    if (start == end)
        return g_steal_pointer(&from);
    bool is_long = end - start >= CIVIL_DAY;
    g_autofree char *first = is_long && start < day ? format_day(start, "%a ") : g_strdup("");
    g_autofree char *last =
        is_long && end > day + CIVIL_DAY ? format_day(end, "%a ") : g_strdup("");
    return g_strconcat(first, from, "–", last, to, NULL);
}

static void add_taken(struct dataset_builder *builder, const char *name, char *text) {
    dataset_add(builder, name, text);
    g_free(text);
}

static void add_event(struct dataset_builder *builder, const struct agenda *agenda,
                      const struct agenda_event *event) {
    civil day = day_of(agenda, event);
    civil start = civil_local(event->start), end = civil_local(event->end);
    bool is_all_day = fills_day(event, day);
    dataset_open(builder, VALUE_RECORD, NULL);
    add_taken(builder, "Day", format_day(day, date_format(DATE_NO_YEAR)));
    add_taken(builder, "Date", civil_format_date(day));
    add_taken(builder, "Time", is_all_day ? g_strdup("All day") : format_span(start, end, day));
    add_taken(builder, "Start", is_all_day ? NULL : civil_format_time(start));
    add_taken(builder, "End", is_all_day ? NULL : civil_format_time(end));
    dataset_add(builder, "Title", event->title);
    dataset_add(builder, "Location", event->location);
    dataset_add(builder, "Description", event->description);
    dataset_add(builder, "Status",
                agenda->now < event->start ? "later"
                : agenda->now < event->end ? "now"
                                           : "past");
    dataset_close(builder);
}

struct dataset *agenda_to_dataset(const struct agenda *agenda, GError **error) {
    g_array_sort_with_data(agenda->events, compare_events, (void *)agenda);
    civil next = time_zone_instant(NULL, civil_midnight(civil_local(agenda->now)) + CIVIL_DAY);
    g_autoptr(DatasetBuilder) builder = dataset_builder_create(DATA_CALENDAR);
    dataset_open(builder, VALUE_LIST, NULL);
    for (guint i = 0; i < agenda->events->len; i++) {
        const struct agenda_event *event = &g_array_index(agenda->events, struct agenda_event, i);
        add_event(builder, agenda, event);
        civil change = event->start > agenda->now ? event->start : event->end;
        if (change > agenda->now)
            next = MIN(next, change);
    }
    dataset_close(builder);
    return dataset_builder_finish(builder, (next - CIVIL_1970) * USEC_PER_SEC, error);
}
