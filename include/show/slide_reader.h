/* Reads slides and zones, each of which holds the other. */
#pragma once

#include "show/reader.h"
#include "show/spec.h"

extern const struct slide_spec default_slide;

/* Sets the reader's defaults. */
key_reader read_defaults;
key_reader read_slides;
/* Reads the playlist.yaml of a slide that may be a folder. */
void slide_add_playlist(struct reader *reader, struct slide_spec *slide);
/* Fills a pointer to a zone_list. */
key_reader read_zones;
