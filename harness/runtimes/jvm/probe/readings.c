#include "harness/runtimes/jvm/probe/readings.h"

#include <math.h>

#include "harness/runtimes/jvm/probe/canaries.h"
#include "harness/runtimes/jvm/probe/forcing.h"
#include "harness/runtimes/jvm/probe/heap.h"
#include "harness/runtimes/jvm/probe/hotspot.h"
#include "harness/runtimes/jvm/probe/samples.h"
#include "harness/runtimes/jvm/probe/snapshots.h"

static const double TICK_SECONDS = 0.25, ENDING_TICK_SECONDS = 0.02, FIRST_SECONDS = 0.5;
enum { LOCAL_REFERENCES = 256 };

static unsigned pauses_seen;
static jlong whole_collections_seen;

/* After a young collection, old garbage still looks live. So that one only frees some room. */
static void follow_own_collections(JNIEnv *jni)
{
    const unsigned pauses = agent.pauses;
    if (pauses != pauses_seen)
        samples_drop_dead(jni);
    pauses_seen = pauses;
    if (forcing_is_on())
        return;
    const jlong whole_collections = heap_whole_collections(jni);
    if (whole_collections > whole_collections_seen) {
        whole_collections_seen = whole_collections;
        const Canary *canary = canaries_newest_dead(jni);
        if (canary)
            samples_publish(jni, canary->samples_before);
    }
    canaries_add(jni);
}

static void begin(JNIEnv *jni)
{
    const bool has_beans = heap_start(jni);
    hotspot_find_flags();
    if (heap_is_never_collected()) {
        agent_trouble("its collector is Epsilon, which never collects, so nothing can tell live "
                      "objects from garbage");
        forcing_stop();
        samples_stop();
    } else if (agent.invitation.pid && agent.heap && heap_would_pause_long(jni)) {
        agent_trouble(
            "its heap is so large that a forced collection could pause it for seconds, so "
            "soak waits for its own");
        forcing_stop();
    } else if (!has_beans && !agent.heap) {
        agent_trouble("its JVM lacks the module java.management, without which --no-heap cannot "
                      "tell when the whole heap has been collected");
    } else if (heap_hides_whole_collections() && !agent.heap) {
        agent_trouble("its collector is generational Shenandoah, which does not say when the whole "
                      "heap has been collected, so objects have no sites. Leave out --no-heap");
        samples_stop();
    }
}

static void step(JNIEnv *jni)
{
    if (agent.sites)
        snapshots_serve(jni);
    if (snapshots_are_ending())
        return;
    if (forcing_seconds_until_due() <= 0) {
        forcing_collect(jni);
        whole_collections_seen = heap_whole_collections(jni);
    } else if (agent.sites) {
        follow_own_collections(jni);
    }
}

static void with_own_references(JNIEnv *jni, void (*work)(JNIEnv *jni))
{
    if (!agent.has_ended && (*jni)->PushLocalFrame(jni, LOCAL_REFERENCES) == JNI_OK) {
        work(jni);
        (*jni)->PopLocalFrame(jni, NULL);
    }
}

static bool is_wanted(void)
{
    if (agent.invitation.pid)
        return !invitation_has_lapsed(&agent.invitation);
    return !heap_is_never_collected() && (forcing_is_on() || agent.sites);
}

static void leave(JNIEnv *jni)
{
    forcing_stop();
    if (agent.sites)
        samples_leave(jni);
    (void)JVMTI(SetEventNotificationMode, JVMTI_DISABLE, JVMTI_EVENT_GARBAGE_COLLECTION_FINISH,
                NULL);
    writer_abandon(agent_lock());
    agent_unlock();
}

void JNICALL readings_run(jvmtiEnv *jvmti, JNIEnv *jni, void *unused)
{
    (void)jvmti, (void)unused;
    samples_ignore_thread();
    if (agent.heap)
        forcing_start();
    agent_sleep(FIRST_SECONDS); /* so that a short program pays nothing */
    with_own_references(jni, begin);
    while (!agent.has_ended && is_wanted()) {
        with_own_references(jni, step);
        agent_sleep(snapshots_are_ending() ? ENDING_TICK_SECONDS
                                           : fmin(forcing_seconds_until_due(), TICK_SECONDS));
    }
    if (agent.invitation.pid)
        with_own_references(jni, leave);
    agent.is_visiting = false;
}
