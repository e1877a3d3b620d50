#pragma once

#include "render/kernels.h"

/* The sets that this processor can run, slowest first, ending in NULL. */
const struct kernels *const *cpu_kernels(void);
