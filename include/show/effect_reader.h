/* Reads the settings of effects and transitions. */
#pragma once

#include "show/reader.h"
#include "show/spec.h"

key_reader read_crop, read_grain, read_haze, read_parallax, read_zoom, read_transition;

/* Gives the keys that the config leaves out the defaults that go with the slide's depth map. */
void parallax_complete(struct parallax *parallax, bool has_auto_depth);
