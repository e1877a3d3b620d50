/* Files and text to ready pixels. An error's message says what is wrong, and starts with the file's
 * path only when that is not the request's main file (a map, say). */
#pragma once

#include "base/picture.h"
#include "base/placeholder.h"
#include "media/worker.h"
#include "show/show.h"

/* What every request has. */
struct load_context {
    struct view view;
    struct rect region; /* only this part of the canvas is wanted, in viewer coordinates */
    int pad;
    struct placeholder_values values;
    /* If not NULL, gains a sentence (a string that the array frees) for each thing that would be
     * drawn wrong without a word. Looking for them takes time. */
    GPtrArray *warnings;
};

struct picture_request {
    struct load_context context;
    const char *path; /* NULL gives the background alone */
    int page;
    enum fit fit;
    uint32_t background;
    bool blur_background;
    double oversample;
    const struct map_spec *maps; /* MAP_KIND_COUNT of them */
    /* Live text changed: make only `colour`, with its occlusion. */
    bool colour_only;
};

enum motion { MOTION_STILL, MOTION_ANIMATION, MOTION_VIDEO };

struct picture_info {
    enum motion motion; /* for one that moves, see media/clip.h */
    usec length;        /* of one pass through a video or an animation */
    /* An SVG's text that has placeholders, joined; else NULL. The picture is stale when this
     * expands to something new. The caller frees it. */
    char *live_text;
};

/* For a file that moves, `colour` is its first frame. */
bool load_picture(struct worker *worker, const struct picture_request *request,
                  struct picture *picture, struct picture_info *info, GError **error);

/* Sizes, places and rasterises an overlay, leaving its opacity to the compositor. `live_text` is as
 * in picture_info, for every kind of overlay. */
bool load_sprite(struct worker *worker, const struct load_context *context,
                 const struct overlay_spec *overlay, struct sprite *sprite, char **live_text,
                 GError **error);

enum card_style { CARD_NOTICE, CARD_PROBLEM, CARD_ALERT };

/* A whole screen of plain text, fitted to it. `body` may be NULL. Nothing is expanded. */
bool load_card(struct worker *worker, const struct load_context *context, enum card_style style,
               const char *title, const char *body, struct picture *picture, GError **error);

/* At least 1, even on failure. */
bool load_pages(struct worker *worker, const char *path, int *pages, GError **error);
/* For a file_source (see show/playlist.h) whose data is a worker. */
int load_page_count(void *worker, const char *path);
