/* A JVM's heap by the counters that it publishes, and by collections that it is asked for. */
#include <math.h>

#include "base/memory.h"
#include "base/patience.h"
#include "base/units.h"
#include "harness/runtimes/jvm/counters.h"
#include "harness/runtimes/runtimes.h"
#include "os/file.h"
#include "os/jvm.h"

/* Collections are this share of the JVM's age apart. So native memory that waits for one still
 * piles up in between, and more each time. */
static const double AGE_SHARE = 1.0 / 12, FIRST_SECONDS = 1.5, SHORTEST_GAP_SECONDS = 0.5;
static const double TIME_SHARE = 0.01, LONGEST_PAUSE_SECONDS = 0.2;
/* For bytes that no pause has been measured on: small objects, on one core. */
static const double SECONDS_A_BYTE = 0.003 / MIB(1);
/* A full collection spends this many times as long on young objects as a young one does. */
static const double YOUNG_PASSES = 2;
static const double ANSWER_SECONDS = 2;
enum { MOST_FAILURES = 3 };

typedef struct {
    OsHandle file;
    OsJvmDoor door;
    double full_collections; /* that have been dealt with; NAN before the first read */
    double live_bytes;
    double due, affordable; /* the ages at which the next may be forced, unasked and asked */
    double seconds_a_byte;  /* the least that a collection has taken: a busy machine only adds */
    double measured_bytes;  /* that the latest forced one left */
    int failures;           /* in a row */
    const char *trouble;
} Jvm;

static void *open_jvm(const OsProcess *process, const PollerOptions *options)
{
    (void)options;
    const OsHandle file = os_process_open_jvm_counters(process);
    if (file == OS_NO_HANDLE)
        return NULL;
    Jvm *jvm = memory_new(1, sizeof *jvm);
    *jvm = (Jvm){file, .full_collections = NAN, .live_bytes = NAN, .due = FIRST_SECONDS,
                 .seconds_a_byte = NAN};
    return jvm;
}

static void close_jvm(void *poller)
{
    Jvm *jvm = poller;
    os_close(&jvm->file);
    os_jvm_door_close(&jvm->door);
    free(jvm);
}

static bool parse_file(OsHandle file, JvmCounters *counters)
{
    uint8_t bytes[JVM_COUNTERS_BYTES];
    return os_file_read_at(file, 0, bytes, sizeof bytes) &&
           jvm_counters_parse(bytes, sizeof bytes, counters);
}

/* The JVM writes as we read, so a second read must agree. */
static bool is_settled(OsHandle file, const JvmCounters *first)
{
    JvmCounters second;
    return parse_file(file, &second) && second.full_collections == first->full_collections &&
           second.live_bytes == first->live_bytes;
}

/* Until a young collection has shown otherwise, all young objects may be live. */
static double forecast_pause(const Jvm *jvm, const JvmCounters *counters)
{
    const double known = fmin(counters->old_bytes, jvm->measured_bytes);
    return fmax(known * jvm->seconds_a_byte, 0) + (counters->old_bytes - known) * SECONDS_A_BYTE +
           fmin(counters->young_bytes * SECONDS_A_BYTE,
                YOUNG_PASSES * counters->young_pause_seconds);
}

static const char *obstacle_to_forcing(const Jvm *jvm, const JvmCounters *counters)
{
    if (!counters->is_compacting)
        return "its collector does not publish what is live";
    if (!counters->takes_commands || jvm->failures >= MOST_FAILURES)
        return "its JVM does not collect when it is asked from outside";
    if (counters->dumps_heap)
        return "its JVM would write a dump at each full collection";
    return forecast_pause(jvm, counters) > patience(LONGEST_PAUSE_SECONDS)
               ? "its heap is too large to collect unasked"
               : NULL;
}

/* Returns the pause, or 0 if there was no collection. Brings the counters up to date. */
static double force(Jvm *jvm, const OsProcess *process, double age, JvmCounters *counters)
{
    const double before = counters->full_collections, young_before = counters->young_ended;
    const OsJvmAnswer answer =
        os_jvm_ask(&jvm->door, process, &(OsJvmRequest){"jcmd", {"GC.run"}, ANSWER_SECONDS});
    if (answer == OS_JVM_NOT_YET)
        return 0;
    const bool has_collected =
        parse_file(jvm->file, counters) && counters->full_collections > before;
    /* The Parallel collector starts with a young collection. */
    const double young = counters->young_ended > young_before ? counters->young_pause_seconds : 0;
    const double pause = has_collected ? counters->pause_seconds + fmax(young, 0) : 0;
    jvm->measured_bytes = has_collected ? counters->old_bytes : jvm->measured_bytes;
    jvm->failures = has_collected ? 0 : jvm->failures + (answer != OS_JVM_SLOW);
    if (pause > 0)
        jvm->seconds_a_byte = fmin(jvm->seconds_a_byte, pause / fmax(counters->old_bytes, MIB(16)));
    const double cost = jvm->seconds_a_byte * fmax(counters->old_bytes, MIB(16));
    jvm->affordable = age + fmax(SHORTEST_GAP_SECONDS, cost / patience(TIME_SHARE));
    jvm->due = fmax(jvm->affordable, age * (1 + AGE_SHARE));
    return pause;
}

/* A collection from before the first read may be days old, and is no reading for now. */
static bool read_jvm(void *poller, const OsProcess *process, double age, Forcing forcing,
                     PolledHeap *heap)
{
    Jvm *jvm = poller;
    JvmCounters counters;
    if (!parse_file(jvm->file, &counters))
        return false;
    jvm->full_collections =
        isnan(jvm->full_collections) ? counters.full_collections : jvm->full_collections;
    jvm->due = forcing == FORCE_SOON ? fmax(jvm->affordable, FIRST_SECONDS) : jvm->due;
    const bool is_due = forcing != FORCE_NEVER && age >= jvm->due && counters.has_started;
    const bool has_own =
        counters.full_collections > jvm->full_collections && !isnan(counters.live_bytes);
    jvm->trouble = forcing != FORCE_NEVER && counters.has_started
                       ? obstacle_to_forcing(jvm, &counters)
                       : jvm->trouble;
    const double pause =
        is_due && !jvm->trouble && !has_own ? force(jvm, process, age, &counters) : 0;

    const bool has_collected = counters.full_collections > jvm->full_collections &&
                               !isnan(counters.live_bytes) && is_settled(jvm->file, &counters);
    if (has_collected) {
        jvm->live_bytes = counters.live_bytes;
        jvm->full_collections = counters.full_collections;
        jvm->due = fmax(jvm->due, age * (1 + AGE_SHARE));
    }
    *heap = (PolledHeap){counters.size_bytes,  counters.class_bytes,
                         counters.limit_bytes, jvm->live_bytes,
                         has_collected,        pause,
                         jvm->trouble,         NAN};
    return true;
}

const Poller JVM_POLLER = {open_jvm, read_jvm, close_jvm};
