/* The calls that a decoder may make. Any other fails with ENOSYS, so that a library that tries a
 * newer call falls back on an older one. None of these changes a file that it opens, even without
 * Landlock, unless it decodes in hardware. */
#include "media/worker/syscalls.h"

#include <errno.h>
#include <fcntl.h>
#include <glib.h>
#include <sched.h>
#include <seccomp.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <unistd.h>

#ifdef __s390__
#define CLONE_FLAGS_ARGUMENT 1
#else
#define CLONE_FLAGS_ARGUMENT 0
#endif

/* Of every architecture. libseccomp passes over those that this one lacks. */
static const char plain_calls[] =
    /* Descriptors that it already has, and new ones that lead nowhere. */
    "read readv pread64 preadv write writev lseek _llseek close dup dup2 dup3 memfd_create "
    "pipe pipe2 eventfd2 poll ppoll ppoll_time64 recv recvfrom recvmsg send sendto sendmsg "
    "epoll_create1 epoll_ctl epoll_wait epoll_pwait select _newselect pselect6 pselect6_time64 "
    "ftruncate ftruncate64 fallocate fadvise64 fadvise64_64 arm_fadvise64_64 "
    /* Looking at files. */
    "access faccessat faccessat2 stat stat64 lstat lstat64 fstat fstat64 newfstatat fstatat64 "
    "statx "
    "statfs statfs64 fstatfs fstatfs64 readlink readlinkat getdents getdents64 getcwd "
    /* Memory. */
    "brk mmap mmap2 mremap munmap mprotect madvise mincore msync mlock munlock get_mempolicy "
    "cacheflush membarrier "
    /* Threads and their signals. */
    "futex futex_time64 set_robust_list set_tid_address set_tls rseq sched_yield exit exit_group "
    "rt_sigaction rt_sigprocmask rt_sigreturn sigreturn sigaltstack restart_syscall "
    /* Time. */
    "clock_gettime clock_gettime64 clock_getres clock_getres_time64 gettimeofday time times "
    "nanosleep clock_nanosleep clock_nanosleep_time64 "
    /* Facts about itself and the machine. */
    "getpid getppid gettid getuid getuid32 geteuid geteuid32 getgid getgid32 getegid getegid32 "
    "getresuid getresuid32 getresgid getresgid32 getrlimit ugetrlimit getrusage getpriority getcpu "
    "sched_getaffinity sched_getparam sched_getscheduler sched_get_priority_min "
    "sched_get_priority_max getrandom sysinfo uname capget riscv_hwprobe";

struct filter {
    scmp_filter_ctx context;
    int failure;
};

static void allow(struct filter *filter, const char *name, unsigned count,
                  const struct scmp_arg_cmp *tests) {
    int number = seccomp_syscall_resolve_name(name);
    if (!filter->failure && number != __NR_SCMP_ERROR)
        filter->failure =
            -seccomp_rule_add_array(filter->context, SCMP_ACT_ALLOW, number, count, tests);
}

static void allow_if(struct filter *filter, const char *name, struct scmp_arg_cmp test) {
    allow(filter, name, 1, &test);
}

static struct scmp_arg_cmp equals(unsigned argument, uint32_t value) {
    return SCMP_CMP(argument, SCMP_CMP_EQ, value, 0);
}

static struct scmp_arg_cmp has_bits(unsigned argument, uint32_t mask, uint32_t bits) {
    return SCMP_CMP(argument, SCMP_CMP_MASKED_EQ, mask, bits);
}

static void add_rules(struct filter *filter) {
    g_auto(GStrv) names = g_strsplit(plain_calls, " ", 0);
    for (char **name = names; *name; name++)
        allow(filter, *name, 0, NULL);

    /* O_TRUNC empties even a file that is opened to read, which Landlock sees only from ABI 3. */
    uint32_t writing = O_ACCMODE | O_CREAT | O_TRUNC;
    allow_if(filter, "open", has_bits(1, writing, O_RDONLY));
    allow_if(filter, "openat", has_bits(2, writing, O_RDONLY));

    /* Not F_SETOWN, which aims signals at another process, nor locks and leases, which stall it. */
    static const int commands[] = {F_DUPFD, F_DUPFD_CLOEXEC, F_GETFD,     F_SETFD,
                                   F_GETFL, F_SETFL,         F_ADD_SEALS, F_GET_SEALS};
    for (size_t i = 0; i < G_N_ELEMENTS(commands); i++) {
        allow_if(filter, "fcntl", equals(1, commands[i]));
        allow_if(filter, "fcntl64", equals(1, commands[i]));
    }

    /* Threads but no processes. clone3 keeps its flags in memory, where a filter cannot look. */
    allow_if(filter, "clone", has_bits(CLONE_FLAGS_ARGUMENT, CLONE_THREAD, CLONE_THREAD));

    /* Only on itself. */
    allow_if(filter, "tgkill", equals(0, getpid()));
    allow_if(filter, "prlimit64", equals(0, 0));
    allow_if(filter, "prctl", equals(0, PR_SET_NAME));
    allow_if(filter, "prctl", equals(0, PR_GET_NAME));
    allow(filter, "setpriority", 2, (struct scmp_arg_cmp[]){equals(0, PRIO_PROCESS), equals(1, 0)});
}

/* Only Landlock then keeps it from opening another file for writing. */
static void add_device_rules(struct filter *filter) {
    uint32_t writing = O_ACCMODE | O_CREAT | O_TRUNC;
    allow_if(filter, "open", has_bits(1, writing, O_RDWR));
    allow_if(filter, "openat", has_bits(2, writing, O_RDWR));
    /* The requests of DRM, V4L2, the media controller, dma-buf and its heaps. */
    for (const char *type = "dV|bH"; *type; type++)
        allow_if(filter, "ioctl", has_bits(1, 0xff00, (uint32_t)*type << 8));
}

int syscalls_restrict(bool has_devices, bool *applied) {
    struct filter filter = {.context = seccomp_init(SCMP_ACT_ERRNO(ENOSYS))};
    if (!filter.context)
        return ENOMEM;
    seccomp_attr_set(filter.context, SCMP_FLTATR_API_SYSRAWRC, 1);
    /* Kernels before 5.16 would otherwise turn off speculative stores, which slows decoding. */
    seccomp_attr_set(filter.context, SCMP_FLTATR_CTL_SSB, 1);
    add_rules(&filter);
    if (has_devices)
        add_device_rules(&filter);
    int failure = filter.failure ? filter.failure : -seccomp_load(filter.context);
    seccomp_release(filter.context);
    *applied = failure == 0;
    return failure == ENOMEM ? failure : 0;
}
