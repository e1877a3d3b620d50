/* Reads the settings of effects and transitions. */
#pragma once

#include "show/reader.h"

key_reader read_haze, read_parallax, read_zoom, read_transition;
