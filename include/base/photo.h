/* What a photograph says of itself, for ${photo.*}. */
#pragma once

#include <stdbool.h>

#define PHOTO_PREFIX "photo."

enum photo_field {
    PHOTO_TITLE,
    PHOTO_DESCRIPTION,
    PHOTO_AUTHOR,
    PHOTO_PLACE,
    PHOTO_TAKEN, /* the camera's local time, as 2026-12-26T07:00:00 */
    PHOTO_FIELD_COUNT,
};

/* Each is valid UTF-8, or NULL. */
struct photo {
    char *fields[PHOTO_FIELD_COUNT];
};

/* `photo` may be NULL, here and below. */
struct photo photo_copy(const struct photo *photo);
void photo_finish(struct photo *photo);

/* Whether `name` is one such as "photo.title" or "photo.date:%Y". */
bool photo_has_name(const char *name);
/* What that name stands for, or NULL. The caller frees it. */
char *photo_lookup(const struct photo *photo, const char *name);
/* As seconds since 1970, taking the camera to be in this box's time zone; 0 if it is not known. */
long long photo_taken(const struct photo *photo);
