#include "web/peers.h"

#include <glib.h>
#include <pthread.h>
#include <sys/socket.h>

struct peer {
    int socket;
    char *address;
    usec deadline;
};

struct peers {
    pthread_mutex_t lock;
    GPtrArray *live; /* without those that were shut down */
};

struct peers *peers_create(void) {
    struct peers *peers = g_new0(struct peers, 1);
    pthread_mutex_init(&peers->lock, NULL);
    peers->live = g_ptr_array_new();
    return peers;
}

void peers_destroy(struct peers *peers) {
    pthread_mutex_destroy(&peers->lock);
    g_ptr_array_unref(peers->live);
    g_free(peers);
}

static void end_peer(struct peers *peers, struct peer *peer) {
    shutdown(peer->socket, SHUT_RDWR);
    g_ptr_array_remove(peers->live, peer);
}

static unsigned count_from(const struct peers *peers, const char *address) {
    unsigned count = 0;
    for (guint i = 0; i < peers->live->len; i++)
        count += g_str_equal(peer_address(peers->live->pdata[i]), address);
    return count;
}

/* The oldest from the address that has the most. */
static void make_way(struct peers *peers) {
    struct peer *chosen = NULL;
    unsigned most = 0;
    for (guint i = 0; i < peers->live->len; i++) {
        struct peer *peer = peers->live->pdata[i];
        unsigned count = peer->deadline == USEC_NEVER ? 0 : count_from(peers, peer->address);
        if (count > most) {
            chosen = peer;
            most = count;
        }
    }
    if (chosen)
        end_peer(peers, chosen);
}

struct peer *peers_add(struct peers *peers, int socket, const char *address, usec deadline) {
    struct peer *peer = g_new(struct peer, 1);
    *peer = (struct peer){socket, g_strdup(address), deadline};
    pthread_mutex_lock(&peers->lock);
    if (peers->live->len >= PEERS_CROWD)
        make_way(peers);
    g_ptr_array_add(peers->live, peer);
    pthread_mutex_unlock(&peers->lock);
    return peer;
}

void peers_remove(struct peers *peers, struct peer *peer) {
    pthread_mutex_lock(&peers->lock);
    g_ptr_array_remove(peers->live, peer);
    pthread_mutex_unlock(&peers->lock);
    g_free(peer->address);
    g_free(peer);
}

const char *peer_address(const struct peer *peer) {
    return peer->address;
}

void peers_set_deadline(struct peers *peers, struct peer *peer, usec deadline) {
    pthread_mutex_lock(&peers->lock);
    peer->deadline = deadline;
    pthread_mutex_unlock(&peers->lock);
}

void peers_end_late(struct peers *peers, usec now) {
    pthread_mutex_lock(&peers->lock);
    for (guint i = peers->live->len; i-- > 0;) {
        struct peer *peer = peers->live->pdata[i];
        if (peer->deadline <= now)
            end_peer(peers, peer);
    }
    pthread_mutex_unlock(&peers->lock);
}
