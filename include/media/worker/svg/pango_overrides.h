/* The worker exports two functions in place of Pango's, to mend how librsvg calls them. */
#pragma once

#include <stdbool.h>

/* On only while librsvg draws, so that the worker's own text is left as it asks. */
void svg_keep_ligatures(bool is_on);
