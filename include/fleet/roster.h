/* The boxes that the broker knows, kept up to date while the loop runs. */
#pragma once

#include "fleet/operator.h"
#include "fleet/topics.h"

/* It lasts as long as the roster. */
struct box {
    char *name;
    bool is_online;
    /* Always an object, with `groups` and `problems` as arrays of strings. A box wrote the rest, so
     * expect any type, and print its text through text_printable. */
    json_t *status;
};

struct roster;

/* Returns once it has every box of `target`. Destroy it before the link is closed. */
struct roster *roster_load(struct operator_link *link, const struct target *target, GError **error);
void roster_destroy(struct roster *roster);
typedef struct roster Roster;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Roster, roster_destroy)

/* The target's boxes, by name, in a new array. If there is none, it is NULL, with a hint. */
GPtrArray *roster_boxes(const struct roster *roster, GError **error);
/* `changed` is called for each new status or presence of a box of the target. */
void roster_watch(struct roster *roster, void (*changed)(void *data, const struct box *box),
                  void *data);
