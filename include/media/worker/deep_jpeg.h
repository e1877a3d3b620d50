/* 12-bit and lossless JPEGs, through FFmpeg. Part of the video module. */
#pragma once

#include <glib.h>

/* Rows of 16-bit RGB with no gaps, or NULL if it cannot be decoded. */
typedef GBytes *deep_jpeg_decoder(GBytes *file, int *width, int *height);
deep_jpeg_decoder deep_jpeg_decode;
