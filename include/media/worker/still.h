/* A picture's file, or a page of one, made ready for its decoder. Part of the raster module. */
#pragma once

#include "base/file_format.h"
#include "media/worker/colour_map.h"
#include "media/worker/vips.h"

#include <stdatomic.h>

struct still {
    enum file_format format;
    GBytes *bytes; /* as the decoder gets them */
    VipsSource *input;
    VipsImage *decoded; /* if libvips is not its decoder */
    int pages;
    int page; /* as the decoder counts them */
    VipsImage *header;
    struct {
        double left, top, width, height;
    } crop;                    /* of the header; no width if all of it shows */
    int orientation;           /* as EXIF numbers them; 0 if the header says */
    struct colour_tags colour; /* what the header does not say */
    double width, height;      /* as it is meant to be seen */
    /* Of the latest still_load. */
    VipsImage *loaded;
    atomic_int rows_read;
    atomic_bool has_failed;
    bool is_known_whole;
};

/* Call still_finish either way. `fd` stays the caller's. */
bool still_init(struct still *still, int fd, int page, GError **error);
void still_finish(struct still *still);

/* Cropped but not yet turned, and to be read once from top to bottom. A decoder that can will save
 * time by making it up to `shrink` times smaller. NULL leaves libvips's error set. */
VipsImage *still_load(struct still *still, double shrink);

/* Once that has been used: reads the rest, so that a fault counts even where nothing is shown.
 * False leaves libvips's error set. */
bool still_read_to_end(struct still *still);

/* Turns libvips's error into `error`, and returns false. */
bool still_refuse(const struct still *still, GError **error);
