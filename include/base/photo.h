/* What a photograph says of itself, for ${photo.*}. */
#pragma once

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

void photo_finish(struct photo *photo);
