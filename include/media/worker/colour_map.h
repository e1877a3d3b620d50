/* Wide and HDR colour to sRGB, for stills and clips alike. It needs no FFmpeg. */
#pragma once

#include "media/worker/colour_tags.h"

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

struct colour_map;

/* NULL if the pixels are to be shown as they are: sRGB, BT.709, BT.601 and what is not known. */
struct colour_map *colour_map_create(const struct colour_tags *tags);
void colour_map_destroy(struct colour_map *map);
typedef struct colour_map ColourMap;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ColourMap, colour_map_destroy)

/* `count` pixels of RGB (3 bands) or straight RGBA (4), from 0 to 65535, to the same bands in
 * 8-bit sRGB. Several threads may use one map. */
void colour_map_convert(const struct colour_map *map, const uint16_t *from, int bands, size_t count,
                        uint8_t *to);
/* The same from a row of each of red, green and blue, to opaque 0xAARRGGBB words. */
void colour_map_convert_planes(const struct colour_map *map, const uint16_t *const from[3],
                               size_t count, uint32_t *to);
