#include "harness/runtimes/jvm/jvms.h"

#include <math.h>

#include "base/memory.h"
#include "harness/runtimes/jvm/counters.h"
#include "os/file.h"

/* A JVM with the serial collector has 12 threads or more. Each JVM takes one of our descriptors. */
enum { FEWEST_THREADS = 8, MOST_JVMS = 128 };
/* Looking reads a process's mappings. A program may start a JVM late, so it is looked at again each
 * time that its age has doubled. */
static const double SHORTEST_WAIT_SECONDS = 0.25, LONGEST_WAIT_SECONDS = 300;

/* Returns how many of the rest are JVMs. */
static size_t remove_exited(Jvms *jvms, const Tree *tree)
{
    size_t kept = 0, open = 0;
    for (size_t i = 0; i < jvms->count; i++) {
        Jvm jvm = jvms->items[i];
        if (jvm.member >= tree->count || tree->members[jvm.member].process.pid != jvm.pid)
            jvm.member = tree_index(tree, jvm.pid);
        if (jvm.member < tree->count && tree->members[jvm.member].process.started == jvm.started) {
            jvms->items[kept++] = jvm;
            open += jvm.file != OS_NO_HANDLE;
        } else {
            os_close(&jvm.file);
        }
    }
    jvms->count = kept;
    return open;
}

static bool is_known(const Jvms *jvms, size_t member)
{
    for (size_t i = 0; i < jvms->count; i++)
        if (jvms->items[i].member == member)
            return true;
    return false;
}

static void add_candidates(Jvms *jvms, const Tree *tree, double now)
{
    for (size_t i = 0; i < tree->count; i++) {
        const OsProcess *process = &tree->members[i].process;
        if (process->threads >= FEWEST_THREADS && !is_known(jvms, i))
            APPEND(jvms->items, jvms->count,
                   (Jvm){process->pid, process->started, i, OS_NO_HANDLE, now, now,
                         .full_collections = NAN, .live_bytes = NAN});
    }
}

static void look_for_counters(Jvm *jvm, const OsProcess *process, double now)
{
    jvm->file = os_process_open_jvm_counters(process);
    jvm->next_look =
        now + fmin(fmax(now - jvm->first_look, SHORTEST_WAIT_SECONDS), LONGEST_WAIT_SECONDS);
}

static bool parse_file(OsHandle file, JvmCounters *counters)
{
    uint8_t bytes[JVM_COUNTERS_BYTES];
    return os_file_read_at(file, 0, bytes, sizeof bytes) &&
           jvm_counters_parse(bytes, sizeof bytes, counters);
}

/* The JVM writes as we read, so a second read must agree. */
static bool is_settled(OsHandle file, const JvmCounters *first)
{
    JvmCounters second;
    return parse_file(file, &second) && second.full_collections == first->full_collections &&
           second.live_bytes == first->live_bytes;
}

/* A collection from before the first read may be days old, and is no reading for now. */
static void read_counters(Jvm *jvm)
{
    JvmCounters counters;
    jvm->is_read = parse_file(jvm->file, &counters);
    if (!jvm->is_read)
        return;
    jvm->size_bytes = counters.size_bytes;
    jvm->has_collected = counters.full_collections > jvm->full_collections &&
                         !isnan(counters.live_bytes) && is_settled(jvm->file, &counters);
    if (jvm->has_collected)
        jvm->live_bytes = counters.live_bytes;
    if (jvm->has_collected || isnan(jvm->full_collections))
        jvm->full_collections = counters.full_collections;
}

void jvms_read(Jvms *jvms, const Tree *tree, double now)
{
    size_t open = remove_exited(jvms, tree);
    add_candidates(jvms, tree, now);
    for (Jvm *jvm = jvms->items; jvm < jvms->items + jvms->count; jvm++) {
        const Member *member = &tree->members[jvm->member];
        jvm->is_read = jvm->has_collected = false;
        if (!member->measured || member->process.threads < FEWEST_THREADS)
            continue;
        if (jvm->file == OS_NO_HANDLE && now >= jvm->next_look && open < MOST_JVMS) {
            look_for_counters(jvm, &member->process, now);
            open += jvm->file != OS_NO_HANDLE;
        }
        if (jvm->file != OS_NO_HANDLE)
            read_counters(jvm);
    }
}

void jvms_close(Jvms *jvms)
{
    for (size_t i = 0; i < jvms->count; i++)
        os_close(&jvms->items[i].file);
    free(jvms->items);
    *jvms = (Jvms){0};
}
