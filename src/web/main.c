#include "base/date.h"
/* swelter-web. It is a program of its own, so that the screen does not depend on it. */
#include "base/log.h"
#include "base/problem.h"
#include "base/process.h"
#include "build_config.h"
#include "command/address.h"
#include "web/http_server.h"
#include "web/invitation.h"
#include "web/listener.h"
#include "web/router.h"

#include <errno.h>
#include <grp.h>
#include <malloc.h>
#include <signal.h>
#include <sodium.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#define EXIT_USAGE 2
#define DEFAULT_LISTEN ":8080"

struct web_options {
    char *listen, *socket, *state, *certificate, *key;
    GStrv hosts, words;
    gboolean print_pin, version;
};

/* Root, and a user who has no state of their own to reset, mean the service's. */
static char *default_state(bool is_reset) {
    g_autofree char *own = g_build_filename(g_get_user_state_dir(), "swelter-web", NULL);
    bool means_service = geteuid() == 0 || (is_reset && !g_file_test(own, G_FILE_TEST_EXISTS));
    return means_service ? g_strdup(SWELTER_WEB_STATE_DIR) : g_steal_pointer(&own);
}

/* Under sudo, it would leave a file that the service cannot read. */
static bool become_owner_of(const char *folder, GError **error) {
    struct stat status;
    if (geteuid() != 0 || stat(folder, &status) < 0 || status.st_uid == 0 ||
        (setgroups(0, NULL) == 0 && setgid(status.st_gid) == 0 && setuid(status.st_uid) == 0))
        return true;
    return refuse(error, "cannot become the owner of %s: %s", folder, g_strerror(errno));
}

static bool reset(const char *state, GError **error) {
    if (access(state, F_OK) < 0 && errno == ENOENT)
        return refuse(error, "there is nothing to reset in %s; name the folder with --state",
                      state);
    struct account_file *file =
        become_owner_of(state, error) ? account_file_open(state, error) : NULL;
    if (!file)
        return false;
    account_file_lock(file);
    bool is_done = account_file_replace(file, account_file_new_document(), error);
    account_file_unlock(file);
    account_file_close(file);
    if (is_done)
        printf("The people, sessions and tokens in %s are forgotten.\n"
               "While swelter-web runs, the screen shows a new PIN.\n",
               state);
    return is_done;
}

static GStrv list_hosts(char *const *given) {
    g_autofree char *name = g_strndup(g_get_host_name(), strcspn(g_get_host_name(), "."));
    g_autofree char *local = g_strconcat(name, ".local", NULL);
    g_autoptr(GStrvBuilder) hosts = g_strv_builder_new();
    g_strv_builder_add_many(hosts, "localhost", g_get_host_name(), name, local, NULL);
    if (given)
        g_strv_builder_addv(hosts, (const char **)given);
    return g_strv_builder_end(hosts);
}

static bool serve_until_stopped(const struct http_settings *settings, bool prints_pin,
                                GError **error) {
    /* Before any thread starts, so that all have them blocked. */
    sigset_t stops;
    sigemptyset(&stops);
    sigaddset(&stops, SIGINT);
    sigaddset(&stops, SIGTERM);
    sigprocmask(SIG_BLOCK, &stops, NULL);
    (void)signal(SIGPIPE, SIG_IGN);
    struct http_server *server = http_server_start(settings, error);
    if (!server)
        return false;
    struct invitation invitation = {.daemon = settings->site->daemon,
                                    .listener = settings->listener,
                                    .has_tls = settings->key != NULL,
                                    .prints_pin = prints_pin};
    bool is_offline = false;
    g_autofree char *url = listener_url(settings->listener, invitation.has_tls, &is_offline);
    log_info("listening on %s/", url);
    struct timespec pause = {0};
    while (sigtimedwait(&stops, NULL, &pause) < 0) {
        g_autofree char *pin = access_pin(settings->access);
        invitation_update(&invitation, pin);
        http_server_tend(server);
        process_reap();
        pause = pin ? (struct timespec){.tv_nsec = 200000000} : (struct timespec){.tv_sec = 1};
    }
    invitation_update(&invitation, NULL);
    http_server_stop(server);
    return true;
}

static bool serve(const struct web_options *options, GError **error) {
    g_autofree char *certificate = NULL;
    g_autofree char *key = NULL;
    if (options->key && (!g_file_get_contents(options->certificate, &certificate, NULL, error) ||
                         !g_file_get_contents(options->key, &key, NULL, error)))
        return false;
    struct sockaddr_un address;
    if (!address_make(&address, options->socket, error))
        return false;
    struct access *access = access_create(options->state, error);
    if (!access)
        return false;
    g_auto(GStrv) hosts = list_hosts(options->hosts);
    struct web_site site = {daemon_client_create(options->socket), options->state};
    int listener = listener_open(options->listen ? options->listen : DEFAULT_LISTEN, error);
    struct http_settings settings = {.site = &site,
                                     .access = access,
                                     .listener = listener,
                                     .hosts = hosts,
                                     .certificate = certificate,
                                     .key = key};
    bool is_good =
        listener >= 0 &&
        serve_until_stopped(&settings, options->print_pin || isatty(STDERR_FILENO), error);
    daemon_client_destroy(site.daemon);
    access_destroy(access);
    return is_good;
}

static bool read_options(struct web_options *options, char **argv, GError **error) {
    const GOptionEntry entries[] = {
        {"listen", 0, 0, G_OPTION_ARG_STRING, &options->listen,
         "Instead of port 8080 on all addresses", "ADDRESS:PORT"},
        {"socket", 0, 0, G_OPTION_ARG_FILENAME, &options->socket, "The daemon's socket", "PATH"},
        {"state", 0, 0, G_OPTION_ARG_FILENAME, &options->state, "Its private folder", "DIR"},
        {"cert", 0, 0, G_OPTION_ARG_FILENAME, &options->certificate,
         "Serve HTTPS, with this certificate", "FILE"},
        {"key", 0, 0, G_OPTION_ARG_FILENAME, &options->key, "The certificate's key", "FILE"},
        {"host", 0, 0, G_OPTION_ARG_STRING_ARRAY, &options->hosts, "Also answer to this name",
         "NAME"},
        {"print-pin", 0, 0, G_OPTION_ARG_NONE, &options->print_pin,
         "Print the PIN, even if not to a terminal", NULL},
        {"version", 0, 0, G_OPTION_ARG_NONE, &options->version, "Print the version", NULL},
        {G_OPTION_REMAINING, 0, 0, G_OPTION_ARG_STRING_ARRAY, &options->words, NULL, NULL},
        {0},
    };
    g_autoptr(GOptionContext) context = g_option_context_new("[reset|routes]");
    g_option_context_set_summary(
        context, "Serve the page that runs the screen from a phone.\n\n"
                 "  reset    Forget all people, sessions and tokens, and show a new PIN\n"
                 "  routes   List the routes of the API, and who may use each");
    g_option_context_add_main_entries(context, entries, NULL);
    g_auto(GStrv) arguments = g_strdupv(argv);
    if (!g_option_context_parse_strv(context, &arguments, error))
        return false;
    GStrv words = options->words;
    if (words && (words[1] || !g_strv_contains((const char *[]){"reset", "routes", NULL}, *words)))
        return refuse(error, "the only commands are reset and routes");
    if (!options->certificate != !options->key)
        return refuse(error, "--cert and --key go together");
    if (!options->state)
        options->state = default_state(words != NULL);
    if (!options->socket)
        options->socket = address_default();
    return true;
}

static int run(struct web_options *options, char **argv) {
    g_autoptr(GError) error = NULL;
    if (!read_options(options, argv, &error)) {
        log_error("%s; try `swelter-web --help`", error->message);
        return EXIT_USAGE;
    }
    if (options->version)
        puts("swelter-web " SWELTER_VERSION);
    else if (!options->words)
        serve(options, &error);
    else if (g_str_equal(*options->words, "routes"))
        router_print();
    else
        reset(options->state, &error);
    if (error)
        log_error("%s", error->message);
    return error ? EXIT_FAILURE : EXIT_SUCCESS;
}

int main(int argc, char **argv) {
    date_set_locale();
    g_set_prgname("swelter-web");
    /* Else each thread keeps a heap of its own, and large blocks are not given back. */
    mallopt(M_ARENA_MAX, 1);
    mallopt(M_MMAP_THRESHOLD, 128 << 10);
    json_object_seed(0);
    if (sodium_init() < 0)
        g_error("cannot start libsodium");
    struct web_options options = {0};
    int status = run(&options, argv);
    g_free(options.listen);
    g_free(options.socket);
    g_free(options.state);
    g_free(options.certificate);
    g_free(options.key);
    g_strfreev(options.hosts);
    g_strfreev(options.words);
    return status;
}
