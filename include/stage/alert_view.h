/* A stage's alert: its slide while that works, and else its words. */
#pragma once

#include "stage/slideshow.h"

struct stage_alert {
    struct card_text card;     /* shown if there is no slide, or the slide fails */
    struct playlist *playlist; /* that `slide` is in */
    const struct entry *slide; /* may be NULL */
};

/* Its user reads the fields down to `serial`, and changes nothing. */
struct alert_view {
    bool active;
    struct load_key key; /* its card stands by while it has a slide */
    struct loaded_slide *loaded;
    uint64_t serial; /* of the showing of `loaded` */

    struct stage_context *context;
    const struct slide_zone_hooks *zones;
    struct loader loader;
    struct failure slide_failure, card_failure;
    struct part_updater updater;
    struct arrangement arrangement;
};

void alert_view_init(struct alert_view *alert, struct stage_context *context,
                     const struct slide_zone_hooks *zones);
void alert_view_finish(struct alert_view *alert);
/* NULL ends it. */
void alert_view_set(struct alert_view *alert, const struct stage_alert *wanted);
void alert_view_retry(struct alert_view *alert);

void alert_view_update(struct alert_view *alert, const struct view *view, struct rect drawn);
/* Only while it has something loaded. */
struct scene_layer alert_view_arrange(struct alert_view *alert, usec time, usec *wake);
/* Adds to an array of struct stage_problem. */
void alert_view_list_problems(const struct alert_view *alert, GArray *problems);

/* `slide` if an alert shows its zones, or else NULL. Those from `defaults` would hide the alert. */
const struct entry *alert_view_zone_owner(const struct entry *slide);
