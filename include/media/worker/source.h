/* A media file, opened, whatever its kind. */
#pragma once

#include "base/photo.h"
#include "depth/grid.h"
#include "media/request.h"
#include "media/worker/video_facts.h"

#define SOURCE_MAX_PIXELS 256e6
#define SOURCE_CUT_SHORT "damaged or incomplete: it ends before its last pixel"
#define SOURCE_MAX_BYTES ((size_t)1 << 30)

/* The whole source scaled to `width` by `height`, of which only `crop` is wanted. */
struct scaling {
    int width, height;
    struct rect crop;
};

struct source {
    const struct source_kind *kind;
    double width, height; /* as it is meant to be seen */
    int rotation;         /* the clockwise turn that `draw` leaves undone */
    bool opaque;
    bool is_raster;      /* and not drawn from shapes, as an SVG or a PDF is */
    bool is_from_camera; /* by its EXIF */
    int pages;
    enum motion motion;
    usec length;
    usec start, end; /* of the current frame */
    char *live_text;
    char *notice; /* for the log: why a clip is not decoded in hardware; the caller may take it */
    struct video_facts video; /* all zero unless FFmpeg decodes it */
};

struct source_kind {
    /* Premultiplied ARGB into `out`, which has the size of the crop, and is blank for a still. */
    bool (*draw)(struct source *source, struct scaling scaling, struct image *out, GError **error);
    /* Makes the frame for `time` current; with `hurry`, perhaps only a later one than before. */
    bool (*go_to)(struct source *source, usec time, bool hurry, GError **error);
    /* Optional: the depth that the file has itself, as snap_depth takes it. False if it has none.
     */
    bool (*read_depth)(struct source *source, struct grid *depth);
    /* Optional: the middle of the part of `thumbnail`, of these `shares` of its sides, that draws
     * the eye. */
    void (*find_interest)(const struct image *thumbnail, const double shares[2],
                          struct point *middle);
    /* Optional: what its EXIF, IPTC and XMP say. `photo` starts empty. */
    void (*read_photo)(struct source *source, struct photo *photo);
    /* Frees all but the struct itself, `live_text` and `notice`. */
    void (*finish)(struct source *source);
};

struct source_request {
    const char *path;
    int page;
    bool is_data; /* a map, to which no colour profile applies */
    /* It will be cut into layers, so the picture and its depth have to agree to within a pixel,
     * and the depth must not ring at its edges. */
    bool is_layered;
    bool uses_hardware; /* to decode a clip, if it can */
    const struct load_context *context;
};

/* Not one page of several, since a depth map is cached for the whole file. */
static inline bool source_may_be_photograph(const struct source *source) {
    return source->is_raster && source->motion == MOTION_STILL && source->pages <= 1;
}

/* Refuses a picture of more than SOURCE_MAX_PIXELS. */
bool source_check_size(double width, double height, GError **error);

void source_destroy(struct source *source);
typedef struct source Source;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Source, source_destroy)

/* `scaling` is upright. `out` has the crop's size once that is turned by `rotation`. */
bool source_draw(struct source *source, struct scaling scaling, int rotation, struct image *out,
                 GError **error);

/* Each type of file has one. `fd` stays the caller's. */
typedef struct source *source_opener(int fd, const struct source_request *request, GError **error);

/* Adds a sentence to the context's warnings, if they are wanted and it is new. */
void source_warn(const struct load_context *context, const char *format, ...) G_GNUC_PRINTF(2, 3);
