#include "harness/analysis/collector.h"

#include <math.h>

/* By this age, a collector has found the size of its young generation, and hot code is compiled. */
static const double WARM_SECONDS = 240;
/* What compilers and the allocator beneath them still add in half a run. */
static const double COMPILER_BYTES = MIB(16);
/* The same beside a flat live heap, where forced collections keep the rest still: what is usual,
 * and what is possible. */
static const double USUAL_BESIDE_HEAP = MIB(2), MOST_BESIDE_HEAP = MIB(12);
/* And what is usual apart from one jump, such as a compiler makes. */
static const double CREEP_BESIDE_HEAP = MIB(2);
/* V8 maps its heap in pages of this size. */
static const double BYTES_A_MAPPING = KIB(256);

static const RuntimeKind *runtime_of(const Evidence *evidence)
{
    return recording_runtime(evidence->recording);
}

bool collector_moves(const Evidence *evidence, const Series *series)
{
    return runtime_of(evidence)->has_collector &&
           (series_is_process_memory(series) || series->id == SERIES_MAPS);
}

bool collector_heap_is_seen(const Evidence *evidence)
{
    const Finding *heap =
        recording_finding_of(evidence->recording, evidence->trends, SERIES_LIVE_HEAP);
    return heap->verdict && heap->rule != RULE_FEW_READINGS &&
           (!coverage_first_unseen(&evidence->recording->coverage, true) ||
            recording_series(evidence->recording, SERIES_LIVE_HEAP)->owner == OWNER_WORKLOAD);
}

static double bytes_a_unit(const Series *series)
{
    return series->id == SERIES_MAPS ? BYTES_A_MAPPING : 1;
}

/* The late rise that means nothing beside a live heap that was read. Memory that is only committed,
 * and mappings, come in large steps. */
static double bytes_beside_heap(const Evidence *evidence, const Series *series)
{
    const bool is_coarse = series->id == SERIES_COMMIT || series->id == SERIES_MAPS;
    return fmax(evidence->rises.of[SERIES_HEAP_SIZE], 0) +
           (is_coarse ? COMPILER_BYTES : USUAL_BESIDE_HEAP);
}

Accounting collector_accounts_for(const Evidence *evidence, const Series *series)
{
    if (!collector_moves(evidence, series))
        return ACCOUNT_NONE;
    const LateRises *rises = &evidence->rises;
    const bool sees_heap = collector_heap_is_seen(evidence);
    double rise = rises->of[series->id] * bytes_a_unit(series);
    if (sees_heap && rise <= bytes_beside_heap(evidence, series))
        return ACCOUNT_FULL;
    if (sees_heap)
        rise -= fmax(rises->of[SERIES_HEAP_SIZE], 0);
    if (runtime_of(evidence)->commits_ahead)
        rise = fmin(rise, rises->of[SERIES_COMMIT]);
    const double young = rises->from_second < WARM_SECONDS ? runtime_of(evidence)->young_bytes : 0;
    /* Compiling one large method can take many MiB at a stroke, which malloc then keeps. */
    const double jump = fmin(rises->jump[series->id] * bytes_a_unit(series), COMPILER_BYTES);
    const double most = sees_heap ? MOST_BESIDE_HEAP + jump : COMPILER_BYTES + young;
    return rise <= most ? ACCOUNT_MAYBE : ACCOUNT_NONE;
}

bool collector_is_unsettled(const Evidence *evidence, const Series *series)
{
    const LateRises *rises = &evidence->rises;
    const Recording *recording = evidence->recording;
    const double beside_heap = rises->longer[SERIES_PRIVATE] - rises->longer_jump[SERIES_PRIVATE] -
                               fmax(rises->longer[SERIES_HEAP_SIZE], 0);
    return collector_moves(evidence, series) && series->id == SERIES_PRIVATE &&
           !recording->untimed && recording->seconds < WARM_SECONDS &&
           (collector_heap_is_seen(evidence) ? beside_heap > CREEP_BESIDE_HEAP
                                             : rises->of[SERIES_PRIVATE] > USUAL_BESIDE_HEAP);
}

/* A heap that was not read may be all of the series, and may have been empty at the start. */
double collector_may_hide(const Evidence *evidence, const Series *series, double level)
{
    if (!collector_moves(evidence, series))
        return 0;
    if (collector_heap_is_seen(evidence))
        return bytes_beside_heap(evidence, series) / bytes_a_unit(series) / (evidence->judged / 2);
    return series->unit == UNIT_BYTES ? level / evidence->judged : 0;
}

double collector_seconds_to_decide(const Evidence *evidence, double per_second)
{
    const LateRises *rises = &evidence->rises;
    if (runtime_of(evidence)->commits_ahead && rises->from_second >= WARM_SECONDS &&
        rises->of[SERIES_COMMIT] < USUAL_BESIDE_HEAP)
        return NAN; /* a leak will only show once the heap is full */
    const double half = fmax(WARM_SECONDS, per_second > 0 ? 1.2 * COMPILER_BYTES / per_second : 0);
    return fmax(2 * half - evidence->recording->seconds, evidence->recording->seconds / 2);
}
