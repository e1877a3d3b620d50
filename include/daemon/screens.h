/* The outputs as they come and go: their stages, their frames and their power. */
#pragma once

#include "daemon/alerts.h"
#include "daemon/live_variables.h"
#include "daemon/play.h"
#include "output/backend.h"

/* A connector. It keeps its place in the show while its display is unplugged. Others only read it.
 */
struct screen {
    char *name;
    struct output *output; /* NULL while unplugged */
    struct compositor *compositor;
    struct stage *stage; /* never NULL; identical mirrors share one */
    struct view view;
    bool is_independent; /* a command has separated it from its mirrors */
    enum power power;
    struct play play;   /* of the main playlist or the alert */
    GArray *zone_plays; /* of struct play */
    uint64_t plays;
    usec blank_since; /* since when there has been nothing to draw, or USEC_NEVER */
};

struct screens;

struct screens_options {
    sd_event *loop;
    struct tasks *tasks;
    struct renderer *renderer;
    struct prepare_queue *prepare_queue;
    const struct backend_options *backend;
    usec started, started_wall; /* of the daemon */
    struct wall_clock *clock;
    const struct config *config;
    const struct live_variables *variables;
    const struct alerts *alerts;
    struct control *control; /* is told of outputs, slides and problems */
    /* A connector is found, or an output has come, gone or been switched, or shows another slide.
     */
    void (*changed)(void *data);
    /* A worker is of another version than this program. */
    void (*found_upgrade)(void *data);
    void *data;
};

/* Succeeds with no display too, and waits for one. */
struct screens *screens_create(const struct screens_options *options, GError **error);
void screens_destroy(struct screens *screens);

/* Brings every screen in line with the config, the variables, the alert and the clock. It must be
 * called for each new config snapshot, while the one before still lasts. */
void screens_update(struct screens *screens);
/* Logs it, and tells those who watch. */
void screens_report_problem(struct screens *screens, const struct stage_problem *problem);
/* Tries at once whatever has failed. */
void screens_retry(struct screens *screens);
/* With NULL, of every screen, and of those that have yet to appear. */
void screens_set_power(struct screens *screens, const char *output, enum power power);
/* Gives that output a stage of its own, until the next new show. */
void screens_separate(struct screens *screens, const char *output);

/* Those that are unplugged too. */
size_t screens_count(const struct screens *screens);
const struct screen *screens_at(const struct screens *screens, size_t index);
/* The first with a display, of that name unless it is NULL. */
const struct screen *screens_find(const struct screens *screens, const char *name);
/* The first such screen's zone of that name, or its main one for NULL. NULL if there is none. */
const struct zone *screens_find_zone(const struct screens *screens, const char *output,
                                     const char *name);
/* Each stage once. The caller unreferences the array. */
GPtrArray *screens_list_stages(const struct screens *screens);

/* Whether that output is to be on, even if it has no display now. NULL is any that the show does
 * not name. */
bool screens_want_power(const struct screens *screens, const char *output);
/* By the kernel's numbers. NULL if it is on no card that has been opened. */
const char *screens_connector_name(const struct screens *screens, uint32_t card,
                                   uint32_t connector);

/* What the stages are given for the monotonic time `now`. */
struct moment screens_moment(const struct screens *screens, usec now);
/* Whether the backend is headless or a pipe, which nobody stands in front of. */
bool screens_are_virtual(const struct screens *screens);
/* Why there is no output, for a person; NULL if there is one. */
const char *screens_waiting_reason(const struct screens *screens);
uint64_t screens_load_failures(const struct screens *screens);
