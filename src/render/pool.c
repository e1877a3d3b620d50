#include "render/pool.h"

#include <glib.h>
#include <pthread.h>
#include <stdbool.h>

struct pool {
    pthread_mutex_t lock;
    pthread_cond_t work, done;
    pthread_t *helpers;
    int helper_count, numbered;
    bool stopping;
    pool_job *job;
    void *data;
    int pieces, taken, finished;
};

/* With the lock held. */
static void take_pieces(struct pool *pool, int thread) {
    while (pool->taken < pool->pieces) {
        int piece = pool->taken++;
        pthread_mutex_unlock(&pool->lock);
        pool->job(pool->data, piece, thread);
        pthread_mutex_lock(&pool->lock);
        if (++pool->finished == pool->pieces)
            pthread_cond_signal(&pool->done);
    }
}

static void *help(void *data) {
    struct pool *pool = data;
    pthread_mutex_lock(&pool->lock);
    int thread = ++pool->numbered;
    while (!pool->stopping) {
        if (pool->taken < pool->pieces)
            take_pieces(pool, thread);
        else
            pthread_cond_wait(&pool->work, &pool->lock);
    }
    pthread_mutex_unlock(&pool->lock);
    return NULL;
}

struct pool *pool_create(int threads) {
    struct pool *pool = g_new0(struct pool, 1);
    pthread_mutex_init(&pool->lock, NULL);
    pthread_cond_init(&pool->work, NULL);
    pthread_cond_init(&pool->done, NULL);
    pool->helpers = g_new(pthread_t, threads);
    while (pool->helper_count < threads - 1 &&
           pthread_create(&pool->helpers[pool->helper_count], NULL, help, pool) == 0)
        pool->helper_count++;
    return pool;
}

void pool_destroy(struct pool *pool) {
    pthread_mutex_lock(&pool->lock);
    pool->stopping = true;
    pthread_cond_broadcast(&pool->work);
    pthread_mutex_unlock(&pool->lock);
    for (int i = 0; i < pool->helper_count; i++)
        pthread_join(pool->helpers[i], NULL);
    pthread_cond_destroy(&pool->work);
    pthread_cond_destroy(&pool->done);
    pthread_mutex_destroy(&pool->lock);
    g_free(pool->helpers);
    g_free(pool);
}

int pool_threads(const struct pool *pool) {
    return pool->helper_count + 1;
}

void pool_run(struct pool *pool, pool_job *job, void *data, int pieces) {
    pthread_mutex_lock(&pool->lock);
    pool->job = job;
    pool->data = data;
    pool->pieces = pieces;
    pool->taken = pool->finished = 0;
    if (pieces > 1)
        pthread_cond_broadcast(&pool->work);
    take_pieces(pool, 0);
    while (pool->finished < pieces)
        pthread_cond_wait(&pool->done, &pool->lock);
    pthread_mutex_unlock(&pool->lock);
}
