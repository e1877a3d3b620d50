/* swelter-depth: runs a depth model on pixels that a worker has decoded. Only swelter starts it.
 * The first request finds the model. From then on, the process is confined as a worker is. */
#include "media/estimator/model.h"
#include "media/model_files.h"
#include "media/wire.h"
#include "media/worker/job.h"
#include "media/worker/parent_watch.h"
#include "media/worker/sandbox.h"
#include "media/worker/system_files.h"

#include <errno.h>
#include <unistd.h>

#define MAX_MEMORY (UINT64_C(3) << 30)
/* Its size and this much of each end tell one model from another. */
#define SAMPLE_BYTES ((size_t)1 << 20)

static struct confinement confinement;
static const struct onnx *onnx;
static char *path, *id;
static GMappedFile *file;
static struct model model;

static char *identify(void) {
    g_autoptr(GChecksum) checksum = g_checksum_new(G_CHECKSUM_SHA256);
    const guchar *bytes = (const guchar *)g_mapped_file_get_contents(file);
    size_t size = g_mapped_file_get_length(file), sample = MIN(size, SAMPLE_BYTES);
    if (size > 0) {
        g_checksum_update(checksum, bytes, (gssize)sample);
        g_checksum_update(checksum, bytes + size - sample, (gssize)sample);
    }
    return g_strdup_printf("model %zu-%.16s", size, g_checksum_get_string(checksum));
}

static bool open_file(const char *given, GError **error) {
    g_autoptr(GError) failure = NULL;
    path = given ? g_strdup(given) : model_find();
    if (!path)
        return refuse(error, "no depth model is installed; run `%s model install`",
                      model_needs_sudo() ? "sudo swelter" : "swelter");
    file = g_mapped_file_new(path, FALSE, &failure);
    if (!file)
        return refuse(error,
                      "the depth model cannot be read (%s); name another in $" MODEL_VARIABLE
                      ", or run `swelter model install` without it",
                      failure->message);
    return true;
}

static bool find_model(struct job *job, GError **error) {
    if (!id) {
        g_autoptr(GPtrArray) paths = system_files_list();
        g_autoptr(GArray) files = g_array_new(FALSE, FALSE, sizeof(int));
        const char *runtime = g_getenv(ONNX_VARIABLE);
        if (runtime && *runtime == '/')
            g_ptr_array_add(paths, g_path_get_dirname(runtime));
        if (job->request.is_idle)
            sandbox_go_idle();
        if (!open_file(attachments_text(&job->received, TEXT_MAIN), error) ||
            !sandbox_enter(paths, files, NULL, &confinement, error))
            return false;
        onnx = onnx_load(error);
        if (!onnx)
            return false;
        id = identify();
    }
    attachments_set_text(&job->sent, TEXT_NAME, id);
    return true;
}

static bool estimate(struct job *job, GError **error) {
    __attribute__((cleanup(image_finish))) struct image picture = job->request.image;
    if (!attachments_map_image(&job->received, 0, &picture) || picture.pixel_size != 4)
        return refuse_as(error, ERROR_PASSING, "the picture did not reach the depth model");
    /* The process that found the model may have been killed since. */
    if (!find_model(job, error))
        return false;
    int cores = (int)g_get_num_processors();
    /* Even idle work slows a core's twin, and takes its share of the memory's speed. */
    int threads = job->request.is_idle ? MAX(1, cores / 2) : cores;
    if ((!model.session && !model_open(&model, onnx, file, threads, error)) ||
        !model_run(&model, &picture, &job->answer.passed_on, error)) {
        g_prefix_error(error, "%s does not work as a depth model: ", path);
        return false;
    }
    if (!attachments_add_image(&job->sent, &job->answer.passed_on))
        return refuse_as(error, ERROR_PASSING, "cannot hand over the depth: %s", g_strerror(errno));
    return true;
}

static bool answer(struct job *job) {
    g_autoptr(GError) error = NULL;
    if (!(job->request.kind == REQUEST_MODEL ? find_model : estimate)(job, &error))
        attachments_set_text(&job->sent, TEXT_ERROR, error->message);
    job->answer.error_kind = error_kind_of(error);
    job->answer.confinement = confinement;
    bool sent = wire_send_answer(WORKER_SOCKET, &job->answer, &job->sent);
    image_finish(&job->answer.passed_on);
    return sent;
}

int main(void) {
    if (!job_has_socket("swelter-depth"))
        return 2;
    sandbox_limit_memory(MAX_MEMORY);
    parent_watch_start();
    while (job_serve(answer))
        continue;
    _exit(WORKER_EXIT_NO_MESSAGE);
}
