/* The time zones of a calendar. A NULL zone is the box's own. */
#pragma once

#include "parse/ical.h"

struct zone;
struct zones;

/* A VTIMEZONE's rules are followed up to `horizon`, and count against `steps`. */
struct zones *zones_create(civil horizon, int64_t *steps);
void zones_destroy(struct zones *zones);
typedef struct zones Zones;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Zones, zones_destroy)

/* `definition`, a VTIMEZONE, is borrowed. */
void zones_define(struct zones *zones, const struct ical_component *definition);
/* By the property's TZID: as the file defines it, else as an Olson name or one of Windows'. */
const struct zone *zones_find(struct zones *zones, const struct ical_property *property,
                              GError **error);
const struct zone *zone_utc(void);

/* As RFC 5545 has it, a time that happens twice is the first, and one that the clocks skip has the
 * offset from before. */
civil zone_instant(const struct zone *zone, civil time);
