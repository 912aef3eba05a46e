/* Loops for the widest vectors that the processor has, chosen when the program is loaded. */
#pragma once

#if defined(__x86_64__) && __GNUC__ >= 12 /* the level v3 is AVX2 with FMA */
#define WIDEST __attribute__((target_clones("avx512f", "arch=x86-64-v3", "default")))
#elif defined(__x86_64__)
#define WIDEST __attribute__((target_clones("avx512f", "avx2", "default")))
#else
#define WIDEST
#endif

/* The head of such a function for other files to call. clang 14 clones only static ones. */
#define EXPORT_WIDEST(name, parameters, arguments)                                                 \
    WIDEST static void name##_widest parameters;                                                   \
    void name parameters                                                                           \
    {                                                                                              \
        name##_widest arguments;                                                                   \
    }                                                                                              \
    WIDEST static void name##_widest parameters

#define EACH_INDEX(count) _Pragma("omp simd") for (size_t i = 0; i < (count); i++)

/* Eight floats at any address, and as many indexes or masks. */
enum { EIGHT = 8 };
typedef float Eight
    __attribute__((vector_size(EIGHT * sizeof(float)), aligned(sizeof(float)), may_alias));
typedef int Picks __attribute__((vector_size(sizeof(Eight))));
