/* One screen's show: the player's choices, loaded and laid out as a scene. `run` and `render` both
 * draw through a stage, and identical mirrors share one. */
#pragma once

#include "player/player.h"
#include "player/pointer.h"
#include "render/compositor.h"
#include "stage/tasks.h"

struct stage;

/* A file that cannot be shown. `in_folder` is true if the config does not name it itself. */
struct stage_problem {
    const char *file, *message;
    enum error_kind kind;
    struct place place;
    bool in_folder;
};

struct stage_problem stage_problem_of(const struct entry *entry, const struct failure *failure);

typedef void stage_problem_handler(void *data, const struct stage_problem *problem);

struct stage_options {
    struct tasks *tasks;
    struct renderer *renderer;
    usec epoch; /* when the drift and the show's tickers begin, unless it is synchronised */
    uint64_t shuffle_seed;
    bool offline; /* nothing is loaded ahead, and clips are waited for */
    /* A load has ended, so stage_update has work. Called from tasks_dispatch; may be NULL. */
    void (*changed)(void *data, struct stage *stage);
    stage_problem_handler *problem; /* once for each new problem */
    void *data;
};

struct stage_setup {
    struct view view;
    struct playlist *playlist;
    const struct overlay_list *overlays; /* of the playlist's show */
    struct file_summary overlay_files;
    const char *config_problem;  /* if there is no show because of this, the card says so */
    const char *storage_problem; /* the same, for a path that cannot be listed */
};

struct stage_alert {
    const char *text;          /* shown if there is no slide, or the slide fails */
    struct playlist *playlist; /* that `slide` is in */
    const struct entry *slide; /* may be NULL */
};

/* What is on screen. */
struct stage_showing {
    uint64_t serial;  /* differs for each showing */
    const char *name; /* NULL before the first slide, and for a card */
    const char *file;
};

struct stage *stage_create(const struct stage_options *options, const struct stage_setup *setup,
                           const struct moment *moment);
void stage_destroy(struct stage *stage);

/* What is up stays up until its replacement is ready. */
void stage_configure(struct stage *stage, const struct stage_setup *setup);
bool stage_has_setup(const struct stage *stage, const struct stage_setup *setup);
/* NULL ends the alert. */
void stage_set_alert(struct stage *stage, const struct stage_alert *alert);
/* Tries at once whatever has failed. */
void stage_retry(struct stage *stage);
void stage_steer(struct stage *stage, struct point to);

/* For commands. Call stage_update before and after, and give the player stage_moment. */
struct player *stage_player(struct stage *stage);
/* The latest moment given. Mirrors take turns, so the times given may step back a little. */
const struct moment *stage_moment(const struct stage *stage);

/* Moves the show on and starts what has to be loaded. `moment->variables` must never change in
 * place, since other threads read it. */
void stage_update(struct stage *stage, const struct moment *moment);

/* The scene for `time`, valid until the next call on this stage. False if nothing is ready yet.
 * `wake` is when the frame next changes other than by the scene's own motion or a load. */
bool stage_compose(struct stage *stage, usec time, struct scene *scene, usec *wake);

/* The slide of the loop, which goes on being that under an alert. */
const char *stage_slide_name(const struct stage *stage);
struct stage_showing stage_showing(const struct stage *stage);
/* The `tap` command of the topmost overlay at this point of the tile, or NULL. */
const char *stage_tap_command(const struct stage *stage, struct point point);
/* Of struct stage_problem, valid until the next call on this stage. */
GArray *stage_list_problems(const struct stage *stage);
