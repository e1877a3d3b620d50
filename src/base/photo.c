#include "base/photo.h"

#include "base/date.h"
#include "base/text.h"

#include <glib.h>
#include <string.h>
#include <time.h>

#define DATE_WITH_FORMAT PHOTO_PREFIX "date:"

struct photo photo_copy(const struct photo *photo) {
    struct photo copy = {0};
    for (int field = 0; photo && field < PHOTO_FIELD_COUNT; field++)
        copy.fields[field] = g_strdup(photo->fields[field]);
    return copy;
}

void photo_finish(struct photo *photo) {
    for (int field = 0; field < PHOTO_FIELD_COUNT; field++)
        g_clear_pointer(&photo->fields[field], g_free);
}

static enum photo_field field_of(const char *name) {
    static const char *const names[] = {"title", "description", "author", "place", "date"};
    if (!g_str_has_prefix(name, PHOTO_PREFIX))
        return PHOTO_FIELD_COUNT;
    enum photo_field field = 0;
    while (field < PHOTO_FIELD_COUNT && !g_str_equal(name + strlen(PHOTO_PREFIX), names[field]))
        field++;
    return g_str_has_prefix(name, DATE_WITH_FORMAT) ? PHOTO_TAKEN : field;
}

bool photo_has_name(const char *name) {
    return field_of(name) != PHOTO_FIELD_COUNT;
}

static bool read_taken(const struct photo *photo, struct tm *local, time_t *seconds) {
    const char *text = photo ? photo->fields[PHOTO_TAKEN] : NULL;
    *local = (struct tm){.tm_isdst = -1};
    if (!text || !strptime(text, "%Y-%m-%dT%H:%M:%S", local))
        return false;
    struct tm copy = *local;
    *seconds = mktime(&copy);
    /* With 32 bits there is no such time before 1902, and the date can still be written. */
    if (*seconds != -1)
        *local = copy;
    return true;
}

char *photo_lookup(const struct photo *photo, const char *name) {
    enum photo_field field = field_of(name);
    if (!photo || field == PHOTO_FIELD_COUNT)
        return NULL;
    if (field != PHOTO_TAKEN)
        return g_strdup(photo->fields[field]);
    struct tm local;
    time_t seconds = 0;
    if (!read_taken(photo, &local, &seconds))
        return NULL;
    const char *format = g_str_has_prefix(name, DATE_WITH_FORMAT) ? name + strlen(DATE_WITH_FORMAT)
                                                                  : date_format(DATE_NO_WEEKDAY);
    return text_of_time(format, &local);
}

long long photo_taken(const struct photo *photo) {
    struct tm local;
    time_t seconds = 0;
    return read_taken(photo, &local, &seconds) ? seconds : 0;
}
