/* The ready pixels of one key. Reference-counted, on one thread once it is loaded. */
#pragma once

#include "base/failure.h"
#include "media/clip.h"
#include "player/cue.h"
#include "stage/load_key.h"
#include "stage/table_pages.h"

/* How a loaded slide's picture, or one of its overlays, stands with the part updater. */
struct part {
    char *source; /* its text, with placeholders; NULL if the pixels never go stale */
    char *shown;  /* what that expanded to when it was last drawn, or tried */
    bool is_new;  /* it has not been tried yet */
    bool busy;    /* it is being drawn */
    struct failure failure;
    bool reported; /* whether anyone has been told of `failure` */
};

struct loaded_overlay {
    struct sprite sprite; /* of a table, only its box */
    struct table_pages pages;
    struct part part;
    usec ticker_shift; /* keeps a ticker in its place when its text changes length */
};

struct loaded_slide {
    unsigned references;
    struct load_key key;
    GError *error;       /* a loaded slide with an error has no pixels */
    bool is_placeholder; /* nor has one that was only probed; see stage/prober.h */
    struct picture picture;
    bool lacks_depth; /* as in struct picture_info */
    struct photo photo;
    struct part picture_part;
    enum motion motion;
    usec clip_length;
    struct clip *clip; /* NULL with COPY_LACKING, when its first frame stands still */
    enum copy_use copy_use;
    char *copy_name;
    struct loaded_overlay *overlays; /* one for each of the key's overlays */
    size_t overlay_count;

    /* Set when it goes up. */
    usec began;
    usec zoom_length;
    bool clip_has_failed;
    usec clip_end;     /* the clip holds its last frame from this long after `began` */
    bool turns_pages;  /* from `began` on */
    usec pages_end;    /* and tables their page */
    usec fixed_length; /* under sync, its tables' pages have to fit in this; else USEC_NEVER */
};

/* Blocks. */
struct loaded_slide *loaded_slide_load(struct worker *worker, const struct load_key *key,
                                       const struct placeholder_values *values);
/* One with no pixels. */
struct loaded_slide *loaded_slide_empty(const struct load_key *key);
/* One that has only the page counts of its tables, as `counts` gives them for each overlay. */
struct loaded_slide *loaded_slide_placeholder(const struct load_key *key, const int *counts);
/* One with a passing error. */
struct loaded_slide *loaded_slide_failed(const struct load_key *key, const char *why);
/* A card that needs no worker. */
struct loaded_slide *loaded_slide_plain_card(const struct load_key *key);
/* Overlays that are all left for the part updater to draw, so that each can fail alone. */
struct loaded_slide *loaded_slide_of_new_overlays(const struct load_key *key);
/* A loaded slide of pixels that are already there, which it takes over. */
struct loaded_slide *loaded_slide_from_still(struct picture *still, const struct view *view);
struct loaded_slide *loaded_slide_ref(struct loaded_slide *loaded);
void loaded_slide_unref(struct loaded_slide *loaded);

/* If the loaded slide fills `key`, it lets go of its older playlist in favour of that key's. */
bool loaded_slide_fills(struct loaded_slide *loaded, const struct load_key *key);

/* Whether `loaded`, which may be NULL, was made for this view. */
bool loaded_slide_fits(const struct loaded_slide *loaded, const struct view *view);

/* The overlays' parts, and at `overlay_count` the picture's. */
struct part *loaded_slide_part(struct loaded_slide *loaded, size_t index);
bool loaded_slide_has_new_parts(const struct loaded_slide *loaded);
/* Overlays whose trouble will pass take the pixels that they have in `earlier`, which may be NULL.
 */
void loaded_slide_keep_overlays(struct loaded_slide *loaded, struct loaded_slide *earlier);
void loaded_slide_retry_parts(struct loaded_slide *loaded);

/* For the overlay at `index`, which is a table, at a monotonic time. */
struct page_clock loaded_slide_page_clock(const struct loaded_slide *loaded, size_t index,
                                          usec now);
/* How long its tables take to show every page; 0 if they have one each. */
usec loaded_slide_pages_length(const struct loaded_slide *loaded, const struct moment *moment);

/* Takes over `source`. */
void part_set_text(struct part *part, char *source, const struct placeholder_values *values);

/* One stay of a slide on screen. */
struct stage_showing {
    uint64_t serial;  /* differs for each showing */
    const char *name; /* NULL before the first slide, and for a card */
    const char *file, *label;
    const char *zone; /* NULL for the main playlist and the alert */
};

uint64_t showing_next_serial(void);
/* `loaded` and `zone` may be NULL. */
struct stage_showing showing_of(uint64_t serial, const struct loaded_slide *loaded,
                                const char *zone);
