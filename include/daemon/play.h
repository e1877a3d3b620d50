/* A slide's time on one output, for proof of play. */
#pragma once

#include "stage/stage.h"

/* All zero is none. Others only read it. */
struct play {
    uint64_t serial;   /* of the showing */
    char *name, *file; /* NULL while no slide is being counted */
    char *zone;        /* NULL outside zones */
    char *label;       /* may be NULL */
    usec began, began_wall;
};

struct play play_begin(const struct stage_showing *showing, const struct moment *moment);
/* Writes it to the journal as lasting until `ended`, unless it is of no slide. */
void play_log(const struct play *play, const char *output, usec ended);
void play_clear(struct play *play);
