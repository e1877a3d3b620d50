#include "web/throttle.h"

#include <glib.h>
#include <pthread.h>

struct throttle {
    int burst;
    usec interval;
    pthread_mutex_t lock;
    GHashTable *full_at; /* when each key has all its tries again */
};

struct throttle *throttle_create(int burst, usec interval) {
    struct throttle *throttle = g_new0(struct throttle, 1);
    throttle->burst = burst;
    throttle->interval = interval;
    throttle->full_at = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    pthread_mutex_init(&throttle->lock, NULL);
    return throttle;
}

void throttle_destroy(struct throttle *throttle) {
    pthread_mutex_destroy(&throttle->lock);
    g_hash_table_unref(throttle->full_at);
    g_free(throttle);
}

static gboolean is_full(void *key, void *full_at, void *now) {
    return *(usec *)full_at <= *(usec *)now;
}

usec throttle_take(struct throttle *throttle, const char *key, usec now) {
    pthread_mutex_lock(&throttle->lock);
    g_hash_table_foreach_remove(throttle->full_at, is_full, &now);
    const usec *known = g_hash_table_lookup(throttle->full_at, key);
    usec full_at = (known ? *known : now) + throttle->interval;
    usec wait = MAX(0, full_at - now - throttle->burst * throttle->interval);
    if (wait == 0)
        g_hash_table_replace(throttle->full_at, g_strdup(key), g_memdup2(&full_at, sizeof full_at));
    pthread_mutex_unlock(&throttle->lock);
    return wait;
}

void throttle_give_back(struct throttle *throttle, const char *key) {
    pthread_mutex_lock(&throttle->lock);
    usec *full_at = g_hash_table_lookup(throttle->full_at, key);
    if (full_at)
        *full_at -= throttle->interval;
    pthread_mutex_unlock(&throttle->lock);
}
