#include "harness/runtimes/jvm/probe/snapshots.h"

#include <stdlib.h>
#include <unistd.h>

#include "harness/runtimes/jvm/probe/java.h"
#include "harness/runtimes/jvm/probe/samples.h"

static atomic_bool is_ending;

static Mailbox own_mailbox(void)
{
    const Mailbox mailbox = agent_lock()->mailbox;
    agent_unlock();
    return mailbox;
}

static jobject find_dumper(JNIEnv *jni)
{
    jclass factory = java_class(jni, "java/lang/management/ManagementFactory"),
           kind = java_class(jni, "com/sun/management/HotSpotDiagnosticMXBean");
    jmethodID get = factory && kind
                        ? (*jni)->GetStaticMethodID(
                              jni, factory, "getPlatformMXBean",
                              "(Ljava/lang/Class;)Ljava/lang/management/PlatformManagedObject;")
                        : NULL;
    jobject bean = get ? (*jni)->CallStaticObjectMethod(jni, factory, get, kind) : NULL;
    return java_failed(jni) ? NULL : bean;
}

/* The dump's reader knows this array by its first item, and takes the rest for the samples. */
static jobject list_samples(JNIEnv *jni, const Mailbox *mailbox)
{
    jclass class = java_class(jni, "java/lang/Object");
    const size_t count = samples_count_followed(jni);
    jobjectArray array = class ? (*jni)->NewObjectArray(jni, (jsize)count + 1, class, NULL) : NULL;
    SnapshotSample *samples = calloc(count + 1, sizeof *samples);
    const int file = mailbox_create(mailbox, SNAPSHOT_SAMPLES);
    bool ok = !java_failed(jni) && array && samples;
    if (ok) {
        (*jni)->SetObjectArrayElement(jni, array, 0, array);
        samples_list(jni, array, samples);
        ok = mailbox_write(file, samples, count * sizeof *samples);
    }
    free(samples);
    close(file);
    return ok ? array : NULL;
}

static bool dump(JNIEnv *jni, jobject dumper, const Mailbox *mailbox)
{
    jmethodID method = (*jni)->GetMethodID(jni, (*jni)->GetObjectClass(jni, dumper), "dumpHeap",
                                           "(Ljava/lang/String;Z)V");
    jstring path =
        method ? (*jni)->NewStringUTF(jni, mailbox_path(mailbox, SNAPSHOT_DUMP).text) : NULL;
    if (path)
        (*jni)->CallVoidMethod(jni, dumper, method, path, (jboolean)!is_ending);
    return !java_failed(jni) && path;
}

void snapshots_serve(JNIEnv *jni)
{
    const Mailbox mailbox = own_mailbox();
    if (!mailbox_take_request(&mailbox))
        return;
    jobject dumper = find_dumper(jni), samples = dumper ? list_samples(jni, &mailbox) : NULL;
    const double began = agent_seconds();
    if (!dumper)
        mailbox_refuse(&mailbox, "its JVM lacks the module jdk.management. Add it with jlink");
    else if (samples && dump(jni, dumper, &mailbox))
        mailbox_answer(&mailbox, agent_seconds() - began);
    else
        mailbox_refuse(&mailbox, "its JVM could not dump its heap");
}

void snapshots_wait_at_exit(void)
{
    const Mailbox mailbox = own_mailbox();
    is_ending = true;
    mailbox_wait_at_exit(&mailbox, NULL);
}

bool snapshots_are_ending(void)
{
    return is_ending;
}
