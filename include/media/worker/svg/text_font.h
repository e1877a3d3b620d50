/* Measures the font that librsvg will choose for an element. */
#pragma once

#include "media/worker/source.h"

#include <libxml/tree.h>

/* How far down its letters move when `baseline`, such as "middle", is put on the line. */
double svg_font_baseline(const xmlNode *node, const char *baseline);
/* Its ascent and descent together. */
double svg_font_height(const xmlNode *node);
/* What is added between two letters, or 0 if the elements' fonts differ. */
double svg_font_kerning(const xmlNode *first, gunichar before, const xmlNode *second,
                        gunichar after);

/* Warns of characters that no font has, of colour fonts, and of missing small capitals. */
void svg_font_check_text(const xmlNode *node, const char *text, const struct load_context *context);
