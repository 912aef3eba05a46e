#include <math.h>
#include <time.h>

#include "base/patience.h"
#include "harness/runtimes/jvm/probe/agent.h"

static const double TICK_SECONDS = 0.25, FIRST_SECONDS = 0.5;
static const double AGE_SHARE = 1.0 / 60, TIME_SHARE = 0.02, LONGEST_PAUSE_SECONDS = 1;
/* After a collection, the Cleaner and the finalizers get this share of the time to the next. */
static const double CLEANING_SHARE = 0.4, LONGEST_CLEANING_SECONDS = 5;
/* A collection that takes over this many times its CPU time was waiting for a busy machine, as the
 * program would have been. */
static const double MOST_STRETCH = 2;
enum { MOST_CANARIES = 64, MOST_FAILURES = 20, LOCAL_REFERENCES = 256 };

/* An object that is garbage from birth. Once it has gone, every earlier sample has faced the
 * collector. */
typedef struct {
    jweak object;
    uint64_t samples_before;
} Canary;

static Canary canaries[MOST_CANARIES];
static size_t canary_count; /* ever */

static struct {
    bool is_on;
    double began, due, spent_seconds;
    int failures, long_pauses; /* in a row */
} forcing;

static unsigned pauses_seen;
static jlong thorough_seen;

static void rest(double seconds)
{
    struct timespec left = {(time_t)seconds, (long)(fmod(seconds, 1) * 1e9)};
    while (nanosleep(&left, &left) != 0)
        continue;
}

static double work_seconds(void)
{
    return (double)clock() / CLOCKS_PER_SEC;
}

static const Canary *add_canary(JNIEnv *jni)
{
    Canary *canary = &canaries[canary_count++ % MOST_CANARIES];
    if (canary->object)
        (*jni)->DeleteWeakGlobalRef(jni, canary->object);
    const uint64_t samples = objects_taken();
    jobject object = (*jni)->NewByteArray(jni, 0);
    *canary = (Canary){java_failed(jni) ? NULL : (*jni)->NewWeakGlobalRef(jni, object), samples};
    java_failed(jni);
    (*jni)->DeleteLocalRef(jni, object);
    return canary;
}

static bool has_died(JNIEnv *jni, const Canary *canary)
{
    return canary->object && (*jni)->IsSameObject(jni, canary->object, NULL);
}

static void announce_reading(void)
{
    __atomic_add_fetch(&agent_lock()->table->header.readings, 1, __ATOMIC_RELEASE);
    agent_unlock();
}

static void set_gauges(HeapFigures figures)
{
    Writer *writer = agent_lock();
    writer_gauge(writer, "live_heap_bytes", figures.live_bytes);
    writer_gauge(writer, "heap_size_bytes", figures.size_bytes);
    agent_unlock();
}

static void stop_forcing(void)
{
    if (forcing.is_on)
        set_gauges((HeapFigures){NAN, NAN});
    forcing.is_on = false;
}

static void mark_forcing(void)
{
    if (agent.tracker)
        agent.tracker->mark_forcing();
}

/* One long pause is excused if it was the machine's doing. */
static void record_cost(double seconds, double pause_seconds, double own_seconds)
{
    const double longest = patience(LONGEST_PAUSE_SECONDS);
    forcing.long_pauses = pause_seconds > longest ? forcing.long_pauses + 1 : 0;
    const bool was_too_long = forcing.long_pauses > (own_seconds > longest ? 0 : 1);
    TableHeader *header = &agent_lock()->table->header;
    header->forced_count++;
    header->forced_seconds += seconds;
    header->stopping_pause_seconds = was_too_long ? pause_seconds : 0;
    agent_unlock();
    if (was_too_long)
        stop_forcing();
}

/* The next one is expected to take as long as this one, and must fit in the share too. */
static void plan_next(double seconds)
{
    const double now = agent_seconds();
    forcing.spent_seconds += seconds;
    const double usual = (forcing.spent_seconds + seconds) / TIME_SHARE;
    forcing.due =
        fmax(now + fmax(TICK_SECONDS, AGE_SHARE * (now - forcing.began)), forcing.began + usual);
}

/* A JVM skips a collection while native code holds on to an array, so the canary has to tell. */
static bool take_reading(JNIEnv *jni, const Canary *canary)
{
    const double started = agent_seconds(), work_before = work_seconds();
    hotspot_collect_fully();
    const double collected = agent_seconds();
    const bool has_worked = has_died(jni, canary);
    const HeapFigures figures = has_worked ? heap_read(jni) : (HeapFigures){NAN, NAN};
    const double ended = agent_seconds();
    const double own = fmin(ended - started, MOST_STRETCH * (work_seconds() - work_before));
    if (has_worked) {
        set_gauges(figures);
        objects_publish(jni, canary->samples_before);
        announce_reading();
    }
    record_cost(ended - started, heap_is_concurrent() ? ended - collected : collected - started,
                own);
    plan_next(own);
    return has_worked;
}

static void force_collection(JNIEnv *jni)
{
    const Canary *canary = add_canary(jni);
    mark_forcing();
    forcing.failures = take_reading(jni, canary) ? 0 : forcing.failures + 1;
    if (forcing.failures == MOST_FAILURES) {
        agent_trouble("its JVM does not collect when it is asked to");
        stop_forcing();
    }
    thorough_seen = heap_thorough_collections(jni);
    pauses_seen = agent.pauses;
    rest(fmin(CLEANING_SHARE * fmax(forcing.due - agent_seconds(), 0), LONGEST_CLEANING_SECONDS));
    mark_forcing();
}

static void publish_examined(JNIEnv *jni)
{
    for (size_t back = 1; back <= MOST_CANARIES && back <= canary_count; back++) {
        const Canary *canary = &canaries[(canary_count - back) % MOST_CANARIES];
        if (has_died(jni, canary)) {
            objects_publish(jni, canary->samples_before);
            announce_reading();
            return;
        }
    }
}

/* After a young collection, old garbage still looks live. So that one only frees some room. */
static void follow_own_collections(JNIEnv *jni)
{
    const unsigned pauses = agent.pauses;
    if (pauses != pauses_seen)
        objects_drop_dead(jni);
    pauses_seen = pauses;
    if (forcing.is_on)
        return;
    const jlong thorough = heap_thorough_collections(jni);
    if (thorough > thorough_seen) {
        thorough_seen = thorough;
        publish_examined(jni);
    }
    add_canary(jni);
}

static void begin(JNIEnv *jni)
{
    const bool has_beans = heap_start(jni);
    hotspot_find_flags();
    if (heap_is_never_collected()) {
        agent_trouble("its collector is Epsilon, which never collects, so nothing can tell live "
                      "objects from garbage");
        stop_forcing();
        objects_stop();
    } else if (!has_beans && !agent.heap) {
        agent_trouble("its JVM lacks the module java.management, without which --no-heap cannot "
                      "tell when the whole heap has been collected");
    }
}

static void step(JNIEnv *jni)
{
    if (forcing.is_on && agent_seconds() >= forcing.due)
        force_collection(jni);
    else if (agent.sites)
        follow_own_collections(jni);
}

static void with_own_references(JNIEnv *jni, void (*work)(JNIEnv *jni))
{
    if (!agent.has_ended && (*jni)->PushLocalFrame(jni, LOCAL_REFERENCES) == JNI_OK) {
        work(jni);
        (*jni)->PopLocalFrame(jni, NULL);
    }
}

void JNICALL readings_run(jvmtiEnv *jvmti, JNIEnv *jni, void *unused)
{
    (void)jvmti, (void)unused;
    objects_ignore_thread();
    forcing.is_on = agent.heap;
    forcing.began = agent_seconds();
    rest(FIRST_SECONDS); /* so that a short program pays nothing */
    with_own_references(jni, begin);
    while (!agent.has_ended && !heap_is_never_collected() && (forcing.is_on || agent.sites)) {
        with_own_references(jni, step);
        const double until_due = forcing.is_on ? forcing.due - agent_seconds() : TICK_SECONDS;
        rest(fmax(fmin(until_due, TICK_SECONDS), 0));
    }
}
