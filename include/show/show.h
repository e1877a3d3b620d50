/* A config file, parsed and validated. It is immutable and reference-counted, so that threads can
 * share it. */
#pragma once

#include "show/parts.h"
#include "show/spec.h"

struct show {
    char *path;        /* the config file, or the bare folder or picture */
    char *text;        /* the config as it was read; NULL for a bare folder or picture */
    GHashTable *parts; /* the texts of its includes and playlists, by path */
    bool has_captions; /* one of its texts uses ${photo.*} */
    struct screen_spec display;
    struct screen_spec *outputs;
    size_t output_count;
    bool shuffle, sync;
    bool proof_of_play;
    GHashTable *variables;
    struct source_list sources;
    struct slide_list fallback;
    struct input_spec input;
    GPtrArray *arena; /* owns what the rest points to */
};

/* Loads a config file, a folder or one picture. Every problem is added to `problems`, and any
 * error gives NULL, except one in a folder's playlist. Of the files that the config names, it looks
 * only at its parts. */
struct show *show_load(const char *path, GPtrArray *problems);
/* The same for what LIST_CONFIG found at `path`. */
struct show *show_from_listing(const char *path, const struct listing *config,
                               struct show_parts parts, GPtrArray *problems);
/* The same for a config's text, as if it had been read from `path`. */
struct show *show_parse_with(const char *path, const char *text, size_t length,
                             struct show_parts parts, GPtrArray *problems);
/* With no parts. */
struct show *show_parse(const char *path, const char *text, size_t length, GPtrArray *problems);
/* Whether they were read from the same texts. */
bool show_equal(const struct show *a, const struct show *b);
struct show *show_ref(struct show *show);
void show_unref(struct show *show);

/* `output` may be NULL, or a name that the config does not list. */
const struct screen_spec *show_screen(const struct show *show, const char *output);
/* The zone that plays in place of the slides of `output`, or of all outputs if that is NULL. NULL
 * if there is none. */
const struct zone_spec *show_main_zone(const struct show *show, const char *output);

/* One slide, overlay or zone of a show. The other two are NULL. */
struct show_item {
    const struct slide_spec *slide;
    const struct overlay_spec *overlay;
    const struct zone_spec *zone;
    const struct slide_spec *folder; /* whose playlist has the slide; else NULL */
};

typedef void show_visitor(void *data, struct show_item item);
void show_visit(const struct show *show, show_visitor *visit, void *data);

/* Adds the variables that its texts and schedules use to `names`, a set that frees its strings. */
void show_add_variables(const struct show *show, GHashTable *names);
