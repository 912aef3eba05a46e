#include "harness/runtimes/jvm/probe/forcing.h"

#include <math.h>

#include "base/patience.h"
#include "harness/runtimes/jvm/probe/canaries.h"
#include "harness/runtimes/jvm/probe/cost.h"
#include "harness/runtimes/jvm/probe/heap.h"
#include "harness/runtimes/jvm/probe/hotspot.h"
#include "harness/runtimes/jvm/probe/samples.h"

static const double SHORTEST_GAP_SECONDS = 0.25, AGE_SHARE = 1.0 / 60, TIME_SHARE = 0.02;
static const double LONGEST_PAUSE_SECONDS = 1;
/* A longer pause that a busy machine caused is followed by a gap of this many times its length. */
static const double STARVED_SPACING = 10;
/* After a collection, the Cleaner and the finalizers get this share of the time to the next. */
static const double CLEANING_SHARE = 0.4, LONGEST_CLEANING_SECONDS = 5;
/* A collection that takes over this many times its CPU time was waiting for a busy machine, as the
 * program would have been. */
static const double MOST_STRETCH = 2;
enum { MOST_FAILURES = 20 };

static bool is_on;
static double began, due, spent_seconds;
static int failures; /* in a row */

static void set_gauges(HeapFigures figures)
{
    Writer *writer = agent_lock();
    writer_gauge(writer, "live_heap_bytes", figures.live_bytes);
    writer_gauge(writer, "heap_size_bytes", figures.size_bytes);
    agent_unlock();
}

/* The Parallel collector's limit moves with the sizes of its spaces. */
static void set_limit(double bytes)
{
    writer_gauge(agent_lock(), GAUGE_OF_HEAP_LIMIT, bytes);
    agent_unlock();
}

void forcing_start(void)
{
    is_on = true;
    began = agent_seconds();
    due = spent_seconds = failures = 0;
}

void forcing_stop(void)
{
    if (is_on)
        set_gauges((HeapFigures){NAN, NAN});
    is_on = false;
}

bool forcing_is_on(void)
{
    return is_on;
}

double forcing_seconds_until_due(void)
{
    return is_on ? fmax(due - agent_seconds(), 0) : (double)INFINITY;
}

static void mark_forcing(void)
{
    if (agent.tracker)
        agent.tracker->mark_forcing();
}

/* The next reading is expected to take as long as this one, and must fit in the share too. */
static void plan_next(Cost reading)
{
    const double now = agent_seconds(),
                 seconds = fmin(reading.seconds, MOST_STRETCH * reading.cpu_seconds);
    spent_seconds += seconds;
    due = fmax(now + fmax(SHORTEST_GAP_SECONDS, AGE_SHARE * (now - began)),
               began + (spent_seconds + seconds) / fmax(TIME_SHARE, patience(TIME_SHARE)));
}

/* A long pause ends the readings, unless a busy machine caused it: then they thin out. */
static void record_cost(Cost reading, Cost pause)
{
    const double longest = patience(LONGEST_PAUSE_SECONDS);
    const bool is_long = pause.seconds > longest,
               is_too_long = is_long && cost_idle_seconds(pause) > longest;
    TableHeader *header = &agent_lock()->table->header;
    header->forced_count++;
    header->forced_seconds += reading.seconds;
    header->stopping_pause_seconds = is_too_long ? pause.seconds : 0;
    agent_unlock();
    if (is_too_long)
        forcing_stop();
    else if (is_long)
        due = fmax(due, agent_seconds() + STARVED_SPACING * pause.seconds);
}

/* A JVM skips a collection while native code holds on to an array, and the canary then lives. */
static bool take_reading(JNIEnv *jni, const Canary *canary)
{
    const Cost started = cost_so_far();
    hotspot_collect_fully();
    const Cost collection = cost_since(started), collected = cost_so_far();
    const bool has_worked = canary_has_died(jni, canary);
    const HeapFigures figures = has_worked ? heap_read(jni) : (HeapFigures){NAN, NAN};
    const Cost counting = cost_since(collected), reading = cost_since(started);
    if (has_worked) {
        set_gauges(figures);
        set_limit(heap_limit_bytes(jni));
        samples_publish(jni, canary->samples_before);
    }
    plan_next(reading);
    record_cost(reading, heap_is_concurrent() ? counting : collection);
    return has_worked;
}

void forcing_collect(JNIEnv *jni)
{
    const Canary *canary = canaries_add(jni);
    mark_forcing();
    failures = take_reading(jni, canary) ? 0 : failures + 1;
    if (failures == MOST_FAILURES) {
        agent_trouble("its JVM does not collect when it is asked to");
        forcing_stop();
    }
    agent_sleep(fmin(CLEANING_SHARE * fmax(due - agent_seconds(), 0), LONGEST_CLEANING_SECONDS));
    mark_forcing();
}
