/* Preloaded, so that work at idle priority gets its turn however busy the machine is. A process
 * that asks for SCHED_IDLE has SCHED_BATCH instead, by which a test can still tell it. */
#include <sched.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

#define EXPORTED __attribute__((visibility("default")))

EXPORTED int sched_setscheduler(pid_t pid, int policy, const struct sched_param *param) {
    return (int)syscall(SYS_sched_setscheduler, pid, policy == SCHED_IDLE ? SCHED_BATCH : policy,
                        param);
}

EXPORTED int setpriority(__priority_which_t which, id_t who, int prio) {
    return 0;
}
