/* Turns an SVG's file into one that librsvg draws as a browser would the first. */
#pragma once

#include "media/worker/source.h"

struct prepared_svg {
    GBytes *document;
    GBytes *background; /* NULL, or an SVG to draw first */
    GPtrArray *fonts;   /* NULL, or from svg_fonts_read */
    double margin;      /* from svg_add_margin */
    char *live_text;
};

/* The members are the caller's to free, even if it fails. */
bool svg_prepare(int fd, const struct source_request *request, struct prepared_svg *out,
                 GError **error);
