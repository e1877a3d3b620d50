/* A command on its way to being carried out, and the replies that several verbs share. */
#pragma once

#include "control/server.h"
#include "daemon/config_snapshot.h"
#include "state/store.h"

enum origin {
    ORIGIN_SOCKET,
    ORIGIN_SIGNAL,
    ORIGIN_KEY,
    ORIGIN_TAP,
    ORIGIN_SWIPE,
    ORIGIN_POINTER,
    ORIGIN_IDLE_TIMER,
};

/* It is only lent for a call, but `reply` may be kept and given later. */
struct request {
    const struct command *command;
    enum origin origin;
    struct reply *reply; /* NULL if nobody waits for one */
};

/* Whether somebody in front of the screen asked for it. */
bool request_is_from_input(const struct request *request);

/* False, and it has replied, if the command names a zone that the config lacks. */
bool request_check_zone(const struct request *request, const struct config_snapshot *snapshot);
/* The same if it names none, though all the slides are in zones. */
bool request_check_has_slides(const struct request *request,
                              const struct config_snapshot *snapshot);
/* Says that the command's slide does not exist, and which one may have been meant. */
void request_refuse_slide(const struct request *request, const struct config_snapshot *snapshot);
/* Succeeds when the state is on disk, or when that has failed. */
void request_reply_once_saved(const struct request *request, struct store *store);
/* The fields of such a reply. */
json_t *request_describe_save(bool stored);

/* Adds "zone" to a reply, an event or a problem, unless it is NULL. Returns `object`. */
json_t *request_add_zone(json_t *object, const char *zone);
