/* A rectangle with its own playlist, clock and overlays. A screen's main playlist is a zone too, of
 * the whole screen. Reference-counted. */
#pragma once

#include "show/show_files.h"
#include "stage/slideshow.h"

struct zone;

struct zone_setup {
    struct slideshow_setup slideshow;
    int x, y; /* of its corner on the screen */
    const struct overlay_list *overlays;
    struct file_summary overlay_files;
};

/* The clock runs only in the last two. */
enum zone_mode {
    ZONE_RESTING,       /* it holds no pixels */
    ZONE_OVERLAYS_ONLY, /* it holds no slides */
    ZONE_PREPARING,     /* it gets ready to be shown */
    ZONE_LEAVING,       /* it is still drawn, on a slide that is on its way out */
    ZONE_COVERED,       /* an alert hides it */
    ZONE_PLAYING,
};

struct zone_turn {
    enum zone_mode mode;
    /* USEC_NEVER leaves either as it is. */
    usec since; /* when its clock started or stopped, if that is news */
    usec lag;   /* of its timeline, under sync */
};

/* Its clock is stopped. `zones` and `clip_users` are as for slideshow_init. */
struct zone *zone_create(struct stage_context *context, const struct zone_setup *setup,
                         const struct slide_zone_hooks *zones, struct clip_users *clip_users);
struct zone *zone_ref(struct zone *zone);
void zone_unref(void *data);
void zone_configure(struct zone *zone, const struct zone_setup *setup);
/* Takes up `leader`'s place and timing. */
void zone_follow(struct zone *zone, const struct zone *leader);
void zone_retry(struct zone *zone);
void zone_update(struct zone *zone, struct zone_turn turn);

/* NULL for the main playlist. */
const struct zone_spec *zone_spec(const struct zone *zone);
const struct slideshow *zone_slideshow(const struct zone *zone);
const struct view *zone_view(const struct zone *zone);
/* Of its view: the tile, and what can fall through it. */
struct rect zone_drawn(const struct zone *zone);
bool zone_has_clip(const struct zone *zone);
bool zone_is_paused(const struct zone *zone);
const struct entry *zone_current_entry(const struct zone *zone);
const struct health *zone_health(const struct zone *zone);
struct playlist *zone_playlist(const struct zone *zone);
struct rect zone_rect(const struct zone *zone);
bool zone_is_running(const struct zone *zone);
/* Whether its next slide is due. */
bool zone_is_changing(const struct zone *zone);
bool zone_awaits_overlays(const struct zone *zone);
struct stage_showing zone_showing(const struct zone *zone);
/* As timeline_time_without_zones; USEC_NEVER if the cue is not in phase. */
usec zone_lag_at(struct zone *zone, const struct cue *cue);

/* Commands, at the stage's moment. */
void zone_step(struct zone *zone, int step);
void zone_go_to(struct zone *zone, const struct entry *entry);
void zone_set_paused(struct zone *zone, bool paused);

/* Fills the layer, which has its overlays even if there is no slide to show. Returns whether there
 * is one. */
bool zone_arrange(struct zone *zone, usec time, struct scene_layer *layer, usec *wake);
/* The `tap` command at this pixel of the screen, or NULL; see arrangement_tap_command. */
const char *zone_tap_command(const struct zone *zone, int x, int y, bool under_zone);
/* Adds to an array of struct stage_problem. */
void zone_list_problems(const struct zone *zone, GArray *problems);
