/* Names what librsvg will not draw as a browser does, and how to avoid it. */
#pragma once

#include "media/worker/svg/sheet.h"

#define SVG_OUTLINES                                                                               \
    "export the text as outlines (Figma: Outline Text; Illustrator: Font, Convert To Outlines; "   \
    "Inkscape: Path, Object to Path; Affinity: Export text as curves; Canva: download a PDF)"

void svg_warn_of_features(xmlNode *root, const struct load_context *context);
/* `fonts` is from svg_fonts_read, and installed. This one is slow. */
void svg_warn_of_fonts(xmlNode *root, const struct svg_sheet *sheet, const GPtrArray *fonts,
                       const struct load_context *context);
