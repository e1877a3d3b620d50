/* Reads keys, gestures and the commands that they give. */
#pragma once

#include "show/reader.h"
#include "show/spec.h"

key_reader read_input, read_binding;
void input_spec_init(struct input_spec *input);
