/* What a sheet is to hold: a slide, a card, or the show's own overlays. */
#pragma once

#include "base/process.h"
#include "media/load.h"
#include "show/playlist.h"

struct card {
    enum card_style style;
    char *title; /* NULL: no card */
    char *body;
};

struct sheet_order {
    struct playlist *playlist;           /* keeps `entry` and `overlays` alive */
    const struct entry *entry;           /* may be NULL */
    const struct overlay_list *overlays; /* may be NULL */
    struct file_summary files;           /* that these name */
    struct card card;
    struct view view;
    struct rect drawn; /* the part of the canvas that may be asked for */
    usec clip_time;    /* where a clip is to stand at first; no part of the order's identity */
};

/* A copy owns its strings and a reference to the playlist. */
struct sheet_order sheet_order_copy(const struct sheet_order *order);
void sheet_order_finish(struct sheet_order *order);
/* Whether both give the same pixels, live text aside. */
bool sheet_order_equal(const struct sheet_order *a, const struct sheet_order *b);
/* The same, but that their files may have changed in between. */
bool sheet_order_is_like(const struct sheet_order *a, const struct sheet_order *b);
/* Lets a copy go of its older playlist, in favour of that of an equal order. */
void sheet_order_renew(struct sheet_order *copy, const struct sheet_order *order);
/* For its workers. A reload leaves it as it is. */
struct process_label sheet_order_label(const struct sheet_order *order);

struct picture_request sheet_order_picture(const struct sheet_order *order,
                                           const struct placeholder_values *values);
struct load_context sheet_order_overlay(const struct sheet_order *order,
                                        const struct overlay_spec *overlay,
                                        const struct placeholder_values *values);
