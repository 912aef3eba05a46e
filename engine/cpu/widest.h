/* Loops for the widest vectors that the processor has. */
#pragma once

#include <stdbool.h>

#ifdef __x86_64__
#define AVX512 __attribute__((target("avx512f")))
#define AVX2 __attribute__((target("avx2,fma")))
#ifndef HAS_AVX512 /* the benchmark defines it as false, to time AVX2 on a processor with both */
#define HAS_AVX512 __builtin_cpu_supports("avx512f")
#endif
#define HAS_AVX2 (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma"))
#else
#define AVX512
#define AVX2
#define HAS_AVX512 false
#define HAS_AVX2 false
#endif

/* The head of a function whose body is compiled once for each width. Each call chooses, by a bit
 * that is set at the start: target_clones would need the loader's help, which Windows lacks. */
#define WIDEST(name, parameters, arguments)                                                        \
    static inline __attribute__((always_inline)) void name##_body parameters;                      \
    AVX512 static void name##_avx512 parameters                                                    \
    {                                                                                              \
        name##_body arguments;                                                                     \
    }                                                                                              \
    AVX2 static void name##_avx2 parameters                                                        \
    {                                                                                              \
        name##_body arguments;                                                                     \
    }                                                                                              \
    static void name##_baseline parameters                                                         \
    {                                                                                              \
        name##_body arguments;                                                                     \
    }                                                                                              \
    void name parameters                                                                           \
    {                                                                                              \
        (HAS_AVX512 ? name##_avx512 : HAS_AVX2 ? name##_avx2 : name##_baseline) arguments;         \
    }                                                                                              \
    static inline void name##_body parameters

#define EACH_INDEX(count) _Pragma("omp simd") for (size_t i = 0; i < (count); i++)

/* Eight floats at any address, and as many indexes or masks. */
enum { EIGHT = 8 };
typedef float Eight
    __attribute__((vector_size(EIGHT * sizeof(float)), aligned(sizeof(float)), may_alias));
typedef int Picks __attribute__((vector_size(sizeof(Eight))));
