#include "fleet/release/deploy.h"

#include "base/duration.h"
#include "base/problem.h"
#include "base/progress.h"
#include "base/scope.h"
#include "base/text.h"
#include "fleet/release/follow.h"
#include "fleet/release/order.h"
#include "fleet/release/pack.h"
#include "fleet/release/swap_time.h"

#include <stdio.h>

#define DEFAULT_PATIENCE (30 * USEC_PER_SEC)
#define WAIT_HELP "How long to wait for a box that gets no further; 0 does not wait"

/* What the broker keeps. */
struct standing {
    const char *topic;
    GArray *own; /* the orders on that topic */
    int64_t newest;
};

static void on_standing_order(void *data, const struct message *message) {
    struct standing *standing = data;
    json_auto_t *body = message_parse(message, NULL);
    g_autoptr(GArray) orders = orders_create();
    orders_read(orders, body, NULL);
    standing->newest = MAX(standing->newest, orders_newest(orders));
    if (g_str_equal(message->topic, standing->topic))
        orders_read(standing->own, body, NULL);
}

/* It outranks every order that stands, even if this computer's clock is behind another's. */
static bool publish(struct operator_link *link, const struct target *target,
                    struct release_order *order, GError **error) {
    g_autofree char *topic = topic_to(target, ORDER_TOPIC);
    g_autofree char *name = target_format(target);
    g_autoptr(GArray) own = orders_create();
    g_autofree char *all = topic_to(&(struct target){.kind = TARGET_ALL}, ORDER_TOPIC);
    g_autofree char *groups = topic_to(&(struct target){TARGET_GROUP, "+"}, ORDER_TOPIC);
    g_autofree char *boxes = topic_to(&(struct target){TARGET_BOX, "+"}, ORDER_TOPIC);
    struct standing standing = {.topic = topic, .own = own};
    bool has_read = operator_subscribe(link, (const char *[]){all, groups, boxes, NULL},
                                       on_standing_order, &standing, error);
    operator_forget(link, &standing);
    if (!has_read)
        return false;
    order->sequence = MAX(clock_wall(), standing.newest + 1);
    g_strlcpy(order->target, name, sizeof order->target);
    orders_add(own, order);
    json_auto_t *body = order_create();
    json_object_update_new(body, orders_dump(own, ORDER_MAX_COUNT));
    return operator_publish(link, (struct publication){.topic = topic, .retain = true}, body,
                            error);
}

static int give_order(const struct fleet_config *config, const struct target *target,
                      struct release_order *order, usec patience, GError **error) {
    g_autoptr(OperatorLink) link = operator_connect(config, error);
    g_autoptr(Roster) roster = link ? roster_load(link, target, error) : NULL;
    if (!roster)
        return EXIT_NO_BROKER;
    /* A release may wait for boxes that are not installed yet, but they have nothing to undo. */
    g_autoptr(GPtrArray) boxes = order_is_rollback(order) ? roster_boxes(roster, error) : NULL;
    if (order_is_rollback(order) && !boxes)
        return EXIT_REFUSED;
    if (!publish(link, target, order, error))
        return EXIT_NO_BROKER;
    return follow_order(roster, order->sequence, patience);
}

/* A show may include a file by ${hostname}, and this computer's own name would find none. This also
 * tries the broker before a long upload. */
static bool take_name_of_a_box(const struct fleet_config *config, const struct target *target,
                               const char *hostname, GError **error) {
    g_autoptr(OperatorLink) link = operator_connect(config, error);
    g_autoptr(Roster) roster = link ? roster_load(link, target, error) : NULL;
    if (!roster)
        return false;
    g_autoptr(GPtrArray) boxes = roster_boxes(roster, NULL);
    const char *name = boxes                        ? ((struct box *)boxes->pdata[0])->name
                       : target->kind == TARGET_BOX ? target->name
                                                    : NULL;
    if (hostname || name)
        g_setenv(HOSTNAME_VARIABLE, hostname ? hostname : name, hostname != NULL);
    return true;
}

static void show_reading(void *data, int64_t done, int64_t total) {
    progress_show(total > 0 ? (double)done / (double)total : -1, "reading the files");
}

static void show_sending(void *data, int64_t done, int64_t total) {
    progress_show(total > 0 ? (double)done / (double)total : -1, "sending to the store");
}

static void print_release(const struct manifest *manifest, const char *id) {
    guint64 bytes = 0;
    for (guint i = 0; i < manifest->files->len; i++)
        bytes += (guint64)manifest_file(manifest, i)->size;
    g_autofree char *size = g_format_size(bytes);
    printf("Stored release %.*s: %u file%s, %s\n", SHORT_ID_LENGTH, id, manifest->files->len,
           manifest->files->len == 1 ? "" : "s", size);
    (void)fflush(stdout);
}

static char *store_folder(const char *folder, const char *store, bool repairs, GError **error) {
    g_autoptr(GPtrArray) said = g_ptr_array_new_with_free_func(g_free);
    progress_show(-1, "checking the folder");
    g_autoptr(Pack) pack = pack_open(folder, said, error);
    progress_clear();
    for (guint i = 0; i < said->len && (pack || said->len > 1); i++) {
        g_autofree char *line = text_printable(said->pdata[i]);
        (void)fprintf(stderr, "%s\n", line);
    }
    char *id = pack && pack_hash(pack, show_reading, error)
                   ? pack_store(pack, store, repairs, show_sending, error)
                   : NULL;
    progress_clear();
    if (id)
        print_release(pack_manifest(pack), id);
    else
        g_prefix_error(error, "%s was not deployed: ", folder);
    return id;
}

static bool parse_patience(const char *text, usec *patience, GError **error) {
    *patience = DEFAULT_PATIENCE;
    if (text && !duration_parse(text, patience))
        return refuse(error, "--wait takes a time, such as 30s or 5m");
    return true;
}

int run_deploy(const char *config_path, char **words, GError **error) {
    g_autofree char *at = NULL;
    g_autofree char *wait = NULL;
    g_autofree char *hostname = NULL;
    gboolean repairs = FALSE;
    const GOptionEntry entries[] = {
        {"at", 0, 0, G_OPTION_ARG_STRING, &at, "Swap then, by this computer's time zone", "TIME"},
        {"wait", 0, 0, G_OPTION_ARG_STRING, &wait, WAIT_HELP, "TIME"},
        {"hostname", 0, 0, G_OPTION_ARG_STRING, &hostname, "Check it as that host", "NAME"},
        {"repair", 0, 0, G_OPTION_ARG_NONE, &repairs, "Send the files that the store has too",
         NULL},
        {0},
    };
    struct target target;
    struct release_order order = {0};
    usec patience = 0;
    g_autoptr(GTimeZone) zone = g_time_zone_new_local();
    g_auto(GStrv) rest = subcommand_parse(words, "TARGET FOLDER", entries, 2, 2, error);
    if (!rest || !target_parse(&target, rest[0], error) ||
        !parse_patience(wait, &patience, error) ||
        (at && !swap_time_parse(at, clock_wall() / USEC_PER_SEC, zone, &order.at, error)))
        return EXIT_USAGE;
    g_autoptr(FleetConfig) config = subcommand_config(config_path);
    if (config && !config->store)
        g_set_error(error, SWELTER_ERROR, ERROR_LASTING,
                    "%s needs a \"store\": an rclone remote or a path, for the releases",
                    config_path);
    if (!config || !config->store)
        return EXIT_USAGE;
    if (!take_name_of_a_box(config, &target, hostname, error))
        return EXIT_NO_BROKER;
    g_autofree char *id = store_folder(rest[1], config->store, repairs, error);
    if (!id)
        return EXIT_REFUSED;
    g_strlcpy(order.release, id, sizeof order.release);
    g_autofree char *time = at ? swap_time_format(order.at) : NULL;
    if (time)
        printf("It is to play from %s\n", time);
    return give_order(config, &target, &order, patience, error);
}

int run_rollback(const char *config_path, char **words, GError **error) {
    g_autofree char *wait = NULL;
    const GOptionEntry entries[] = {
        {"wait", 0, 0, G_OPTION_ARG_STRING, &wait, WAIT_HELP, "TIME"},
        {0},
    };
    struct target target;
    usec patience = 0;
    g_auto(GStrv) rest = subcommand_parse(words, "TARGET", entries, 1, 1, error);
    if (!rest || !target_parse(&target, rest[0], error) || !parse_patience(wait, &patience, error))
        return EXIT_USAGE;
    g_autoptr(FleetConfig) config = subcommand_config(config_path);
    return config ? give_order(config, &target, &(struct release_order){0}, patience, error)
                  : EXIT_USAGE;
}
