/* Where rendered frames go: a PNG, numbered PNGs, a GIF or Y4M. */
#pragma once

#include "base/image.h"

#include <glib.h>

enum recording_kind {
    RECORDING_UNKNOWN,
    RECORDING_PNG,
    RECORDING_NUMBERED_PNG,
    RECORDING_GIF,
    RECORDING_Y4M
};

enum recording_kind recording_kind_of(const char *path);

struct recording;

/* No file is touched before the first frame, so a show that fails leaves an older one alone. */
struct recording *recording_create(const char *path, double fps);
bool recording_add(struct recording *recording, const struct image *image, GError **error);
bool recording_end(struct recording *recording, GError **error);
void recording_destroy(struct recording *recording);
