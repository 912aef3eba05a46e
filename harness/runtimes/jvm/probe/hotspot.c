/* HotSpot exports a table of where its structures' fields lie, for its own debugger. */
#include "harness/runtimes/jvm/probe/hotspot.h"

#include <dlfcn.h>
#include <stddef.h>
#include <string.h>

#include "harness/runtimes/jvm/probe/java.h"

enum { THREAD_IN_NATIVE = 4, LARGEST_THREAD_BYTES = 1 << 14 };
static const uintptr_t UNKNOWN = UINTPTR_MAX;

static ptrdiff_t state_from_jni; /* both lie in the thread's structure */
static bool is_known;

/* With these at 0, a full collection leaves no dead objects in place to save moving the rest. Each
 * is a small integer. */
static struct {
    const char *name;
    volatile uint8_t *low_byte;
    uint8_t usual;
} slack_flags[] = {{"MarkSweepDeadRatio"}, {"HeapMaximumCompactionInterval"}};

enum { SLACK_FLAGS = sizeof slack_flags / sizeof *slack_flags };

static uintptr_t exported(const char *name)
{
    const uintptr_t *value = agent.library ? dlsym(agent.library, name) : NULL;
    return value ? *value : 0;
}

static void *pointer_to(uintptr_t address)
{
    return (void *)address; // NOLINT(performance-no-int-to-ptr)
}

static uintptr_t word_at(uintptr_t address)
{
    return address ? *(const uintptr_t *)pointer_to(address) : 0;
}

static bool points_to_text(uintptr_t address, const char *text)
{
    const char *found = pointer_to(word_at(address));
    return found && strcmp(found, text) == 0;
}

/* `column` names the symbol that says where an entry has the figure. */
static uintptr_t field_property(const char *type, const char *field, const char *column)
{
    const uintptr_t stride = exported("gHotSpotVMStructEntryArrayStride"),
                    type_at = exported("gHotSpotVMStructEntryTypeNameOffset"),
                    field_at = exported("gHotSpotVMStructEntryFieldNameOffset");
    for (uintptr_t entry = exported("gHotSpotVMStructs");
         entry && stride && word_at(entry + type_at); entry += stride)
        if (points_to_text(entry + type_at, type) && points_to_text(entry + field_at, field))
            return exported(column) ? word_at(entry + exported(column)) : UNKNOWN;
    return UNKNOWN;
}

static uintptr_t offset_of(const char *type, const char *field)
{
    return field_property(type, field, "gHotSpotVMStructEntryOffsetOffset");
}

static uintptr_t static_value(const char *type, const char *field)
{
    const uintptr_t address = field_property(type, field, "gHotSpotVMStructEntryAddressOffset");
    return address == UNKNOWN ? 0 : word_at(address);
}

static uintptr_t size_of(const char *type)
{
    const uintptr_t stride = exported("gHotSpotVMTypeEntryArrayStride"),
                    name_at = exported("gHotSpotVMTypeEntryTypeNameOffset"),
                    size_at = exported("gHotSpotVMTypeEntrySizeOffset");
    for (uintptr_t entry = exported("gHotSpotVMTypes");
         entry && stride && size_at && word_at(entry + name_at); entry += stride)
        if (points_to_text(entry + name_at, type))
            return word_at(entry + size_at);
    return 0;
}

void hotspot_find_flags(void)
{
    const uintptr_t flags = static_value("JVMFlag", "flags"), size = size_of("JVMFlag"),
                    count = static_value("JVMFlag", "numFlags"),
                    name_at = offset_of("JVMFlag", "_name"),
                    value_at = offset_of("JVMFlag", "_addr");
    if (!flags || name_at >= size || value_at >= size || __BYTE_ORDER__ != __ORDER_LITTLE_ENDIAN__)
        return;
    for (uintptr_t flag = flags; flag < flags + count * size; flag += size)
        for (size_t i = 0; i < SLACK_FLAGS; i++)
            if (points_to_text(flag + name_at, slack_flags[i].name))
                slack_flags[i].low_byte = pointer_to(word_at(flag + value_at));
}

void hotspot_collect_fully(void)
{
    for (size_t i = 0; i < SLACK_FLAGS; i++) {
        if (slack_flags[i].low_byte) {
            slack_flags[i].usual = *slack_flags[i].low_byte;
            *slack_flags[i].low_byte = 0;
        }
    }
    (*agent.jvmti)->ForceGarbageCollection(agent.jvmti);
    for (size_t i = 0; i < SLACK_FLAGS; i++)
        if (slack_flags[i].low_byte)
            *slack_flags[i].low_byte = slack_flags[i].usual;
}

void hotspot_start(JNIEnv *jni, jthread thread)
{
    jfieldID address_field = java_field(jni, "java/lang/Thread", "eetop", "J");
    const uintptr_t offset = offset_of("JavaThread", "_thread_state");
    if (!address_field || offset >= LARGEST_THREAD_BYTES)
        return;
    const uintptr_t address = (uintptr_t)(*jni)->GetLongField(jni, thread, address_field);
    if ((uintptr_t)jni - address >= LARGEST_THREAD_BYTES)
        return;
    state_from_jni = (ptrdiff_t)(address + offset - (uintptr_t)jni);
    is_known = true;
    is_known = hotspot_is_in_native(jni); /* as this thread must be */
}

bool hotspot_is_in_native(JNIEnv *jni)
{
    return is_known &&
           *(const volatile int *)((const char *)jni + state_from_jni) == THREAD_IN_NATIVE;
}
