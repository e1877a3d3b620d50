/* libexif reads only the first 64 KiB, and a TIFF's tags often follow its pixels. */
#include "parse/exif.h"

#include "base/tiff.h"

#include <stdbool.h>
#include <string.h>

#define ENTRY_BYTES 12
#define EXIF_DIRECTORY 0x8769

static const struct {
    guint32 number;
    enum photo_tag tag;
    bool is_utf16;
} known[] = {
    {0x010e, TAG_DESCRIPTION, false},   /* ImageDescription */
    {0x013b, TAG_AUTHOR, false},        /* Artist */
    {0x9003, TAG_TAKEN, false},         /* DateTimeOriginal */
    {0x9c9b, TAG_TITLE, true},          /* XPTitle */
    {0x9c9c, TAG_COMMENT, true},        /* XPComment */
    {0x9c9d, TAG_WINDOWS_AUTHOR, true}, /* XPAuthor */
};

struct exif {
    const guint8 *bytes;
    size_t size;
    bool is_big_endian;
};

/* 0 past the end. */
static guint32 number_at(const struct exif *exif, guint64 offset, size_t size) {
    if (offset + size > exif->size)
        return 0;
    return (guint32)tiff_number(exif->bytes + offset, size, exif->is_big_endian);
}

static char *read_text(const struct exif *exif, guint64 entry, bool is_utf16) {
    enum { BYTE = 1, ASCII = 2, UNDEFINED = 7, UTF8 = 129 };
    guint32 type = number_at(exif, entry + 2, 2), size = number_at(exif, entry + 4, 4);
    guint64 offset = size <= 4 ? entry + 8 : number_at(exif, entry + 8, 4);
    if ((type != BYTE && type != ASCII && type != UNDEFINED && type != UTF8) || offset < 8 ||
        offset + size > exif->size)
        return NULL;
    const char *text = (const char *)exif->bytes + offset;
    size = MIN(size, TAG_MAX_BYTES);
    gsize taken = 0;
    /* Windows' own byte order, whatever the file's. */
    return is_utf16 ? g_convert(text, (gssize)size, "UTF-8", "UTF-16LE", &taken, NULL, NULL)
                    : g_strndup(text, size);
}

/* Returns where the directory of the camera's tags is, or 0. */
static guint32 read_directory(const struct exif *exif, guint32 offset, struct photo_tags *tags) {
    guint32 count = offset ? number_at(exif, offset, 2) : 0, inner = 0;
    bool is_seen[G_N_ELEMENTS(known)] = {false};
    for (guint64 i = 0; i < count; i++) {
        guint64 entry = (i * ENTRY_BYTES) + offset + 2;
        guint32 number = number_at(exif, entry, 2);
        if (number == EXIF_DIRECTORY)
            inner = number_at(exif, entry + 8, 4);
        for (size_t k = 0; k < G_N_ELEMENTS(known); k++) {
            if (known[k].number == number && !is_seen[k] && !tags->values[known[k].tag])
                tags->values[known[k].tag] = read_text(exif, entry, known[k].is_utf16);
            is_seen[k] |= known[k].number == number;
        }
    }
    return inner;
}

void exif_read_tags(const guint8 *bytes, size_t size, struct photo_tags *tags) {
    size_t header = size >= 6 && memcmp(bytes, "Exif\0", 5) == 0 ? 6 : 0;
    if (size < header + 8)
        return;
    struct exif exif = {
        .bytes = bytes + header, .size = size - header, .is_big_endian = bytes[header] == 'M'};
    if (number_at(&exif, 2, 2) == 42)
        read_directory(&exif, read_directory(&exif, number_at(&exif, 4, 4), tags), tags);
}
