/* What a worker is asked to draw, and what it tells of it. */
#pragma once

#include "base/camera.h"
#include "base/picture.h"
#include "base/placeholder.h"
#include "show/spec.h"

/* What every request has. */
struct load_context {
    struct view view;
    struct rect region; /* only this part of the canvas is wanted, in viewer coordinates */
    int pad;
    struct placeholder_values values;
    /* If not NULL, gains a sentence (a string that the array frees) for each thing that would be
     * drawn wrong without a word. Looking for them takes time. */
    GPtrArray *warnings;
    /* The file's live text when it was last drawn, if known, which saves asking for it. */
    const char *live_text;
};

/* Whether a clip is to play from a lighter copy in the cache. COPY_AFRESH passes over the one that
 * is there. */
enum copy_wish { COPY_NEVER, COPY_IF_HEAVY, COPY_ALWAYS, COPY_AFRESH };
/* COPY_NEEDLESS is for a clip that was measured, and found light enough. */
enum copy_use { COPY_UNWANTED, COPY_NEEDLESS, COPY_LACKING, COPY_USED };
/* The last two are what a check ends with. */
enum copy_step { COPY_GOING_ON, COPY_WRITTEN, COPY_GOOD, COPY_BAD };

struct picture_request {
    struct load_context context;
    const char *path;    /* NULL gives the background alone */
    const char *caption; /* a file with its description, or NULL */
    int page;
    enum fit fit;
    struct crop crop;
    uint32_t background;
    bool blur_background;
    double oversample;
    const struct map_spec *maps; /* MAP_KIND_COUNT of them */
    struct haze_areas haze_areas;
    double haze_margin[2]; /* as in struct sample_margin */
    struct parallax parallax;
    double parallax_oversample;
    bool has_overlay_behind;
    bool uses_hardware; /* to play a clip. Its first frame is always decoded in software. */
    /* Where to look for an automatic depth map or a clip's copy: a folder, and the map itself if
     * that could not take it. Either may be NULL. */
    const char *cache;
    GBytes *unsaved_map;
    enum copy_wish copy;
    /* Live text changed: make only `colour`, with its occlusion and its layers. */
    bool colour_only;
};

/* Whether anything but the pixels' movement is made from the depth map. */
static inline bool picture_request_studies_depth(const struct picture_request *request) {
    const struct parallax *parallax = &request->parallax;
    return request->maps[MAP_DEPTH].is_auto || request->crop.is_auto ||
           (parallax->strength > 0 && (parallax->layers || parallax->auto_focus ||
                                       parallax->auto_strength || parallax->path == PATH_PUSH));
}

enum motion { MOTION_STILL, MOTION_ANIMATION, MOTION_VIDEO };

struct picture_info {
    enum motion motion; /* for one that moves, see media/clip.h */
    usec length;        /* of one pass through a video or an animation */
    /* An SVG's text that has placeholders, joined; else NULL. The picture is stale when this
     * expands to something new. */
    char *live_text;
    bool lacks_depth; /* it is flat only because its automatic map has not been made */
    struct photo photo;
    enum copy_use copy_use;
    char *copy_name; /* in the cache; NULL with COPY_UNWANTED */
};

static inline void picture_info_finish(struct picture_info *info) {
    g_clear_pointer(&info->live_text, g_free);
    g_clear_pointer(&info->copy_name, g_free);
    photo_finish(&info->photo);
}

enum map_step { MAP_UNWANTED, MAP_CACHED, MAP_NEEDS_MODEL, MAP_FLAT, MAP_MADE };

enum card_style { CARD_NOTICE, CARD_PROBLEM, CARD_ALERT };

struct card_text {
    enum card_style style;
    char *title;     /* NULL: no card */
    char *body, *qr; /* may be NULL */
};
