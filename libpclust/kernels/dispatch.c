#include "kernels/kernels.h"

PC_DECLARE_KERNELS(plain);
PC_DECLARE_KERNELS(neon);
PC_DECLARE_KERNELS(neon_dot);
PC_DECLARE_KERNELS(avx2);
PC_DECLARE_KERNELS(avx512);

const pc_kernels *pc_kernels_at(pc_level level)
{
    static const pc_kernels levels[PC_LEVEL_COUNT] = {
        [PC_LEVEL_PLAIN] = PC_KERNELS_OF(plain),
#if defined(__x86_64__)
        [PC_LEVEL_AVX2] = PC_KERNELS_OF(avx2),
        [PC_LEVEL_AVX512] = PC_KERNELS_OF(avx512),
#elif defined(__aarch64__)
        [PC_LEVEL_NEON] = PC_KERNELS_OF(neon),
        [PC_LEVEL_NEON_DOT] = PC_KERNELS_OF(neon_dot),
#endif
    };
    return &levels[level];
}
