/* swelter-office PROGRAM [ARGUMENT]...: runs LibreOffice with no network, no further processes and
 * no files but the system's and those of the current folder; or does not run it. It takes Landlock
 * and seccomp, since a hardened service may make no namespaces. */
#include "base/process.h"
#include "media/confinement.h"

#include <errno.h>
#include <fcntl.h>
#include <glib.h>
#include <linux/landlock.h>
#include <sched.h>
#include <seccomp.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#define MAX_MEMORY_BYTES (UINT64_C(1536) << 20)
#define MAX_FILE_BYTES (UINT64_C(512) << 20)

#define FS(right) LANDLOCK_ACCESS_FS_##right
/* Newer than some headers. */
#define FS_REFER (UINT64_C(1) << 13)
#define FS_TRUNCATE (UINT64_C(1) << 14)

static const char system_files[] =
    "/usr /lib /lib64 /etc/ld.so.cache /etc/fonts /etc/libreoffice /etc/localtime /etc/passwd "
    "/etc/nsswitch.conf /etc/papersize /var/cache/fontconfig /var/lib/libreoffice "
    "/var/spool/libreoffice /sys/devices/system/cpu /dev/urandom /dev/null";

static const char allowed_calls[] =
    "_llseek _newselect access arch_prctl brk cacheflush clock_getres clock_getres_time64 "
    "clock_gettime clock_gettime64 clock_nanosleep clock_nanosleep_time64 close dup dup2 dup3 "
    "eventfd2 execve exit exit_group faccessat faccessat2 fadvise64 fallocate fdatasync fstat "
    "fstat64 fstatat64 fstatfs fstatfs64 fsync ftruncate ftruncate64 futex futex_time64 getcwd "
    "getdents64 getegid getegid32 geteuid geteuid32 getgid getgid32 getpid getppid getrandom "
    "getrusage gettid gettimeofday getuid getuid32 lseek lstat lstat64 madvise memfd_create mkdir "
    "mkdirat mmap mmap2 mprotect mremap munmap nanosleep newfstatat pipe pipe2 poll ppoll "
    "ppoll_time64 pread64 pselect6 pwrite64 read readlink readlinkat readv rename renameat "
    "renameat2 restart_syscall rmdir rseq rt_sigaction rt_sigprocmask rt_sigreturn "
    "sched_getaffinity sched_yield select set_robust_list set_tid_address set_tls shutdown "
    "sigaltstack sigreturn stat stat64 statfs statfs64 statx sysinfo time times ugetrlimit umask "
    "uname unlink unlinkat write writev";

/* These seem to succeed, and do nothing. Landlock does not cover a file's mode or times, and
 * LibreOffice will not start unless it believes that it listens for other copies of itself. */
static const char ignored_calls[] =
    "bind listen chmod fchmod fchmodat utime utimes utimensat utimensat_time64";

static bool allow_path(int ruleset, const char *path, uint64_t rights) {
    struct stat status;
    int fd = open(path, O_PATH | O_CLOEXEC);
    if (fd < 0)
        return true;
    if (fstat(fd, &status) == 0 && !S_ISDIR(status.st_mode))
        rights &= ~FS(READ_DIR);
    struct landlock_path_beneath_attr rule = {rights, fd};
    long result = syscall(SYS_landlock_add_rule, ruleset, LANDLOCK_RULE_PATH_BENEATH, &rule, 0);
    close(fd);
    return result == 0;
}

static bool restrict_files(const char *program) {
    int abi = landlock_abi();
    uint64_t later = (abi >= 2 ? FS_REFER : 0) | (abi >= 3 ? FS_TRUNCATE : 0);
    uint64_t handled = (FS_REFER - 1) | later;
    uint64_t reading = FS(READ_FILE) | FS(READ_DIR);
    int ruleset = (int)syscall(SYS_landlock_create_ruleset, &handled, sizeof handled, 0);
    g_autofree char *folder = g_path_get_dirname(program), *top = g_path_get_dirname(folder);
    bool done = ruleset >= 0 && allow_path(ruleset, top, reading | FS(EXECUTE)) &&
                allow_path(ruleset, ".",
                           reading | later | FS(WRITE_FILE) | FS(MAKE_REG) | FS(MAKE_DIR) |
                               FS(REMOVE_FILE) | FS(REMOVE_DIR));
    g_auto(GStrv) paths = g_strsplit(system_files, " ", 0);
    for (char **path = paths; done && *path; path++)
        done = allow_path(ruleset, *path, reading | FS(EXECUTE));
    return done && syscall(SYS_landlock_restrict_self, ruleset, 0) == 0;
}

/* Names that this architecture lacks are passed over. */
static bool add_rules(scmp_filter_ctx filter, uint32_t action, const char *calls, unsigned count,
                      const struct scmp_arg_cmp *tests) {
    g_auto(GStrv) names = g_strsplit(calls, " ", 0);
    for (char **name = names; *name; name++) {
        int number = seccomp_syscall_resolve_name(*name);
        if (number != __NR_SCMP_ERROR &&
            seccomp_rule_add_array(filter, action, number, count, tests) < 0)
            return false;
    }
    return true;
}

static bool allow_if(scmp_filter_ctx filter, const char *calls, unsigned argument, uint32_t mask,
                     uint32_t bits) {
    return add_rules(filter, SCMP_ACT_ALLOW, calls, 1,
                     &SCMP_CMP(argument, SCMP_CMP_MASKED_EQ, mask, bits));
}

/* Before ABI 3, Landlock lets O_TRUNC empty a file that is opened only to read. */
static bool allow_opening(scmp_filter_ctx filter, const char *call, unsigned argument) {
    return allow_if(filter, call, argument, O_TRUNC, 0) &&
           allow_if(filter, call, argument, O_ACCMODE, O_WRONLY) &&
           allow_if(filter, call, argument, O_ACCMODE, O_RDWR);
}

static bool restrict_calls(void) {
    /* Not F_SETOWN, which aims signals at another process. */
    static const uint32_t commands[] = {F_DUPFD, F_DUPFD_CLOEXEC, F_GETFD, F_SETFD,
                                        F_GETFL, F_SETFL,         F_SETLK, F_SETLKW};
    scmp_filter_ctx filter = seccomp_init(SCMP_ACT_ERRNO(ENOSYS));
    bool done = filter && add_rules(filter, SCMP_ACT_ALLOW, allowed_calls, 0, NULL) &&
                add_rules(filter, SCMP_ACT_ERRNO(0), ignored_calls, 0, NULL) &&
                allow_opening(filter, "open", 1) && allow_opening(filter, "openat", 2) &&
                allow_if(filter, "socket", 0, UINT32_MAX, AF_UNIX) &&
                allow_if(filter, "clone", 0, CLONE_THREAD, CLONE_THREAD) &&
                allow_if(filter, "prlimit64", 0, UINT32_MAX, 0) &&
                allow_if(filter, "tgkill", 0, UINT32_MAX, (uint32_t)getpid());
    for (size_t i = 0; done && i < G_N_ELEMENTS(commands); i++)
        done = allow_if(filter, "fcntl fcntl64", 1, UINT32_MAX, commands[i]);
    return done && seccomp_load(filter) == 0;
}

static bool limit(int resource, rlim_t most) {
    return setrlimit(resource, &(struct rlimit){most, most}) == 0;
}

int main(int argc, char **argv) {
    if (argc < 2) {
        (void)fputs("swelter-office is started by swelter-web\n", stderr);
        return EXIT_FAILURE;
    }
    process_prefer_oom_kill();
    if (prctl(PR_SET_NO_NEW_PRIVS, 1L, 0L, 0L, 0L) == 0 && limit(RLIMIT_CORE, 0) &&
        limit(RLIMIT_FSIZE, MAX_FILE_BYTES) && restrict_files(argv[1]) && restrict_calls() &&
        limit(RLIMIT_DATA, MAX_MEMORY_BYTES))
        execv(argv[1], argv + 1);
    perror("swelter-office");
    _exit(EXIT_FAILURE);
}
