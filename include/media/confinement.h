/* What the kernel offers for confining a worker. Asking changes nothing, and never blocks. */
#pragma once

#include <stdbool.h>

struct confinement {
    bool landlock, seccomp;
};

/* 0 without Landlock. */
int landlock_abi(void);
bool kernel_has_seccomp(void);
