/* Deleted slides wait in a hidden folder inside their own, so that they can be put back. */
#pragma once

#include "web/content/slides.h"

/* It has an entry for each deletion, whose name starts with the Unix time. */
#define TRASH_NAME ".swelter-trash"
#define TRASH_KEEP_SECONDS 86400

/* Saves the playlist without the slide, and takes away the files that only it used. Returns what
 * trash_undo needs, which the caller frees. */
char *trash_slide(struct slides *slides, struct slide *slide, GError **error);
bool trash_undo(struct slides *slides, const char *undo, GError **error);
