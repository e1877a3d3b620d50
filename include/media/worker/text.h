/* Plain text through pango. It is never read as markup. */
#pragma once

#include "media/worker/source.h"

#include <pango/pangocairo.h>

/* Warns if no font has this family. */
void font_check(const char *family, const struct load_context *context);

/* `font` is a family, perhaps followed by styles ("Inter Bold"), or NULL for the default. */
PangoLayout *text_create(const char *text, const char *font, const struct load_context *context);
void text_set_size(PangoLayout *layout, double pixels);

/* Wraps at `width`, and takes the largest size up to `size` that fits `height`, which it returns.
 * With `whole_words`, it shrinks a fair way further sooner than break a word. */
double text_fit(PangoLayout *layout, double size, double width, double height, bool whole_words);

/* The rectangle of the widest line by the height of all, at the origin. */
struct rect text_extent(PangoLayout *layout);
bool text_is_right_to_left(PangoLayout *layout);

struct text_frame {
    double x, y, width;
    double align; /* 0 is left and 1 is right, whatever the script */
};

/* Shows the text in the current colour, or only adds its outline to the path. */
void text_draw(cairo_t *cairo, PangoLayout *layout, struct text_frame frame, bool outline);
