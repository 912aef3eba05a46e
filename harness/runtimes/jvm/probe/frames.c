/* A frame is named while its method is on the stack, so its class cannot have been unloaded. After
 * that its id is only a key, and HotSpot never gives an unloaded method's id to another. */
#include "harness/runtimes/jvm/probe/frames.h"

#include <stdio.h>
#include <string.h>

#include "harness/runtimes/jvm/probe/class_name.h"
#include "harness/runtimes/jvm/probe/java.h"
#include "harness/runtimes/jvm/probe/origins.h"

enum { CACHE_BITS = 14 };
static const uint32_t HIDDEN = UINT32_MAX;

typedef struct {
    jvmtiFrameInfo place;
    TableFrame frame; /* its name may be HIDDEN */
} CachedFrame;

static CachedFrame cache[1 << CACHE_BITS]; /* under the agent's lock */

static CachedFrame *cache_slot(jvmtiFrameInfo place)
{
    const uint64_t key = (uintptr_t)place.method ^ (uint64_t)place.location << 40;
    return &cache[key * 0x9E3779B97F4A7C15u >> (64 - CACHE_BITS)];
}

static uint32_t write_name(const ProbeFrame *frame)
{
    Writer *writer = agent_lock();
    const uint32_t name = writer_name(writer, frame);
    writer->table->header.dropped += !name;
    agent_unlock();
    return name;
}

uint32_t frames_name_class(jclass class)
{
    char name[LONGEST_CLASS];
    class_name_read(class, name);
    return write_name(&(ProbeFrame){TABLE_JAVA, .function = name});
}

static uint32_t line_of(jvmtiFrameInfo place)
{
    jint count = 0;
    jvmtiLineNumberEntry *lines = NULL, best = {-1, 0};
    if (!JVMTI(GetLineNumberTable, place.method, &count, &lines))
        return 0;
    for (jint i = 0; i < count; i++)
        if (lines[i].start_location <= place.location &&
            lines[i].start_location > best.start_location)
            best = lines[i];
    java_release(lines);
    return (uint32_t)best.line_number;
}

/* As it lies under a source folder: java/util/HashMap.java. */
static void read_file_name(jclass class, const char *class_name, char file[LONGEST_CLASS])
{
    char *source = NULL;
    *file = '\0';
    if (!JVMTI(GetSourceFileName, class, &source))
        return;
    const char *last_dot = strrchr(class_name, '.');
    const int package_length = last_dot ? (int)(last_dot + 1 - class_name) : 0;
    snprintf(file, LONGEST_CLASS, "%.*s%s", package_length, class_name, source);
    for (int i = 0; i < package_length; i++)
        file[i] = file[i] == '.' ? '/' : file[i];
    java_release(source);
}

/* Java's own stack traces leave out the frames of hidden classes too. */
static uint32_t name_method(JNIEnv *jni, jmethodID method)
{
    jclass class = NULL;
    char *method_name = NULL, class_name[LONGEST_CLASS];
    if (!JVMTI(GetMethodDeclaringClass, method, &class) || class_name_read(class, class_name) ||
        !JVMTI(GetMethodName, method, &method_name, NULL, NULL))
        return HIDDEN;
    char function[2 * LONGEST_CLASS], file[LONGEST_CLASS], jar[LONGEST_LOCATION];
    snprintf(function, sizeof function, "%s.%s", class_name, method_name);
    java_release(method_name);
    read_file_name(class, class_name, file);
    const TableOrigin origin = origins_find(jni, class, class_name, jar);
    return write_name(&(ProbeFrame){TABLE_JAVA, origin, function, file, jar});
}

static TableFrame name_frame(JNIEnv *jni, jvmtiFrameInfo place)
{
    agent_lock();
    CachedFrame cached = *cache_slot(place);
    agent_unlock();
    if (cached.place.method == place.method && cached.place.location == place.location)
        return cached.frame;
    if ((*jni)->PushLocalFrame(jni, 64) != JNI_OK) {
        java_failed(jni);
        return (TableFrame){HIDDEN};
    }
    cached = (CachedFrame){place, {name_method(jni, place.method), line_of(place)}};
    (*jni)->PopLocalFrame(jni, NULL);
    agent_lock();
    *cache_slot(place) = cached;
    agent_unlock();
    return cached.frame;
}

uint16_t frames_capture(JNIEnv *jni, TableFrame frames[TABLE_MOST_FRAMES])
{
    jvmtiFrameInfo places[TABLE_MOST_FRAMES];
    jint count = 0;
    if (!JVMTI(GetStackTrace, NULL, 0, TABLE_MOST_FRAMES, places, &count))
        return 0;
    uint16_t depth = 0;
    for (jint i = 0; i < count; i++) {
        frames[depth] = name_frame(jni, places[i]);
        if (frames[depth].name != HIDDEN)
            depth++;
    }
    return depth;
}

ProbeFrame frames_read(TableFrame frame)
{
    if (!frame.name)
        return (ProbeFrame){TABLE_JAVA, TABLE_RUNTIMES};
    const char *record = agent_lock()->table->names + frame.name;
    agent_unlock();
    const char *function = record + 2, *file = function + strlen(function) + 1;
    return (ProbeFrame){TABLE_JAVA, (TableOrigin)record[1],  function,
                        file,       file + strlen(file) + 1, frame.place};
}

void frames_forget(void)
{
    memset(cache, 0, sizeof cache);
}
