/* A folder's files as entries: those that its playlist lists and then the rest, each with the maps
 * and the caption that are named after it. */
#pragma once

#include "show/playlist_builder.h"

void folder_add_entries(const struct builder *builder, const struct slide_spec *spec,
                        const struct listing *listing);

/* Whether a slide of the folder's playlist names a file that the folder's listing would not have.
 */
bool folder_leaves_out(const struct slide_spec *folder, const struct slide_spec *listed);
