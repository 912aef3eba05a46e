/* A frame is named while its method is on the stack, so its class cannot have been unloaded. After
 * that its id is only a key, and HotSpot never gives an unloaded method's id to another. */
#include <stdio.h>
#include <string.h>

#include "harness/runtimes/jvm/probe/agent.h"

enum { CACHE_BITS = 14, LONGEST_CLASS = 512 };
static const uint32_t HIDDEN = UINT32_MAX;

typedef struct {
    jvmtiFrameInfo place;
    TableFrame frame; /* its name may be HIDDEN */
} Known;

static Known cache[1 << CACHE_BITS]; /* under the agent's lock */

static Known *known_at(jvmtiFrameInfo place)
{
    const uint64_t key = (uintptr_t)place.method ^ (uint64_t)place.location << 40;
    return &cache[key * 0x9E3779B97F4A7C15u >> (64 - CACHE_BITS)];
}

static const char *primitive_name(char letter)
{
    static const char LETTERS[] = "ZBCSIJFD";
    static const char *const NAMES[] = {"boolean", "byte", "char",  "short",
                                        "int",     "long", "float", "double"};
    const char *found = letter ? strchr(LETTERS, letter) : NULL;
    return found ? NAMES[found - LETTERS] : NULL;
}

/* From [Ljava/lang/String; to java.lang.String[]. A hidden class, such as a lambda's, has an
 * address after a dot, which is left out. Tells whether it is one. */
static bool read_class_name(jclass class, char name[LONGEST_CLASS])
{
    char *signature = NULL;
    *name = '\0';
    if (!JVMTI(GetClassSignature, class, &signature, NULL))
        return false;
    size_t dimensions = strspn(signature, "[");
    const char *primitive = primitive_name(signature[dimensions]);
    const char *text = primitive ? primitive : signature + dimensions + 1;
    size_t length = 0;
    for (; length + 1 < LONGEST_CLASS && !strchr(".;", text[length]); length++)
        name[length] = text[length] == '/' ? '.' : text[length];
    const bool is_hidden = text[length] == '.';
    for (; dimensions && length + 3 < LONGEST_CLASS; dimensions--)
        name[length++] = '[', name[length++] = ']';
    name[length] = '\0';
    java_release(signature);
    return is_hidden;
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
    read_class_name(class, name);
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
    if (!JVMTI(GetMethodDeclaringClass, method, &class) || read_class_name(class, class_name) ||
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
    Known known = *known_at(place);
    agent_unlock();
    if (known.place.method == place.method && known.place.location == place.location)
        return known.frame;
    if ((*jni)->PushLocalFrame(jni, 16) != JNI_OK) {
        java_failed(jni);
        return (TableFrame){HIDDEN};
    }
    known = (Known){place, {name_method(jni, place.method), line_of(place)}};
    (*jni)->PopLocalFrame(jni, NULL);
    agent_lock();
    *known_at(place) = known;
    agent_unlock();
    return known.frame;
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
