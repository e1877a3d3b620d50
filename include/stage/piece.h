/* One part of a sheet on its way to being drawn again. */
#pragma once

#include "player/cue.h"
#include "stage/sheet.h"

struct piece {
    struct sheet *sheet; /* which piece_draw never reads */
    size_t index;        /* as for sheet_part */
    bool is_picture;
    struct sheet_order order;
    struct process_label label;
    char *slide;
    struct moment moment;

    struct picture picture;
    struct sprite sprite;
    char *live_text;
    GError *error;
};

struct piece *piece_create(struct sheet *sheet, size_t index, const char *slide,
                           const struct moment *moment);
void piece_destroy(void *data);

/* Blocks; any thread. */
void piece_draw(struct piece *piece, struct worker *worker);

/* Puts what was drawn into the sheet, or else notes the failure there. */
void piece_install(struct piece *piece, usec now);
/* The part keeps its old pixels. */
void piece_fail(struct piece *piece, enum error_kind kind, const char *why, usec now);
