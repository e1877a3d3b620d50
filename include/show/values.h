/* The readers of the config's values, by the type of field that they fill. */
#pragma once

#include "show/reader.h"
#include "show/spec.h"

/* Numbers keep to the key's `min` and `max`. */
key_reader read_bool, read_number, read_integer, read_duration, read_length, read_text, read_path;
key_reader read_share;      /* a double, also written as a percentage */
key_reader read_choice;     /* an enum; `detail` is its words, ending in NULL */
key_reader read_keys;       /* a struct; `detail` is its keys */
key_reader read_conditions; /* a condition_list */
bool node_to_bool(const yaml_node_t *node, bool *value);
bool node_is_word(const yaml_node_t *node, const char *word);
