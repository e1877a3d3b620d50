/* libvips 8.16 ignores a PNG's checksums, and never reads the last one even if asked to check them.
 * Damaged pixels would then play. */
#pragma once

#include <glib.h>
#include <stdbool.h>

/* Of the chunks that the pixels depend on, as far as they are whole. */
bool png_checksums_match(GBytes *file);
