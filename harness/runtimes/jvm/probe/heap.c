/* The figures are those that the collector noted as it finished. What is in use a moment later
 * includes every thread's next allocation buffer, which may be megabytes. */
#include "harness/runtimes/jvm/probe/heap.h"

#include <math.h>
#include <string.h>

#include "harness/runtimes/jvm/probe/java.h"

enum { MOST_BEANS = 8, LONGEST_NAME = 64, PAUSES_OF_A_MARKING = 2 };
/* Counting the objects one by one pauses the program, for about 0.2 s at this size. */
static const double MOST_COUNTED_BYTES = 128 << 20;

/* So many small objects would pause it for some 5 s. */
static const double MOST_UNTRIED_BYTES = 1600 << 20;

typedef struct {
    jobject items[MOST_BEANS];
    size_t count;
} Beans;

/* The collectors, by the names of their beans, that examine the whole heap each time. */
static const char *const WHOLE_HEAP_COLLECTORS[] = {"G1 Old Generation", "MarkSweepCompact",
                                                    "PS MarkSweep",      "ZGC Cycles",
                                                    "ZGC Major Cycles",  "Shenandoah Cycles"};

static Beans pools, whole_heap_collectors;
static jobject g1_young;
static bool is_concurrent, is_never_collected, hides_whole_collections, has_outgrown_counting;

static void keep(JNIEnv *jni, Beans *beans, jobject bean)
{
    if (beans->count < MOST_BEANS)
        beans->items[beans->count++] = (*jni)->NewGlobalRef(jni, bean);
}

static void name_of(JNIEnv *jni, jobject object, const char *method, char name[LONGEST_NAME])
{
    java_text(jni, java_call(jni, object, method, "()Ljava/lang/String;"), name, LONGEST_NAME);
}

static void add_pool(JNIEnv *jni, jobject pool)
{
    char name[LONGEST_NAME], type[LONGEST_NAME];
    name_of(jni, pool, "getName", name);
    if (strcmp(name, "Shenandoah Young Gen") == 0) /* its one bean counts young cycles too */
        hides_whole_collections = true;
    name_of(jni, java_call(jni, pool, "getType", "()Ljava/lang/management/MemoryType;"), "name",
            type);
    if (strcmp(type, "HEAP") == 0)
        keep(jni, &pools, pool);
}

static void add_manager(JNIEnv *jni, jobject manager)
{
    char name[LONGEST_NAME];
    name_of(jni, manager, "getName", name);
    for (size_t i = 0; i < sizeof WHOLE_HEAP_COLLECTORS / sizeof *WHOLE_HEAP_COLLECTORS; i++)
        if (strcmp(name, WHOLE_HEAP_COLLECTORS[i]) == 0 && !hides_whole_collections)
            keep(jni, &whole_heap_collectors, manager);
    if (strcmp(name, "G1 Young Generation") == 0)
        g1_young = (*jni)->NewGlobalRef(jni, manager);
    is_concurrent = is_concurrent || strstr(name, "Cycles");
    is_never_collected = is_never_collected || strstr(name, "Epsilon");
}

/* The public way to the beans looks for providers, which takes ten times as long, and would run the
 * program's class loader. */
static void each_bean(JNIEnv *jni, const char *method, const char *signature,
                      void (*visit)(JNIEnv *jni, jobject bean))
{
    jobjectArray beans = java_call_static(jni, "sun/management/MemoryImpl", method, signature);
    for (jsize i = 0; i < java_length(jni, beans); i++)
        visit(jni, (*jni)->GetObjectArrayElement(jni, beans, i));
}

bool heap_start(JNIEnv *jni)
{
    if (!java_class(jni, "java/lang/management/ManagementFactory")) /* it loads their library */
        return false;
    if (pools.count) /* from an earlier visit */
        return true;
    each_bean(jni, "getMemoryPools", "()[Ljava/lang/management/MemoryPoolMXBean;", add_pool);
    each_bean(jni, "getMemoryManagers", "()[Ljava/lang/management/MemoryManagerMXBean;",
              add_manager);
    return pools.count > 0;
}

bool heap_is_concurrent(void)
{
    return is_concurrent;
}

bool heap_is_never_collected(void)
{
    return is_never_collected;
}

bool heap_hides_whole_collections(void)
{
    return hides_whole_collections;
}

static double ask_runtime(JNIEnv *jni, const char *method)
{
    jobject runtime =
        java_call_static(jni, "java/lang/Runtime", "getRuntime", "()Ljava/lang/Runtime;");
    return runtime ? (double)java_call_long(jni, runtime, method) : (double)NAN;
}

double heap_limit_bytes(JNIEnv *jni)
{
    const double bytes = ask_runtime(jni, "maxMemory");
    return bytes > 0 && bytes < (double)INT64_MAX ? bytes : (double)NAN;
}

static double used_after_collection(JNIEnv *jni)
{
    double bytes = 0;
    for (size_t i = 0; i < pools.count; i++) {
        jobject usage = java_call(jni, pools.items[i], "getCollectionUsage",
                                  "()Ljava/lang/management/MemoryUsage;");
        bytes += usage ? (double)java_call_long(jni, usage, "getUsed") : (double)NAN;
    }
    return bytes;
}

// NOLINTNEXTLINE(readability-non-const-parameter): jvmti.h gives its type
static jint JNICALL count_object(jlong class_tag, jlong size, jlong *tag, jint length, void *bytes)
{
    (void)class_tag, (void)tag, (void)length;
    *(jlong *)bytes += size;
    return 0;
}

/* A concurrent collector tells only of whole regions, with their garbage, which hides a small leak.
 * But its walk of the heap visits just what can be reached. */
static double count_reachable(void)
{
    const jvmtiHeapCallbacks callbacks = {.heap_iteration_callback = count_object};
    jlong bytes = 0;
    return JVMTI(IterateThroughHeap, 0, NULL, &callbacks, &bytes) ? (double)bytes : (double)NAN;
}

HeapFigures heap_read(JNIEnv *jni)
{
    const double size = ask_runtime(jni, "totalMemory");
    if (!pools.count)
        return (HeapFigures){size - ask_runtime(jni, "freeMemory"), size};
    const double used = used_after_collection(jni);
    has_outgrown_counting = has_outgrown_counting || used > MOST_COUNTED_BYTES;
    return (HeapFigures){is_concurrent && !has_outgrown_counting ? count_reachable() : used, size};
}

/* G1 marks its old objects while the program runs, and before JDK 20 no bean counts that. But each
 * marking has two pauses that are neither young nor full collections. */
jlong heap_whole_collections(JNIEnv *jni)
{
    const jlong pauses = agent.pauses; /* first, so that a collection in mid-read only lowers it */
    jlong count = 0;
    for (size_t i = 0; i < whole_heap_collectors.count; i++)
        count += java_call_long(jni, whole_heap_collectors.items[i], "getCollectionCount");
    if (!g1_young)
        return count;
    const jlong others = pauses - count - java_call_long(jni, g1_young, "getCollectionCount");
    return count + (others > 0 ? others / PAUSES_OF_A_MARKING : 0);
}

bool heap_would_pause_long(JNIEnv *jni)
{
    jobject runtime =
        java_call_static(jni, "java/lang/Runtime", "getRuntime", "()Ljava/lang/Runtime;");
    const jlong used =
        java_call_long(jni, runtime, "totalMemory") - java_call_long(jni, runtime, "freeMemory");
    return !is_concurrent && (double)used > MOST_UNTRIED_BYTES;
}
