/* Simulated memory series, whose right verdict is known from how they are made. */
#pragma once

#include "harness/analysis/trend/trend.h"
#include "tests/unit/test.h"

/* MiB above the base, at x from 0 to 1 of the run. `p`, from 0 to 1, varies the shape. */
typedef double Course(double x, double p);

static inline double tooth(double x, double teeth)
{
    return x * teeth - floor(x * teeth);
}

#define COURSE(name, value)                                                                        \
    static inline double name(double x __attribute__((unused)), double p __attribute__((unused)))  \
    {                                                                                              \
        return value;                                                                              \
    }

COURSE(flat, 0)
COURSE(warm_up, 80 * (1 - exp(-x / (0.02 + 0.1 * p))))
COURSE(cache_fills, 60 * fmin(x / (0.2 + 0.5 * p), 1))
COURSE(one_step, x > 0.3 + 0.68 * p ? 40 : 0)
COURSE(two_steps, (x > 0.3 ? 30 : 0) + (x > 0.5 + 0.45 * p ? 30 : 0))
COURSE(sawtooth, 50 * tooth(x, 4 + 12 * p))
COURSE(spikes, tooth(x, 3 + 6 * p) > 0.9 ? 200 : 0)
COURSE(waves, 20 * sin(x * (14 + 20 * p)))
COURSE(teardown, x > 0.98 ? -90 : 0)

COURSE(steady, (20 + 80 * p) * x)
COURSE(stepped, 10 * floor(x * (6 + 10 * p)))
COURSE(accelerating, (40 + 60 * p) * x * x * x)
COURSE(late_onset, 300 * fmax(x - 0.5 - 0.3 * p, 0))
COURSE(under_sawtooth, 60 * x + 40 * tooth(x, 10 + 6 * p))
COURSE(under_spikes, 30 * x + spikes(x, p))
COURSE(after_warm_up, warm_up(x, p / 2) + 40 * x)
COURSE(then_teardown, x > 0.98 ? -90 : steady(x, p))

static Course *const HEALTHY[] = {flat,     warm_up, cache_fills, one_step, two_steps,
                                  sawtooth, spikes,  waves,       teardown};
static Course *const LEAKING[] = {steady,         stepped,      accelerating,  late_onset,
                                  under_sawtooth, under_spikes, after_warm_up, then_teardown};

typedef struct {
    size_t count;
    double seconds, base_bytes;
    double noise_mib, correlation; /* of AR(1) noise, from one reading to the next */
    bool uneven, gap;
} Sampling;

static const Sampling USUAL = {600, 120, MIB(100), 0.2, 0.8};

static inline double gaussian(uint64_t *seed)
{
    return sqrt(-2 * log(1 - random_uniform(seed))) * cos(2 * M_PI * random_uniform(seed));
}

/* Valid until the next call. */
static inline Readings simulate(Course *course, Sampling how, uint64_t seed)
{
    static double seconds[6000], values[6000];
    const double p = random_uniform(&seed);
    double noise = gaussian(&seed);
    size_t count = 0;
    for (size_t i = 0; i < how.count; i++) {
        double x = (double)i / (double)(how.count - 1);
        x = how.uneven ? pow(((double)i + 0.9 * random_uniform(&seed)) / (double)how.count, 1.7)
                       : x;
        noise =
            how.correlation * noise + sqrt(1 - how.correlation * how.correlation) * gaussian(&seed);
        if (how.gap && (fabs(x - 0.35) < 0.05 || fabs(x - 0.7) < 0.02))
            continue;
        seconds[count] = x * how.seconds;
        values[count++] = how.base_bytes + MIB(course(x, p) + how.noise_mib * noise);
    }
    return (Readings){seconds, values, NULL, count};
}

static inline Finding judge(Readings readings)
{
    const TrendLimits limits = trend_default_limits(UNIT_BYTES);
    return trend_judge(readings, &limits);
}
