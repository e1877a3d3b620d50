/* Usage: fleet_boxes SOCKET STATUS CONFIG...
 *
 * Runs a real agent for each CONFIG, with the folder that it is in as its state. In place of their
 * daemons, it listens at SOCKET and answers every request with `ok`, and `status` with STATUS. */
#include "command/address.h"
#include "fleet/parts.h"
#include "fleet/subcommand.h"

#include <glib-unix.h>
#include <sys/socket.h>

/* An agent sends a line only when the one before is answered, so each read has one. */
static gboolean answer(int fd, GIOCondition condition, void *status) {
    char line[4096] = {0};
    if (recv(fd, line, sizeof line - 1, 0) <= 0) {
        close(fd);
        return G_SOURCE_REMOVE;
    }
    const char *reply = strstr(line, "\"command\":\"status\"") ? status : "{\"ok\": true}\n";
    send(fd, reply, strlen(reply), MSG_NOSIGNAL);
    return G_SOURCE_CONTINUE;
}

static gboolean admit(int listener, GIOCondition condition, void *status) {
    for (int fd = 0; (fd = accept4(listener, NULL, NULL, SOCK_CLOEXEC)) >= 0;)
        g_unix_fd_add(fd, G_IO_IN, answer, status);
    return G_SOURCE_CONTINUE;
}

int main(int argc, char **argv) {
    (void)signal(SIGPIPE, SIG_IGN);
    struct sockaddr_un address;
    int listener = socket(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
    if (listener < 0 || argc < 4 || !address_make(&address, argv[1], NULL) ||
        bind(listener, (struct sockaddr *)&address, sizeof address) < 0 ||
        listen(listener, SOMAXCONN) < 0)
        g_error("usage: fleet_boxes SOCKET STATUS CONFIG...");
    g_unix_fd_add(listener, G_IO_IN, admit, argv[2]);
    for (char **path = argv + 3; *path; path++) {
        const struct fleet_config *config = subcommand_config(*path);
        if (!config)
            return EXIT_FAILURE;
        agent_create(&(struct agent_options){.config = config,
                                             .socket = argv[1],
                                             .state = g_path_get_dirname(*path),
                                             .parts = agent_parts});
    }
    g_main_loop_run(g_main_loop_new(NULL, FALSE));
    return EXIT_SUCCESS;
}
