/* An overlay's content, before it is placed. */
#pragma once

#include "media/request.h"

struct artwork {
    int width, height; /* 0: there is nothing to draw */
    int bleed;         /* how far it may draw outside that */
    int gap;           /* between the repeats of a ticker */
    bool reversed;
    uint32_t band;
    bool (*draw)(const struct artwork *artwork, struct rect crop, struct image *out,
                 GError **error);
    void *data;
    GDestroyNotify destroy;
};

struct room {
    double width, height;         /* as the overlay gives them, or 0 */
    double max_width, max_height; /* between its place and the screen's margins */
};

typedef bool artwork_maker(struct artwork *artwork, const char *text,
                           const struct overlay_spec *overlay, const struct load_context *context,
                           struct room room, GError **error);
