#include "fleet/release/order.h"

#include "base/clock.h"
#include "base/problem.h"

#include <string.h>

#define FORMAT 1
#define MAX_ORDERS 64
/* Whole numbers up to this stay exact in every reader of JSON. */
#define MAX_SEQUENCE (INT64_C(1) << 53)
#define MAX_TIME INT64_C(253402214400) /* in the year 9999 */

static const struct release_order *order_at(const GArray *orders, guint index) {
    return &g_array_index(orders, struct release_order, index);
}

GArray *orders_create(void) {
    return g_array_new(FALSE, FALSE, sizeof(struct release_order));
}

void orders_add(GArray *orders, const struct release_order *order) {
    guint place = orders->len;
    while (place > 0 && order_at(orders, place - 1)->sequence > order->sequence)
        place--;
    if (place == 0 || order_at(orders, place - 1)->sequence != order->sequence)
        g_array_insert_vals(orders, place, order, 1);
}

int64_t orders_newest(const GArray *orders) {
    return orders->len > 0 ? order_at(orders, orders->len - 1)->sequence : 0;
}

static bool read_order(json_t *item, struct release_order *order) {
    json_int_t sequence = 0, at = 0;
    const char *target = NULL, *action = NULL, *release = "";
    if (json_unpack(item, "{s:I, s:s, s:s, s?s, s?I}", "sequence", &sequence, "target", &target,
                    "action", &action, "release", &release, "at", &at) < 0)
        return false;
    *order = (struct release_order){.sequence = sequence, .at = at};
    g_strlcpy(order->target, target, sizeof order->target);
    g_strlcpy(order->release, release, sizeof order->release);
    if (sequence <= 0 || sequence > MAX_SEQUENCE || at < 0 || at > MAX_TIME ||
        strlen(target) > ORDER_MAX_TARGET)
        return false;
    return g_str_equal(action, "deploy") ? release_is_hash(release)
                                         : g_str_equal(action, "rollback") && !*release;
}

bool orders_read(GArray *orders, json_t *message, GError **error) {
    json_int_t format = json_integer_value(json_object_get(message, "format"));
    json_t *items = json_object_get(message, "orders");
    if (format > FORMAT)
        return refuse(error, "it is of a newer format; upgrade swelter-fleet");
    if (format != FORMAT || !json_is_array(items) || json_array_size(items) > MAX_ORDERS)
        return refuse(error, "it is malformed");
    g_autoptr(GArray) found = orders_create();
    g_array_set_size(found, (guint)json_array_size(items));
    for (guint i = 0; i < found->len; i++) {
        if (!read_order(json_array_get(items, i), &g_array_index(found, struct release_order, i)))
            return refuse(error, "it is malformed");
    }
    for (guint i = 0; i < found->len; i++)
        orders_add(orders, order_at(found, i));
    return true;
}

json_t *orders_dump(const GArray *orders, guint limit) {
    json_t *items = json_array();
    for (guint i = orders->len - MIN(limit, orders->len); i < orders->len; i++) {
        const struct release_order *order = order_at(orders, i);
        bool is_rollback = order_is_rollback(order);
        json_array_append_new(items, json_pack("{s:I, s:s, s:s, s:s*, s:o*}", "sequence",
                                               (json_int_t)order->sequence, "target", order->target,
                                               "action", is_rollback ? "rollback" : "deploy",
                                               "release", is_rollback ? NULL : order->release, "at",
                                               order->at ? json_integer(order->at) : NULL));
    }
    return json_pack("{s:i, s:o}", "format", FORMAT, "orders", items);
}

/* Whether its time was still to come when `later` was given. */
static bool was_waiting(const struct release_order *order, const struct release_order *later) {
    return order->at > later->sequence / USEC_PER_SEC;
}

/* Removes the last step from `deploys`. Returns whether that had changed what would play. */
static bool take_back(GPtrArray *deploys, const struct release_order *rollback,
                      const char *playing) {
    if (deploys->len == 0)
        return false;
    const struct release_order *last = deploys->pdata[deploys->len - 1];
    bool is_timed = was_waiting(last, rollback);
    while (deploys->len > 0) {
        const struct release_order *order = deploys->pdata[deploys->len - 1];
        if (!g_str_equal(order->release, last->release) ||
            (is_timed && !was_waiting(order, rollback)))
            return true;
        g_ptr_array_remove_index(deploys, deploys->len - 1);
    }
    return is_timed || !g_str_equal(last->release, playing);
}

static void cancel_waiting(GPtrArray *deploys, const struct release_order *newer) {
    for (guint i = deploys->len; i-- > 0;) {
        const struct release_order *order = deploys->pdata[i];
        if (was_waiting(order, newer) && order->at >= newer->at)
            g_ptr_array_remove_index(deploys, i);
    }
}

struct plan orders_plan(const GArray *orders, int64_t before, const char *playing, int64_t now) {
    struct plan plan = {0};
    g_autoptr(GPtrArray) deploys = g_ptr_array_new();
    for (guint i = 0; i < orders->len; i++) {
        const struct release_order *order = order_at(orders, i);
        /* The operator was told what it cancels, so that holds even if it is refused. */
        if (!order_is_rollback(order))
            cancel_waiting(deploys, order);
        if (order->sequence >= before)
            continue;
        if (!order_is_rollback(order)) {
            g_ptr_array_add(deploys, (void *)order);
        } else if (!take_back(deploys, order, plan.due ? "" : playing)) {
            plan.due = order;
            plan.steps_back++;
        }
    }
    for (guint i = deploys->len; i-- > 0;) {
        const struct release_order *order = deploys->pdata[i];
        if (order->at <= now) {
            plan.due = order;
            plan.steps_back = 0;
            break;
        }
        if (plan.waiting_count == 0 || order->at < plan.waiting[plan.waiting_count - 1]->at) {
            /* Past the limit, the last place is for the soonest. */
            plan.waiting_count = MIN(plan.waiting_count + 1, PLAN_MAX_WAITING);
            plan.waiting[plan.waiting_count - 1] = order;
        }
    }
    return plan;
}
