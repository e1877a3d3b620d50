#include "fetch/header_file.h"

#include "base/problem.h"
#include "base/text.h"

#include <errno.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define MAX_KILOBYTES 16
#define BYTE_ORDER_MARK "\xef\xbb\xbf"
#define NAME_CHARACTERS G_CSET_A_2_Z G_CSET_a_2_z G_CSET_DIGITS "!#$%&'*+-.^_`|~"

static char *header_of(char *line) {
    char *colon = strchr(line, ':');
    if (!colon)
        return NULL;
    *colon = '\0';
    const char *name = text_strip(line);
    const char *value = text_strip(colon + 1);
    for (const char *at = value; *at; at++) {
        if (g_ascii_iscntrl(*at) && *at != '\t')
            return NULL;
    }
    if (!*name || !*value || name[strspn(name, NAME_CHARACTERS)])
        return NULL;
    return g_strconcat(name, ": ", value, NULL);
}

static bool read_headers(const char *path, GStrvBuilder *headers, GError **error) {
    struct stat status;
    g_autofree char *text = NULL;
    size_t size = 0;
    if (stat(path, &status) < 0 || access(path, R_OK) < 0)
        return refuse(error, "%s", g_strerror(errno));
    if (!S_ISREG(status.st_mode) || status.st_size > MAX_KILOBYTES << 10)
        return refuse(error, "it must be a file of at most %d KiB", MAX_KILOBYTES);
    if (!g_file_get_contents(path, &text, &size, error))
        return false;
    if (!g_utf8_validate_len(text, size, NULL))
        return refuse(error, "it is not UTF-8 text; save it as that");
    size_t start = g_str_has_prefix(text, BYTE_ORDER_MARK) ? strlen(BYTE_ORDER_MARK) : 0;
    g_auto(GStrv) lines = g_regex_split_simple("\r\n|\r|\n", text + start, 0, 0);
    bool has_header = false;
    for (int i = 0; lines[i]; i++) {
        char *line = text_strip(lines[i]);
        if (!*line || *line == '#')
            continue;
        g_autofree char *header = header_of(line);
        if (!header)
            return refuse(error,
                          "line %d is not \"Name: value\"; for a token, write "
                          "\"Authorization: Bearer TOKEN\"",
                          i + 1);
        g_strv_builder_add(headers, header);
        has_header = true;
    }
    if (!has_header)
        return refuse(error, "it has no \"Name: value\" line");
    return true;
}

GStrv header_file_read(const char *path, GError **error) {
    g_autoptr(GStrvBuilder) headers = g_strv_builder_new();
    if (read_headers(path, headers, error))
        return g_strv_builder_end(headers);
    g_prefix_error(error, "header_file %s: ", path);
    return NULL;
}
