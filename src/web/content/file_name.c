#include "web/content/file_name.h"

#include "show/companions.h"
#include "show/files.h"

#include <string.h>

/* Leaves room for a number, an extension and a map's suffix. */
#define MAX_STEM_BYTES 120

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

char *file_name_clean(const char *given, enum file_format format) {
    g_autofree char *valid = g_utf8_make_valid(given, -1);
    g_autofree char *whole = g_strchomp(g_utf8_normalize(valid, -1, G_NORMALIZE_NFC));
    /* What has no extension of its own is refused when it is tried. */
    const char *found = file_format_extension(format) ? file_format_extension(format) : ".bin";
    /* The daemon looks for further pages only in what is not named like another picture. */
    bool keeps_extension = format == FORMAT_PDF ? file_is_named(whole, "pdf")
                           : format == FORMAT_TIFF
                               ? file_is_named(whole, "tif tiff")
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
    g_ptr_array_add(names, (void *)name);
    g_autoptr(Companions) companions = companions_create(names);
    return companions_judge(companions, name) != COMPANION_NO;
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
