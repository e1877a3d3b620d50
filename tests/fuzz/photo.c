/* Any bytes, as EXIF, IPTC and XMP, give fields of UTF-8 that are neither empty nor too long. */
#include "parse/photo.h"
#include "fuzz/fuzz.h"

#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    g_autoptr(GBytes) bytes = g_bytes_new(data, size);
    struct photo photo = {0};
    photo_parse(bytes, bytes, bytes, &photo);
    for (int i = 0; i < PHOTO_FIELD_COUNT; i++) {
        const char *field = photo.fields[i];
        g_assert(!field ||
                 (*field && g_utf8_validate(field, -1, NULL) && strlen(field) <= PHOTO_MAX_FIELD));
    }
    photo_finish(&photo);
    return 0;
}
