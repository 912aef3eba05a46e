/* A run's cause in words: the evidence, and then the usual remedy. */
#include "base/memory.h"
#include "reports/text/words.h"

static bool grows(const Run *run, SeriesId id)
{
    return run_finding_of(run, id)->verdict == VERDICT_GROWTH;
}

static Phrase rate_of(const Run *run, SeriesId id)
{
    return words_rate(run, run_finding_of(run, id)->per_second, BUILT_IN_SERIES[id].unit);
}

/* Sites have nothing to say of a count that only the workload reports. */
static bool memory_grows(const Run *run)
{
    for (SeriesId id = 0; id < SERIES_COUNT; id++)
        if (grows(run, id))
            return true;
    return false;
}

/* Without the native probe, --sites sees only Node.js's own heap. */
static bool sites_would_help(const Run *run)
{
    const Recording *recording = &run->recording;
    const Cause cause = run->analysis.cause;
    const bool may_be_in_node_heap =
        recording->runtime == RUNTIME_NODE &&
        (cause == CAUSE_LIVE_HEAP || cause == CAUSE_TENSORS || cause == CAUSE_UNKNOWN);
    return !run->plan.sites && !run->analysis.sites.count && words_probes_can_load(run) &&
           (!recording_is_from_windows(recording) || may_be_in_node_heap);
}

static const char *where_to_look(const Run *run)
{
    if (holders_have_path(&run->analysis.holders))
        return "";
    if (run->analysis.sites.count)
        return " The sites show where it is allocated.";
    if (!sites_would_help(run))
        return "";
    return words_flags_reach(run) ? " --sites names the line."
                                  : " Start it under 'soak watch --sites' to name the line.";
}

static void live_heap(Text *out, const Run *run)
{
    text_add(out, "The program keeps objects alive");
    if (grows(run, SERIES_LIVE_HEAP) && run->plan.workload != WORKLOAD_FUNCTION)
        text_printf(out, ": its live heap grows by %s", rate_of(run, SERIES_LIVE_HEAP).text);
    text_add_char(out, '.');
    if (!holders_have_path(&run->analysis.holders))
        text_printf(out, " Look for a list, a cache or a listener that is only ever added to.%s",
                    where_to_look(run));
}

static void native(Text *out, const Run *run)
{
    if (holders_have_path(&run->analysis.holders))
        text_add(out, "What adds up is memory from malloc or mmap, which those objects keep.");
    else if (RUNTIMES[run->recording.runtime].has_collector &&
             run_finding_of(run, SERIES_LIVE_HEAP)->verdict == VERDICT_STABLE)
        text_add(out, "The live heap is flat, so what grows is native memory outside it. Look for "
                      "a native object "
                      "that is never closed, or a leak in an add-on.");
    else if (RUNTIMES[run->recording.runtime].has_collector)
        text_add(out,
                 "Memory keeps adding up, and the collector's heap may be where. Look first for "
                 "what holds on to an object.");
    else if (run->recording.runtime == RUNTIME_PYTHON)
        text_add(out, "Memory from malloc or mmap keeps adding up. Python keeps large strings and "
                      "buffers there too, so look first for what holds on to an object, and then "
                      "for a missing free in an extension.");
    else
        text_add(out, "Memory from malloc or mmap is still allocated, and keeps adding up. Look "
                      "for a missing free, "
                      "or for what holds on to it.");
    text_add(out, where_to_look(run));
}

static void classes(Text *out, const Run *run)
{
    text_printf(out,
                "Classes pile up: their metadata grows by %s. Look for what keeps old class "
                "loaders alive, or for classes that are made again and again.%s",
                rate_of(run, SERIES_CLASSES).text, where_to_look(run));
}

static void fragmentation(Text *out, const Run *run)
{
    if (grows(run, SERIES_RESERVED) && finding_is_flat(run_finding_of(run, SERIES_IN_USE))) {
        text_printf(out,
                    "The pool's size grows by %s and what is in use of it does not, so its free "
                    "blocks do not fit the requests: fragmentation. Ask for the largest sizes "
                    "first, or round sizes up to a few.",
                    rate_of(run, SERIES_RESERVED).text);
        return;
    }
    text_printf(out, "The heap's size grows by %s and its live bytes ",
                rate_of(run, SERIES_HEAP_SIZE).text);
    const Finding *live = run_finding_of(run, SERIES_LIVE_HEAP);
    if (live->verdict != VERDICT_STABLE && live->per_second > 0)
        text_printf(out, "by only %s", rate_of(run, SERIES_LIVE_HEAP).text);
    else
        text_add(out, "do not");
    text_add(out, ", so free space is trapped in it: fragmentation. A few small blocks that stay "
                  "can pin much. Try "
                  "MALLOC_MMAP_THRESHOLD_=65536, MALLOC_ARENA_MAX=2 or another allocator.");
}

static void copy_on_write(Text *out, const Run *run)
{
    text_add(out, "Private memory grows while resident and committed memory do not, so forked "
                  "processes are copying "
                  "pages that they shared. It ends once each has its own copy. ");
    text_add(out, run->recording.runtime == RUNTIME_PYTHON
                      ? "In Python even reading an object writes to it, so keep large data in "
                        "arrays, and not in lists."
                      : "Keep what they write apart from what they share.");
}

/* Whether the things that pile up also explain the memory is a guess, unless the heap was read. */
static void add_memory_beside(Text *out, const Run *run)
{
    const bool is_guess = (grows(run, SERIES_PRIVATE) || grows(run, SERIES_RSS)) &&
                          !run_finding_of(run, SERIES_LIVE_HEAP)->verdict;
    if (is_guess)
        text_printf(out,
                    " They may account for the memory that grows, or it may be a second leak.%s",
                    sites_would_help(run) && words_flags_reach(run) ? " --sites would tell." : "");
}

static void threads(Text *out, const Run *run)
{
    if (grows(run, SERIES_GOROUTINES))
        text_printf(
            out,
            "Goroutines pile up, %s, and each keeps its stack and what that refers to. Give "
            "each a way to end: close its channel, or cancel its context.%s",
            rate_of(run, SERIES_GOROUTINES).text, run->plan.sites ? "" : where_to_look(run));
    else if (grows(run, SERIES_THREADS))
        text_printf(
            out,
            "Threads pile up, %s, and each holds a stack. Reuse one pool, or shut each one down.",
            rate_of(run, SERIES_THREADS).text);
    else
        text_add(out, "Threads' stacks pile up though the threads have ended, so they are never "
                      "joined. Join or detach each one.");
    add_memory_beside(out, run);
}

static void descriptors(Text *out, const Run *run)
{
    text_printf(out, "%s pile up, %s. Close each one when its work is done.",
                recording_is_from_windows(&run->recording) ? "Handles" : "Open descriptors",
                rate_of(run, SERIES_FDS).text);
    add_memory_beside(out, run);
}

static void mappings(Text *out, const Run *run)
{
    text_printf(out, "Mappings pile up, %s. Unmap each one when its work is done.",
                rate_of(run, SERIES_MAPS).text);
    add_memory_beside(out, run);
}

static void shared_memory(Text *out, const Run *run)
{
    (void)run;
    text_add(out, "What grows is shared memory. Close and unlink each segment, and let go of what "
                  "workers have sent through it.");
}

static void tensors(Text *out, const Run *run)
{
    const SeriesId bytes = plan_tensor_series(&run->plan);
    if (run_finding_of(run, SERIES_TFJS_IDS)->last >= 0x1p31 && !grows(run, bytes)) {
        text_add(out, "Tensors are never freed, since tfjs-node's ids have wrapped. Its own counts "
                      "do not show that, and neither tidy nor dispose can help.");
        return;
    }
    text_printf(out, "Tensors are never disposed of, and pile up%s",
                grows(run, SERIES_GPU) ? " on the GPU" : "");
    if (grows(run, SERIES_TFJS_TENSORS))
        text_printf(out, ", %s", rate_of(run, SERIES_TFJS_TENSORS).text);
    if (grows(run, bytes))
        text_printf(out, ": their data grows by %s", rate_of(run, bytes).text);
    text_add(out, ". Make them inside tidy, or dispose of each one. If the program does that, look "
                  "for what still refers to them, or for a fault in the framework.");
    const Sites *sites = &run->analysis.sites;
    if (bytes == SERIES_TFJS_BYTES && run->plan.sites &&
        !(sites->count && sites->items->kind == SITE_TENSORS))
        text_add(out, " A longer run may name the line that makes them.");
    else
        text_add(out, where_to_look(run));
}

static void gpu(Text *out, const Run *run)
{
    text_printf(out,
                "What grows is on the GPU. Look for tensors that are kept, or never disposed of.%s",
                where_to_look(run));
}

static void untouched(Text *out, const Run *run)
{
    if (recording_is_from_windows(&run->recording)) {
        text_add(out, "Private Bytes grows while the private Working Set stays flat, with no sign "
                      "that Windows has trimmed it. So that memory is committed but never touched. "
                      "Task Manager's Memory column will not show it, and at the commit limit some "
                      "small allocation will fail.");
        return;
    }
    text_add(out, "Private memory stays flat while commit grows, so that memory is committed but "
                  "never touched. On Windows, "
                  "Private Bytes would grow while the Working Set stays level, until the commit "
                  "limit makes some small "
                  "allocation fail.");
}

/* One that rose and then came to rest is `stable` too, and yet may have caused the growth. */
static bool is_ruled_out(const Run *run, SeriesId id)
{
    const Finding *finding = run_finding_of(run, id);
    return finding->verdict == VERDICT_STABLE && finding->shape != SHAPE_WARM_UP &&
           finding->shape != SHAPE_STEP &&
           !settings_ignores(&run->plan.settings, recording_series(&run->recording, id));
}

static void unknown(Text *out, const Run *run)
{
    static const SeriesId SUSPECTS[] = {SERIES_LIVE_HEAP, SERIES_THREADS, SERIES_FDS,
                                        SERIES_MAPS,      SERIES_SHARED,  SERIES_GPU};
    const char *flat[COUNT_OF(SUSPECTS)];
    size_t count = 0;
    for (size_t i = 0; i < COUNT_OF(SUSPECTS); i++)
        if (is_ruled_out(run, SUSPECTS[i]))
            flat[count++] = run_series_noun(run, recording_series(&run->recording, SUSPECTS[i]));
    text_add(out, "Nothing that was measured tells the cause");
    for (size_t i = 0; i < count; i++)
        text_printf(out, "%s%s", i == 0 ? ": it is not " : i + 1 < count ? ", " : " or ", flat[i]);
    if (sites_would_help(run) && !words_flags_reach(run))
        text_add(out, ". Starting it under 'soak watch --sites' would see inside the program.");
    else if (sites_would_help(run) && memory_grows(run))
        text_add(out, ". --sites would see inside the program.");
    else
        text_add_char(out, '.');
}

void words_cause(Text *out, const Run *run)
{
    static void (*const WRITERS[CAUSE_COUNT])(Text *, const Run *) = {
        [CAUSE_LIVE_HEAP] = live_heap,
        [CAUSE_CLASSES] = classes,
        [CAUSE_NATIVE] = native,
        [CAUSE_FRAGMENTATION] = fragmentation,
        [CAUSE_COPY_ON_WRITE] = copy_on_write,
        [CAUSE_THREADS] = threads,
        [CAUSE_DESCRIPTORS] = descriptors,
        [CAUSE_MAPPINGS] = mappings,
        [CAUSE_SHARED_MEMORY] = shared_memory,
        [CAUSE_TENSORS] = tensors,
        [CAUSE_GPU] = gpu,
        [CAUSE_UNTOUCHED] = untouched,
        [CAUSE_UNKNOWN] = unknown,
    };
    if (WRITERS[run->analysis.cause])
        WRITERS[run->analysis.cause](out, run);
}
