/* Reads slides and zones, each of which holds the other. */
#pragma once

#include "show/reader.h"
#include "show/spec.h"

extern const struct slide_spec default_slide;

/* Sets the reader's defaults. */
key_reader read_defaults;
key_reader read_slides;
/* Fills a pointer to a zone_list. */
key_reader read_zones;
