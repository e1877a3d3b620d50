#include "web/manage/zip_names.h"

#include <locale.h>
#include <stdbool.h>

static void *load_locale(void *unused) {
    return newlocale(LC_CTYPE_MASK, "C.UTF-8", NULL);
}

/* For this thread. Returns the locale to go back to. */
static locale_t use_utf8(void) {
    static GOnce once = G_ONCE_INIT;
    return uselocale(g_once(&once, load_locale, NULL));
}

int zip_write_header(struct archive *zip, struct archive_entry *entry, const char *name) {
    g_autofree char *normal =
        g_utf8_validate(name, -1, NULL) ? g_utf8_normalize(name, -1, G_NORMALIZE_NFC) : NULL;
    g_autofree char *escaped = g_uri_escape_string(
        name, G_URI_RESERVED_CHARS_ALLOWED_IN_PATH " #[]^`{}", g_strcmp0(normal, name) == 0);
    locale_t before = use_utf8();
    archive_entry_set_pathname(entry, escaped);
    int result = archive_write_header(zip, entry);
    uselocale(before);
    return result;
}

int zip_read_header(struct archive *zip, struct archive_entry **entry, char **name) {
    locale_t before = use_utf8();
    int result = archive_read_next_header(zip, entry);
    const char *escaped = result == ARCHIVE_OK ? archive_entry_pathname(*entry) : NULL;
    *name = escaped ? g_uri_unescape_string(escaped, "/") : NULL;
    if (escaped && !*name)
        *name = g_strdup(escaped); /* added by hand, with a % of its own */
    uselocale(before);
    return result;
}
