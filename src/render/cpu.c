#include "render/cpu.h"

#if defined(__arm__)
#include <sys/auxv.h>
#endif

const struct kernels *const *cpu_kernels(void) {
    static const struct kernels *sets[4] = {&kernels_scalar};
#if defined(__x86_64__) || defined(__i386__)
    sets[1] = __builtin_cpu_supports("sse2") ? &kernels_sse2 : NULL;
    sets[2] = __builtin_cpu_supports("avx2") ? &kernels_avx2 : NULL;
#elif defined(__aarch64__)
    sets[1] = &kernels_neon;
#elif defined(__arm__) && defined(__ARM_PCS_VFP)
    sets[1] = getauxval(AT_HWCAP) & HWCAP_ARM_NEON ? &kernels_neon : NULL;
#endif
    return sets;
}
