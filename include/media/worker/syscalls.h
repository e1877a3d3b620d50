/* Confinement to system calls, by seccomp. */
#pragma once

#include <stdbool.h>

/* Leaves this thread and its later ones only the calls that a decoder needs. Gives an errno value,
 * which is 0 also on a kernel without seccomp. */
int syscalls_restrict(bool has_devices, bool *applied);
