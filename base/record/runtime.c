#include "base/record/runtime.h"

#include "base/text.h"
#include "base/units.h"

const RuntimeKind RUNTIMES[RUNTIME_COUNT] = {
    [RUNTIME_NATIVE] = {"native", .has_heap_probe = true},
    /* Python frees most of its garbage at once, by counting references. */
    [RUNTIME_PYTHON] = {"python", .has_heap_probe = true, .can_be_entered = true,
                        .library = "/libpython3", .programs = {"python*"}},
    [RUNTIME_NODE] = {"node", .has_collector = true, .young_bytes = MIB(64), .has_heap_probe = true,
                      .can_be_entered = true, .library = "/libnode.so",
                      .programs = {"node", "nodejs", "node[0-9]*", "node-[0-9]*"}},
    [RUNTIME_JVM] = {"jvm", .has_collector = true, .young_bytes = MIB(256), .commits_ahead = true,
                     .has_heap_probe = true, .can_be_entered = true, .dead_share = 0.05,
                     .library = "/libjvm.so", .programs = {"java"}},
    [RUNTIME_GO] = {"go", .has_collector = true, .young_bytes = MIB(64), .has_heap_probe = true,
                    .can_be_entered = true},
    [RUNTIME_DOTNET] = {"dotnet", .has_collector = true, .young_bytes = MIB(256),
                        .commits_ahead = true, .library = "/libcoreclr.so", .programs = {"dotnet"}},
    [RUNTIME_BUN] = {"bun", .has_collector = true, .young_bytes = MIB(128), .has_heap_probe = true,
                     .probe_needs =
                         "its probe needs Bun 1.2.15 or later, and BUN_OPTIONS to reach it",
                     .programs = {"bun", "bun.exe", "bunx", "bun-profile"}},
    [RUNTIME_DENO] = {"deno", .has_collector = true, .young_bytes = MIB(192), .programs = {"deno"}},
    /* It waits for up to 128 MiB from malloc before it looks at its old objects. */
    [RUNTIME_RUBY] = {"ruby", .has_collector = true, .young_bytes = MIB(160), .library = "/libruby",
                      .programs = {"ruby", "ruby[0-9]*"}},
};

Runtime runtime_named(const char *name)
{
    for (Runtime runtime = 0; runtime < RUNTIME_COUNT; runtime++)
        if (string_equal(RUNTIMES[runtime].name, name))
            return runtime;
    return RUNTIME_UNKNOWN;
}
