/* swelter-fetch. It is a program of its own, so that the daemon stays off the network. */
#include "base/log.h"
#include "base/process.h"
#include "build_config.h"
#include "disk/cache.h"
#include "fetch/fetcher.h"
#include "fetch/saved_show.h"
#include "fetch/store.h"

#include <curl/curl.h>
#include <errno.h>
#include <grp.h>
#include <locale.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/signalfd.h>
#include <sys/stat.h>
#include <unistd.h>

#define EXIT_USAGE 2
#define RELOAD_INTERVAL (3 * USEC_PER_SEC)
#define SWEEP_INTERVAL (86400 * USEC_PER_SEC)

struct service {
    const char *show_path, *cache;
    struct fetcher *fetcher;
    int signals;
    char *config_problem; /* as last logged */
    usec sweep_at;
};

/* A folder's playlist has no URL, and its storage may hang. */
static struct listing *list_includes(void *data, const char *path, enum listing_mode mode) {
    return mode == LIST_TEXT ? listing_source_direct(data, path, mode) : NULL;
}

static bool load_show(struct service *service) {
    g_autoptr(GPtrArray) problems = problems_create();
    g_autoptr(Listing) config = listing_source_direct(NULL, service->show_path, LIST_CONFIG);
    struct show *show = show_from_listing(service->show_path, config,
                                          (struct show_parts){.list = list_includes}, problems);
    const struct problem *problem = problems_first_error(problems);
    char *message = problem ? problem_format(problem) : NULL;
    if (message && g_strcmp0(message, service->config_problem) != 0)
        log_error("%s", message);
    else if (!message && service->config_problem)
        log_info("%s loads again", service->show_path);
    g_free(service->config_problem);
    service->config_problem = message;
    if (!show)
        return false;
    if (clock_monotonic() >= service->sweep_at) {
        store_sweep(service->cache, &show->sources);
        service->sweep_at = clock_monotonic() + SWEEP_INTERVAL;
    }
    saved_show_write(service->cache, show);
    fetcher_set_show(service->fetcher, show);
    show_unref(show);
    return true;
}

static void start_with_saved_show(const struct service *service) {
    struct show *show = saved_show_read(service->cache, service->show_path);
    if (show)
        fetcher_set_show(service->fetcher, show);
    show_unref(show);
}

/* Before any thread starts, so that all have them blocked. */
static int catch_signals(void) {
    sigset_t caught;
    sigemptyset(&caught);
    sigaddset(&caught, SIGHUP);
    sigaddset(&caught, SIGINT);
    sigaddset(&caught, SIGTERM);
    sigprocmask(SIG_BLOCK, &caught, NULL);
    (void)signal(SIGPIPE, SIG_IGN);
    int fd = signalfd(-1, &caught, SFD_CLOEXEC | SFD_NONBLOCK);
    if (fd < 0)
        g_error("cannot catch signals: %s", g_strerror(errno));
    return fd;
}

/* Also ends when a try does. Returns the signal that came, or 0. */
static int wait_at_most(const struct service *service, usec span) {
    struct pollfd waits[] = {{.fd = service->signals, .events = POLLIN},
                             {.fd = fetcher_fd(service->fetcher), .events = POLLIN}};
    poll(waits, G_N_ELEMENTS(waits), (int)(MAX(span, 0) / USEC_PER_MSEC) + 1);
    process_reap();
    struct signalfd_siginfo info;
    return read(service->signals, &info, sizeof info) > 0 ? (int)info.ssi_signo : 0;
}

static bool run_once(struct service *service) {
    if (!load_show(service))
        return false;
    fetcher_step(service->fetcher);
    if (!fetcher_is_busy(service->fetcher))
        log_info("%s has no source with a url", service->show_path);
    while (fetcher_is_busy(service->fetcher)) {
        if (wait_at_most(service, RELOAD_INTERVAL))
            return false;
        fetcher_step(service->fetcher);
    }
    return !fetcher_has_failures(service->fetcher);
}

static bool run_until_stopped(struct service *service) {
    usec reload_at = 0;
    for (int caught = 0; caught == 0 || caught == SIGHUP;) {
        if (caught || clock_monotonic() >= reload_at) {
            if (!load_show(service) && reload_at == 0)
                start_with_saved_show(service);
            reload_at = clock_monotonic() + RELOAD_INTERVAL;
        }
        if (caught)
            fetcher_retry(service->fetcher);
        usec until_due = fetcher_step(service->fetcher);
        caught = wait_at_most(service, MIN(until_due, reload_at - clock_monotonic()));
    }
    return true;
}

/* Under sudo, it would leave files in the service's cache that the daemon cannot read. */
static bool become_owner_of(const char *cache) {
    struct stat status;
    if (geteuid() != 0 || stat(cache, &status) < 0 || status.st_uid == 0)
        return true;
    if (setgroups(0, NULL) == 0 && setgid(status.st_gid) == 0 && setuid(status.st_uid) == 0)
        return true;
    log_error("cannot become the owner of %s: %s", cache, g_strerror(errno));
    return false;
}

static bool run(const char *show_path, const char *given_cache, bool once) {
    g_autofree char *cache = cache_choose_folder(given_cache);
    if (!become_owner_of(cache))
        return false;
    struct service service = {.show_path = show_path, .cache = cache, .signals = catch_signals()};
    if (curl_global_init(CURL_GLOBAL_DEFAULT) != CURLE_OK)
        g_error("cannot start libcurl");
    service.fetcher = fetcher_create(cache, once);
    bool is_good = once ? run_once(&service) : run_until_stopped(&service);
    fetcher_destroy(service.fetcher);
    curl_global_cleanup();
    close(service.signals);
    g_free(service.config_problem);
    return is_good;
}

int main(int argc, char **argv) {
    (void)setlocale(LC_ALL, "");
    (void)setlocale(LC_NUMERIC, "C");
    g_set_prgname("swelter-fetch");
    gboolean once = FALSE;
    gboolean version = FALSE;
    g_autofree char *cache = NULL;
    g_auto(GStrv) shows = NULL;
    const GOptionEntry entries[] = {
        {"once", 0, 0, G_OPTION_ARG_NONE, &once, "Fetch every source now, and exit", NULL},
        {"cache", 0, 0, G_OPTION_ARG_FILENAME, &cache, "The daemon's cache folder", "DIR"},
        {"version", 0, 0, G_OPTION_ARG_NONE, &version, "Print the version", NULL},
        {G_OPTION_REMAINING, 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &shows, NULL, NULL},
        {0},
    };
    g_autoptr(GOptionContext) context = g_option_context_new("[SHOW]");
    g_option_context_set_summary(context,
                                 "Keep the last good copy of each url source in the cache.\n"
                                 "The default SHOW is " SWELTER_DEFAULT_SHOW ".");
    g_option_context_add_main_entries(context, entries, NULL);
    g_auto(GStrv) words = g_strdupv(argv);
    g_autoptr(GError) error = NULL;
    if (!g_option_context_parse_strv(context, &words, &error) || (shows && shows[1])) {
        log_error("%s; try `swelter-fetch --help`", error ? error->message : "give one show");
        return EXIT_USAGE;
    }
    if (version) {
        puts("swelter-fetch " SWELTER_VERSION);
        return EXIT_SUCCESS;
    }
    return run(shows ? shows[0] : SWELTER_DEFAULT_SHOW, cache, once) ? EXIT_SUCCESS : EXIT_FAILURE;
}
