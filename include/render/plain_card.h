/* A whole screen of text that needs no worker, file or thread, so that an alert always has words.
 */
#pragma once

#include "base/picture.h"
#include "base/view.h"

/* Draws the part `region`, in viewer coordinates, of a card of white text on `background`
 * (0xRRGGBB). `body` may be NULL. Text that would be too small to read is cut short with an
 * ellipsis. It fails only for lack of memory, and then leaves `picture` empty. */
bool plain_card_draw(const struct view *view, struct rect region, uint32_t background,
                     const char *title, const char *body, struct picture *picture);
