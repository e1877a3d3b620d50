#include "fleet/run_agent.h"

#include "base/problem.h"
#include "command/address.h"
#include "fleet/operator.h"
#include "fleet/parts.h"
#include "fleet/topics.h"

#include <errno.h>
#include <fcntl.h>
#include <glib-unix.h>
#include <malloc.h>
#include <sys/file.h>

/* Above this, memory goes back to the system when it is freed, as after a screenshot. */
#define LARGE_ALLOCATION (128 * 1024)

static char *default_state(void) {
    const char *given = g_getenv("STATE_DIRECTORY");
    if (given && *given)
        return g_strndup(given, strcspn(given, ":"));
    return g_build_filename(g_get_user_state_dir(), "swelter-fleet", NULL);
}

/* Returns the descriptor that holds the lock, or -1. */
static int lock_state(const char *folder, GError **error) {
    int fd = g_mkdir_with_parents(folder, 0755) == 0
                 ? open(folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC)
                 : -1;
    if (fd < 0) {
        g_set_error(error, SWELTER_ERROR, 0, "cannot use %s: %s; choose a folder with --state",
                    folder, g_strerror(errno));
    } else if (flock(fd, LOCK_EX | LOCK_NB) < 0 && errno == EWOULDBLOCK) {
        g_set_error(error, SWELTER_ERROR, 0, "another agent is using %s", folder);
        close(fd);
        return -1;
    }
    return fd;
}

static gboolean quit(void *loop) {
    g_main_loop_quit(loop);
    return G_SOURCE_CONTINUE;
}

static void run_until_stopped(const struct agent_options *options) {
    mallopt(M_MMAP_THRESHOLD, LARGE_ALLOCATION);
    g_autoptr(GMainLoop) loop = g_main_loop_new(NULL, FALSE);
    guint terminate = g_unix_signal_add(SIGTERM, quit, loop);
    guint interrupt = g_unix_signal_add(SIGINT, quit, loop);
    struct agent *agent = agent_create(options);
    g_main_loop_run(loop);
    agent_destroy(agent);
    g_source_remove(terminate);
    g_source_remove(interrupt);
}

int run_agent(const char *config_path, char **words, GError **error) {
    g_autofree char *socket = NULL;
    g_autofree char *state = NULL;
    const GOptionEntry entries[] = {
        {"socket", 0, 0, G_OPTION_ARG_FILENAME, &socket, "The daemon's socket", "PATH"},
        {"state", 0, 0, G_OPTION_ARG_FILENAME, &state, "The agent's own folder", "DIR"},
        {0},
    };
    g_auto(GStrv) rest = subcommand_parse(words, "", entries, 0, 0, error);
    g_autoptr(FleetConfig) config = rest ? subcommand_config(config_path) : NULL;
    if (!config)
        return EXIT_USAGE;
    if (!fleet_name_check(config->name, error)) {
        g_prefix_error(error, "give this box a name in %s: ", config_path);
        return EXIT_USAGE;
    }
    socket = socket ? socket : address_default();
    state = state ? state : default_state();
    g_autofree char *folder = g_canonicalize_filename(state, NULL);
    int lock = lock_state(folder, error);
    if (lock < 0)
        return EXIT_FAILURE;
    run_until_stopped(&(struct agent_options){
        .config = config, .socket = socket, .state = folder, .parts = agent_parts});
    close(lock);
    return EXIT_SUCCESS;
}
