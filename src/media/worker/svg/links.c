#include "media/worker/svg/links.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

bool svg_link_is_data(const char *link) {
    return g_ascii_strncasecmp(link + strspn(link, " \t\r\n"), "data:", 5) == 0;
}

char *svg_link_join(const char *from, const char *link) {
    if (!from || svg_link_is_data(from) || svg_link_is_data(link) || *link == '/' ||
        g_uri_peek_scheme(link))
        return g_strdup(link);
    const char *slash = g_strrstr_len(from, (gssize)strcspn(from, "?#"), "/");
    return g_strdup_printf("%.*s%s", slash ? (int)(slash + 1 - from) : 0, from, link);
}

static GBytes *read_data(const char *link, size_t limit) {
    const char *comma = strchr(link, ',');
    if (!comma)
        return NULL;
    g_autofree char *type = g_ascii_strdown(link, comma - link);
    size_t length = strnlen(comma + 1, limit * 2);
    if (!g_str_has_suffix(g_strchomp(type), "base64"))
        return g_uri_unescape_bytes(comma + 1, -1, NULL, NULL);
    /* Some writers escape the line ends, and some leave the padding off. */
    g_autoptr(GString) text = g_string_sized_new(length + 4);
    for (const char *at = comma + 1; at < comma + 1 + length; at++) {
        bool is_escape = *at == '%' && g_ascii_isxdigit(at[1]) && g_ascii_isxdigit(at[2]);
        char letter = is_escape
                          ? (char)((g_ascii_xdigit_value(at[1]) * 16) + g_ascii_xdigit_value(at[2]))
                          : *at;
        at += is_escape ? 2 : 0;
        if (g_ascii_isalnum(letter) || letter == '+' || letter == '/')
            g_string_append_c(text, letter);
    }
    while (text->len % 4 != 0 || text->len == 0)
        g_string_append_c(text, '=');
    gsize size = 0;
    guchar *bytes = g_base64_decode(text->str, &size);
    return g_bytes_new_take(bytes, size);
}

static GBytes *read_file(const char *path, size_t limit) {
    int fd = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    if (fd < 0)
        return NULL;
    struct stat status;
    GBytes *bytes = NULL;
    if (fstat(fd, &status) == 0 && S_ISREG(status.st_mode)) {
        size_t size = status.st_size < (off_t)limit ? (size_t)status.st_size : limit;
        g_autofree char *data = g_malloc(size + 1);
        if (read(fd, data, size) == (ssize_t)size)
            bytes = g_bytes_new_take(g_steal_pointer(&data), size);
    }
    close(fd);
    return bytes;
}

/* By the same rule as librsvg. */
GBytes *svg_link_read(const char *link, const char *base, size_t limit, const char **fault) {
    *fault = "cannot be read";
    if (svg_link_is_data(link))
        return read_data(link, limit);
    g_autofree char *absolute = g_canonicalize_filename(base, NULL);
    g_autofree char *base_address = g_filename_to_uri(absolute, NULL, NULL);
    g_autofree char *name = g_strndup(link, strcspn(link, "?#"));
    g_autofree char *address = g_uri_resolve_relative(
        base_address, name, G_URI_FLAGS_PARSE_RELAXED | G_URI_FLAGS_ENCODED, NULL);
    g_autofree char *path = address ? g_filename_from_uri(address, NULL, NULL) : NULL;
    g_autofree char *folder = g_path_get_dirname(absolute);
    g_autofree char *real = path ? realpath(path, NULL) : NULL;
    g_autofree char *real_folder = realpath(folder, NULL);
    g_autofree char *inside = real_folder ? g_build_filename(real_folder, "/", NULL) : NULL;
    if (real && inside && g_str_has_prefix(real, inside))
        return read_file(real, limit);
    *fault = path && !real ? "is missing" : "is left out; embed it, or keep it in the SVG's folder";
    return NULL;
}
