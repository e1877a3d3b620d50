/* Cards: whole screens of plain words. A worker draws them. Where it fails or is slow, a plain one
 * stands in until it succeeds. */
#pragma once

#include "stage/context.h"

/* A loaded slide of `key`'s card to put up in place of `up`, or NULL if there is none better yet.
 */
struct loaded_slide *card_fetch(struct stage_context *context, struct loader *loader,
                                struct failure *failure, const struct load_key *key,
                                struct loaded_slide *up);
