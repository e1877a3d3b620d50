/* The ready pixels of one order. Reference-counted, on one thread once it is loaded. */
#pragma once

#include "media/clip.h"
#include "stage/order.h"

struct live_text {
    char *source; /* with its placeholders; NULL if the pixels never go stale */
    char *shown;  /* what that expanded to when the pixels were made */
};

struct layer {
    struct sprite sprite;
    struct live_text live;
    char *error;       /* why it could not be drawn */
    bool reported;     /* whether anyone has been told of `error` */
    usec ticker_shift; /* keeps a ticker in its place when its text changes length */
};

struct sheet {
    unsigned references;
    struct sheet_order order;
    char *error; /* a slide with an error has no pixels */
    struct picture picture;
    struct live_text live;
    enum motion motion;
    usec clip_length;
    struct clip *clip;
    struct layer *layers; /* one for each of the order's overlays */
    size_t layer_count;

    /* Set when it goes up. */
    usec began;
    usec zoom_length;
    usec clip_end; /* the clip holds its last frame from this long after `began` */
};

/* Blocks. A card that fails is still a sheet of plain colour, so there is always something to show.
 */
struct sheet *sheet_load(struct worker *worker, const struct sheet_order *order,
                         const struct placeholder_values *values);
/* A sheet of pixels that are already there, which it takes over. */
struct sheet *sheet_from_still(struct picture *still, const struct view *view);
struct sheet *sheet_ref(struct sheet *sheet);
void sheet_unref(struct sheet *sheet);

/* If the sheet fills `order`, it lets go of its older playlist in favour of that order's. */
bool sheet_fills(struct sheet *sheet, const struct sheet_order *order);

/* Blocks. */
void layer_load(struct layer *layer, struct worker *worker, const struct sheet_order *order,
                size_t index, const struct placeholder_values *values);
void layer_finish(struct layer *layer);

/* Takes over `source`. */
struct live_text live_text_make(char *source, const struct placeholder_values *values);
void live_text_finish(struct live_text *live);
