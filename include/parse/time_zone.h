/* The time zones of a calendar. A NULL zone is the box's own. */
#pragma once

#include "parse/ical.h"

struct time_zone;
struct time_zones;

/* A VTIMEZONE's rules are followed up to `horizon`, and count against `steps`. */
struct time_zones *time_zones_create(civil horizon, int64_t *steps);
void time_zones_destroy(struct time_zones *zones);
typedef struct time_zones TimeZones;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TimeZones, time_zones_destroy)

/* `definition`, a VTIMEZONE, is borrowed. */
void time_zones_define(struct time_zones *zones, const struct ical_component *definition);
/* By the property's TZID: as the file defines it, else as an Olson name or one of Windows'. */
const struct time_zone *time_zones_find(struct time_zones *zones,
                                        const struct ical_property *property, GError **error);
const struct time_zone *time_zone_utc(void);

/* As RFC 5545 has it, a time that happens twice is the first, and one that the clocks skip has the
 * offset from before. */
civil time_zone_instant(const struct time_zone *zone, civil time);
