/* Usage: without_calls ERRNO "CALL..." PROGRAM
 * Runs a program with those system calls failing, as on an older kernel or in a service. */
#include <seccomp.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

int main(int count, char **arguments) {
    if (count < 4)
        return 2;
    scmp_filter_ctx filter = seccomp_init(SCMP_ACT_ALLOW);
    uint32_t refusal = SCMP_ACT_ERRNO((uint32_t)strtol(arguments[1], NULL, 10));
    for (char *name = strtok(arguments[2], " "); name; name = strtok(NULL, " "))
        seccomp_rule_add(filter, refusal, seccomp_syscall_resolve_name(name), 0);
    if (seccomp_load(filter) == 0)
        execv(arguments[3], arguments + 3);
    return 1;
}
