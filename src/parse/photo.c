#include "parse/photo.h"

#include "parse/cell.h"
#include "parse/exif.h"
#include "parse/iptc.h"
#include "parse/xmp.h"

#include <stdbool.h>
#include <string.h>

/* The best first. */
enum kind { XMP, IPTC, EXIF, KIND_COUNT };

/* What cameras and programs put in by themselves. */
static bool is_junk(const char *text) {
    static const char *const whole[] = {"",
                                        "-",
                                        "sony dsc",
                                        "dcim",
                                        "default",
                                        "exif_jpeg_picture",
                                        "exif_jpeg_420",
                                        "unknown",
                                        "untitled",
                                        "samsung",
                                        "samsung csc",
                                        "samsung camera pictures",
                                        "digital camera",
                                        "lead technologies inc. v1.01",
                                        "picasa",
                                        "created with gimp",
                                        "cof",
                                        "dav",
                                        "mde",
                                        "sdr",
                                        "rhdr",
                                        "oznor",
                                        NULL};
    g_autofree char *lower = g_ascii_strdown(text, -1);
    return g_strv_contains(whole, lower) || g_str_has_prefix(lower, "dcim\\") ||
           g_str_has_prefix(lower, "dcim/") || g_str_has_prefix(lower, "<kenox ") ||
           g_str_has_prefix(lower, "<samsung ") || g_str_has_prefix(lower, "<digimax ") ||
           (g_str_has_suffix(text, " DIGITAL CAMERA") && strlen(text) < 40) ||
           g_str_equal(text, "KODAK Digital Still Camera");
}

/* NULL if it says nothing. Frees `raw`. */
static char *take_text(char *raw) {
    if (!raw)
        return NULL;
    const char *end = NULL;
    /* EXIF and older IPTC name no encoding. The last character may have been cut in two. */
    bool is_utf8 = g_utf8_validate(raw, -1, &end) || end - raw > PHOTO_MAX_FIELD;
    g_autofree char *valid = is_utf8 ? g_strndup(raw, (gsize)(end - raw))
                                     : g_convert(raw, -1, "UTF-8", "CP1252", NULL, NULL, NULL);
    g_free(raw);
    g_autofree char *text = cell_trimmed(valid ? valid : "");
    return is_junk(text) ? NULL : g_steal_pointer(&text);
}

static int take_digits(const char **at, int count) {
    int number = 0;
    if (**at && strchr(":-/ T", **at))
        ++*at;
    for (; count > 0; count--, ++*at) {
        if (!g_ascii_isdigit(**at))
            return -1;
        number = (number * 10) + (**at - '0');
    }
    return number;
}

/* Of "2026:12:26 07:00:00", "2026-12-26T07:00+01:00", "20261226T070000" or a day alone. */
static char *read_time(const char *text) {
    if (!text)
        return NULL;
    int parts[6] = {0};
    for (int i = 0; i < 6; i++) {
        /* After the minutes, a dash starts the zone. */
        int part = i == 5 && *text == '-' ? -1 : take_digits(&text, i == 0 ? 4 : 2);
        if (part < 0)
            break;
        parts[i] = part;
    }
    g_autoptr(GDateTime) time =
        g_date_time_new_utc(parts[0], parts[1], parts[2], parts[3], parts[4], parts[5]);
    return time ? g_strdup_printf("%04d-%02d-%02dT%02d:%02d:%02d", parts[0], parts[1], parts[2],
                                  parts[3], parts[4], parts[5])
                : NULL;
}

static const char *best(const struct photo_tags *all, enum photo_tag tag) {
    for (int kind = 0; kind < KIND_COUNT; kind++) {
        if (all[kind].values[tag])
            return all[kind].values[tag];
    }
    return NULL;
}

static char *copy_best(const struct photo_tags *all, enum photo_tag tag, enum photo_tag other) {
    return g_strdup(best(all, best(all, tag) ? tag : other));
}

static char *find_place(const struct photo_tags *all) {
    GString *place = g_string_new(NULL);
    const char *last = NULL;
    for (enum photo_tag tag = TAG_SUBLOCATION; tag <= TAG_COUNTRY; tag++) {
        const char *part = best(all, tag);
        if (part && g_strcmp0(part, last) != 0) {
            g_string_append_printf(place, "%s%s", last ? ", " : "", part);
            last = part;
        }
    }
    return g_string_free(place, !last);
}

static char *find_taken(const struct photo_tags *all) {
    char *time = NULL;
    for (enum photo_tag tag = TAG_TAKEN; tag <= TAG_CREATED; tag++) {
        for (int kind = 0; kind < KIND_COUNT && !time; kind++)
            time = read_time(all[kind].values[tag]);
    }
    return time;
}

void photo_parse(GBytes *exif, GBytes *iptc, GBytes *xmp, struct photo *photo) {
    static void (*const readers[])(const guint8 *, size_t, struct photo_tags *) = {
        [XMP] = xmp_read_tags, [IPTC] = iptc_read_tags, [EXIF] = exif_read_tags};
    GBytes *blocks[] = {[XMP] = xmp, [IPTC] = iptc, [EXIF] = exif};
    struct photo_tags all[KIND_COUNT] = {0};
    for (int kind = 0; kind < KIND_COUNT; kind++) {
        size_t size = 0;
        const guint8 *bytes = blocks[kind] ? g_bytes_get_data(blocks[kind], &size) : NULL;
        if (size > 0)
            readers[kind](bytes, size, &all[kind]);
        for (int tag = 0; tag < TAG_COUNT; tag++)
            all[kind].values[tag] = take_text(all[kind].values[tag]);
    }
    photo->fields[PHOTO_TITLE] = copy_best(all, TAG_TITLE, TAG_HEADLINE);
    photo->fields[PHOTO_DESCRIPTION] = copy_best(all, TAG_DESCRIPTION, TAG_COMMENT);
    photo->fields[PHOTO_AUTHOR] = copy_best(all, TAG_AUTHOR, TAG_WINDOWS_AUTHOR);
    photo->fields[PHOTO_PLACE] = find_place(all);
    photo->fields[PHOTO_TAKEN] = find_taken(all);
    for (int field = 0; field < PHOTO_FIELD_COUNT; field++) {
        if (photo->fields[field])
            cell_cut(photo->fields[field], PHOTO_MAX_FIELD);
    }
    for (int kind = 0; kind < KIND_COUNT; kind++) {
        for (int tag = 0; tag < TAG_COUNT; tag++)
            g_free(all[kind].values[tag]);
    }
}
