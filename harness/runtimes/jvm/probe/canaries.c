#include "harness/runtimes/jvm/probe/canaries.h"

#include "harness/runtimes/jvm/probe/java.h"
#include "harness/runtimes/jvm/probe/samples.h"

enum { MOST_CANARIES = 64 };

static Canary canaries[MOST_CANARIES];
static size_t canary_count; /* ever */

const Canary *canaries_add(JNIEnv *jni)
{
    Canary *canary = &canaries[canary_count++ % MOST_CANARIES];
    if (canary->object)
        (*jni)->DeleteWeakGlobalRef(jni, canary->object);
    const uint64_t samples = samples_taken();
    jobject object = (*jni)->NewByteArray(jni, 0);
    *canary = (Canary){java_failed(jni) ? NULL : (*jni)->NewWeakGlobalRef(jni, object), samples};
    java_failed(jni);
    (*jni)->DeleteLocalRef(jni, object);
    return canary;
}

bool canary_has_died(JNIEnv *jni, const Canary *canary)
{
    return canary->object && (*jni)->IsSameObject(jni, canary->object, NULL);
}

const Canary *canaries_newest_dead(JNIEnv *jni)
{
    for (size_t back = 1; back <= MOST_CANARIES && back <= canary_count; back++) {
        const Canary *canary = &canaries[(canary_count - back) % MOST_CANARIES];
        if (canary_has_died(jni, canary))
            return canary;
    }
    return NULL;
}
