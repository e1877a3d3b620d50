/* The parts of a show, as the config gives them. Paths are absolute, with symbolic links left as
 * they are. Defaults are filled in. */
#pragma once

#include "base/effects.h"
#include "base/problem.h"
#include "base/view.h"
#include "show/condition.h"
#include "show/files.h"
#include "show/listing.h"
#include "show/source_spec.h"
#include "show/when.h"

enum length_unit { LENGTH_UNSET, LENGTH_PIXELS, LENGTH_PERCENT };

struct length {
    enum length_unit unit;
    double value;
};

/* Real pixels. A percentage is of `whole`; pixels are multiplied by `scale` (see view_scale). */
double length_resolve(struct length length, double whole, double scale);

enum overlay_kind { OVERLAY_SVG, OVERLAY_IMAGE, OVERLAY_TEXT, OVERLAY_QR, OVERLAY_TABLE };
enum align { ALIGN_AUTO, ALIGN_LEFT, ALIGN_CENTER, ALIGN_RIGHT };

/* Straight 0xAARRGGBB. */
struct colour {
    bool set;
    uint32_t argb;
};

/* Where an overlay or a zone lies. */
struct placement {
    double anchor_x, anchor_y; /* 0, 0.5 or 1 */
    struct length x, y, width, height, margin;
};

enum fit { FIT_CONTAIN, FIT_COVER, FIT_STRETCH, FIT_NONE };

enum table_theme { THEME_PAPER, THEME_CHALK, THEME_NIGHT, THEME_CLEAN, THEME_DINER };

enum table_text {
    TABLE_TITLE,
    TABLE_SUBTITLE,
    TABLE_FOOTER,
    TABLE_EMPTY,    /* shown in place of no rows */
    TABLE_SOLD_OUT, /* the words in place of a price */
    TABLE_CURRENCY, /* "£" goes before a bare number; in "# €" the number takes the place of # */
    TABLE_FONT,
    TABLE_HEADING_FONT,
    TABLE_LOGO, /* these two are paths */
    TABLE_BACKDROP,
    TABLE_TEXT_COUNT,
};

/* What is unset or NULL, the theme chooses. */
struct table_style {
    enum table_theme theme;
    char *texts[TABLE_TEXT_COUNT];
    struct colour color, heading_color, accent, background;
    struct length
        size; /* the least for an item's name; a percentage is of the screen's shorter side */
};

/* An entry under `columns`. Either of the two may be the one that the file has. */
struct column_choice {
    char *header, *meaning;
};

struct table_spec {
    unsigned serial; /* no two of one process have the same */
    char *source;    /* its name, perhaps with a path into it */
    char *name;      /* for messages, and for a slide that has no other */
    char *encoding;
    struct condition_list where;
    struct column_choice *columns;
    size_t column_count;
    bool lists_columns; /* it has no others, and these are in order */
    bool spans_days;    /* its source, if that is a calendar, has several */
    int limit;          /* 0: none */
    usec duration;      /* of a page; 0: the slide's */
    struct table_style style;
    bool is_slide;       /* which is skipped while it has nothing to show */
    bool is_whole_slide; /* with no picture under it */
};

struct overlay_spec {
    enum overlay_kind kind;
    char *source; /* a path for svg and image, a table's name, else the text */
    struct table_spec *table;
    struct place place;
    struct placement placement;
    double opacity;
    bool behind;
    bool has_depth;
    double depth;
    double haze;
    double scroll; /* pixels a second, on a screen whose shorter side is 1080 */
    struct when *when;
    char *tap; /* a command line, or NULL */
    /* Pictures. */
    enum fit fit;
    struct length radius;
    /* Text and QR codes. What is unset, the worker chooses. */
    char *font;
    struct length size;
    struct colour color, background;
    enum align align;
};

static inline bool overlay_has_file(const struct overlay_spec *overlay) {
    return overlay->kind == OVERLAY_SVG || overlay->kind == OVERLAY_IMAGE;
}

static inline bool overlay_has_text(const struct overlay_spec *overlay) {
    return overlay->kind == OVERLAY_TEXT || overlay->kind == OVERLAY_QR;
}

/* The files that it is drawn from, ending in NULL. */
struct overlay_files {
    const char *paths[3];
};
struct overlay_files overlay_files(const struct overlay_spec *overlay);

static inline bool overlay_is_in_scene(const struct overlay_spec *overlay) {
    return overlay->behind || overlay->has_depth;
}

struct overlay_list {
    struct overlay_spec *items;
    size_t count;
};

enum channel { CHANNEL_GREY, CHANNEL_RED, CHANNEL_GREEN, CHANNEL_BLUE, CHANNEL_ALPHA };

/* A packed file is three of these with one path. */
struct map_spec {
    char *path; /* NULL: no such map */
    enum channel channel;
    bool invert;
    struct place place;
    bool is_auto; /* of depth: it comes from the picture, unless a file for it lies beside that */
};

/* The point of a picture that a cover fit keeps in the middle, in shares from its centre. */
struct crop {
    bool is_auto;
    double right, down;
};

enum order { ORDER_NAME, ORDER_OLDEST, ORDER_NEWEST, ORDER_SHUFFLE };

/* How an entry under `slides` takes its turns. */
struct rotation {
    int every; /* it plays on one pass in so many */
    int take;  /* of a folder's files each time; 0 for all */
    enum order order;
};

enum lighter_copy { LIGHTER_AUTO, LIGHTER_ALWAYS, LIGHTER_NEVER };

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
    struct crop crop;
    uint32_t background; /* 0xRRGGBB */
    bool hardware_decoding;
    bool blur_background;
    enum lighter_copy lighter_copy;
    struct map_spec maps[MAP_KIND_COUNT];
    struct effects effects;
    struct transition transition;
    struct overlay_list overlays;
    const struct zone_list *zones; /* NULL: none. Slides that inherit them have the same pointer. */
    bool own_zones;                /* not inherited */
    bool is_backdrop;              /* all that a zone without `slides` has */
    bool is_listed;                /* read from a folder's playlist */
    struct when *when;
    char *label;
    struct rotation rotation;
    struct table_spec *table; /* also the first of its overlays */
    const struct table_spec *table_defaults;
    struct folder_playlist *playlist; /* NULL: its folder has none */
};

struct slide_list {
    struct slide_spec *items;
    size_t count;
};

struct folder_playlist {
    struct slide_list listed;
    struct slide_spec rest; /* for the files that it leaves out */
};

enum listing_mode slide_listing_mode(const struct slide_spec *slide);
/* By its key or its name, before the disk is asked. */
bool slide_seems_a_file(const struct slide_spec *slide);

/* In one list. */
#define MAX_ZONES 16
#define MAX_CLIP_ZONES 8
#define TOO_MANY_CLIPS                                                                             \
    "at most " G_STRINGIFY(MAX_CLIP_ZONES) " zones of a screen or a slide can play clips at once"

/* A rectangle with a playlist of its own. Its slides have no zones. */
struct zone_spec {
    char *name;
    size_t index; /* in its list */
    struct place place;
    struct placement placement;
    struct length radius;
    struct when *when;
    char *tap; /* a command line, or NULL */
    struct slide_list slides, fallback;
    struct overlay_list overlays;
    bool shuffle;
    bool is_main; /* its slides and fallback are those written at the top level */
};

struct zone_list {
    struct zone_spec *items;
    size_t count;
    const char *id; /* of a slide's list: unique in the show, and the same after a reload */
};

/* In the viewer's coordinates of `screen`. It may reach outside. */
struct rect zone_spec_rect(const struct zone_spec *zone, const struct view *screen);
/* The view of the zone, whose tile is the part of it that lies in `region` of `screen`. */
struct view zone_spec_view(const struct zone_spec *zone, const struct view *screen,
                           struct rect region);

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
    bool cec;
    struct {
        int columns, rows, column, row; /* all 1 without a wall */
        struct length bezel;
    } wall;
    /* Screens that inherit a list have the same pointer. Never NULL. */
    const struct slide_list *slides;
    const struct overlay_list *overlays;
    const struct zone_list *zones;
};

/* The view of a panel of this size, which is itself mounted at `panel_rotation`. */
struct view screen_view(const struct screen_spec *screen, int panel_width, int panel_height,
                        int panel_rotation);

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
