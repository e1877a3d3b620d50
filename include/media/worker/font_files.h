/* The fonts that decoders read, with fontconfig's settings and caches. */
#pragma once

#include <glib.h>

void font_files_add(GPtrArray *paths);
