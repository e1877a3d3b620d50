#include "base/path.h"

#include <errno.h>
#include <fcntl.h>
#include <stdbool.h>

/* The name in that form, or as it is if it is not UTF-8. The caller frees it. */
static char *path_normalise(const char *path, GNormalizeMode form) {
    bool may_differ = !g_str_is_ascii(path) && g_utf8_validate(path, -1, NULL);
    return may_differ ? g_utf8_normalize(path, -1, form) : g_strdup(path);
}

static void append_as_stored(GString *found, const char *name) {
    g_autofree char *composed = path_normalise(name, G_NORMALIZE_NFC);
    g_autofree char *decomposed = path_normalise(name, G_NORMALIZE_NFD);
    const char *spellings[] = {name, composed, decomposed};
    size_t start = found->len;
    for (size_t i = 0; i < G_N_ELEMENTS(spellings) && !g_str_equal(composed, decomposed); i++) {
        struct stat status;
        if (lstat(g_string_append(found, spellings[i])->str, &status) == 0 || errno != ENOENT)
            return;
        g_string_truncate(found, start);
    }
    g_string_append(found, name);
}

char *path_find(const char *path) {
    g_auto(GStrv) names = g_strsplit(path, "/", 0);
    GString *found = g_string_new(NULL);
    for (char **name = names; *name; name++)
        append_as_stored(name == names ? found : g_string_append_c(found, '/'), *name);
    return g_string_free(found, FALSE);
}

int path_open(const char *path, int flags) {
    int fd = open(path, flags);
    if (fd >= 0 || errno != ENOENT || g_str_is_ascii(path))
        return fd;
    g_autofree char *found = path_find(path);
    return open(found, flags);
}

int path_stat(const char *path, struct stat *status) {
    int result = stat(path, status);
    if (result == 0 || errno != ENOENT || g_str_is_ascii(path))
        return result;
    g_autofree char *found = path_find(path);
    return stat(found, status);
}

guint path_hash(const void *path) {
    if (g_str_is_ascii(path))
        return g_str_hash(path);
    g_autofree char *normal = path_normalise(path, G_NORMALIZE_NFC);
    return g_str_hash(normal);
}

gboolean path_equal(const void *first, const void *second) {
    if (g_str_equal(first, second))
        return TRUE;
    g_autofree char *one = path_normalise(first, G_NORMALIZE_NFC);
    g_autofree char *other = path_normalise(second, G_NORMALIZE_NFC);
    return g_str_equal(one, other);
}
