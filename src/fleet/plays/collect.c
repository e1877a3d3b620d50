#include "fleet/plays/collect.h"

#include "base/log.h"
#include "fleet/plays/tally.h"
#include "fleet/roster.h"

#define PATIENCE (30 * USEC_PER_SEC)
#define MAX_WARNINGS 20

struct collection {
    json_t *order;
    GPtrArray *boxes;
    json_t *replies; /* by box */
};

static void on_reply(void *data, const struct message *message) {
    struct collection *collection = data;
    g_autofree char *box = topic_sender(message->topic);
    json_auto_t *reply = message_parse(message, NULL);
    if (box && g_strcmp0(order_id(reply), order_id(collection->order)) == 0)
        json_object_set(collection->replies, box, reply);
}

static bool all_have_replied(void *data) {
    const struct collection *collection = data;
    for (guint i = 0; i < collection->boxes->len; i++) {
        const struct box *box = collection->boxes->pdata[i];
        if (box->is_online && !json_object_get(collection->replies, box->name))
            return false;
    }
    return true;
}

static void warn_of_the_missing(const struct collection *collection) {
    unsigned count = 0;
    for (guint i = 0; i < collection->boxes->len; i++) {
        const struct box *box = collection->boxes->pdata[i];
        const json_t *reply = json_object_get(collection->replies, box->name);
        const char *why = reply            ? message_text(reply, "error")
                          : box->is_online ? "it did not answer"
                                           : "it is offline";
        if (why && ++count <= MAX_WARNINGS)
            log_warning("the latest plays of %s may be missing: %s", box->name, why);
    }
    if (count > MAX_WARNINGS)
        log_warning("and those of %u more boxes", count - MAX_WARNINGS);
}

static bool collect(const struct fleet_config *config, GError **error) {
    const struct target all = {.kind = TARGET_ALL};
    g_autoptr(OperatorLink) link = operator_connect(config, error);
    g_autoptr(Roster) roster = link ? roster_load(link, &all, error) : NULL;
    g_autoptr(GPtrArray) boxes = roster ? roster_boxes(roster, error) : NULL;
    if (!boxes)
        return false;
    json_auto_t *order = order_create();
    json_auto_t *replies = json_object();
    struct collection collection = {.order = order, .boxes = boxes, .replies = replies};
    g_autofree char *from = topic_from("+", PLAYS_KIND), *to = topic_to(&all, PLAYS_KIND);
    bool is_asked =
        operator_subscribe(link, (const char *[]){from, NULL}, on_reply, &collection, error) &&
        operator_publish(link, (struct publication){.topic = to, .lifetime = PATIENCE}, order,
                         error);
    if (is_asked) {
        operator_wait(all_have_replied, &collection, PATIENCE);
        warn_of_the_missing(&collection);
    }
    operator_forget(link, &collection);
    return is_asked;
}

void plays_collect(const struct fleet_config *config) {
    g_autoptr(GError) error = NULL;
    if (!collect(config, &error))
        log_warning("the latest plays may be missing: %s", error->message);
}
