#include "harness/import/tools.h"

#include <string.h>

#include "base/units.h"
#include "os/file.h"

#define SIZE "[\\d.,]+[A-Za-z]*"
/* A JVM's uptime, in whichever of its decorations, and in the form of Java 8. */
#define JVM_TIME                                                                                   \
    "(?J)^(?:(?:\\[[^]]*\\])*?\\[(?<time>[\\d.,]+[mn]?s) *\\]|(?:\\S+: "                           \
    ")?(?<time>\\d+[.,]\\d{3}): )?"
#define JVM_AFTER(group) "\\d[KMG](?:\\(\\d+%\\))?->(?<" group ">\\d+[KMG])\\("
/* In Java 8 the whole heap follows a bracket or the cause, and each generation follows its name. */
#define JAVA_8_AFTER(group) "(?:[\\])]|GC) +\\d+[KMG]->(?<" group ">\\d+[KMG])\\("
#define V8_AFTER(group) " (?:total_size_after|end_object_size)=(?<" group ">\\d+)"

/* clang-format off */
#define JSTAT_COLUMNS {"OU", "old used", USE_GARBAGE}, {"FGC", "full collections", USE_COLLECTIONS}, \
    {"CGC", "cumulative concurrent pauses", USE_COLLECTIONS}
#define MACHINE_TOTAL {"total", "machine memory", USE_MACHINE}
#define PS_TRAITS .columns = {{"TIME", ""}, {"START*", ""}}, .scale = KIB(1), .is_spaced = true
#define VMSTAT_TRAITS .scale = KIB(1), .may_count_mib = true, .is_of_machine = true

/* The first that fits a log reads it. */
const Tool TOOLS[] = {
    {"mprof",
     .pattern = "(?i)^\\s*(?:MEM|CHLD\\s+(?<child>\\d+))\\s+(?<MEM>[\\d.,]+)\\s+(?<time>\\d{10}[\\d.,]*)$",
     .columns = {{"MEM", "rss"}}, .scale = MIB(1)},
    {"Go's gctrace",
     .pattern = "(?i)gc \\d+ @(?<time>[\\d.]+s) .* \\d+->\\d+->(?<live_heap>\\d+ MB)",
     .runtime = RUNTIME_GO},
    {"Node.js's --trace-gc",
     .pattern = "(?i)(?:\\[(?<name>\\d+:\\w+)\\] +)?(?<time>\\d+ ms): (?:Mark.*?-> (?<live_heap>[\\d.]+)|Scavenge.*?-> (?<young>[\\d.]+)) \\([\\d.]+\\) (?<unit>MB)",
     .columns = {{"young", "heap with garbage", USE_GARBAGE}}, .runtime = RUNTIME_NODE},
    {"Node.js's --trace-gc-nvp",
     .pattern = "^\\[(?<name>\\d+:\\w+)[^]]*\\] +(?<time>\\d+ ms): pause=.* gc=(?:m[cs] .*" V8_AFTER("live_heap") "|s .*" V8_AFTER("young") ")",
     .columns = {{"young", "heap with garbage", USE_GARBAGE}}, .scale = 1, .runtime = RUNTIME_NODE},
    {"a JVM's GC log",
     .pattern = JVM_TIME ".*GC\\((?:(?<cycle>\\d+)(?=\\) Concurrent cleanup)|\\d+)\\) (?:"
         "(?:Pause (?:Full|Degenerated|Mixed|Young \\(Mixed\\))|Concurrent cleanup|(?:Garbage|Major) Collection).*" JVM_AFTER("live_heap")
         "|(?:Pause Young|Minor Collection).*" JVM_AFTER("young") ")",
     .columns = {{"young", "heap with garbage", USE_GARBAGE}}, .runtime = RUNTIME_JVM},
    {"Java 8's GC log", /* with more detail, a collection's sizes come some lines after its name */
     .pattern = JVM_TIME "(?:.*?(?=\\[(?:Full )?GC[ -](?!cleanup|remark))(?:"
         "(?=.*(?:Full GC|\\(mixed\\)|\\[(?:Tenured|CMS):)).*?" JAVA_8_AFTER("live_heap") "|.*?" JAVA_8_AFTER("young") ")"
         "|(?: *\\[Eden: .* Heap: \\S+|(?::| ?\\[PSYoungGen:) \\d+K->.*?\\] \\d+K)->(?<young>" SIZE ")\\("
         "|\\[(?<old>GC pause.*\\(mixed\\))|\\[GC (?:pause|\\((?!CMS)))",
     .columns = {{"young", "heap with garbage", USE_GARBAGE}}, .runtime = RUNTIME_JVM},
    {"jstat -gc", {"OU", "OC"},
     .columns = {JSTAT_COLUMNS, {"MU", "metaspace used", USE_ASIDE}, {"Timestamp", "seconds"}, {"*", ""}},
     .scale = KIB(1), .runtime = RUNTIME_JVM},
    {"jstat -gc",
     .pattern = "^ *(?:(?<time>[\\d.,]+) +){0,1}?(?:(?:\\d+[.,]\\d|-) +){7}(?<OU>\\d+[.,]\\d) +(?:(?:\\d+[.,]\\d|-) +){4}"
         "(?:\\d+ +\\d+[.,]\\d{3}|- +-) +(?:(?<FGC>\\d+)|-) +\\S+ +(?:(?<CGC>\\d+) )?",
     .columns = {JSTAT_COLUMNS}, .scale = KIB(1), .runtime = RUNTIME_JVM},
    {"dotnet-counters", {"Counter Name", "Mean/Increment"}, .has_row_for_each_value = true,
     .columns = {{"Allocation Rate*", ""}, {"Gen ? *", ""}, {"?OH Size*", ""}, {"IL Bytes*", ""},
                 {"dotnet.process.memory.working_set*", "rss bytes"}, {"dotnet.gc.*.committed_size*", "gc committed bytes"},
                 {"dotnet.gc.*.heap.size*=gen2?", "old heap bytes"}, {"dotnet.gc.*.heap.size*=loh?", "large heap bytes"},
                 {"dotnet.gc.*.heap.size*=poh?", "pinned heap bytes"}, {"dotnet.*", ""}},
     .runtime = RUNTIME_DOTNET},

    {"pmap",
     .pattern = "(?J)^(?<pid>\\d+): +(?<name>\\S+)|(?:^|\\s)total kB +(?<virtual>\\d+) +(?<rss>\\d+) +(?<dirty>\\d+) *$|^ *total +(?<virtual>\\d+K)$"
         "|^ +(?<virtual>\\d+) +(?<rss>\\d+) +(?<pss>\\d+)(?: +\\d+){3,14} KB *$|^mapped: (?<virtual>\\d+K) +writeable/private: (?<commit>\\d+K)",
     .columns = {{"dirty", "dirty memory"}}, .scale = KIB(1)},
    {"pmap -XX", .pattern = "^(?: +\\d+){18,} KB *$",
     .refusal = "its columns differ from kernel to kernel. Log 'pmap -x PID | tail -n 1'"},
    {"pmap", {"Address", "Mapping"},
     .refusal = "it lists mappings, without their total. Log 'pmap -x PID | tail -n 1'"},
    {"smaps", .pattern = "^[0-9a-f]+-[0-9a-f]+ [r-][w-][x-][ps] \\w+ \\S+ \\d+(?!.*rollup)",
     .refusal = "it lists each mapping apart. Log /proc/PID/smaps_rollup"},
    {"free", /* before procps 3.3.10 */
     .pattern = "(?:^|\\s)Mem: +(?<total>" SIZE ") |-/\\+ buffers(?:/cache)?: +(?<used>" SIZE ")",
     .columns = {MACHINE_TOTAL}, .is_of_machine = true},
    {"free",
     .pattern = "(?:^|\\s)(?:Mem\\.?|Speicher): *(?<total>" SIZE ") +(?<used>" SIZE ") +(?<free>" SIZE ")(?: +" SIZE "){1,2} +(?<cache>" SIZE ") +(?<available>" SIZE ") *$",
     .columns = {MACHINE_TOTAL}, .is_of_machine = true},
    {"/proc/meminfo",
     .pattern = "(?:MemAvailable:\\s+(?<available>\\d+)|MemFree:\\s+(?<free>\\d+)|Buffers:\\s+(?<buffers>\\d+)|\\bCached:\\s+(?<cached>\\d+)|AnonPages:\\s+(?<anon>\\d+)|VmRSS:\\s+(?<process>\\d+)) kB",
     .columns = {{"anon", "anon", USE_ASIDE}, {"process", "rss", USE_BESIDE}}, .scale = KIB(1)},
    {"vmstat -a", .pattern = "\\sswpd +free +inact +active\\s",
     .refusal = "it does not tell the page cache from memory in use. Log 'vmstat' without -a"},
    {"vmstat -s", .pattern = "(?<used>\\d+ [KM]) used memory$|(?<free>\\d+ [KM]) free memory$"},
    {"vmstat", {"swpd", "free"},
     .columns = {{"free", "free"}, {"buff", "buffers"}, {"cache", "cache"}, {"*", ""}}, VMSTAT_TRAITS},
    {"vmstat", .unless = "\\sswpd\\s",
     .pattern = "^(?:.{0,24}\\d:\\d\\d\\S* )? *(?:\\d+ +){3}(?<free>\\d+) +(?<buffers>\\d+) +(?<cache>\\d+)(?: +\\d+){6}(?: +\\d{1,3}){5,6}(?: +\\d{4}-\\S+ \\S+)?$",
     VMSTAT_TRAITS, .doubt = "with no header it may be from vmstat -a, which does not show the page cache. Keep the header"},
    {"sar -r", {"kbmemused"},
     .columns = {{"kbmemused", "sar used", USE_MAY_HAVE_CACHE}, {"kbavail", "available"}, {"kbmemfree", "free"},
                 {"kbbuffers", "buffers"}, {"kbcached", "cached"}, {"*", ""}}, .scale = KIB(1)},

    {"pidstat", {"minflt/s"}, .scale = KIB(1)},
    {"top", {"RES", "PID"}, .columns = {{"TIME*", ""}}, .scale = KIB(1)},
    {"top",
     .pattern = "(?:^|\\s)(?<pid>\\d+) \\S+ +(?:-?\\d+|rt) +-?\\d+ +(?<VIRT>" SIZE ") +(?<RES>" SIZE ") +" SIZE " [A-Zt] +[\\d.,]+ +[\\d.,]+ +[\\d:.,]+ (?<name>\\S+)",
     .scale = KIB(1)},
    {"ps", {"VSZ"}, PS_TRAITS},
    {"ps", {"RSS", "PID"}, PS_TRAITS},
    {"ps", {"RSS", "%MEM"}, PS_TRAITS},
    {"ps", {"RSS", "C*M*D"}, PS_TRAITS},
    {"ps aux",
     .pattern = "\\S+ +(?<pid>\\d+) +[\\d.,]+ +\\d+[.,]\\d +(?<VSZ>\\d+) +(?<RSS>\\d+) +(?:\\?+|[a-z]\\S*) +[A-Zt]\\S* +\\S+ +\\d+:[\\d:.]+ (?!e?grep )(?<name>\\S+)",
     .scale = KIB(1)},
    {"top's summary", .unless = "\\b(?:RES|RSS)\\b",
     .pattern = "(?<unit>[KMG]iB) Mem *: *\\S+[ +]total, *\\S+[ +]free, *(?<used>[\\d.,]+) used"},
    {"top's summary", .unless = "\\b(?:RES|RSS)\\b", /* before procps 3.3.10, 'used' has the cache in it */
     .pattern = "Mem: *\\S+ total, *\\S+ used, *(?<free>\\d+)k? free, *(?<buffers>\\d+)k? buffers|Swap:.* free[,.] *(?<cached>\\d+)k? cached",
     .scale = KIB(1)},
    {"psrecord", {"mem_real"}, .scale = MIB(1)},
    {"psrecord", {"Elapsed time", "Real (MB)"}, .scale = MIB(1)},
    {"Performance Monitor", {"(PDH-*"}, .scale = 1},

    {"nvidia-smi",
     .pattern = "(?J)^\\| +(?<gpu>\\d+) .*\\| +[0-9A-Fa-f]+:[0-9A-Fa-f]+:|^\\|.*[W%A] *\\| +(?<vram>\\d+Mi?B) / |^\\| +(?<gpu>\\d+) +(?:\\S+ +\\S+ +)?(?<pid>\\d+) +[CGM+]+ +(?<name>\\S+).* (?<vram>\\d+Mi?B) \\|"},
    {"nvidia-smi dmon", {"gpu", "fb"},
     .columns = {{"gpu", "gpu index"}, {"fb", "vram"}, {"pid", "pid"}, {"Date", "date"}, {"Time", "time"}, {"*", ""}},
     .scale = MIB(1)},
    {"nvidia-smi dmon", {"Idx", "MB"}, /* its second line of headings, where the first size is fb */
     .columns = {{"Idx", "gpu index"}, {"MB", "vram"}, {"#", "pid"}, {"HH:MM:SS", "time"}, {"*", ""}},
     .scale = MIB(1)},
    {"nvidia-smi dmon", {"gpu", "sm"},
     .refusal = "its 'mem' is how busy the memory is, and not how full. Log 'nvidia-smi dmon -s m'"},
    {"nvidia-smi", {"memory.used*"}, .columns = {{"memory.used*", "vram"}, {"index", "gpu index"}}, .scale = MIB(1)},
    {"nvidia-smi", {"used_*memory*", "pid"}, .columns = {{"used_*", "vram"}}, .scale = MIB(1)},

    {"docker stats", {"MEM USAGE*"}, .columns = {{"*I/O", ""}}},
    {"docker stats", .unless = "(?i)mem.{0,3} usage|\\b(?:rss|heap|gpu|vram|ram|memory)\\b",
     .pattern = "(?<![\\d.])(?<mem_usage>\\d[\\d.]*[KMG]iB) / [\\d.]+[KMGT]iB"},
    {"kubectl top", {"MEMORY(bytes)"}, .scale = 1},
    {"console.table", {"(index)"}},
    {"a table of metrics", {"metric*", "value"}, .has_row_for_each_value = true},
    {"a table of metrics", {"counter*", "value"}, .has_row_for_each_value = true},
    {"a table of metrics", {"key", "value"}, .has_row_for_each_value = true},
    {"a table of metrics", {"_field", "_value"}, .has_row_for_each_value = true},
    {0},
};
/* clang-format on */

Meaning tool_meaning(const Tool *tool, const char *heading)
{
    const ToolColumn *column = NULL;
    for (size_t i = TOOL_MOST_COLUMNS; tool && i-- > 0;)
        if (tool->columns[i].heading && os_name_matches(tool->columns[i].heading, heading))
            column = &tool->columns[i];
    Meaning meaning = meaning_of(heading, strlen(heading), LABEL_HEADING);
    if (column) {
        const Meaning own = meaning;
        meaning = *column->words ? meaning_of(column->words, strlen(column->words), LABEL_HEADING)
                                 : (Meaning){FIELD_IGNORED};
        memcpy(meaning.label, own.label, sizeof meaning.label);
        meaning.scale = own.role == meaning.role && own.scale > 0 ? own.scale : meaning.scale;
        meaning.use = column->use ? column->use : meaning.use;
    }
    if (tool && meaning.role == FIELD_SERIES)
        meaning.usual_scale = tool->scale;
    return meaning;
}
