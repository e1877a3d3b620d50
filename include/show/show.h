/* A config file, parsed and validated. It is immutable and reference-counted, so that threads can
 * share it. Paths in it are absolute, with symbolic links left as they are. Defaults are filled in.
 */
#pragma once

#include "base/effects.h"
#include "base/problem.h"
#include "base/view.h"
#include "show/listing.h"
#include "show/when.h"

enum length_unit { LENGTH_UNSET, LENGTH_PIXELS, LENGTH_PERCENT };

struct length {
    enum length_unit unit;
    double value;
};

/* Real pixels. A percentage is of `whole`; pixels are multiplied by `scale` (see view_scale). */
double length_resolve(struct length length, double whole, double scale);

enum overlay_kind { OVERLAY_SVG, OVERLAY_IMAGE, OVERLAY_TEXT, OVERLAY_QR };
enum align { ALIGN_AUTO, ALIGN_LEFT, ALIGN_CENTER, ALIGN_RIGHT };

/* Straight 0xAARRGGBB. */
struct colour {
    bool set;
    uint32_t argb;
};

struct overlay_spec {
    enum overlay_kind kind;
    char *source; /* a path for svg and image, else the text */
    struct place place;
    double anchor_x, anchor_y; /* 0, 0.5 or 1 */
    struct length x, y, width, height, margin;
    double opacity;
    bool behind;
    double haze;
    double scroll; /* pixels a second, on a screen whose shorter side is 1080 */
    struct when *when;
    char *tap; /* a command line, or NULL */
    /* Text and QR codes. What is unset, the worker chooses. */
    char *font;
    struct length size;
    struct colour color, background;
    enum align align;
};

static inline bool overlay_has_file(const struct overlay_spec *overlay) {
    return overlay->kind == OVERLAY_SVG || overlay->kind == OVERLAY_IMAGE;
}

struct overlay_list {
    struct overlay_spec *items;
    size_t count;
};

enum map_kind { MAP_DEPTH, MAP_HAZE, MAP_OCCLUSION, MAP_KIND_COUNT };
enum channel { CHANNEL_GREY, CHANNEL_RED, CHANNEL_GREEN, CHANNEL_BLUE, CHANNEL_ALPHA };

/* A packed file is three of these with one path. */
struct map_spec {
    char *path; /* NULL: no such map */
    enum channel channel;
    bool invert;
    struct place place;
};

enum fit { FIT_CONTAIN, FIT_COVER, FIT_STRETCH, FIT_NONE };

/* An entry under `slides`, which may stand for a whole folder. */
struct slide_spec {
    char *name; /* NULL unless the config gives one */
    char *path; /* NULL for a slide of overlays alone */
    enum { SOURCE_FILE, SOURCE_FOLDER, SOURCE_EITHER } source;
    bool recursive;
    struct place place;
    usec duration;
    bool own_duration; /* set on this very entry, so that it outranks a clip's length */
    bool hidden;
    enum fit fit;
    uint32_t background; /* 0xRRGGBB */
    bool blur_background;
    struct map_spec maps[MAP_KIND_COUNT];
    struct effects effects;
    struct transition transition;
    struct overlay_list overlays;
    struct when *when;
};

struct slide_list {
    struct slide_spec *items;
    size_t count;
};

struct mode_spec {
    int width, height; /* 0: choose */
    double refresh;    /* 0: choose */
};

/* What one output does: the top-level settings, with those under its own name laid over them. */
struct screen_spec {
    char *output; /* NULL for the top level */
    struct mode_spec mode;
    int rotate;
    struct when *when;
    struct {
        int columns, rows, column, row; /* all 1 without a wall */
        struct length bezel;
    } wall;
    /* Screens that inherit a list have the same pointer. Never NULL. */
    const struct slide_list *slides;
    const struct overlay_list *overlays;
};

enum gesture {
    GESTURE_TAP,
    GESTURE_SWIPE_LEFT,
    GESTURE_SWIPE_RIGHT,
    GESTURE_SWIPE_UP,
    GESTURE_SWIPE_DOWN,
    GESTURE_COUNT,
};

/* The values are command lines that command_parse_line accepts. */
struct input_spec {
    struct place place;
    bool enabled;
    usec idle;        /* 0: a pause never ends by itself */
    GHashTable *keys; /* GINT_TO_POINTER(evdev key code) to command line */
    char *touch[GESTURE_COUNT];
};

struct show {
    char *path; /* the config file, or the bare folder or picture */
    char *text; /* the config as it was read; NULL for a bare folder or picture */
    struct screen_spec display;
    struct screen_spec *outputs;
    size_t output_count;
    bool shuffle, sync;
    bool proof_of_play;
    GHashTable *variables;
    struct slide_list fallback;
    struct input_spec input;
    GPtrArray *arena; /* owns what the rest points to */
};

/* Loads a config file, a folder or one picture. Every problem is added to `problems`, and any
 * error gives NULL. It does not look at the files that the config names. */
struct show *show_load(const char *path, GPtrArray *problems);
/* The same for what LIST_CONFIG found at `path`. */
struct show *show_from_listing(const char *path, const struct listing *config, GPtrArray *problems);
/* The same for a config's text, as if it had been read from `path`. */
struct show *show_parse(const char *path, const char *text, size_t length, GPtrArray *problems);
struct show *show_ref(struct show *show);
void show_unref(struct show *show);

/* `output` may be NULL, or a name that the config does not list. */
const struct screen_spec *show_screen(const struct show *show, const char *output);

/* Called for each slide and each overlay of a show, with NULL for the other. */
typedef void show_visitor(void *data, const struct slide_spec *slide,
                          const struct overlay_spec *overlay);
void show_visit(const struct show *show, show_visitor *visit, void *data);

/* Adds the variables that its texts and schedules use to `names`, a set that frees its strings. */
void show_add_variables(const struct show *show, GHashTable *names);

/* The view of a panel of this size, which is itself mounted at `panel_rotation`. */
struct view screen_view(const struct screen_spec *screen, int panel_width, int panel_height,
                        int panel_rotation);
