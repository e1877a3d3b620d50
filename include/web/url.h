/* The parts of a request that say where it is going and where it comes from. */
#pragma once

#include <glib.h>
#include <stdbool.h>

/* Without its percent escapes, or NULL if that is not UTF-8. The caller frees it. */
char *url_decode(const char *text);

/* Whether UTF-8 is safe as a file's name: not empty, "." or "..", and with no slash or control
 * character. */
bool url_is_segment(const char *name);
/* The decoded segments of "/a/b", none for "/", or NULL if any is not safe. */
GStrv url_split_path(const char *path);
bool url_matches(const char *pattern, char *const *segments);
/* The segment that stands where a matching pattern has "{name}". */
const char *url_parameter(const char *pattern, char *const *segments, const char *name);

/* Whether a Host header is an IP address or one of `names`, with or without a port. Any other name
 * may be one that a stranger's site has pointed at this box. */
bool url_host_is_ours(const char *host, char *const *names);
/* Without TLS here, a proxy in front may still have it. */
bool url_origin_is_ours(const char *origin, const char *host, bool has_tls);
