/* Prints the CPU seconds that judging takes for a noisy series of the given length: the slower of
 * a healthy one, which has every tail searched, and a leaking one. */
#include <math.h>
#include <stdio.h>
#include <time.h>

#include "base/memory.h"
#include "base/random.h"
#include "harness/analysis/trend/trend.h"

int main(int argc, char **argv)
{
    const size_t count = argc > 1 ? strtoul(argv[1], NULL, 10) : 1000000;
    double *seconds = memory_new(count, sizeof *seconds),
           *values = memory_new(count, sizeof *values);
    const TrendLimits limits = trend_default_limits(UNIT_BYTES);
    double slowest = 0;
    for (uint64_t leak = 0, seed = 1; leak < 2; leak++) {
        for (size_t i = 0; i < count; i++) {
            seconds[i] = (double)i;
            values[i] = MIB(100 + 5 * random_uniform(&seed)) + (double)(leak * i * 100);
        }
        const clock_t start = clock();
        if ((trend_judge((Readings){seconds, values, seconds, count}, &limits).verdict ==
             VERDICT_GROWTH) != leak)
            abort();
        slowest = fmax(slowest, (double)(clock() - start) / CLOCKS_PER_SEC);
    }
    printf("%.4f\n", slowest);
    free(seconds);
    free(values);
    return 0;
}
