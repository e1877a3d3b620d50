/* libvips, for the files of the raster module. */
#pragma once

#include <vips/vips.h>

/* A name of our own, since only later versions of libvips define this for theirs. */
typedef VipsImage Vips;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Vips, g_object_unref)
