/* A few threads that share out the pieces of one job at a time. */
#pragma once

struct pool;

/* `thread` counts from 0, which is the caller's. */
typedef void pool_job(void *data, int piece, int thread);

/* It may end up with fewer threads than were asked for. */
struct pool *pool_create(int threads);
void pool_destroy(struct pool *pool);
int pool_threads(const struct pool *pool);
/* Returns when every piece is done. */
void pool_run(struct pool *pool, pool_job *job, void *data, int pieces);
