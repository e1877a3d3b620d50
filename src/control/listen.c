#include "base/problem.h"
#include "command/address.h"
#include "control/client.h"

#include <errno.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>

static bool clear_the_way(const struct sockaddr_un *address, GError **error) {
    const char *path = address->sun_path;
    struct stat status;
    g_autofree char *folder = g_path_get_dirname(path);
    g_mkdir_with_parents(folder, 0755);
    if (lstat(path, &status) < 0)
        return true;
    if (!S_ISSOCK(status.st_mode))
        return refuse(error, "%s exists, and is not a socket", path);
    int fd = address_connect(address, SOCK_NONBLOCK);
    if (fd >= 0)
        close(fd);
    if (fd >= 0 || errno != ECONNREFUSED)
        return refuse(error, "another swelter is already running at %s; stop it, or give --socket",
                      path);
    return unlink(path) == 0 || refuse(error, "cannot replace %s: %s", path, g_strerror(errno));
}

int control_listen(const char *path, GError **error) {
    struct sockaddr_un address;
    if (!address_make(&address, path, error) || !clear_the_way(&address, error))
        return -1;
    int fd = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
    /* Nobody can connect before listen(), so the mode is right in time. */
    if (fd >= 0 && bind(fd, (const struct sockaddr *)&address, sizeof address) == 0 &&
        chmod(path, 0660) == 0 && listen(fd, SOMAXCONN) == 0)
        return fd;
    g_set_error(error, SWELTER_ERROR, 0, "cannot listen at %s: %s", path, g_strerror(errno));
    if (fd >= 0)
        close(fd);
    return -1;
}
