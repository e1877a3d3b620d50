#include "media/worker/png_checksums.h"

#include <stdint.h>
#include <string.h>
#include <zlib.h>

#define SIGNATURE_SIZE 8
/* A chunk is its length, its name, its data, and the checksum of the name and the data. */
#define FIELD_SIZE ((size_t)4)

static uint32_t number_at(const uint8_t *bytes) {
    uint32_t number = 0;
    memcpy(&number, bytes, sizeof number);
    return GUINT32_FROM_BE(number);
}

bool png_checksums_match(GBytes *file) {
    size_t size = 0;
    const uint8_t *bytes = g_bytes_get_data(file, &size);
    for (size_t at = SIGNATURE_SIZE; at + (3 * FIELD_SIZE) <= size;) {
        size_t length = number_at(bytes + at);
        const uint8_t *name = bytes + at + FIELD_SIZE;
        if (length > size - at - (3 * FIELD_SIZE) || memcmp(name, "IEND", FIELD_SIZE) == 0)
            break;
        bool is_needed = memcmp(name, "IHDR", FIELD_SIZE) == 0 ||
                         memcmp(name, "PLTE", FIELD_SIZE) == 0 ||
                         memcmp(name, "IDAT", FIELD_SIZE) == 0;
        if (is_needed &&
            crc32_z(0, name, FIELD_SIZE + length) != number_at(name + FIELD_SIZE + length))
            return false;
        at += length + (3 * FIELD_SIZE);
    }
    return true;
}
