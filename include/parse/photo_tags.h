/* What one kind of metadata says of a picture. */
#pragma once

#include <glib.h>

enum photo_tag {
    TAG_TITLE,
    TAG_HEADLINE,
    TAG_DESCRIPTION,
    TAG_COMMENT,
    TAG_AUTHOR,
    TAG_WINDOWS_AUTHOR,
    TAG_SUBLOCATION,
    TAG_CITY,
    TAG_COUNTRY,
    TAG_TAKEN,
    TAG_CREATED, /* often only a day, and typed by hand */
    TAG_COUNT,
};

/* No more of one value is read. */
#define TAG_MAX_BYTES 8192

/* As the file has them, so not always UTF-8; or NULL. The caller frees them. */
struct photo_tags {
    char *values[TAG_COUNT];
};
