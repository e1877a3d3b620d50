/* The readers of the config's values, by the type of field that they fill. */
#pragma once

#include "show/reader.h"
#include "show/show.h"

/* values.c. Numbers keep to the key's `min` and `max`. */
key_reader read_bool, read_number, read_integer, read_duration, read_length, read_text, read_path;
key_reader read_share;  /* a double, also written as a percentage */
key_reader read_choice; /* an enum; `detail` is its words, ending in NULL */
key_reader read_keys;   /* a struct; `detail` is its keys */
bool node_to_bool(const yaml_node_t *node, bool *value);

/* colour.c */
key_reader read_colour;
bool colour_parse(const char *text, uint32_t *argb);

/* when_reader.c, effect_reader.c, overlay_reader.c, slide_reader.c, input_reader.c */
key_reader read_when;
key_reader read_haze, read_parallax, read_zoom, read_transition;
key_reader read_overlays;
key_reader read_defaults, read_slides;
key_reader read_input, read_binding;

extern const struct slide_spec default_slide;
void input_spec_init(struct input_spec *input);

/* show_reader.c */
void read_show(struct reader *reader, struct show *show);
