#include "stage/copy_job.h"

struct copy_job *copy_job_create(const struct load_key *key) {
    struct copy_job *job = g_new0(struct copy_job, 1);
    job->key = load_key_copy(key);
    job->worker = worker_create_preparer(PACE_IDLE);
    prepare_job_claim_storage(job->worker, key->files.storage, &job->error);
    return job;
}

void copy_job_destroy(struct copy_job *job) {
    if (!job)
        return;
    worker_destroy(job->worker);
    cache_writer_finish(&job->writer);
    load_key_finish(&job->key);
    g_clear_error(&job->error);
    g_strfreev(job->kept);
    g_free(job->name);
    g_free(job);
}

static bool write_piece(struct copy_job *job, const char *name, struct cache_piece piece,
                        GError **error) {
    struct cache_rules rules = {.folders = prepare_job_folders,
                                .min_age = PREPARE_UNUSED_AFTER_SECONDS,
                                .drops_own_kind = true,
                                .kept = (const char *const *)job->kept};
    g_autofree char *path =
        g_build_filename(job->key.prepared.cache, COPY_CACHE_FOLDER, name, NULL);
    return cache_write(&job->writer, path, piece, &rules, &job->cancelled, error);
}

/* A cache that cannot be written may still have a copy to check. Else the first piece says why. */
static uint64_t find_room(struct copy_job *job) {
    g_autoptr(GBytes) nothing = g_bytes_new_static("", 0);
    bool is_known = write_piece(job, COPY_SUFFIX, (struct cache_piece){.bytes = nothing}, NULL);
    cache_writer_finish(&job->writer);
    return is_known ? job->writer.room : cache_limit();
}

static bool begin(struct copy_job *job) {
    static const struct placeholder_values none;
    struct picture_request request = load_key_picture(&job->key, &none);
    job->name = clip_copy_begin(job->worker, &request, find_room(job), &job->error);
    job->is_final = !job->name;
    return job->name != NULL;
}

static void store(struct copy_job *job, GBytes *bytes) {
    bool is_last = job->step == COPY_WRITTEN;
    struct cache_piece piece = {
        .bytes = bytes, .offset = is_last ? 0 : job->size, .is_last = is_last};
    job->is_final = !write_piece(job, job->name, piece, &job->error);
    if (!job->is_final)
        job->size += g_bytes_get_size(bytes);
}

void copy_job_run(struct copy_job *job) {
    struct copy_piece piece = {0};
    job->has_run = true;
    if (job->error || (!job->name && !begin(job)) ||
        !clip_copy_continue(job->worker, &piece, &job->error))
        return;
    g_autoptr(GBytes) bytes = piece.bytes;
    job->step = piece.step;
    job->share = piece.share;
    if (bytes)
        store(job, bytes);
}

void copy_job_cancel(struct copy_job *job) {
    job->cancelled = true;
    worker_cancel(job->worker);
}
