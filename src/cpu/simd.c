#include "cpu/simd.h"

extern const struct simd_routines simd_baseline, simd_ssse3, simd_avx2, simd_avx512;

#ifdef __x86_64__

enum simd_level simd_best_level(void)
{
    if (!__builtin_cpu_supports("ssse3") || !__builtin_cpu_supports("popcnt"))
        return SIMD_BASELINE;
    if (!__builtin_cpu_supports("avx2") || !__builtin_cpu_supports("bmi2"))
        return SIMD_SSSE3;
    /* Processors from before VBMI slow their clocks for 512-bit vectors. */
    return __builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512vbmi") ? SIMD_AVX512
                                                                                      : SIMD_AVX2;
}

const struct simd_routines *simd_at(enum simd_level level)
{
    static const struct simd_routines *const all[] = {&simd_baseline, &simd_ssse3, &simd_avx2,
                                                      &simd_avx512};
    return all[level];
}

#else

enum simd_level simd_best_level(void)
{
    return SIMD_BASELINE;
}

const struct simd_routines *simd_at(enum simd_level level)
{
    (void)level;
    return &simd_baseline;
}

#endif
