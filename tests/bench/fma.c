/* Prints the float operations per CPU-second of a loop of nothing but independent FMAs. */
#include <stdio.h>
#include <time.h>

enum { CHAINS = 12, ROUNDS = 100000000 };
#ifdef __AVX512F__
typedef float Vector __attribute__((vector_size(64)));
#else
typedef float Vector __attribute__((vector_size(32)));
#endif

int main(int argc, char **argv)
{
    Vector sums[CHAINS];
    for (int i = 0; i < CHAINS; i++)
        sums[i] = (Vector){0} + (float)(argc + i);
    const clock_t start = clock();
    for (int round = 0; round < ROUNDS; round++)
#pragma GCC unroll 12
        for (int i = 0; i < CHAINS; i++)
            sums[i] = sums[i] * 0.999f + 0.5f;
    const double seconds = (double)(clock() - start) / CLOCKS_PER_SEC;
    for (int i = 1; i < CHAINS; i++)
        sums[0] += sums[i];
    printf("%.0f\n", 2.0 * CHAINS * ROUNDS * sizeof(Vector) / sizeof(float) / seconds);
    return !argv || sums[0][0] < 0;
}
