#include "web/manage/routes.h"

#include "base/dataset.h"
#include "web/manage/backup.h"
#include "web/manage/menu_routes.h"
#include "web/manage/play_counter.h"
#include "web/manage/restore.h"
#include "web/manage/settings.h"
#include "web/manage/storage.h"

struct jobs {
    struct recovery *recovery;
    struct play_counter *counter;
};

static void get_plays(struct web_exchange *exchange) {
    const struct jobs *jobs = exchange_part(exchange);
    play_counter_reply(jobs->counter, exchange);
}

static const struct web_route routes[] = {
    {"GET", "/api/tables", ROLE_STAFF, .handle = menus_get_all},
    {"GET", "/api/tables/{id}", ROLE_STAFF, .handle = menus_get},
    {"PUT", "/api/tables/{id}", ROLE_STAFF, .handle = menus_put, .json_limit = DATA_MAX_BYTES},
    {"PUT", "/api/tables/{id}/sold-out", ROLE_STAFF, .handle = menus_put_sold_out},
    {"GET", "/api/settings", ROLE_OWNER, .handle = settings_get},
    {"PUT", "/api/settings", ROLE_OWNER, .handle = settings_put},
    {"GET", "/api/storage", ROLE_OWNER, .handle = storage_get},
    {"GET", "/api/plays", ROLE_OWNER, .handle = get_plays},
    {"GET", "/api/backup", ROLE_OWNER, .handle = backup_get},
    {"PUT", "/api/backup", ROLE_OWNER, .handle = restore_finish, .begin = restore_begin,
     .receive = restore_receive},
    {0},
};

static void *start(const struct web_site *site) {
    struct jobs *jobs = g_new(struct jobs, 1);
    jobs->recovery = restore_recover(site);
    jobs->counter = play_counter_start(site);
    return jobs;
}

static void stop(void *data) {
    struct jobs *jobs = data;
    play_counter_stop(jobs->counter);
    restore_stop_recovery(jobs->recovery);
    g_free(jobs);
}

const struct web_part manage_part = {.routes = routes, .start = start, .stop = stop};
