#include "web/url.h"

#include <arpa/inet.h>
#include <string.h>

char *url_decode(const char *text) {
    g_autofree char *decoded = g_uri_unescape_string(text, NULL);
    return decoded && g_utf8_validate(decoded, -1, NULL) ? g_steal_pointer(&decoded) : NULL;
}

bool url_is_segment(const char *name) {
    for (const char *at = name; *at; at = g_utf8_next_char(at))
        if (*at == '/' || g_unichar_iscntrl(g_utf8_get_char(at)))
            return false;
    return *name && !g_str_equal(name, ".") && !g_str_equal(name, "..");
}

GStrv url_split_path(const char *path) {
    if (*path != '/')
        return NULL;
    g_auto(GStrv) segments = g_strsplit(path + 1, "/", -1);
    for (char **segment = segments; *segment; segment++) {
        g_autofree char *decoded = url_decode(*segment);
        if (!decoded || !url_is_segment(decoded))
            return NULL;
        g_free(*segment);
        *segment = g_steal_pointer(&decoded);
    }
    return g_steal_pointer(&segments);
}

bool url_matches(const char *pattern, char *const *segments) {
    g_auto(GStrv) wanted = g_strsplit(pattern + 1, "/", -1);
    size_t i = 0;
    while (wanted[i] && segments[i] && (*wanted[i] == '{' || g_str_equal(wanted[i], segments[i])))
        i++;
    return !wanted[i] && !segments[i];
}

const char *url_parameter(const char *pattern, char *const *segments, const char *name) {
    g_auto(GStrv) wanted = g_strsplit(pattern + 1, "/", -1);
    g_autofree char *braced = g_strconcat("{", name, "}", NULL);
    for (size_t i = 0; wanted[i]; i++)
        if (g_str_equal(wanted[i], braced))
            return segments[i];
    return NULL;
}

bool url_host_is_ours(const char *host, char *const *names) {
    g_autofree char *name = g_strdup(host);
    char *colon = strrchr(name, ':');
    /* GLib lets a vertical tab stand before a number. */
    if (colon && g_ascii_isdigit(colon[1]) &&
        g_ascii_string_to_unsigned(colon + 1, 10, 0, 65535, NULL, NULL))
        *colon = '\0';
    struct in6_addr address;
    if (*name == '[' && g_str_has_suffix(name, "]")) {
        name[strlen(name) - 1] = '\0';
        return inet_pton(AF_INET6, name + 1, &address) == 1;
    }
    if (g_str_has_suffix(name, "."))
        name[strlen(name) - 1] = '\0';
    for (; *names; names++)
        if (g_ascii_strcasecmp(name, *names) == 0)
            return true;
    return inet_pton(AF_INET, name, &address) == 1;
}

bool url_origin_is_ours(const char *origin, const char *host, bool has_tls) {
    if (g_str_has_prefix(origin, "https://"))
        return g_ascii_strcasecmp(origin + strlen("https://"), host) == 0;
    return !has_tls && g_str_has_prefix(origin, "http://") &&
           g_ascii_strcasecmp(origin + strlen("http://"), host) == 0;
}
