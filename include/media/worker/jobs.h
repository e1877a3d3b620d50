/* What a worker can be asked to do. */
#pragma once

#include "media/message.h"
#include "media/worker/canvas.h"
#include "media/worker/source.h"

struct job {
    struct request request; /* with its pointers restored */
    struct attachments received;
    struct answer answer;
    struct attachments sent;
};

typedef bool job_handler(struct job *job, GError **error);
job_handler picture_make, sprite_make, card_make, clip_begin, png_make, gif_begin, gif_add, gif_end;

/* Draws frames on order, once clip_begin has been answered, until the daemon goes. */
void clip_serve(void);

/* fit.c: where a picture lies, and which part of it this screen needs. */
struct fitting {
    struct rect area, loaded_rect; /* in viewer coordinates */
    struct rect source_rect;       /* as in struct picture, but upright */
    struct scaling scaling;
};

struct fitting fitting_for(const struct source *source, const struct picture_request *request);
struct scaling scaling_to_cover(const struct source *source, int width, int height);

/* picture.c: a slide's picture, opened, from which each frame's colour is made. */
struct painter {
    const struct picture_request *request;
    struct source *source;
    struct fitting fitting;
    struct image blurred, occlusion;
};

bool painter_init(struct painter *painter, const struct picture_request *request, GError **error);
void painter_finish(struct painter *painter);
bool painter_draw(struct painter *painter, struct image *colour, GError **error);

/* backdrop.c: the picture as a small, dim blur that covers the turned canvas. */
bool backdrop_create(struct image *blurred, struct source *source, const struct view *view,
                     GError **error);
/* Puts it under what `image`, which covers `area` of the turned canvas, already has. */
void backdrop_lay_under(const struct image *blurred, const struct view *view, struct rect area,
                        const struct image *image);

/* maps.c. A map that the request lacks is left without pixels. */
bool maps_load(const struct painter *painter, struct image *maps[MAP_KIND_COUNT], GError **error);

/* sprite.c: an overlay's content, before it is placed. */
struct artwork {
    int width, height; /* 0: there is nothing to draw */
    int bleed;         /* how far it may draw outside that */
    int gap;           /* between the laps of a ticker */
    bool reversed;
    uint32_t band;
    bool (*draw)(const struct artwork *artwork, struct rect crop, struct image *out,
                 GError **error);
    void *data;
    GDestroyNotify destroy;
};

struct room {
    double width, height;           /* as the overlay gives them, or 0 */
    double most_width, most_height; /* between its place and the screen's margins */
};

/* lettering.c, qr.c */
typedef bool artwork_maker(struct artwork *artwork, const char *text,
                           const struct overlay_spec *overlay, const struct load_context *context,
                           struct room room, GError **error);
artwork_maker lettering_make, qr_make;
