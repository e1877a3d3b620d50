#include "base/photo.h"

#include <glib.h>

void photo_finish(struct photo *photo) {
    for (int field = 0; field < PHOTO_FIELD_COUNT; field++)
        g_clear_pointer(&photo->fields[field], g_free);
}
