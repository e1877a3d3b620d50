#include "fleet/plays/tally.h"

#include "base/problem.h"
#include "fleet/message.h"

#include <string.h>
#include <sys/stat.h>

#define FORMAT 1
/* More than a month of the longest labels. */
#define MAX_BYTES (32 << 20)

json_t *tally_create(void) {
    g_autofree char *id = g_uuid_string_random();
    return json_pack("{s:i, s:s, s:{}}", "format", FORMAT, "id", id, "days");
}

bool tally_is_day(const char *text) {
    if (!g_regex_match_simple("^[0-9]{4}-[0-9]{2}-[0-9]{2}$", text,
                              G_REGEX_RAW | G_REGEX_DOLLAR_ENDONLY, 0))
        return false;
    return g_date_valid_dmy((GDateDay)g_ascii_strtoull(text + 8, NULL, 10),
                            (GDateMonth)g_ascii_strtoull(text + 5, NULL, 10),
                            (GDateYear)g_ascii_strtoull(text, NULL, 10));
}

static bool days_are_valid(json_t *days) {
    const char *day = NULL, *label = NULL;
    json_t *labels = NULL, *plays = NULL;
    json_object_foreach(days, day, labels) {
        if (!tally_is_day(day) || !json_is_object(labels))
            return false;
        json_object_foreach(labels, label, plays) {
            if (json_integer_value(plays) <= 0 || json_integer_value(plays) > G_MAXINT32)
                return false;
        }
    }
    return json_is_object(days);
}

json_t *tally_load(const char *path, GError **error) {
    struct stat status;
    if (stat(path, &status) == 0 && status.st_size > MAX_BYTES) {
        g_set_error_literal(error, SWELTER_ERROR, ERROR_LASTING,
                            "it is larger than any box writes");
        return NULL;
    }
    g_autofree char *text = NULL;
    size_t size = 0;
    g_autoptr(GError) unread = NULL;
    if (!g_file_get_contents(path, &text, &size, &unread)) {
        g_set_error_literal(error, SWELTER_ERROR, ERROR_PASSING, unread->message);
        return NULL;
    }
    json_auto_t *tally = json_loadb(text, size, JSON_REJECT_DUPLICATES, NULL);
    json_int_t format = json_integer_value(json_object_get(tally, "format"));
    if (format == FORMAT && order_id(tally) && days_are_valid(json_object_get(tally, "days")))
        return json_incref(tally);
    g_set_error_literal(error, SWELTER_ERROR, ERROR_LASTING,
                        format > FORMAT ? "it is from a later version of swelter-fleet"
                                        : "it is damaged");
    return NULL;
}

void tally_count(json_t *days, const char *day, const char *label, json_int_t plays) {
    if (!json_object_get(days, day))
        json_object_set_new(days, day, json_object());
    json_t *labels = json_object_get(days, day);
    if (json_object_size(labels) >= TALLY_MAX_LABELS_A_DAY && !json_object_get(labels, label))
        label = "";
    plays += json_integer_value(json_object_get(labels, label));
    json_object_set_new(labels, label, json_integer(plays));
}

void tally_add(json_t *days, json_t *more, const char *first, const char *last) {
    const char *day = NULL, *label = NULL;
    json_t *labels = NULL, *plays = NULL;
    json_object_foreach(more, day, labels) {
        if (strcmp(day, first) < 0 || strcmp(day, last) > 0)
            continue;
        json_object_foreach(labels, label, plays)
            tally_count(days, day, label, json_integer_value(plays));
    }
}
