#include "web/listener.h"

#include "base/problem.h"

#include <arpa/inet.h>
#include <errno.h>
#include <ifaddrs.h>
#include <net/if.h>
#include <string.h>
#include <unistd.h>

union address {
    struct sockaddr any;
    struct sockaddr_in v4;
    struct sockaddr_in6 v6;
};

/* Returns -1 with errno set on failure. */
static int listen_at(const char *host, uint16_t port) {
    union address address = {.v4 = {.sin_family = AF_INET, .sin_port = htons(port)}};
    if (inet_pton(AF_INET, host, &address.v4.sin_addr) != 1) {
        address.v6 = (struct sockaddr_in6){.sin6_family = AF_INET6, .sin6_port = htons(port)};
        inet_pton(AF_INET6, host, &address.v6.sin6_addr);
    }
    int fd = socket(address.any.sa_family, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
    if (fd < 0)
        return -1;
    setsockopt(fd, SOL_SOCKET, SO_REUSEADDR, &(int){1}, sizeof(int));
    setsockopt(fd, IPPROTO_IPV6, IPV6_V6ONLY, &(int){0}, sizeof(int));
    if (bind(fd, &address.any, sizeof address) == 0 && listen(fd, SOMAXCONN) == 0)
        return fd;
    int failure = errno;
    close(fd);
    errno = failure;
    return -1;
}

int listener_open(const char *where, GError **error) {
    const char *colon = strrchr(where, ':');
    g_autofree char *given = g_strndup(where, colon ? colon - where : 0);
    const char *host =
        g_str_equal(given, "localhost") ? "127.0.0.1" : g_strstrip(g_strdelimit(given, "[]", ' '));
    guint64 port = 0;
    struct in6_addr bytes;
    if (!g_ascii_string_to_unsigned(colon ? colon + 1 : where, 10, 0, 65535, &port, NULL) ||
        (*host && inet_pton(AF_INET, host, &bytes) != 1 &&
         inet_pton(AF_INET6, host, &bytes) != 1)) {
        g_set_error(error, SWELTER_ERROR, ERROR_LASTING,
                    "--listen takes ADDRESS:PORT, such as 127.0.0.1:8080, not \"%s\"", where);
        return -1;
    }
    int fd = listen_at(*host ? host : "::", (uint16_t)port);
    if (fd < 0 && !*host && errno == EAFNOSUPPORT)
        fd = listen_at("0.0.0.0", (uint16_t)port);
    if (fd < 0)
        g_set_error(error, SWELTER_ERROR, ERROR_LASTING,
                    "cannot listen on %s: %s; choose another with --listen", where,
                    g_strerror(errno));
    return fd;
}

char *listener_address_text(const struct sockaddr *address) {
    const union address *known = (const void *)address;
    char text[INET6_ADDRSTRLEN] = "";
    if (address->sa_family == AF_INET)
        inet_ntop(AF_INET, &known->v4.sin_addr, text, sizeof text);
    else if (IN6_IS_ADDR_V4MAPPED(&known->v6.sin6_addr))
        inet_ntop(AF_INET, &known->v6.sin6_addr.s6_addr[12], text, sizeof text);
    else
        inet_ntop(AF_INET6, &known->v6.sin6_addr, text, sizeof text);
    return g_strdup(text);
}

/* How likely a phone is to reach it. 0 is not at all. */
static int rank_of(const struct ifaddrs *entry, bool takes_ipv6) {
    const union address *address = (const void *)entry->ifa_addr;
    if (!address || !(entry->ifa_flags & IFF_RUNNING) || (entry->ifa_flags & IFF_LOOPBACK))
        return 0;
    if (address->any.sa_family == AF_INET6)
        return takes_ipv6 && !IN6_IS_ADDR_LINKLOCAL(&address->v6.sin6_addr) ? 2 : 0;
    if (address->any.sa_family != AF_INET)
        return 0;
    bool is_link_local = ntohl(address->v4.sin_addr.s_addr) >> 16 == 0xa9fe;
    /* Tunnels and the bridges of containers have no device behind them. */
    g_autofree char *device = g_strdup_printf("/sys/class/net/%s/device", entry->ifa_name);
    return is_link_local ? 1 : access(device, F_OK) == 0 ? 4 : 3;
}

static char *best_address(bool takes_ipv6) {
    struct ifaddrs *entries = NULL;
    if (getifaddrs(&entries) < 0)
        return NULL;
    const struct ifaddrs *best = NULL;
    for (const struct ifaddrs *entry = entries; entry; entry = entry->ifa_next)
        if (rank_of(entry, takes_ipv6) > (best ? rank_of(best, takes_ipv6) : 0))
            best = entry;
    char *text = best ? listener_address_text(best->ifa_addr) : NULL;
    freeifaddrs(entries);
    return text;
}

char *listener_url(int listener, bool has_tls, bool *is_offline) {
    union address own = {.v6 = {0}};
    getsockname(listener, &own.any, &(socklen_t){sizeof own});
    g_autofree char *bound = listener_address_text(&own.any);
    bool is_everywhere = g_str_equal(bound, "::") || g_str_equal(bound, "0.0.0.0");
    g_autofree char *found = is_everywhere ? best_address(own.any.sa_family == AF_INET6) : NULL;
    *is_offline = is_everywhere && !found;
    const char *host = *is_offline ? "127.0.0.1" : found ? found : bound;
    int port = ntohs(own.any.sa_family == AF_INET ? own.v4.sin_port : own.v6.sin6_port);
    return g_uri_join(G_URI_FLAGS_NONE, has_tls ? "https" : "http", NULL, host,
                      port == (has_tls ? 443 : 80) ? -1 : port, "", NULL, NULL);
}
