/* The fonts that an SVG brings with it, by @font-face. */
#pragma once

#include "media/worker/svg/sheet.h"

/* Reads the fonts, and gives the elements that ask for them names that no installed font has. */
GPtrArray *svg_fonts_read(xmlNode *root, const struct svg_sheet *sheet,
                          const struct source_request *request);
/* Whether one of them has this family, by either of its names. */
bool svg_fonts_have(const GPtrArray *fonts, const char *family);

/* Pango sees them only between these two, so no other text can fall back on them. `fonts` may be
 * NULL. */
bool svg_fonts_install(GPtrArray *fonts, GError **error);
void svg_fonts_remove(GPtrArray *fonts);
