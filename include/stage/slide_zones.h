/* The zones of all the slides of one screen. They keep their places while their slides are away. */
#pragma once

#include "stage/zone_set.h"

struct slide_zones;

struct slide_zones *slide_zones_create(struct stage_context *context);
void slide_zones_destroy(struct slide_zones *zones);

/* For the slides of `playlist`. The setup's `zones` and `has_cards` are not used. */
void slide_zones_configure(struct slide_zones *zones, struct show_files *files,
                           const struct playlist *playlist, const struct zone_set_setup *setup);
void slide_zones_follow(struct slide_zones *zones, const struct slide_zones *leader);

/* NULL if `entry` is NULL or has no zones. */
struct zone_set *slide_zones_of(struct slide_zones *zones, const struct entry *entry);

/* What one slide's zones are to do. */
struct slide_turn {
    const struct entry *entry; /* may be NULL */
    struct zone_turn turn;
};

/* Zones that several of `turns` share take the first. All others rest from `since` on. */
void slide_zones_update(struct slide_zones *zones, const struct slide_turn *turns, size_t count,
                        usec since);

/* Adds every one to an array of struct zone. */
void slide_zones_list(const struct slide_zones *zones, GPtrArray *list);
