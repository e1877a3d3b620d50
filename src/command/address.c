#include "command/address.h"

#include "base/problem.h"

#include <errno.h>
#include <sys/socket.h>
#include <unistd.h>

char *address_default(void) {
    const char *given = g_getenv("SWELTER_SOCKET");
    if (given && *given)
        return g_strdup(given);
    if (geteuid() == 0 && !g_getenv("XDG_RUNTIME_DIR"))
        return g_strdup(SERVICE_SOCKET);
    return g_build_filename(g_get_user_runtime_dir(), "swelter", "control", NULL);
}

bool address_make(struct sockaddr_un *address, const char *path, GError **error) {
    *address = (struct sockaddr_un){.sun_family = AF_UNIX};
    if (!*path ||
        g_strlcpy(address->sun_path, path, sizeof address->sun_path) >= sizeof address->sun_path)
        return refuse(error, "a socket's path takes 1 to %zu bytes: %s",
                      sizeof address->sun_path - 1, path);
    return true;
}

int address_connect(const struct sockaddr_un *address, int flags) {
    int fd = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC | flags, 0);
    if (fd < 0 || connect(fd, (const struct sockaddr *)address, sizeof *address) == 0)
        return fd;
    int failure = errno;
    close(fd);
    errno = failure;
    return -1;
}
