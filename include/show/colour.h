/* Colours as CSS writes them. */
#pragma once

#include "show/reader.h"
#include "show/spec.h"

key_reader read_colour;
bool colour_parse(const char *text, uint32_t *argb);
