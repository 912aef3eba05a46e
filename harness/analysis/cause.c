#include "harness/analysis/cause.h"

#include "base/memory.h"

/* One thing accounts for another's growth if it grows by this share of it, and has no part in it
 * below the second. */
static const double MAJOR_SHARE = 0.5, MINOR_SHARE = 0.2;
/* An allocator's overhead can triple a leak of tiny blocks. */
static const double LIVE_SHARE = 0.25;
/* The most memory that is put down to one more thread, descriptor or mapping. */
static const double BYTES_A_THREAD = MIB(1), BYTES_A_DESCRIPTOR = KIB(128),
                    BYTES_A_MAPPING = KIB(64);
/* The most that a tensor takes beside its data, in its framework and the allocators below that. */
static const double BYTES_A_TENSOR = KIB(2);
/* The most of a live heap that is put down to one more thread, or one more descriptor. */
static const double HEAP_A_THREAD = KIB(256), HEAP_A_DESCRIPTOR = KIB(2);
/* A smaller gain of memory is beside the point, where threads or descriptors pile up. */
static const double NOTABLE_BYTES = MIB(1);
/* A thread's stack is two mappings, a power of two from this size up, and hardly touched. */
static const double LEAST_STACK_BYTES = MIB(1), STACK_SLACK = 0.05, TOUCHED_STACK = 0.05;
/* The most memory that is put down to the stacks that a site has reserved. */
static const double MOST_TOUCHED_STACK = 0.125;
/* A trim takes at least this much of a working set at once. */
static const double TRIM_SHARE = 0.1, TRIM_BYTES = MIB(1);

/* Each is a rate per second: 0 where the series is not shown to grow, and NAN where it was not
 * judged, or was named by --ignore. */
typedef struct {
    const Recording *recording;
    const Finding *findings;
    double rates[SERIES_COUNT];
    double memory; /* private or, if that is not known, resident */
    bool is_trimmed;
    double tensor_bytes, tensors;
    double sites[SITE_KINDS];
} Growth;

static const Finding *finding_of(const Growth *growth, SeriesId id)
{
    return recording_finding_of(growth->recording, growth->findings, id);
}

static bool has_collector(const Growth *growth)
{
    return recording_runtime(growth->recording)->has_collector;
}

static bool is_flat(const Growth *growth, SeriesId id)
{
    return !isnan(growth->rates[id]) && finding_is_flat(finding_of(growth, id));
}

/* To rule a series out, a rise that is in doubt counts too. */
static double possible_rate(const Growth *growth, SeriesId id)
{
    const Finding *finding = finding_of(growth, id);
    return growth->rates[id] == 0 && finding->verdict == VERDICT_INCONCLUSIVE
               ? fmax(finding->per_second, 0)
               : growth->rates[id];
}

/* Whether this rate, in bytes a second, accounts for the memory that grows, if any does. */
static bool accounts_for_memory(const Growth *growth, double bytes)
{
    return bytes > 0 && !(bytes < MAJOR_SHARE * growth->memory);
}

/* Its first reading from this second on. */
static double value_at(const Recording *recording, SeriesId id, double second)
{
    const Series *series = recording_series(recording, id);
    return samples_next_value(&recording->samples, samples_row_at(&recording->samples, second),
                              (size_t)(series - recording->series));
}

/* Once tfjs-node's ids have wrapped, its binding keeps tensors that its own counts have let go. If
 * the run saw the wrap, memory must have grown far faster after it than just before. */
static bool began_at_wrap(const Growth *growth)
{
    const Finding *ids = finding_of(growth, SERIES_TFJS_IDS);
    if (!(ids->last >= 0x1p31 && growth->rates[SERIES_PRIVATE] > 0) ||
        accounts_for_memory(growth, growth->rates[SERIES_LIVE_HEAP]))
        return false;
    const Recording *recording = growth->recording;
    const double wrap = ids->wraps_at_second;
    if (ids->first >= 0x1p31 || !(wrap > 0))
        return ids->first >= 0x1p31;
    const double level = value_at(recording, SERIES_PRIVATE, wrap),
                 before = (level - value_at(recording, SERIES_PRIVATE, wrap / 2)) / (wrap / 2),
                 after = (finding_of(growth, SERIES_PRIVATE)->peak - level) /
                         (recording->seconds - wrap);
    return before < MAJOR_SHARE * after;
}

/* Their data may be anywhere: in native memory, in a heap, on a GPU, or already collected. */
static bool is_tensors(const Growth *growth)
{
    const double *rates = growth->rates;
    const double bytes = growth->tensor_bytes + BYTES_A_TENSOR * growth->tensors;
    return accounts_for_memory(growth, bytes) &&
           !(bytes < MAJOR_SHARE * fmax(rates[SERIES_LIVE_HEAP], rates[SERIES_GPU]));
}

/* A pool takes ever more, while what is in use of it stays flat. */
static bool is_pool(const Growth *growth)
{
    return accounts_for_memory(growth, growth->rates[SERIES_RESERVED]) &&
           is_flat(growth, SERIES_IN_USE);
}

static bool is_gpu(const Growth *growth)
{
    const double *rates = growth->rates;
    return accounts_for_memory(growth,
                               fmax(fmax(rates[SERIES_GPU], rates[SERIES_GPU_DEVICE]),
                                    fmax(rates[SERIES_TORCH_LIVE], rates[SERIES_TORCH_POOL])));
}

static bool is_shared_memory(const Growth *growth)
{
    return accounts_for_memory(growth, growth->rates[SERIES_SHARED]);
}

static bool maps_look_like_stacks(const Growth *growth)
{
    const double commit = growth->rates[SERIES_COMMIT],
                 size = 2 * commit / growth->rates[SERIES_MAPS];
    return size > (1 - STACK_SLACK) * LEAST_STACK_BYTES &&
           fabs(size / exp2(round(log2(size))) - 1) < STACK_SLACK && growth->memory > 0 &&
           growth->memory < TOUCHED_STACK * commit;
}

/* What each thread or descriptor holds is only a guess, so a heap that is measured to hold more
 * than that of the memory outweighs it, once that much shows in the memory too. */
static bool heap_holds_more(const Growth *growth, double bytes_each, double per_second)
{
    const double heap = growth->rates[SERIES_LIVE_HEAP];
    return growth->rates[SERIES_PRIVATE] * growth->recording->seconds > NOTABLE_BYTES &&
           accounts_for_memory(growth, heap) && heap > bytes_each * per_second;
}

static bool is_threads(const Growth *growth)
{
    const double threads = growth->rates[SERIES_THREADS];
    const double goroutines = growth->rates[SERIES_GOROUTINES];
    return (goroutines > 0 && !heap_holds_more(growth, HEAP_A_THREAD, goroutines)) ||
           (accounts_for_memory(growth, BYTES_A_THREAD * threads) &&
            !heap_holds_more(growth, HEAP_A_THREAD, threads)) ||
           accounts_for_memory(growth, growth->sites[SITE_THREADS] * MOST_TOUCHED_STACK) ||
           maps_look_like_stacks(growth);
}

/* Whether it also accounts for the growth of commit. */
static bool accounts_for_all(const Growth *growth, double bytes)
{
    return accounts_for_memory(growth, bytes) &&
           !(bytes < MAJOR_SHARE * growth->rates[SERIES_COMMIT]);
}

static bool is_descriptors(const Growth *growth)
{
    const double descriptors = growth->rates[SERIES_FDS];
    return accounts_for_all(growth, BYTES_A_DESCRIPTOR * descriptors) &&
           !heap_holds_more(growth, HEAP_A_DESCRIPTOR, descriptors);
}

/* A copied page adds to the tree's private memory, but to no process's rss or commit. */
static bool is_copy_on_write(const Growth *growth)
{
    const double private = growth->rates[SERIES_PRIVATE];
    return private > 0 && !recording_series(growth->recording, SERIES_PRIVATE)->is_trimmed &&
           finding_of(growth, SERIES_PROCESSES)->level > 1 &&
           possible_rate(growth, SERIES_RSS) < MINOR_SHARE * private &&
           possible_rate(growth, SERIES_COMMIT) < MINOR_SHARE * private;
}

/* Each class keeps a little of the heap too. */
static bool is_classes(const Growth *growth)
{
    const double classes = growth->rates[SERIES_CLASSES];
    return classes > fmax(growth->rates[SERIES_LIVE_HEAP], 0) &&
           !(classes < LIVE_SHARE * growth->memory);
}

static bool live_heap_accounts(const Growth *growth)
{
    return growth->rates[SERIES_LIVE_HEAP] > 0 &&
           !(growth->rates[SERIES_LIVE_HEAP] < LIVE_SHARE * growth->memory);
}

/* Python's live heap has its extensions' memory in it too, which only sites tell apart. Under a
 * collector, the process grows for other reasons as well, so only native sites outweigh the heap.
 */
static bool is_live_heap(const Growth *growth)
{
    const double objects = growth->sites[SITE_OBJECTS], native = growth->sites[SITE_NATIVE];
    if (has_collector(growth))
        return growth->rates[SERIES_LIVE_HEAP] > 0 &&
               growth->rates[SERIES_LIVE_HEAP] > MINOR_SHARE * native;
    if (isnan(growth->rates[SERIES_LIVE_HEAP]))
        return objects > native && accounts_for_memory(growth, objects + native);
    return growth->recording->runtime != RUNTIME_NATIVE && live_heap_accounts(growth) &&
           objects >= MAJOR_SHARE * native;
}

static bool is_fragmentation(const Growth *growth)
{
    const double size = growth->rates[SERIES_HEAP_SIZE];
    return !has_collector(growth) && growth->memory > 0 && accounts_for_memory(growth, size) &&
           possible_rate(growth, SERIES_LIVE_HEAP) < LIVE_SHARE * size;
}

/* A heap is `stable` once it has come to rest, however lately. To be ruled out, it must also have
 * gained little in the last half of the run. */
static bool live_heap_stood_still(const Growth *growth)
{
    if (!is_flat(growth, SERIES_LIVE_HEAP))
        return false;
    const double half = growth->recording->seconds / 2,
                 gain = finding_of(growth, SERIES_LIVE_HEAP)->last -
                        value_at(growth->recording, SERIES_LIVE_HEAP, half);
    return !(gain >= LIVE_SHARE * growth->memory * half);
}

static bool is_native(const Growth *growth)
{
    if (!(growth->memory > 0) && growth->rates[SERIES_COMMIT] > 0)
        return false; /* it is not touched */
    if (has_collector(growth) && growth->memory > 0 && live_heap_stood_still(growth))
        return !(growth->rates[SERIES_HEAP_SIZE] > MAJOR_SHARE * growth->memory);
    return live_heap_accounts(growth) || accounts_for_memory(growth, growth->sites[SITE_NATIVE]);
}

static bool is_untouched(const Growth *growth)
{
    return growth->rates[SERIES_COMMIT] > 0 && !growth->is_trimmed &&
           (is_flat(growth, SERIES_PRIVATE) ||
            (isnan(growth->rates[SERIES_PRIVATE]) && is_flat(growth, SERIES_RSS)));
}

static bool is_mappings(const Growth *growth)
{
    return accounts_for_all(growth, BYTES_A_MAPPING * growth->rates[SERIES_MAPS]);
}

/* The first that holds is the cause. A resource comes before the heap, since each one that is lost
 * keeps some of that too. */
static const struct {
    Cause cause;
    bool (*holds)(const Growth *growth);
} CAUSES[] = {
    {CAUSE_TENSORS, is_tensors},
    {CAUSE_TENSORS, began_at_wrap},
    {CAUSE_FRAGMENTATION, is_pool},
    {CAUSE_GPU, is_gpu},
    {CAUSE_SHARED_MEMORY, is_shared_memory},
    {CAUSE_THREADS, is_threads},
    {CAUSE_DESCRIPTORS, is_descriptors},
    {CAUSE_COPY_ON_WRITE, is_copy_on_write},
    {CAUSE_CLASSES, is_classes},
    {CAUSE_LIVE_HEAP, is_live_heap},
    {CAUSE_FRAGMENTATION, is_fragmentation},
    {CAUSE_NATIVE, is_native},
    {CAUSE_MAPPINGS, is_mappings},
    {CAUSE_UNTOUCHED, is_untouched},
};

/* A rise that is in doubt is no growth, and yet it is not flat. */
static double rate_of(const Growth *growth, const Settings *settings, SeriesId id)
{
    const Finding *finding = finding_of(growth, id);
    if (!finding->verdict || finding->rule == RULE_FEW_READINGS ||
        settings_ignores(settings, recording_series(growth->recording, id)))
        return NAN;
    const bool is_whole_device = id == SERIES_GPU_DEVICE && !finding_vote(finding);
    return finding->verdict == VERDICT_GROWTH && finding->reason != REASON_IN_HEAP &&
                   finding->reason != REASON_WITHIN_COMMIT && !is_whole_device
               ? finding->per_second
               : 0;
}

/* Never NAN. A series that is read only after a collection may have too few readings for a verdict
 * of its own, and yet the least that they allow may account for what grows. */
static double sure_rate_of(const Growth *growth, const Settings *settings, SeriesId id)
{
    const Finding *finding = finding_of(growth, id);
    const bool is_sparse = finding->rule == RULE_FEW_READINGS &&
                           !settings_ignores(settings, recording_series(growth->recording, id));
    return fmax(is_sparse ? finding->per_second_low : growth->rates[id], 0);
}

/* What Windows trims leaves the private working set, and stays committed. Tells whether enough was
 * trimmed to hide that commit's growth was touched. */
static bool is_trimmed(const Growth *growth)
{
    const Recording *recording = growth->recording;
    const Series *private = recording_series(recording, SERIES_PRIVATE),
                 *commit = recording_series(recording, SERIES_COMMIT);
    if (!private || !private->is_trimmed || !commit)
        return false;
    double trimmed = 0, was_private = NAN, was_committed = NAN;
    for (size_t row = 0; row < recording->samples.count; row++) {
        const double now = samples_get(&recording->samples, row,
                                       (size_t)(private - recording->series)),
                     committed = samples_get(&recording->samples, row,
                                             (size_t)(commit - recording->series));
        if (isnan(now + committed))
            continue;
        const double fall = was_private - now;
        if (fall > fmax(TRIM_BYTES, TRIM_SHARE * was_private) &&
            was_committed - committed < MINOR_SHARE * fall)
            trimmed += fall;
        was_private = now, was_committed = committed;
    }
    return trimmed >
           MINOR_SHARE * finding_of(growth, SERIES_COMMIT)->per_second * recording->seconds;
}

Cause cause_of(const Plan *plan, const Recording *recording, const Analysis *analysis)
{
    if (analysis->verdict != VERDICT_GROWTH)
        return CAUSE_NONE;
    Growth growth = {recording, analysis->findings};
    for (SeriesId id = 0; id < SERIES_COUNT; id++)
        growth.rates[id] = rate_of(&growth, &plan->settings, id);
    growth.memory = growth.rates[isnan(growth.rates[SERIES_PRIVATE]) ? SERIES_RSS : SERIES_PRIVATE];
    growth.tensor_bytes = sure_rate_of(&growth, &plan->settings, plan_tensor_series(plan));
    growth.tensors = sure_rate_of(&growth, &plan->settings, SERIES_TFJS_TENSORS);
    growth.is_trimmed = is_trimmed(&growth);
    if (growth.is_trimmed)
        growth.memory = growth.rates[SERIES_COMMIT];
    for (size_t i = 0; i < analysis->sites.count; i++)
        growth.sites[analysis->sites.items[i].kind] += analysis->sites.items[i].per_second;
    for (size_t i = 0; i < COUNT_OF(CAUSES); i++)
        if (CAUSES[i].holds(&growth))
            return CAUSES[i].cause;
    return CAUSE_UNKNOWN;
}
