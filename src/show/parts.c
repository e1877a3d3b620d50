#include "show/parts.h"

#include <string.h>

#define MAX_BYTES ((size_t)8 << 20)

struct listing *listing_source_direct(void *data, const char *path, enum listing_mode mode) {
    g_autoptr(GError) error = NULL;
    struct listing *listing = listing_make(path, mode, NULL, &error);
    return listing ? listing : listing_of_error(path, mode, error);
}

GBytes *parts_earlier_text(const struct show_parts *parts, const char *file) {
    const char *text = parts->earlier ? g_hash_table_lookup(parts->earlier, file) : NULL;
    return text ? g_bytes_new(text, strlen(text)) : NULL;
}

bool parts_use(struct show_parts *parts, const char *file, GBytes *text) {
    size_t size = 0;
    const char *bytes = g_bytes_get_data(text, &size);
    /* Each use is read anew, so each counts. */
    parts->size += size + 1;
    g_hash_table_insert(parts->used, g_strdup(file), g_strndup(bytes ? bytes : "", size));
    return parts->size <= MAX_BYTES;
}
