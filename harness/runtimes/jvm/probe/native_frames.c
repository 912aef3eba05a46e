/* The tracker asks for frames from inside malloc and pthread_create, where JVMTI may be used only
 * by a thread that could as well have called JNI. There are two ways to be sure of that.
 *
 * A JNI library's call comes straight from Java code, in a thread that the JVM says is in native
 * code. The JVM's own native methods that start threads and allocate memory leave that state at
 * once, so they are wrapped, and the frames are taken beforehand. */
#include "harness/runtimes/jvm/probe/native_frames.h"

#include <dlfcn.h>
#include <string.h>
#include <unistd.h>

#include "harness/runtimes/jvm/probe/frames.h"
#include "harness/runtimes/jvm/probe/hotspot.h"
#include "harness/runtimes/jvm/probe/java.h"
#include "harness/runtimes/jvm/probe/native_table.h"

/* Unsafe may be called millions of times a second. Its calls beyond these get no Java frames. */
enum { MOST_CAPTURES_A_SECOND = 2000 };

typedef struct {
    TableFrame items[TABLE_MOST_FRAMES];
    uint16_t depth;
} Frames;

static atomic_bool is_ready;
static bool is_jni_checked;
static pid_t own_pid; /* a forked child has no JVM to answer, and no table */
static __thread const Frames *captured_frames;

static void(JNICALL *real_start)(JNIEnv *jni, jobject thread);
static jlong(JNICALL *real_allocate)(JNIEnv *jni, jobject unsafe, jlong bytes);

static bool may_capture(JNIEnv **jni)
{
    return !is_jni_checked && agent.tracker->is_straight_from_generated_code() &&
           (*agent.vm)->GetEnv(agent.vm, (void **)jni, JNI_VERSION_1_8) == JNI_OK &&
           hotspot_is_in_native(*jni) && !(**jni)->ExceptionCheck(*jni);
}

static void report_frames(FrameSink *sink, void *stack)
{
    if (agent.has_ended || getpid() != own_pid)
        return;
    JNIEnv *jni = NULL;
    Frames now = {.depth = 0};
    const Frames *frames = captured_frames ? captured_frames : &now;
    if (!captured_frames && may_capture(&jni))
        now.depth = frames_capture(jni, now.items);
    for (uint16_t i = 0; i < frames->depth; i++) {
        const ProbeFrame frame = frames_read(frames->items[i]);
        if (!sink(stack, &frame))
            break;
    }
}

static void JNICALL start_thread(JNIEnv *jni, jobject thread)
{
    Frames frames;
    frames.depth = is_ready ? frames_capture(jni, frames.items) : 0;
    captured_frames = &frames;
    real_start(jni, thread);
    captured_frames = NULL;
}

static bool has_time_to_capture(void)
{
    static _Atomic long second, captures;
    const long now = (long)agent_seconds();
    if (now != second) {
        second = now;
        captures = 0;
    }
    return captures < MOST_CAPTURES_A_SECOND && ++captures;
}

static jlong JNICALL allocate_memory(JNIEnv *jni, jobject unsafe, jlong bytes)
{
    Frames frames;
    frames.depth = is_ready && has_time_to_capture() ? frames_capture(jni, frames.items) : 0;
    captured_frames = &frames;
    const jlong address = real_allocate(jni, unsafe, bytes);
    captured_frames = NULL;
    return address;
}

/* The JVM binds these two before JVMTI can name a method, so they are known by their addresses. */
bool native_frames_listen(void)
{
    real_start = agent.library ? dlsym(agent.library, "JVM_StartThread") : NULL;
    real_allocate = native_table_find("allocateMemory0", "(J)J");
    return agent_listen(JVMTI_EVENT_NATIVE_METHOD_BIND);
}

/* A binding to any other address is another agent's, which may call the wrapper. */
void JNICALL native_frames_on_bind(jvmtiEnv *jvmti, JNIEnv *jni, jthread thread, jmethodID method,
                                   void *address, void **replacement)
{
    (void)jvmti, (void)jni, (void)thread, (void)method;
    if (address && address == real_start)
        *replacement = start_thread;
    else if (address && address == real_allocate)
        *replacement = allocate_memory;
}

/* Under -Xcheck:jni, the JVM would print a warning for a JNI call made while a library holds an
 * array. */
static bool checks_jni(JNIEnv *jni)
{
    jobjectArray options = java_call_static(jni, "jdk/internal/misc/VM", "getRuntimeArguments",
                                            "()[Ljava/lang/String;");
    bool checks = false;
    for (jsize i = 0; !checks && i < java_length(jni, options); i++) {
        char option[32];
        jstring text = (*jni)->GetObjectArrayElement(jni, options, i);
        java_text(jni, text, option, sizeof option);
        (*jni)->DeleteLocalRef(jni, text);
        checks = strcmp(option, "-Xcheck:jni") == 0 || strcmp(option, "-XX:+CheckJNICalls") == 0;
    }
    return checks;
}

void native_frames_start(JNIEnv *jni, jthread thread)
{
    if (!agent.tracker)
        return;
    (void)JVMTI(SetEventNotificationMode, JVMTI_DISABLE, JVMTI_EVENT_NATIVE_METHOD_BIND, NULL);
    hotspot_start(jni, thread);
    is_jni_checked = checks_jni(jni);
    own_pid = getpid();
    is_ready = true;
    agent.tracker->set_frame_source(report_frames, (*agent.vm)->GetEnv);
}
