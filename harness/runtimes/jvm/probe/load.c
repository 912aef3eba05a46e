/* Loading the agent. Whatever goes wrong, the JVM is told that all is well, or it would not start.
 */
#include <dlfcn.h>
#include <math.h>
#include <stdlib.h>
#include <unistd.h>

#include "harness/runtimes/jvm/probe/frames.h"
#include "harness/runtimes/jvm/probe/java.h"
#include "harness/runtimes/jvm/probe/native_frames.h"
#include "harness/runtimes/jvm/probe/origins.h"
#include "harness/runtimes/jvm/probe/readings.h"
#include "harness/runtimes/jvm/probe/samples.h"
#include "harness/runtimes/jvm/probe/snapshots.h"

enum { OLDEST_JDK = 17, LEAVING_SECONDS = 10 };

/* It is in the system's group, and is left out of the program's lists of threads. */
static bool start_thread(JNIEnv *jni)
{
    jint count = 0;
    jthreadGroup *groups = NULL;
    jclass class = java_class(jni, "java/lang/Thread");
    if (!class || !JVMTI(GetTopThreadGroups, &count, &groups))
        return false;
    jmethodID make =
        (*jni)->GetMethodID(jni, class, "<init>", "(Ljava/lang/ThreadGroup;Ljava/lang/String;)V");
    jstring name = java_failed(jni) ? NULL : (*jni)->NewStringUTF(jni, "soak");
    jthread thread = name && count ? (*jni)->NewObject(jni, class, make, groups[0], name) : NULL;
    java_release(groups);
    return !java_failed(jni) && thread &&
           JVMTI(RunAgentThread, thread, readings_run, NULL, JVMTI_THREAD_NORM_PRIORITY);
}

static void JNICALL on_start(jvmtiEnv *jvmti, JNIEnv *jni, jthread thread)
{
    (void)jvmti;
    if ((*jni)->PushLocalFrame(jni, 64) != JNI_OK) {
        java_failed(jni);
        return;
    }
    origins_start(jni);
    if (thread)
        native_frames_start(jni, thread);
    if (agent.sites)
        samples_start();
    if (!start_thread(jni)) {
        agent_trouble("the JVM would not start the probe's thread");
        samples_stop();
        agent.is_visiting = false;
    }
    (*jni)->PopLocalFrame(jni, NULL);
}

static void JNICALL on_end(jvmtiEnv *jvmti, JNIEnv *jni)
{
    (void)jvmti, (void)jni;
    snapshots_wait_at_exit();
    agent.has_ended = true;
}

static void JNICALL on_pause(jvmtiEnv *jvmti)
{
    (void)jvmti;
    agent.pauses++;
}

static bool subscribe(void)
{
    /* can_generate_early_vmstart would turn off an AOT cache, or keep the JVM from starting. */
    const jvmtiCapabilities needed = {.can_tag_objects = 1,
                                      .can_get_line_numbers = 1,
                                      .can_get_source_file_name = 1,
                                      .can_generate_garbage_collection_events = 1,
                                      .can_generate_native_method_bind_events =
                                          agent.tracker != NULL};
    const jvmtiEventCallbacks callbacks = {.VMInit = on_start,
                                           .VMDeath = on_end,
                                           .ThreadStart = samples_on_thread,
                                           .NativeMethodBind = native_frames_on_bind,
                                           .GarbageCollectionFinish = on_pause,
                                           .SampledObjectAlloc = samples_on_sample};
    return JVMTI(AddCapabilities, &needed) &&
           JVMTI(SetEventCallbacks, &callbacks, sizeof callbacks) &&
           agent_listen(JVMTI_EVENT_GARBAGE_COLLECTION_FINISH) &&
           (!agent.sites || !agent.tracker || native_frames_listen()) &&
           agent_listen(JVMTI_EVENT_VM_DEATH) &&
           (agent.invitation.pid || agent_listen(JVMTI_EVENT_VM_INIT));
}

static bool is_recent(void)
{
    jint version = 0;
    return (agent.jvmti ||
            (*agent.vm)->GetEnv(agent.vm, (void **)&agent.jvmti, JVMTI_VERSION_1_2) == JNI_OK) &&
           JVMTI(GetVersionNumber, &version) &&
           (version & JVMTI_VERSION_MASK_MAJOR) >> JVMTI_VERSION_SHIFT_MAJOR >= OLDEST_JDK;
}

/* A program that embeds a JVM may have kept its symbols out of the global ones. */
static void *library_of(JavaVM *vm)
{
    Dl_info found;
    return dladdr((*vm)->GetEnv, &found) ? dlopen(found.dli_fname, RTLD_LAZY | RTLD_NOLOAD) : NULL;
}

/* These tell the harness to leave the JVM's own counters alone. */
static void announce_gauges(Writer *writer, double bytes)
{
    if (!agent.heap)
        return;
    writer_gauge(writer, "live_heap_bytes", bytes);
    writer_gauge(writer, "heap_size_bytes", bytes);
}

// NOLINTNEXTLINE(readability-non-const-parameter): jvmti.h declares it
JNIEXPORT jint JNICALL Agent_OnLoad(JavaVM *vm, char *options, void *reserved)
{
    (void)options, (void)reserved;
    const char *folder = getenv(PROBES_FOLDER_VARIABLE);
    Writer *writer = agent_lock();
    agent_unlock(); /* the JVM has no other thread yet */
    /* A build tool may pass the options on to a child that also inherits them. */
    if (agent.vm || !folder || !writer_open(writer, folder, getpid(), "jvm", TABLE_JAVA))
        return JNI_OK;
    agent.vm = vm;
    agent.library = library_of(vm);
    agent.tracker = dlsym(RTLD_DEFAULT, TRACKER_SYMBOL);
    agent.sites = writer_is_asked_for(PROBES_SITES_VARIABLE);
    agent.heap = writer_is_asked_for(PROBES_HEAP_VARIABLE);
    writer->table->header.is_collected = true;
    if (agent.tracker)
        agent.tracker->ignore_mappings((*vm)->GetEnv);
    if (!is_recent()) {
        agent_trouble("its JVM is older than 17");
    } else if (!subscribe()) {
        agent_trouble("its JVM lacks a part of JVMTI that the probe needs");
    } else {
        announce_gauges(writer, 0);
    }
    return JNI_OK;
}

/* The last visit may take a moment to notice that it is over. */
static bool await_end_of_visit(void)
{
    for (const double end = agent_seconds() + LEAVING_SECONDS; agent.is_visiting; agent_sleep(0.02))
        if (agent_seconds() > end)
            return false;
    return true;
}

static bool open_table_for(const Invitation *invitation)
{
    Writer *writer = agent_lock();
    static Writer fresh;
    const bool is_open =
        writer_open(&fresh, invitation->folder, invitation->pid, "jvm", TABLE_JAVA);
    if (is_open) { /* a sample of the last visit may still be on its way, so there is always a table
                    */
        writer_close(writer);
        writer->table = fresh.table, writer->mailbox = fresh.mailbox;
        writer->name_bytes = fresh.name_bytes;
        writer->table->header.is_collected = true;
        frames_forget();
        announce_gauges(writer, NAN);
    }
    agent_unlock();
    return is_open;
}

// NOLINTNEXTLINE(readability-non-const-parameter): jvmti.h declares it
JNIEXPORT jint JNICALL Agent_OnAttach(JavaVM *vm, char *options, void *reserved)
{
    (void)reserved;
    Invitation invitation;
    JNIEnv *jni = NULL;
    if ((agent.vm && !agent.invitation.pid) || !await_end_of_visit())
        return JNI_EEXIST;
    if (!invitation_read(options, &invitation) ||
        (*vm)->GetEnv(vm, (void **)&jni, JNI_VERSION_1_8) != JNI_OK)
        return JNI_ERR;
    agent.invitation = invitation;
    agent.vm = vm;
    agent.library = agent.library ? agent.library : library_of(vm);
    agent.sites = invitation.sites, agent.heap = invitation.heap;
    if (!is_recent() || !open_table_for(&invitation) || !subscribe())
        return JNI_ERR;
    agent.is_visiting = true;
    on_start(agent.jvmti, jni, NULL);
    return JNI_OK;
}
