/* The zones of one screen or one slide. When a reload or a schedule changes their layout, the old
 * one stays until the new one is loaded, so that nothing flashes. */
#pragma once

#include "stage/zone.h"

/* How long something that is slow to load may keep zones from appearing. */
#define ZONE_TIMEOUT USEC_PER_SEC

struct zone_set;

struct zone_set_setup {
    const struct show_files *files;
    const struct zone_list *zones;
    struct view view;   /* of the screen */
    struct rect region; /* the part of it that may be drawn */
    bool has_cards;     /* no picture lies beneath, so a zone in trouble says why */
    const char *storage_problem;
};

struct zone_set *zone_set_create(struct stage_context *context);
void zone_set_destroy(struct zone_set *set);
/* Zones keep their places by their names. */
void zone_set_configure(struct zone_set *set, const struct zone_set_setup *setup);
void zone_set_follow(struct zone_set *set, const struct zone_set *leader);

void zone_set_update(struct zone_set *set, struct zone_turn turn);
/* As at the latest update. */
enum zone_mode zone_set_mode(const struct zone_set *set);
/* Since when its layout has been the one that is wanted; USEC_NEVER while it waits for a zone. */
usec zone_set_ready_since(const struct zone_set *set);
/* Whether a zone has something to show or may soon, on this tile of a wall or another. */
bool zone_set_has_content(const struct zone_set *set);
/* The same for this tile alone. */
bool zone_set_is_on_tile(const struct zone_set *set);

/* These add to an array of struct zone: all of them, or those that are drawn, from the bottom up.
 */
void zone_set_list(const struct zone_set *set, GPtrArray *zones);
void zone_set_list_visible(const struct zone_set *set, GPtrArray *zones);

/* Returns the number of layers, which are valid until the next call. */
size_t zone_set_arrange(struct zone_set *set, usec time, const struct scene_layer **layers,
                        usec *wake);
