/* The API's fields, to a slide's keys in playlist.yaml. Nothing is saved here. */
#pragma once

#include "web/content/slides.h"

/* A field that is absent, or is as the API gave it, leaves its keys as they were written. */
bool edit_slide(struct slides *slides, struct slide *slide, const json_t *fields, GError **error);
/* At the end. `id` is set to the new slide's, which the caller frees. */
bool edit_add_text(struct slides *slides, const json_t *fields, char **id, GError **error);
void edit_add_table(struct slides *slides, const char *file);
bool edit_order(struct slides *slides, const json_t *ids, GError **error);
