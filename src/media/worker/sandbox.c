#include "media/worker/sandbox.h"

#include "base/problem.h"
#include "base/process.h"
#include "media/worker/landlock.h"
#include "media/worker/parent_watch.h"
#include "media/worker/syscalls.h"

#include <linux/ioprio.h>
#include <sched.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

void sandbox_limit_memory(uint64_t bytes) {
    /* The sanitizers' shadow memory counts toward this limit. */
#if !defined(__SANITIZE_ADDRESS__) && !defined(__SANITIZE_THREAD__)
    setrlimit(RLIMIT_DATA, &(struct rlimit){bytes, bytes});
#endif
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
    process_prefer_oom_kill();
}

void sandbox_go_idle(void) {
    setpriority(PRIO_PROCESS, 0, PRIO_MAX - 1);
    sched_setscheduler(0, SCHED_IDLE, &(struct sched_param){0});
    syscall(SYS_ioprio_set, IOPRIO_WHO_PROCESS, 0, IOPRIO_PRIO_VALUE(IOPRIO_CLASS_IDLE, 0));
}

bool sandbox_enter(const GPtrArray *paths, const GArray *files, const GPtrArray *devices,
                   struct confinement *confinement, GError **error) {
    /* Landlock binds only the thread that asks, and those that it starts afterwards. */
    parent_watch_stop();
    prctl(PR_SET_NO_NEW_PRIVS, 1L, 0L, 0L, 0L);
    int failure = landlock_restrict(paths, files, devices, &confinement->landlock);
    if (!failure)
        failure = syscalls_restrict(devices && devices->len > 0, &confinement->seccomp);
    parent_watch_start();
    if (failure)
        return refuse_as(error, ERROR_PASSING, "cannot confine the decoder: %s",
                         g_strerror(failure));
    return true;
}
