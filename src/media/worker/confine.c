#include "media/worker/confine.h"

#include "media/worker/landlock.h"
#include "media/worker/parent_watch.h"
#include "media/worker/read_faults.h"
#include "media/worker/request_files.h"
#include "media/worker/syscalls.h"
#include "media/worker/system_files.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/prctl.h>
#include <unistd.h>

static bool is_confined;
static struct confinement confinement;

static bool confine(GError **error) {
    g_autoptr(GPtrArray) paths = system_files_list();
    g_autoptr(GArray) files = request_files_list();
    /* Landlock binds only the thread that asks, and those that it starts afterwards. */
    parent_watch_stop();
    prctl(PR_SET_NO_NEW_PRIVS, 1L, 0L, 0L, 0L);
    int failure = landlock_restrict(paths, files, &confinement.landlock);
    if (!failure)
        failure = syscalls_restrict(&confinement.seccomp);
    parent_watch_start();
    if (failure)
        return refuse_as(error, ERROR_PASSING, "cannot confine the decoder: %s",
                         g_strerror(failure));
    is_confined = true;
    return true;
}

/* A clock would silently show UTC if this file had been replaced by one that is out of reach. */
static bool lost_time_zone(const struct worker_request *request) {
    if (request->kind != REQUEST_PICTURE && request->kind != REQUEST_SPRITE)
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
    if (!is_confined && !confine(error))
        return false;
    read_faults_clear();
    bool done = handler(job, error);
    /* librsvg would have left out what it links to. */
    if (confinement.landlock && request_files_lost_folder())
        return refuse_out_of_reach(job, error);
    return done;
}

bool confine_and_run(struct job *job, job_handler *handler, GError **error) {
    request_files_open(&job->request);
    bool done = run(job, handler, error);
    request_files_close();
    job->answer.confinement = confinement;
    return done;
}
