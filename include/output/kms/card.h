/* A KMS card from opening to closing, which keeps a head for each connected display. */
#pragma once

#include "output/display.h"

#include <stdio.h>

struct card;

struct card_options {
    const char *path;
    const struct output_context *context;
    /* It needs card_update or card_release to be called again, from the event loop. */
    void (*changed)(void *data);
    void *data;
};

enum card_result { CARD_OPENED, CARD_NOT_KMS, CARD_UNAVAILABLE };

enum card_result card_open(struct card **card, const struct card_options *options, GError **error);
/* Adds and removes outputs, or calls `changed` later if the card is busy. `probe` asks the
 * connectors afresh, which can block and flicker. */
void card_update(struct card *card, bool probe);
/* Removes the outputs and gives the console back. False until that is done and the card can be
 * destroyed without waiting, which calls `changed`. */
bool card_release(struct card *card);
/* Blocks until a release is done, for when the event loop has ended. False if `deadline` came
 * first. */
bool card_wait(struct card *card, usec deadline);
void card_destroy(struct card *card);

const char *card_path(const struct card *card);
/* Its device file has been removed. */
void card_set_gone(struct card *card);
/* Whether it has gone, or another program has it. */
bool card_is_lost(const struct card *card);
bool card_has_outputs(const struct card *card);
/* Whether a mode could not be set since the last probe. */
bool card_has_refusals(const struct card *card);

/* For `swelter outputs`. False if it drives no display. */
bool card_describe(const char *path, FILE *stream);
