/* A Go program's heap and goroutines, read from its memory. Nothing is loaded into it. */
#include <math.h>

#include "base/memory.h"
#include "base/patience.h"
#include "base/units.h"
#include "harness/runtimes/go/profile.h"
#include "harness/runtimes/runtimes.h"
#include "os/clock.h"
#include "os/entry.h"

/* Collections are a share of the program's age apart, and take a share of its time at most. */
static const double LIGHT_AGE_SHARE = 1.0 / 12, FULL_AGE_SHARE = 1.0 / 60, FIRST_SECONDS = 0.5;
static const double STARTING_SECONDS = 2, TIME_SHARE = 0.01, SHORTEST_GAP_SECONDS = 0.25;
static const double SECONDS_A_BYTE = 0.002 / MIB(1); /* to mark small objects */
/* Reading each goroutine and each sample gets this share of soak's time. */
static const double READING_SHARE = 0.02;
/* The runtime starts a collection by itself when its last one is over two minutes old. So making
 * that seem long ago forces one, which also overwrites the change. */
static const int64_t LONG_AGO_NANOSECONDS = -200000000000;
enum { MOST_GOROUTINES = 1 << 23, BEING_SCANNED = 0x1000 };
enum { UNSTARTED = 0, DEAD = 6, DEAD_AND_SPARE = 11 };

typedef struct {
    GoLayout layout;
    PollerOptions options;
    const char *trouble;
    GoProfile *profile;
    uint32_t collections;
    double live_bytes, goroutines;
    double collected_at, next_reading; /* ages */
    double pause_before;               /* in all, as a collection was forced; else NAN */
    bool profile_is_stale;
} Go;

/* A rate that the program has chosen is kept. Go's default takes too few samples for a slow leak.
 */
static void start_sampling(const GoLayout *layout)
{
    const uint64_t rate = go_word(layout, layout->sampling_rate);
    if (!rate || rate == GO_DEFAULT_RATE)
        os_process_poke(layout->pid, layout->sampling_rate, &(uint64_t){GO_FIRST_RATE},
                        sizeof rate);
}

static void *open_go(const OsProcess *process, const PollerOptions *options)
{
    Go *go = memory_new(1, sizeof *go);
    *go = (Go){.options = *options, .live_bytes = NAN, .goroutines = NAN, .pause_before = NAN};
    go->trouble = go_layout_find(&go->layout, process);
    go->collections = (uint32_t)go_word(&go->layout, go->layout.collections);
    go->profile =
        options->tables ? go_profile_open(&go->layout, options->tables, go->trouble) : NULL;
    return go;
}

static void close_go(void *poller)
{
    Go *go = poller;
    go_profile_close(go->profile);
    go_layout_free(&go->layout);
    free(go);
}

static void peek_field(const Go *go, uint64_t *records, size_t count, uint64_t offset, void *values,
                       size_t size)
{
    for (size_t i = 0; i < count; i++)
        records[i] += offset;
    os_process_peek_each(go->layout.pid, records, count, values, size);
    for (size_t i = 0; i < count; i++)
        records[i] -= offset;
}

/* The runtime lists every record that it has made, and uses those of the dead again. */
static size_t find_living(const Go *go, uint64_t **records)
{
    const GoLayout *layout = &go->layout;
    uint64_t list[2] = {0}; /* where its items are, and how many */
    os_process_peek(layout->pid, layout->goroutines, list, sizeof list);
    const size_t count = MIN_OF(list[1], (uint64_t)MOST_GOROUTINES);
    uint32_t *states = memory_new(count, sizeof *states);
    *records = memory_new(count, sizeof **records);
    os_process_peek(layout->pid, list[0], *records, count * sizeof **records);
    peek_field(go, *records, count, layout->goroutine_state, states, sizeof *states);
    size_t living = 0;
    for (size_t i = 0; i < count; i++) {
        const uint32_t state = states[i] & ~(uint32_t)BEING_SCANNED;
        if (state != UNSTARTED && state != DEAD && state != DEAD_AND_SPARE)
            (*records)[living++] = (*records)[i];
    }
    free(states);
    return living;
}

/* A record starts with the two ends of its stack. */
static void update_profile(Go *go, uint64_t *records, size_t count, double age)
{
    uint64_t(*ends)[2] = memory_new(count, sizeof *ends),
    *starts = memory_new(count, sizeof *starts);
    Goroutine *goroutines = memory_new(count, sizeof *goroutines);
    peek_field(go, records, count, 0, ends, sizeof *ends);
    peek_field(go, records, count, go->layout.goroutine_start, starts, sizeof *starts);
    for (size_t i = 0; i < count; i++)
        goroutines[i] = (Goroutine){starts[i], fmax((double)ends[i][1] - (double)ends[i][0], 0)};
    go_profile_update(go->profile, goroutines, count, age);
    go->profile_is_stale = false;
    free(goroutines);
    free(starts);
    free(ends);
}

static void read_goroutines(Go *go, double age)
{
    const double began = os_work_seconds();
    uint64_t *records;
    const size_t count = find_living(go, &records);
    go->goroutines = count ? (double)count : go->goroutines;
    if (count && go->profile && go->options.sites && go->profile_is_stale)
        update_profile(go, records, count, age);
    free(records);
    go->next_reading =
        age + fmin((os_work_seconds() - began) / READING_SHARE, age * FULL_AGE_SHARE);
}

static bool is_due(const Go *go, double age, Forcing forcing)
{
    const double share = go->options.tables ? FULL_AGE_SHARE : LIGHT_AGE_SHARE,
                 cost = SECONDS_A_BYTE * fmax(go->live_bytes, MIB(1)),
                 gap = fmax(SHORTEST_GAP_SECONDS, cost / patience(TIME_SHARE));
    return forcing != FORCE_NEVER && isnan(go->pause_before) && age >= FIRST_SECONDS &&
           age - go->collected_at >= fmax(gap, forcing == FORCE_SOON ? 0 : share * age);
}

static bool read_go(void *poller, const OsProcess *process, double age, Forcing forcing,
                    PolledHeap *heap)
{
    Go *go = poller;
    const GoLayout *layout = &go->layout;
    *heap = (PolledHeap){NAN, NAN, NAN, NAN, .trouble = go->trouble, .goroutines = NAN};
    uint32_t collections;
    if (go->trouble ||
        !os_process_peek(process->pid, layout->collections, &collections, sizeof collections))
        return false;
    if (go->options.sites && !go->options.is_attached && age < STARTING_SECONDS)
        start_sampling(layout); /* again and again, since the runtime sets the rate as it starts */
    const double paused = 1e-9 * (double)go_word(layout, layout->pause_nanoseconds);
    heap->has_collected = collections != go->collections;
    if (heap->has_collected) {
        heap->forced_seconds = fmax(paused - go->pause_before, 0);
        go->live_bytes = (double)go_word(layout, layout->live_bytes);
        go->collections = collections, go->collected_at = age, go->pause_before = NAN;
        go->profile_is_stale = true;
    }
    if ((int32_t)go_word(layout, layout->growth_percent) < 0)
        heap->trouble = "its collector is switched off. Unset GOGC";
    else if (is_due(go, age, forcing) &&
             os_process_poke(process->pid, layout->last_collection, &LONG_AGO_NANOSECONDS,
                             sizeof LONG_AGO_NANOSECONDS))
        go->pause_before = paused;
    if (age >= go->next_reading)
        read_goroutines(go, age);
    heap->live_bytes = go->live_bytes;
    heap->goroutines = go->goroutines;
    heap->size_bytes =
        layout->size_bytes ? (double)go_word(layout, layout->size_bytes) : (double)NAN;
    return true;
}

const Poller GO_POLLER = {open_go, read_go, close_go};
