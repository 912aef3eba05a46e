#include "harness/runtimes/jvm/counters.h"

#include <math.h>
#include <string.h>

#include "base/memory.h"
#include "base/text.h"

static const uint8_t MAGIC[] = {0xCA, 0xFE, 0xC0, 0xC0};
static const double MOST_BYTES = 1e15;
enum { VERSION = 2 };

/* The numbers are in the machine's own order. */
typedef struct {
    uint8_t magic[4], byte_order, major, minor, is_ready;
    uint32_t used, overflow;
    uint64_t changed_at;
    uint32_t first_entry, entry_count;
} Prologue;

/* Its offsets are from its own start. */
typedef struct {
    uint32_t length, name_offset, vector_length;
    uint8_t type, flags, unit, variability;
    uint32_t data_offset;
} Entry;

/* clang-format off */
#define EACH_COUNTER(X) \
    X(YOUNG_SIZE,  "sun.gc.generation.0.capacity") \
    X(YOUNG_MOST,  "sun.gc.generation.0.maxCapacity") \
    X(YOUNG_USED,  "sun.gc.generation.0.space.0.used") \
    X(OLD_SIZE,    "sun.gc.generation.1.capacity") \
    X(OLD_MOST,    "sun.gc.generation.1.maxCapacity") \
    X(OLD_USED,    "sun.gc.generation.1.space.0.used") \
    X(CLASSES,     "sun.gc.metaspace.used") \
    X(YOUNG_BEGAN, "sun.gc.collector.0.lastEntryTime") \
    X(YOUNG_ENDED, "sun.gc.collector.0.lastExitTime") \
    X(FULL_BEGAN,  "sun.gc.collector.1.lastEntryTime") \
    X(FULL_ENDED,  "sun.gc.collector.1.lastExitTime") \
    X(FULL_COUNT,  "sun.gc.collector.1.invocations") \
    X(TICKS,       "sun.os.hrt.frequency") \
    X(STARTED,     "sun.rt.vmInitDoneTime")
/* clang-format on */
#define COUNTER_ID(id, name) id,
#define COUNTER_NAME(id, name) name,
enum { EACH_COUNTER(COUNTER_ID) WANTED };
static const char *const NAMES[WANTED] = {EACH_COUNTER(COUNTER_NAME)};
static const char FULL_NAME[] = "sun.gc.collector.1.name";
/* Its first digit is 1 if the JVM can be attached to. */
static const char CAPABILITIES_NAME[] = "sun.rt.jvmCapabilities";
static const char *const OPTIONS_NAMES[] = {"java.rt.vmArgs", "java.rt.vmFlags"};

/* How the names of the collectors start whose full collection leaves all that lives in the old
 * generation. JDK 8 has the last two. */
static const char *const COMPACTING[] = {"G1 ", "Serial ", "Parallel ", "MSC", "PSParallelCompact"};

typedef struct {
    double values[WANTED];
    bool is_compacting, takes_commands, dumps_heap;
} Found;

/* "" unless it ends within the entry. */
static const char *text_at(const uint8_t *start, const Entry *entry, uint32_t offset)
{
    return offset < entry->length && memchr(start + offset, '\0', entry->length - offset)
               ? (const char *)start + offset
               : "";
}

static double number_at(const uint8_t *start, const Entry *entry)
{
    int64_t number = -1;
    if (entry->type == 'J' && entry->data_offset <= entry->length - sizeof number)
        memcpy(&number, start + entry->data_offset, sizeof number);
    return number >= 0 ? (double)number : (double)NAN;
}

static void read_entry(const uint8_t *start, const Entry *entry, Found *found)
{
    const char *name = text_at(start, entry, entry->name_offset);
    if (strcmp(name, CAPABILITIES_NAME) == 0)
        found->takes_commands = *text_at(start, entry, entry->data_offset) == '1';
    for (size_t i = 0; i < COUNT_OF(OPTIONS_NAMES); i++) {
        const char *options =
            strcmp(name, OPTIONS_NAMES[i]) == 0 ? text_at(start, entry, entry->data_offset) : "";
        found->dumps_heap = found->dumps_heap || strstr(options, "+HeapDumpBeforeFullGC") ||
                            strstr(options, "+HeapDumpAfterFullGC");
    }
    for (size_t i = 0; i < WANTED; i++)
        if (strcmp(name, NAMES[i]) == 0)
            found->values[i] = number_at(start, entry);
    for (size_t i = 0; i < COUNT_OF(COMPACTING) && strcmp(name, FULL_NAME) == 0; i++)
        if (string_starts(text_at(start, entry, entry->data_offset), COMPACTING[i]))
            found->is_compacting = true;
}

static Found read_entries(const uint8_t *bytes, size_t size, const Prologue *prologue)
{
    Found found = {.is_compacting = false};
    for (size_t i = 0; i < WANTED; i++)
        found.values[i] = NAN;
    Entry entry;
    for (size_t at = prologue->first_entry, seen = 0;
         seen < prologue->entry_count && at <= size - sizeof entry; at += entry.length, seen++) {
        memcpy(&entry, bytes + at, sizeof entry);
        if (entry.length < sizeof entry || entry.length > size - at)
            break;
        read_entry(bytes + at, &entry, &found);
    }
    return found;
}

bool jvm_counters_parse(const uint8_t *bytes, size_t size, JvmCounters *counters)
{
    Prologue prologue;
    if (size < sizeof prologue)
        return false;
    memcpy(&prologue, bytes, sizeof prologue);
    if (memcmp(prologue.magic, MAGIC, sizeof MAGIC) != 0 || prologue.major != VERSION ||
        !prologue.is_ready)
        return false;
    const Found found = read_entries(bytes, size, &prologue);
    const double *values = found.values;
    const bool is_just_collected =
        found.is_compacting && values[FULL_COUNT] > 0 && values[FULL_ENDED] >= values[FULL_BEGAN] &&
        values[FULL_BEGAN] >= values[YOUNG_BEGAN] && values[OLD_USED] <= values[OLD_SIZE];
    /* A collector with one generation calls it the old one. */
    *counters = (JvmCounters){
        .size_bytes = fmax(values[YOUNG_SIZE], 0) + values[OLD_SIZE],
        .full_collections = values[FULL_COUNT],
        .live_bytes = is_just_collected ? values[OLD_USED] : (double)NAN,
        .old_bytes = values[OLD_USED],
        .young_bytes = fmax(values[YOUNG_USED], 0),
        .class_bytes = values[CLASSES] > 0 ? values[CLASSES] : (double)NAN,
        /* Where either generation may take the whole heap, each gives that as its most. */
        .limit_bytes =
            values[OLD_MOST] + (values[YOUNG_MOST] < values[OLD_MOST] ? values[YOUNG_MOST] : 0),
        .pause_seconds = fmax((values[FULL_ENDED] - values[FULL_BEGAN]) / values[TICKS], 0),
        .young_ended = values[YOUNG_ENDED],
        .young_pause_seconds =
            values[YOUNG_ENDED] > 0
                ? fmax((values[YOUNG_ENDED] - values[YOUNG_BEGAN]) / values[TICKS], 0)
                : (double)NAN,
        .dumps_heap = found.dumps_heap,
        .is_compacting = found.is_compacting,
        .has_started = values[STARTED] > 0,
        .takes_commands = found.takes_commands};
    return counters->size_bytes > 0 && counters->size_bytes < MOST_BYTES;
}
