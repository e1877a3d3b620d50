#include "stage/loader.h"

#include <pthread.h>

struct load_job {
    struct loader *loader; /* NULL once dropped */
    struct sheet_order order;
    struct placeholder_values values;
    char *slide_name;
    struct sheet *sheet;
    pthread_mutex_t lock;
    struct worker *worker; /* under `lock`, as the thread destroys it and the loop may cancel it */
};

static void load(void *data) {
    struct load_job *job = data;
    job->sheet = sheet_load(job->worker, &job->order, &job->values);
    pthread_mutex_lock(&job->lock);
    struct worker *worker = g_steal_pointer(&job->worker);
    pthread_mutex_unlock(&job->lock);
    worker_destroy(worker);
}

static void deliver(void *data) {
    struct load_job *job = data;
    struct loader *loader = job->loader;
    if (loader) {
        loader->job = NULL;
        loader->ready = g_steal_pointer(&job->sheet);
    }
    sheet_unref(job->sheet);
    sheet_order_finish(&job->order);
    g_hash_table_unref(job->values.variables);
    g_free(job->slide_name);
    pthread_mutex_destroy(&job->lock);
    g_free(job);
    if (loader)
        loader->finished(loader->data);
}

static void start(struct loader *loader, const struct sheet_order *order,
                  const struct placeholder_values *values) {
    struct load_job *job = g_new0(struct load_job, 1);
    job->loader = loader;
    job->order = sheet_order_copy(order);
    job->slide_name = g_strdup(values->slide);
    job->values = (struct placeholder_values){g_hash_table_ref(values->variables),
                                              values->wall_time, job->slide_name};
    job->worker = worker_create();
    pthread_mutex_init(&job->lock, NULL);
    loader->job = job;
    tasks_start(loader->tasks, load, deliver, job);
}

struct sheet *loader_fetch(struct loader *loader, const struct sheet_order *order,
                           const struct placeholder_values *values) {
    if (sheet_fills(loader->ready, order))
        return loader->ready;
    if (!loader->job || !sheet_order_equal(&loader->job->order, order)) {
        loader_drop(loader);
        start(loader, order, values);
    }
    return NULL;
}

struct sheet *loader_take(struct loader *loader) {
    return g_steal_pointer(&loader->ready);
}

void loader_drop(struct loader *loader) {
    sheet_unref(loader_take(loader));
    struct load_job *job = g_steal_pointer(&loader->job);
    if (!job)
        return;
    job->loader = NULL;
    pthread_mutex_lock(&job->lock);
    if (job->worker)
        worker_cancel(job->worker);
    pthread_mutex_unlock(&job->lock);
}
