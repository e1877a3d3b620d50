/* The headless display, which with `piped` is also written to standard output. */
#pragma once

#include "output/display.h"

struct virtual_display;

struct virtual_display *virtual_create(int width, int height, bool piped, GError **error);
/* Adds its output, the first time. */
void virtual_start(struct virtual_display *virtual, const struct output_context *context);
/* Removes its output. */
void virtual_destroy(struct virtual_display *virtual);
