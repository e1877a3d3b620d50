#include "media/worker/confine.h"

#include "media/worker/decoder_devices.h"
#include "media/worker/font_files.h"
#include "media/worker/read_faults.h"
#include "media/worker/request_files.h"
#include "media/worker/sandbox.h"
#include "media/worker/system_files.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

static bool is_confined;
static struct confinement confinement;

static bool confine(const struct worker_request *request, GError **error) {
    g_autoptr(GPtrArray) paths = system_files_list();
    g_autoptr(GArray) files = request_files_list();
    font_files_add(paths);
    g_autoptr(GPtrArray) devices =
        request->picture.uses_hardware ? decoder_devices_list(paths) : NULL;
    is_confined = sandbox_enter(paths, files, devices, &confinement, error);
    return is_confined;
}

/* A clock would silently show UTC if this file had been replaced by one that is out of reach. */
static bool lost_time_zone(const struct worker_request *request) {
    if (request->kind != REQUEST_PICTURE && request->kind != REQUEST_SPRITE &&
        request->kind != REQUEST_DATA)
        return false;
    int fd = open("/etc/localtime", O_RDONLY | O_CLOEXEC);
    if (fd >= 0)
        close(fd);
    return fd < 0 && errno == EACCES;
}

static bool refuse_out_of_reach(struct job *job, GError **error) {
    job->answer.out_of_reach = true;
    g_clear_error(error);
    return refuse_as(error, ERROR_PASSING, "its folder was replaced while it was being read");
}

static bool run(struct job *job, job_handler *handler, GError **error) {
    if (confinement.landlock && (request_files_were_denied() || lost_time_zone(&job->request)))
        return refuse_out_of_reach(job, error);
    if (!is_confined && !confine(&job->request, error))
        return false;
    read_faults_clear();
    bool done = handler(job, error);
    /* librsvg would have left out what it links to. */
    if (confinement.landlock && request_files_lost_folder())
        return refuse_out_of_reach(job, error);
    return done;
}

bool confine_and_run(struct job *job, job_handler *handler, GError **error) {
    if (job->request.is_idle && !is_confined)
        sandbox_go_idle();
    request_files_open(&job->request, &job->received);
    bool done = run(job, handler, error);
    request_files_close();
    job->answer.confinement = confinement;
    return done;
}
