/* The words that the page puts on a slide, as overlays in its entry in playlist.yaml. */
#pragma once

#include "web/content/slides.h"

enum lettering { LETTERING_TEXT, LETTERING_TITLE, LETTERING_CAPTION };

/* So that a plain ${name} is filled in, and all else stays text. The caller frees these. */
char *lettering_escape(const char *text);
char *lettering_unescape(const char *written);
/* Whether it would change by being read and saved, as a ${time:%A} would. */
bool lettering_is_custom(const char *written);

/* As it is written in the slide's entry, which may be NULL; or NULL. */
const char *lettering_find(const struct tree *slide, enum lettering kind);
/* `text` NULL or empty removes it. The overlays that the slide has or inherits stay. */
void lettering_set(struct slides *slides, struct tree *slide, enum lettering kind,
                   const char *text);
/* Makes a text slide's words legible on its background, 0xRRGGBB. */
void lettering_suit_background(struct tree *slide, uint32_t background);
