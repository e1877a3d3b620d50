#include "daemon/parts.h"

GPtrArray *errand_ask(struct errand *errand, struct reply *reply) {
    if (!errand->replies)
        errand->replies = g_ptr_array_new();
    if (reply)
        g_ptr_array_add(errand->replies, reply);
    errand->again = errand->running;
    errand->running = true;
    return errand->again ? NULL : g_steal_pointer(&errand->replies);
}

bool errand_done(struct errand *errand) {
    errand->running = false;
    return errand->again;
}
