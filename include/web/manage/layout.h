/* The layouts that the page offers, as zones in the settings. */
#pragma once

#include "base/rect.h"
#include "web/content/tree.h"

/* Beside the settings. */
#define SIDE_FOLDER "side"

/* Flags. */
enum layout { LAYOUT_FULL, LAYOUT_SIDE, LAYOUT_TICKER, LAYOUT_SIDE_TICKER };

/* Puts it into `settings` in place of the layout `before`. */
void layout_write(struct tree *settings, enum layout before, enum layout layout, bool is_portrait);
