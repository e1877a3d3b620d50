#include "parse/iptc.h"

#include <libiptcdata/iptc-data.h>
#include <libiptcdata/iptc-jpeg.h>
#include <string.h>

#define RECORD_MARK 0x1c
/* A JPEG's segment holds no more. */
#define MAX_BYTES 65535

/* With commas between them, if there are several. */
static char *read_values(const IptcData *data, IptcTag tag) {
    GString *values = g_string_new(NULL);
    for (unsigned i = 0; i < data->count && values->len < TAG_MAX_BYTES; i++) {
        const IptcDataSet *set = data->datasets[i];
        if (set->record == IPTC_RECORD_APP_2 && set->tag == tag && set->data && set->size > 0)
            g_string_append_printf(values, "%s%.*s", values->len ? ", " : "",
                                   (int)MIN(set->size, TAG_MAX_BYTES), (const char *)set->data);
    }
    return g_string_free(values, FALSE);
}

void iptc_read_tags(const guint8 *bytes, size_t size, struct photo_tags *tags) {
    static const IptcTag numbers[TAG_COUNT] = {
        [TAG_TITLE] = IPTC_TAG_OBJECT_NAME,       [TAG_HEADLINE] = IPTC_TAG_HEADLINE,
        [TAG_DESCRIPTION] = IPTC_TAG_CAPTION,     [TAG_AUTHOR] = IPTC_TAG_BYLINE,
        [TAG_SUBLOCATION] = IPTC_TAG_SUBLOCATION, [TAG_CITY] = IPTC_TAG_CITY,
        [TAG_COUNTRY] = IPTC_TAG_COUNTRY_NAME,
    };
    unsigned all = (unsigned)MIN(size, MAX_BYTES), length = all;
    int offset = all == 0                  ? -1
                 : bytes[0] == RECORD_MARK ? 0
                                           : iptc_jpeg_ps3_find_iptc(bytes, all, &length);
    if (offset < 0 || (offset == 0 && bytes[0] != RECORD_MARK) || (unsigned)offset >= all)
        return;
    IptcData *data = iptc_data_new_from_data(bytes + offset, MIN(length, all - (unsigned)offset));
    if (!data)
        return;
    for (int tag = 0; tag < TAG_COUNT; tag++)
        tags->values[tag] = numbers[tag] ? read_values(data, numbers[tag]) : NULL;
    g_autofree char *day = read_values(data, IPTC_TAG_DATE_CREATED);
    g_autofree char *time = read_values(data, IPTC_TAG_TIME_CREATED);
    tags->values[TAG_CREATED] = g_strconcat(day, "T", time, NULL);
    iptc_data_unref(data);
}
