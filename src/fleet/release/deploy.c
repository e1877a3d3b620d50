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
    GHashTable *orders; /* a list for each topic */
    int64_t newest;
};

static void on_standing_order(void *data, const struct message *message) {
    struct standing *standing = data;
    json_auto_t *body = message_parse(message, NULL);
    GArray *orders = orders_create();
    orders_read(orders, body, NULL);
    standing->newest = MAX(standing->newest, orders_newest(orders));
    g_hash_table_insert(standing->orders, g_strdup(message->topic), orders);
}

static bool read_standing(struct operator_link *link, struct standing *standing, GError **error) {
    g_autofree char *all = topic_to(&(struct target){.kind = TARGET_ALL}, ORDER_TOPIC);
    g_autofree char *groups = topic_to(&(struct target){TARGET_GROUP, "+"}, ORDER_TOPIC);
    g_autofree char *boxes = topic_to(&(struct target){TARGET_BOX, "+"}, ORDER_TOPIC);
    bool has_read = operator_subscribe(link, (const char *[]){all, groups, boxes, NULL},
                                       on_standing_order, standing, error);
    operator_forget(link, standing);
    return has_read;
}

static void add_standing(GArray *orders, const struct standing *standing, struct target target) {
    g_autofree char *topic = topic_to(&target, ORDER_TOPIC);
    const GArray *found = g_hash_table_lookup(standing->orders, topic);
    for (guint i = 0; found && i < found->len; i++)
        orders_add(orders, &g_array_index(found, struct release_order, i));
}

/* Says which timed releases will no longer play on a box because of the deploy `order`. */
static void print_cancelled(const struct standing *standing, const struct box *box,
                            const struct release_order *order) {
    g_autoptr(GArray) orders = orders_create();
    add_standing(orders, standing, (struct target){.kind = TARGET_ALL});
    add_standing(orders, standing, (struct target){TARGET_BOX, box->name});
    json_t *groups = json_object_get(box->status, "groups");
    for (size_t i = 0; i < json_array_size(groups); i++)
        add_standing(orders, standing,
                     (struct target){TARGET_GROUP, json_string_value(json_array_get(groups, i))});
    struct plan plan = orders_plan(orders, INT64_MAX, "", clock_wall() / USEC_PER_SEC);
    for (unsigned i = plan.waiting_count; i-- > 0;) {
        const struct release_order *old = plan.waiting[i];
        g_autofree char *time = swap_time_format(old->at);
        if (old->at >= order->at && !g_str_equal(old->release, order->release))
            printf("This cancels %.*s on %s, which was to play from %s\n", SHORT_ID_LENGTH,
                   old->release, box->name, time);
    }
}

/* With NULL, it removes the message. */
static bool publish(struct operator_link *link, const struct target *target, const GArray *orders,
                    GError **error) {
    g_autofree char *topic = topic_to(target, ORDER_TOPIC);
    json_auto_t *body = orders ? order_create() : NULL;
    if (orders)
        json_object_update_new(body, orders_dump(orders, ORDER_MAX_COUNT));
    return operator_publish(link, (struct publication){.topic = topic, .retain = true}, body,
                            error);
}

static int give_order(const struct fleet_config *config, const struct target *target,
                      struct release_order *order, usec patience, GError **error) {
    g_autoptr(OperatorLink) link = operator_connect(config, error);
    g_autoptr(Roster) roster = link ? roster_load(link, target, error) : NULL;
    g_autoptr(GHashTable) lists =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_array_unref);
    struct standing standing = {.orders = lists};
    if (!roster || !read_standing(link, &standing, error))
        return EXIT_NO_BROKER;
    g_autofree char *name = target_format(target);
    g_autoptr(GArray) own = orders_create();
    add_standing(own, &standing, *target);
    bool needs_boxes = order_is_rollback(order) && own->len == 0;
    g_autoptr(GPtrArray) boxes = roster_boxes(roster, needs_boxes ? error : NULL);
    if (!boxes && needs_boxes)
        return EXIT_REFUSED;
    if (!boxes && order_is_rollback(order)) {
        if (!publish(link, target, NULL, error))
            return EXIT_NO_BROKER;
        printf("%s has no box, so the orders that waited for one are removed\n", name);
        return EXIT_SUCCESS;
    }
    /* It outranks every order that stands, even if this computer's clock is behind another's. */
    order->sequence = MAX(clock_wall(), standing.newest + 1);
    g_strlcpy(order->target, name, sizeof order->target);
    orders_add(own, order);
    if (!publish(link, target, own, error))
        return EXIT_NO_BROKER;
    for (guint i = 0; boxes && i < boxes->len && !order_is_rollback(order); i++)
        print_cancelled(&standing, boxes->pdata[i], order);
    if (patience > 0)
        return follow_order(roster, order->sequence, patience);
    puts("The order is sent; `swelter-fleet list` shows how the boxes get on");
    return EXIT_SUCCESS;
}

/* Tries the broker and the target before a long upload, and returns an exit status. It takes the
 * name of a box, since a show may include a file by ${hostname}, and this computer's would find
 * none. */
static int look_at_target(const struct fleet_config *config, const struct target *target,
                          const char *hostname, bool is_new, GError **error) {
    g_autoptr(OperatorLink) link = operator_connect(config, error);
    g_autoptr(Roster) roster = link ? roster_load(link, target, error) : NULL;
    if (!roster)
        return EXIT_NO_BROKER;
    g_autoptr(GError) absence = NULL;
    g_autoptr(GPtrArray) boxes = roster_boxes(roster, &absence);
    if (!boxes && !is_new && target->kind != TARGET_ALL) {
        g_set_error(error, SWELTER_ERROR, ERROR_LASTING,
                    "%s (for boxes that will connect later, add --new)", absence->message);
        return EXIT_REFUSED;
    }
    const char *name = boxes                        ? ((struct box *)boxes->pdata[0])->name
                       : target->kind == TARGET_BOX ? target->name
                                                    : NULL;
    if (hostname || name)
        g_setenv(HOSTNAME_VARIABLE, hostname ? hostname : name, hostname != NULL);
    return EXIT_SUCCESS;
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
    gboolean repairs = FALSE, is_new = FALSE;
    const GOptionEntry entries[] = {
        {"at", 0, 0, G_OPTION_ARG_STRING, &at, "Swap then, by this computer's time zone", "TIME"},
        {"wait", 0, 0, G_OPTION_ARG_STRING, &wait, WAIT_HELP, "TIME"},
        {"hostname", 0, 0, G_OPTION_ARG_STRING, &hostname, "Check it as that host", "NAME"},
        {"new", 0, 0, G_OPTION_ARG_NONE, &is_new, "Allow a target that has no box yet", NULL},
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
    int status = look_at_target(config, &target, hostname, is_new, error);
    if (status != EXIT_SUCCESS)
        return status;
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
