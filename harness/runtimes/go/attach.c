/* Switches a running Go program's profiler on, and off again. The poller does the rest. A program
 * that has it on already keeps its own rate, by which it scales its own profiles. */
#include "harness/runtimes/go/profile.h"
#include "harness/runtimes/runtimes.h"
#include "os/entry.h"

static void replace_rate(const Entrance *entrance, bool (*is_former)(uint64_t rate), uint64_t rate)
{
    GoLayout layout;
    if (entrance->sites && !go_layout_find(&layout, &entrance->process) &&
        is_former(go_word(&layout, layout.sampling_rate)))
        os_process_poke(layout.pid, layout.sampling_rate, &rate, sizeof rate);
    if (entrance->sites)
        go_layout_free(&layout);
}

static bool is_off(uint64_t rate)
{
    return rate == 0;
}

static const char *enter(const Entrance *entrance)
{
    replace_rate(entrance, is_off, GO_FIRST_RATE);
    return NULL;
}

static void leave(const Entrance *entrance)
{
    replace_rate(entrance, go_rate_is_soaks, 0);
}

const Attacher GO_ATTACHER = {
    "soak loads nothing into it. Under --sites, it has Go's own profiler on until it leaves.",
    " Collections are started, for 1% of the time at most. Each pauses it as Go's own do.",
    .enter = enter, leave};
