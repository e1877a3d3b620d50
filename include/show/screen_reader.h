/* Reads the settings of a screen: the top level, or one output. */
#pragma once

#include "show/reader.h"
#include "show/spec.h"

/* These fill a pointer to a list. */
key_reader read_screen_slides, read_screen_overlays;
/* These fill a screen_spec. */
key_reader read_display;
void read_output(struct reader *reader, yaml_node_t *node, struct screen_spec *screen);
