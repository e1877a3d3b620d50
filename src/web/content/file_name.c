#include "web/content/file_name.h"

#include "show/companions.h"
#include "show/files.h"

#include <string.h>

/* Leaves room for a number, an extension and a map's suffix. */
#define MAX_STEM_BYTES 120

static const char *extension_for(const char *head) {
    static const struct {
        int at;
        const char *bytes, *extension;
    } signs[] = {
        {0, "%PDF", ".pdf"},
        {0, "\xff\xd8\xff", ".jpg"},
        {1, "PNG", ".png"},
        {0, "GIF8", ".gif"},
        {8, "WEBP", ".webp"},
        {0, "II*", ".tif"},
        {0, "MM", ".tif"},
        {4, "ftypavi", ".avif"},
        {4, "ftyphe", ".heic"},
        {4, "ftypmif", ".heic"},
        {4, "ftypqt", ".mov"},
        {4, "ftyp", ".mp4"},
        {0, "\x1a\x45\xdf\xa3", ".mkv"},
        {0, "\x1f\x8b", ".svgz"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(signs); i++) {
        if (memcmp(head + signs[i].at, signs[i].bytes, strlen(signs[i].bytes)) == 0)
            return signs[i].extension;
    }
    /* The one kind that is text. Anything else is refused when it is tried. */
    return ".svg";
}

static bool is_unfit(gunichar letter) {
    bool turns_text =
        (letter >= 0x202a && letter <= 0x202e) || (letter >= 0x2066 && letter <= 0x2069);
    return turns_text || g_unichar_iscntrl(letter) ||
           (letter < 0x80 && strchr("/\\:*?\"<>|", (int)letter));
}

static char *clean_stem(const char *stem) {
    GString *clean = g_string_new(NULL);
    for (const char *at = stem + strspn(stem, ".~ "); *at && clean->len < MAX_STEM_BYTES;
         at = g_utf8_next_char(at))
        g_string_append_unichar(clean, is_unfit(g_utf8_get_char(at)) ? '_' : g_utf8_get_char(at));
    while (clean->len > 0 && strchr(". ", clean->str[clean->len - 1]))
        g_string_truncate(clean, clean->len - 1);
    if (clean->len == 0)
        g_string_append(clean, "upload");
    return g_string_free(clean, FALSE);
}

char *file_name_clean(const char *given, const char head[FILE_HEAD_BYTES]) {
    g_autofree char *valid = g_utf8_make_valid(given, -1);
    g_autofree char *whole = g_strchomp(g_utf8_normalize(valid, -1, G_NORMALIZE_NFC));
    const char *found = extension_for(head);
    /* The daemon looks for further pages only in what is not named like a picture. */
    bool keeps_extension = g_str_equal(found, ".pdf")
                               ? file_is_named(whole, "pdf")
                               : file_is_named_like_media(whole) ||
                                     file_is_named(whole, TABLE_EXTENSIONS " " OFFICE_EXTENSIONS);
    g_autofree char *stem = keeps_extension ? file_stem(whole) : g_strdup(whole);
    g_autofree char *clean = clean_stem(stem);
    char *name = g_strconcat(clean, keeps_extension ? whole + strlen(stem) : found, NULL);
    if (file_map_kinds(name))
        name[strrchr(clean, '.') - clean] = '-';
    return name;
}

static bool is_companion(const char *name, const char *photo) {
    if (!file_is_named_like_photo(photo) || file_is_named_like_photo(name))
        return false;
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    g_ptr_array_add(names, (void *)photo);
    g_autoptr(GHashTable) photos = companions_index(names);
    return companions_has(photos, name);
}

static bool clashes(const char *name, const char *other) {
    g_autofree char *stem = file_stem(name), *other_stem = file_stem(other);
    size_t length = strlen(stem);
    if (g_ascii_strncasecmp(name, other, MIN(length, strlen(other_stem))) != 0)
        return false;
    if (is_companion(name, other) || is_companion(other, name))
        return true;
    return g_ascii_strncasecmp(name, other, length + 1) == 0 &&
           (g_ascii_strcasecmp(name, other) == 0 || file_map_kinds(other) ||
            (file_is_named(other, "txt") && strlen(other_stem) == length));
}

char *file_name_unique(const char *name, const GPtrArray *taken) {
    g_autofree char *stem = file_stem(name);
    for (guint number = 1;; number++) {
        char *tried = number == 1 ? g_strdup(name)
                                  : g_strdup_printf("%s %u%s", stem, number, name + strlen(stem));
        bool is_free = true;
        for (guint i = 0; is_free && i < taken->len; i++)
            is_free = !clashes(tried, taken->pdata[i]);
        if (is_free)
            return tried;
        g_free(tried);
    }
}
