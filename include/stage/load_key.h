/* What a loaded slide is to hold: a slide, a card, or the show's own overlays. */
#pragma once

#include "base/process.h"
#include "media/load.h"
#include "show/playlist.h"

/* What the queue of prepared files has for a slide. All zero for one that needs nothing. */
struct prepared {
    const char *cache;
    GBytes *unsaved_map;
    unsigned serial; /* changes when a map or a copy has been made */
    enum copy_wish copy;
    unsigned copy_serial; /* the part of `serial` that is for the copy */
};

struct load_key {
    struct playlist *playlist;           /* keeps `entry` and `overlays` alive */
    const struct entry *entry;           /* may be NULL */
    const struct overlay_list *overlays; /* may be NULL */
    struct file_summary files;           /* that these name */
    struct prepared prepared;
    struct card_text card;
    struct view view;
    struct rect drawn; /* the part of the canvas that may be asked for */
    /* No part of the key's identity. */
    usec clip_time;      /* where a clip is to stand at first */
    usec clip_test_time; /* where it broke off before, and now has to be readable; or 0 */
};

struct load_key load_key_of_slide(struct playlist *playlist, const struct entry *entry,
                                  const struct view *view, struct rect drawn);
/* A copy owns its strings and a reference to the playlist. */
struct load_key load_key_copy(const struct load_key *key);
void load_key_finish(struct load_key *key);
/* Whether both give the same pixels, live text aside. */
bool load_key_equal(const struct load_key *a, const struct load_key *b);
/* The same, but that a map may have been made in between. */
bool load_key_has_same_files(const struct load_key *a, const struct load_key *b);
/* The same, but that their files may have changed in between. */
bool load_key_is_like(const struct load_key *a, const struct load_key *b);
bool load_key_same_overlay(const struct overlay_spec *a, const struct overlay_spec *b);
/* Lets a copy go of its older playlist, in favour of that of an equal key. */
void load_key_renew(struct load_key *copy, const struct load_key *key);
/* For its workers. A reload leaves it as it is. */
struct process_label load_key_label(const struct load_key *key);

struct picture_request load_key_picture(const struct load_key *key,
                                        const struct placeholder_values *values);
struct load_context load_key_overlay(const struct load_key *key, const struct overlay_spec *overlay,
                                     const struct placeholder_values *values);
