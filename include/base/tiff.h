/* What a TIFF's directories say about its pages. No pixel is read. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

/* The unsigned number in `size` bytes, which are 8 at most. */
uint64_t tiff_number(const uint8_t *bytes, size_t size, bool is_big_endian);

/* Whether it holds a sensor's data, as DNG, NEF, ARW and most other camera RAW files do. */
bool tiff_is_camera_raw(int fd);

/* From 1 to 8, or 0 if it does not say. EXIF is a TIFF that begins at `start` in another file. */
int tiff_orientation(int fd, off_t start);

/* The numbers (int) of the first `limit` directories that are pages, and not thumbnails, masks or
 * the levels of a pyramid. Directory 0 if there is none. */
GArray *tiff_list_pages(int fd, guint limit);
