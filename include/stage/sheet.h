/* The ready pixels of one order. Reference-counted, on one thread once it is loaded. */
#pragma once

#include "base/failure.h"
#include "media/clip.h"
#include "stage/order.h"

/* How a sheet's picture, or one of its overlays, stands with the typesetter. */
struct part {
    char *source; /* its text, with placeholders; NULL if the pixels never go stale */
    char *shown;  /* what that expanded to when it was last drawn, or tried */
    bool is_new;  /* it has not been tried yet */
    bool busy;    /* it is being drawn */
    struct failure failure;
    bool reported; /* whether anyone has been told of `failure` */
};

struct layer {
    struct sprite sprite;
    struct part part;
    usec ticker_shift; /* keeps a ticker in its place when its text changes length */
};

struct sheet {
    unsigned references;
    struct sheet_order order;
    GError *error; /* a sheet with an error has no pixels */
    struct picture picture;
    struct part picture_part;
    enum motion motion;
    usec clip_length;
    struct clip *clip;
    struct layer *layers; /* one for each of the order's overlays */
    size_t layer_count;

    /* Set when it goes up. */
    usec began;
    usec zoom_length;
    bool clip_has_failed;
    usec clip_end; /* the clip holds its last frame from this long after `began` */
};

/* Blocks. */
struct sheet *sheet_load(struct worker *worker, const struct sheet_order *order,
                         const struct placeholder_values *values);
/* One with a passing error. */
struct sheet *sheet_failed(const struct sheet_order *order, const char *why);
/* A card that needs no worker. */
struct sheet *sheet_plain_card(const struct sheet_order *order);
/* Overlays that are all left for the typesetter to draw, so that each can fail alone. */
struct sheet *sheet_of_new_overlays(const struct sheet_order *order);
/* A sheet of pixels that are already there, which it takes over. */
struct sheet *sheet_from_still(struct picture *still, const struct view *view);
struct sheet *sheet_ref(struct sheet *sheet);
void sheet_unref(struct sheet *sheet);

/* If the sheet fills `order`, it lets go of its older playlist in favour of that order's. */
bool sheet_fills(struct sheet *sheet, const struct sheet_order *order);

/* The layers' parts, and at `layer_count` the picture's. */
struct part *sheet_part(struct sheet *sheet, size_t index);
bool sheet_has_new_parts(const struct sheet *sheet);
void sheet_retry_parts(struct sheet *sheet);

/* Takes over `source`. */
void part_set_text(struct part *part, char *source, const struct placeholder_values *values);
