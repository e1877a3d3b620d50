/* A KMS card from opening to closing, which keeps a head for each connected display. */
#pragma once

#include "output/display.h"

#include <stdio.h>

struct kms_card;

struct kms_card_options {
    const char *path;
    const struct output_context *context;
    /* It needs kms_card_update or kms_card_release to be called again, from the event loop. */
    void (*changed)(void *data);
    void *data;
};

enum kms_card_result { KMS_CARD_OPENED, KMS_CARD_NOT_KMS, KMS_CARD_UNAVAILABLE };

enum kms_card_result kms_card_open(struct kms_card **card, const struct kms_card_options *options,
                                   GError **error);
/* Adds and removes outputs, or calls `changed` later if the card is busy. `probe` asks the
 * connectors afresh, which can block and flicker. */
void kms_card_update(struct kms_card *card, bool probe);
/* Removes the outputs and gives the console back. False until that is done and the card can be
 * destroyed without waiting, which calls `changed`. */
bool kms_card_release(struct kms_card *card);
/* Blocks until a release is done, for when the event loop has ended. False if `deadline` came
 * first. */
bool kms_card_wait(struct kms_card *card, usec deadline);
void kms_card_destroy(struct kms_card *card);

const char *kms_card_path(const struct kms_card *card);
/* Its device file has been removed. */
void kms_card_set_gone(struct kms_card *card);
/* Whether it has gone, or another program has it. */
bool kms_card_is_lost(const struct kms_card *card);
bool kms_card_has_outputs(const struct kms_card *card);
/* Whether a mode could not be set since the last probe. */
bool kms_card_has_refusals(const struct kms_card *card);

/* For `swelter outputs`. False if it drives no display. */
bool kms_card_describe(const char *path, FILE *stream);
