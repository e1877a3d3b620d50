#include "stage/loader.h"

#include "stage/stall.h"

#include <pthread.h>

/* What the thread has, since it may outlive its load. */
struct load_job {
    struct loader *loader;
    struct load *load; /* NULL once dropped */
    struct load_key key;
    struct placeholder_values values;
    char *slide_name;
    struct loaded_slide *loaded;
    pthread_mutex_t lock;
    struct worker *worker; /* under `lock`, as the thread destroys it and the loop may cancel it */
};

static void run(void *data) {
    struct load_job *job = data;
    job->loaded = loaded_slide_load(job->worker, &job->key, &job->values);
    pthread_mutex_lock(&job->lock);
    struct worker *worker = g_steal_pointer(&job->worker);
    pthread_mutex_unlock(&job->lock);
    worker_destroy(worker);
}

static void deliver(void *data) {
    struct load_job *job = data;
    struct loader *loader = job->load ? job->loader : NULL;
    if (loader) {
        job->load->job = NULL;
        job->load->loaded =
            job->loaded ? g_steal_pointer(&job->loaded) : loaded_slide_failed(&job->key, NO_THREAD);
    }
    worker_destroy(job->worker);
    loaded_slide_unref(job->loaded);
    load_key_finish(&job->key);
    scope_unref(job->values.scope);
    g_free(job->slide_name);
    pthread_mutex_destroy(&job->lock);
    g_free(job);
    if (loader)
        loader->finished(loader->data);
}

static void start_job(struct loader *loader, struct load *load,
                      const struct placeholder_values *values) {
    struct load_job *job = g_new0(struct load_job, 1);
    job->loader = loader;
    job->load = load;
    job->key = load_key_copy(&load->key);
    job->slide_name = g_strdup(values->slide);
    job->values = (struct placeholder_values){scope_ref(values->scope), values->wall_time,
                                              job->slide_name, NULL};
    job->worker = worker_create();
    worker_set_label(job->worker, load_key_label(&load->key));
    pthread_mutex_init(&job->lock, NULL);
    load->job = job;
    tasks_start(loader->tasks, run, deliver, job);
}

static struct load *add(struct loader *loader, const struct load_key *key, usec now) {
    struct load *load = g_new(struct load, 1);
    *load = (struct load){
        .key = load_key_copy(key), .started = now, .due_since = USEC_NEVER, .ready_at = USEC_NEVER};
    g_ptr_array_add(loader->loads, load);
    return load;
}

void loader_add(struct loader *loader, struct loaded_slide *loaded, usec now) {
    add(loader, &loaded->key, now)->loaded = loaded;
}

static struct load *start(struct loader *loader, const struct load_key *key,
                          const struct placeholder_values *values, usec now) {
    struct load *load = add(loader, key, now);
    if (stall_allows_start(load_key_label(key), false))
        start_job(loader, load, values);
    else
        load->loaded = loaded_slide_failed(key, NOT_ANSWERING);
    return load;
}

static void load_destroy(void *data) {
    struct load *load = data;
    struct load_job *job = load->job;
    if (job) {
        job->load = NULL;
        pthread_mutex_lock(&job->lock);
        if (job->worker)
            worker_cancel(job->worker);
        pthread_mutex_unlock(&job->lock);
    }
    loaded_slide_unref(load->loaded);
    load_key_finish(&load->key);
    g_free(load);
}

void loader_init(struct loader *loader, struct tasks *tasks, task_step *finished, void *data) {
    *loader = (struct loader){.tasks = tasks,
                              .finished = finished,
                              .data = data,
                              .loads = g_ptr_array_new_with_free_func(load_destroy)};
}

void loader_finish(struct loader *loader) {
    g_ptr_array_unref(loader->loads);
}

struct load *loader_find(const struct loader *loader, const struct load_key *key) {
    for (guint i = 0; i < loader->loads->len; i++) {
        struct load *load = loader->loads->pdata[i];
        if (load_key_is_like(&load->key, key))
            return load;
    }
    return NULL;
}

struct load *loader_want(struct loader *loader, const struct load_key *key,
                         const struct placeholder_values *values, usec now, bool urgent) {
    struct load *load = loader_find(loader, key);
    if (load && !load->loaded) {
        load->outdated = load->key.files.stamp != key->files.stamp;
    } else if (load && loaded_slide_fills(load->loaded, key)) {
        load_key_renew(&load->key, key);
    } else if (load && !(load->outdated && urgent)) {
        loader_drop(loader, load);
        load = NULL;
    }
    if (!load)
        load = start(loader, key, values, now);
    load->wanted = true;
    return load;
}

struct loaded_slide *loader_take(struct loader *loader, struct load *load) {
    struct loaded_slide *loaded = g_steal_pointer(&load->loaded);
    loader_drop(loader, load);
    return loaded;
}

void loader_drop(struct loader *loader, struct load *load) {
    g_ptr_array_remove(loader->loads, load);
}

bool loader_sweep(struct loader *loader) {
    bool running = false;
    for (guint i = loader->loads->len; i > 0; i--) {
        struct load *load = loader->loads->pdata[i - 1];
        if (!load->wanted && !(load->detached && !load->loaded)) {
            g_ptr_array_remove_index(loader->loads, i - 1);
            continue;
        }
        load->wanted = false;
        running = running || !load->loaded;
    }
    return running;
}
