/* What the operator has told boxes to play, and what follows from that for one box.
 *
 * The broker keeps one message for each target, which also carries the orders that it replaced.
 * A box that was off thus knows what a rollback takes back. */
#pragma once

#include "fleet/release/manifest.h"

#include <jansson.h>

/* The last level of their topics. */
#define ORDER_TOPIC "release"
/* In one message. */
#define ORDER_MAX_COUNT 16
#define ORDER_MAX_TARGET 128

struct release_order {
    int64_t sequence; /* microseconds since 1970, but always higher for a later order */
    char target[ORDER_MAX_TARGET + 1];
    char release[HASH_LENGTH + 1]; /* empty for a rollback */
    int64_t at;                    /* seconds since 1970; 0 for at once */
};

static inline bool order_is_rollback(const struct release_order *order) {
    return !*order->release;
}

/* A list of orders is a GArray, with the oldest first and none twice. */
GArray *orders_create(void);
void orders_add(GArray *orders, const struct release_order *order);
/* 0 if there is none. */
int64_t orders_newest(const GArray *orders);
/* Adds those of a message, or none if anything in it is wrong. `message` may be NULL. */
bool orders_read(GArray *orders, json_t *message, GError **error);
/* A message with the newest `limit` of them. */
json_t *orders_dump(const GArray *orders, guint limit);

#define PLAN_MAX_WAITING 8

/* The pointers are into the list. */
struct plan {
    const struct release_order *due; /* to carry out now; NULL if there is none */
    unsigned steps_back;             /* if that is a rollback */
    /* Those whose time has not come, the newest first, which is also the latest. */
    const struct release_order *waiting[PLAN_MAX_WAITING];
    unsigned waiting_count;
};

/* `orders` are those that the box has not carried out, of which only the sequences below `before`
 * count. `playing` is its release, or "". A rollback takes back the latest of them, and goes to an
 * earlier release only if there is none. Deploys of one release in a row are one step. No release
 * follows that of a newer order. */
struct plan orders_plan(const GArray *orders, int64_t before, const char *playing, int64_t now);
