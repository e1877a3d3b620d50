/* One screen's show: its main playlist, its zones and the alert, loaded and laid out as a scene.
 * `run` and `render` both draw through a stage, and identical mirrors share one. */
#pragma once

#include "stage/alert_view.h"
#include "stage/zone.h"

struct stage;

struct stage_setup {
    struct view view;
    struct show_files *files;
    const struct screen_spec *screen; /* one that `files` has */
    const char *config_problem;       /* if there is no show because of this, the card says so */
    const char *storage_problem;      /* the same, for a path that cannot be listed */
};

struct stage *stage_create(const struct stage_options *options, const struct stage_setup *setup,
                           const struct moment *moment);
void stage_destroy(struct stage *stage);

/* What is up stays up until its replacement is ready. */
void stage_configure(struct stage *stage, const struct stage_setup *setup);
bool stage_has_setup(const struct stage *stage, const struct stage_setup *setup);
/* Whether it has the main playlist of `setup`, on whatever screen. */
bool stage_has_slides(const struct stage *stage, const struct stage_setup *setup);
/* Takes up `leader`'s places and timing, for a mirror that comes late. */
void stage_follow(struct stage *stage, const struct stage *leader);
/* NULL ends the alert. */
void stage_set_alert(struct stage *stage, const struct stage_alert *alert);
/* Tries at once whatever has failed. */
void stage_retry(struct stage *stage);
void stage_steer(struct stage *stage, struct point to);

/* Moves the show on and starts what has to be loaded. `moment->variables` must never change in
 * place, since other threads read it. Mirrors take turns, so the times may step back a little. */
void stage_update(struct stage *stage, const struct moment *moment);
const struct moment *stage_moment(const struct stage *stage);
/* When a slide or a zone next comes or goes, as of the latest update. */
usec stage_next_event(const struct stage *stage);

/* The scene for `time`, valid until the next call on this stage. False if nothing is ready yet.
 * `wake` is when the frame next changes other than by the scene's own motion or a load. */
bool stage_compose(struct stage *stage, usec time, struct scene *scene, usec *wake);

/* The results below are valid until the next update. Call one before and after giving a zone a
 * command. The caller frees the arrays. */

struct zone *stage_main_zone(const struct stage *stage);
/* Of struct zone: the screen's and then its slides', without the main one. */
GPtrArray *stage_list_zones(const struct stage *stage);
/* The same for those that are on screen, from the bottom up. */
GPtrArray *stage_list_visible_zones(const struct stage *stage);
/* The zones that a command for `name` means: those on screen, or failing that all of that name.
 * NULL means the main one. */
GPtrArray *stage_find_zones(const struct stage *stage, const char *name);

/* Of the alert, or else the main playlist. */
struct stage_showing stage_showing(const struct stage *stage);
/* The `tap` command of the topmost overlay or zone at this point of the tile, or NULL. */
const char *stage_tap_command(const struct stage *stage, struct point point);
/* Of struct stage_problem. */
GArray *stage_list_problems(const struct stage *stage);
