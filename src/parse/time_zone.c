#include "parse/time_zone.h"

#include "base/problem.h"
#include "parse/cell.h"
#include "parse/recurrence.h"

#include <string.h>
#include <unicode/ucal.h>

#define MAX_NAME 100
/* The steps that looking for a zone on disk, and keeping one change, are counted as. */
#define LOOKUP_STEPS 10000
#define CHANGE_STEPS 10

struct change {
    civil instant, before, after; /* the last two are offsets from UTC */
};

struct time_zone {
    const struct ical_component *definition;
    GArray *changes; /* in order, once the definition is read */
    GTimeZone *named;
};

struct time_zones {
    GHashTable *by_name;
    civil horizon;
    int64_t *steps;
};

static void time_zone_destroy(void *data) {
    struct time_zone *zone = data;
    g_clear_pointer(&zone->changes, g_array_unref);
    g_clear_pointer(&zone->named, g_time_zone_unref);
    g_free(zone);
}

struct time_zones *time_zones_create(civil horizon, int64_t *steps) {
    struct time_zones *zones = g_new(struct time_zones, 1);
    zones->by_name = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, time_zone_destroy);
    zones->horizon = horizon;
    zones->steps = steps;
    return zones;
}

void time_zones_destroy(struct time_zones *zones) {
    g_hash_table_unref(zones->by_name);
    g_free(zones);
}

static struct time_zone *get_zone(struct time_zones *zones, const char *tzid) {
    char *name = ical_text(tzid);
    struct time_zone *zone = g_hash_table_lookup(zones->by_name, name);
    if (zone) {
        g_free(name);
        return zone;
    }
    zone = g_new0(struct time_zone, 1);
    g_hash_table_insert(zones->by_name, name, zone);
    return zone;
}

void time_zones_define(struct time_zones *zones, const struct ical_component *definition) {
    if (definition->children->len > 0)
        get_zone(zones, ical_value(definition, "TZID"))->definition = definition;
}

/* "+0530", "-04:00" or "+01"; any seconds are dropped. */
static bool read_offset(const char *text, civil *offset) {
    struct tm parts = {0};
    bool is_read = (*text == '+' || *text == '-') && strptime(text, "%z", &parts);
    *offset = parts.tm_gmtoff;
    return is_read && ABS(*offset) < CIVIL_DAY;
}

static bool add_changes(struct time_zones *zones, struct time_zone *zone,
                        const struct ical_component *part, GError **error) {
    const struct ical_property *first = ical_next(part, "DTSTART", NULL);
    struct change change = {0};
    struct ical_time start;
    if (!first || !ical_read_time(first->value, &start) ||
        !read_offset(ical_value(part, "TZOFFSETTO"), &change.after))
        return true;
    if (!read_offset(ical_value(part, "TZOFFSETFROM"), &change.before))
        change.before = change.after;
    g_autoptr(GArray) times = g_array_new(FALSE, FALSE, sizeof(civil));
    g_array_append_val(times, start.time);
    ical_foreach(part, "RRULE", rule) {
        /* Outlook's rules start in 1601. */
        struct recurrence recurrence = {.rule = rule,
                                        .start = start.time,
                                        .from = CIVIL_1970,
                                        .to = zones->horizon,
                                        .steps = zones->steps};
        civil until = 0;
        if (!recurrence_expand(&recurrence, times, &until, error))
            return false;
    }
    ical_foreach(part, "RDATE", dates) {
        for (const char *value = dates->value; value; value = ical_next_value(value)) {
            struct ical_time date;
            if (ical_read_time(value, &date))
                g_array_append_val(times, date.time);
        }
    }
    for (guint i = 0; i < times->len; i++) {
        change.instant = g_array_index(times, civil, i) - change.before;
        g_array_append_val(zone->changes, change);
    }
    return recurrence_spend(zones->steps, (int64_t)times->len * CHANGE_STEPS, first->line, error);
}

static int compare_changes(const void *a, const void *b) {
    const struct change *left = a, *right = b;
    return (left->instant > right->instant) - (left->instant < right->instant);
}

/* GLib would also take a path, or a POSIX rule, in which GMT+1 is west of Greenwich. */
static GTimeZone *open_olson(const char *name) {
    bool is_name = g_ascii_isupper(*name) && !strchr(name, '.') &&
                   (strchr(name, '/') || !strpbrk(name, "+-0123456789"));
    return is_name ? g_time_zone_new_identifier(name) : NULL;
}

static GTimeZone *open_windows(const char *name) {
    g_autofree gunichar2 *wide = g_utf8_to_utf16(name, -1, NULL, NULL, NULL);
    UChar olson[MAX_NAME + 1] = {0};
    UErrorCode status = U_ZERO_ERROR;
    if (!wide || ucal_getTimeZoneIDForWindowsID(wide, -1, NULL, olson, MAX_NAME, &status) <= 0)
        return NULL;
    g_autofree char *narrow = g_utf16_to_utf8(olson, -1, NULL, NULL, NULL);
    return narrow ? open_olson(narrow) : NULL;
}

static GTimeZone *open_named(const char *name) {
    civil offset = 0;
    if (strlen(name) > MAX_NAME)
        return NULL;
    if ((g_str_has_prefix(name, "GMT") || g_str_has_prefix(name, "UTC")) &&
        read_offset(name + 3, &offset))
        return g_time_zone_new_offset((gint32)offset);
    GTimeZone *found = open_olson(name);
    /* As in /example.org/2005/Europe/London. */
    for (const char *at = strchr(name, '/'); at && !found; at = strchr(at + 1, '/'))
        found = open_olson(at + 1);
    return found ? found : open_windows(name);
}

const struct time_zone *time_zones_find(struct time_zones *zones,
                                        const struct ical_property *property, GError **error) {
    struct time_zone *zone = get_zone(zones, property->tzid);
    if (!zone->changes) {
        zone->changes = g_array_new(FALSE, FALSE, sizeof(struct change));
        if (!recurrence_spend(zones->steps, LOOKUP_STEPS, property->line, error))
            return NULL;
        for (guint i = 0; zone->definition && i < zone->definition->children->len; i++) {
            if (!add_changes(zones, zone, zone->definition->children->pdata[i], error))
                return NULL;
        }
        g_array_sort(zone->changes, compare_changes);
        zone->named = zone->changes->len > 0 ? NULL : open_named(property->tzid);
    }
    if (zone->named || zone->changes->len > 0)
        return zone;
    g_autofree char *name = cell_cut(cell_one_line(g_strdup(property->tzid)), MAX_NAME);
    (void)refuse(error,
                 "line %d: the time zone \"%s\" is neither defined in the file nor a name such as "
                 "Europe/London",
                 property->line, name);
    return NULL;
}

const struct time_zone *time_zone_utc(void) {
    static const struct time_zone utc;
    return &utc;
}

static civil offset_at(const struct time_zone *zone, civil instant) {
    if (!zone)
        return civil_local(instant) - instant;
    if (zone->named)
        return g_time_zone_get_offset(
            zone->named,
            g_time_zone_find_interval(zone->named, G_TIME_TYPE_UNIVERSAL, instant - CIVIL_1970));
    if (!zone->changes)
        return 0;
    const struct change *changes = (const void *)zone->changes->data;
    guint low = 0, high = zone->changes->len;
    while (low < high) {
        guint middle = (low + high) / 2;
        if (changes[middle].instant <= instant)
            low = middle + 1;
        else
            high = middle;
    }
    return low > 0 ? changes[low - 1].after : changes[0].before;
}

civil time_zone_instant(const struct time_zone *zone, civil time) {
    civil before = offset_at(zone, time - CIVIL_DAY), after = offset_at(zone, time + CIVIL_DAY);
    bool is_after = before != after && offset_at(zone, time - before) != before &&
                    offset_at(zone, time - after) == after;
    return time - (is_after ? after : before);
}
