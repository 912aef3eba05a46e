/* soak-jvm.so, a JVMTI agent: it reads a JVM's live heap, and samples the objects in it.
 *
 * Its one lock is never held across a call into the JVM, where a thread may be stopped for as long
 * as a collector or a debugger likes. */
#pragma once

#include <jvmti.h>
#include <stdatomic.h>
#include <stdbool.h>

#include "harness/runtimes/probe/guest.h"
#include "harness/runtimes/probe/writer.h"

/* agent.c: the agent's life. */

typedef struct {
    JavaVM *vm;
    jvmtiEnv *jvmti;
    void *library;          /* the JVM's own, for dlsym */
    const Tracker *tracker; /* or NULL */
    bool sites, heap;
    atomic_bool has_ended;
    atomic_uint pauses; /* for collections of any kind */
} Agent;

extern Agent agent;

#define JVMTI(function, ...)                                                                       \
    ((*agent.jvmti)->function(agent.jvmti, __VA_ARGS__) == JVMTI_ERROR_NONE)

Writer *agent_lock(void);
void agent_unlock(void);
void agent_trouble(const char *clause);
bool agent_listen(jvmtiEvent event);
double agent_seconds(void);

/* java.c: JNI without its checks. A failure leaves no exception, and gives NULL or 0, as does a
 * NULL argument. The calls take no arguments. */

jclass java_class(JNIEnv *jni, const char *name);
jfieldID java_field(JNIEnv *jni, const char *class, const char *name, const char *signature);
jobject java_get(JNIEnv *jni, jobject object, jfieldID field);
jobject java_call_static(JNIEnv *jni, const char *class, const char *name, const char *signature);
jobject java_call(JNIEnv *jni, jobject object, const char *name, const char *signature);
jlong java_call_long(JNIEnv *jni, jobject object, const char *name);
jsize java_length(JNIEnv *jni, jobjectArray array);
void java_text(JNIEnv *jni, jstring string, char *text, size_t size); /* cut to fit */
bool java_failed(JNIEnv *jni);
void java_release(void *from_jvmti);

/* readings.c: the agent's own thread, which decides when to collect and when to publish. */

void JNICALL readings_run(jvmtiEnv *jvmti, JNIEnv *jni, void *unused);

/* heap.c: what the collector tells. For the agent's thread. */

typedef struct {
    double live_bytes, size_bytes;
} HeapFigures;

/* False without the module java.management, when the figures are rougher. */
bool heap_start(JNIEnv *jni);
bool heap_is_concurrent(void); /* the program runs on during a forced collection */
bool heap_is_never_collected(void);
HeapFigures heap_read(JNIEnv *jni); /* just after a forced collection */
/* A count that rises when the old objects have been examined too. */
jlong heap_thorough_collections(JNIEnv *jni);

/* objects.c: the sampled objects. All but the events are for the agent's thread. */

void objects_start(void); /* from any thread, once the JVM runs */
void objects_stop(void);
void objects_ignore_thread(void); /* the calling one */
void JNICALL objects_on_thread(jvmtiEnv *jvmti, JNIEnv *jni, jthread thread);
void JNICALL objects_on_sample(jvmtiEnv *jvmti, JNIEnv *jni, jthread thread, jobject object,
                               jclass class, jlong size);
uint64_t objects_taken(void); /* samples so far */
void objects_drop_dead(JNIEnv *jni);
/* Brings the table's totals up to date. Only the first `examined` samples have faced the collector,
 * so only they can be called live. */
void objects_publish(JNIEnv *jni, uint64_t examined);

/* frames.c: the calling thread's Java frames. It must be in native code. No Java code is run. */

/* Writes their names to the agent's table, and returns how many frames it gave. */
uint16_t frames_capture(JNIEnv *jni, TableFrame frames[TABLE_MOST_FRAMES]);
uint32_t frames_name_class(jclass class);
ProbeFrame frames_read(TableFrame frame); /* its texts last for good */

/* origins.c: whose a class is. */

enum { LONGEST_LOCATION = 1024 };

void origins_start(JNIEnv *jni);
/* `name` has dots. Also gives the jar that it came from, or "". */
TableOrigin origins_find(JNIEnv *jni, jclass class, const char *name, char jar[LONGEST_LOCATION]);

/* natives.c: Java frames for what the tracker sees, which is native memory and threads. */

void natives_start(JNIEnv *jni, jthread thread);
void JNICALL natives_on_bind(jvmtiEnv *jvmti, JNIEnv *jni, jthread thread, jmethodID method,
                             void *address, void **replacement);

/* hotspot.c: what JVMTI does not offer. On another JVM, these make do without. */

void hotspot_find_flags(void);
void hotspot_collect_fully(void);
void hotspot_start(JNIEnv *jni, jthread thread);
bool hotspot_is_in_native(JNIEnv *jni); /* false if it cannot be told */
