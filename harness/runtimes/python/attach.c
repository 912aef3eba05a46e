/* Has a running Python load the tracker: by its own remote execution where it has that, and
 * otherwise as a debugger would. */
#include <string.h>

#include "base/memory.h"
#include "harness/runtimes/probe/entering.h"
#include "harness/runtimes/probe/table.h"
#include "harness/runtimes/runtimes.h"
#include "os/clock.h"
#include "os/entry.h"
#include "os/file.h"

static const double HEARING_SECONDS = 2, POLL_SECONDS = 0.01;
enum { REMOTE_VERSION = 0x030E, FINAL_RELEASE = 0xF0, PLEASE_STOP = 1 << 5 };
enum { BIND_NOW = 2 }; /* for dlopen */

/* Python 3.14 publishes its offsets at the start of _PyRuntime. These are the ones needed here. */
typedef struct {
    char cookie[8];
    uint64_t version, is_free_threaded, skipped[2];
    uint64_t first_interpreter, skipped_too[4];
    uint64_t main_thread, skipped_also[78];
    uint64_t breaker, support, is_enabled, is_pending, script, script_bytes;
} DebugOffsets;

static uint64_t word_at(OsPid pid, uint64_t address)
{
    uint64_t word = 0;
    os_process_peek(pid, address, &word, sizeof word);
    return word;
}

static bool flag_at(OsPid pid, uint64_t address)
{
    return (int32_t)word_at(pid, address) == 1;
}

static void add_bytes_literal(Text *script, const char *text)
{
    text_add(script, "b'");
    for (const char *at = text; *at; at++)
        text_printf(script, "\\x%02x", (unsigned char)*at);
    text_add(script, "'");
}

/* It uses only modules that are built in and loaded, and leaves no trace in sys.modules. */
static bool write_script(const Entrance *entrance, const char *name, const char *library)
{
    Text script = {0};
    text_add(&script, "import _imp, sys\ntry:\n    _imp.create_dynamic(type(sys.implementation)("
                      "name='soak', origin=");
    add_bytes_literal(&script, library);
    text_add(&script, ".decode(sys.getfilesystemencoding(), 'surrogateescape'))).enter(");
    add_bytes_literal(&script, entrance->invitation);
    text_add(&script, ")\nexcept Exception:\n    pass\n");
    char *path = os_path_within(entrance->outside, name);
    const bool ok = os_file_replace(path, &script);
    free(path);
    text_free(&script);
    return ok;
}

/* Python runs the script between two instructions of its main thread. If that only waits, the
 * request is taken back, and this returns false. */
static bool execute_remotely(const Entrance *entrance, const DebugOffsets *offsets,
                             uint64_t interpreter, const char *library)
{
    const OsPid pid = entrance->process.pid;
    const uint64_t thread = word_at(pid, interpreter + offsets->main_thread),
                   pending = thread + offsets->support + offsets->is_pending;
    char *name = string_printf("enter-%d.py", pid), *path = os_path_within(entrance->probes, name);
    const bool is_asked =
        thread && !flag_at(pid, pending) && strlen(path) < offsets->script_bytes &&
        write_script(entrance, name, library) &&
        os_process_poke(pid, thread + offsets->support + offsets->script, path, strlen(path) + 1) &&
        os_process_poke(pid, pending, &(int32_t){1}, sizeof(int32_t));
    free(path);
    free(name);
    if (!is_asked)
        return false;
    const uint8_t requests = (uint8_t)(word_at(pid, thread + offsets->breaker) | PLEASE_STOP);
    os_process_poke(pid, thread + offsets->breaker, &requests, sizeof requests);
    for (const double end = os_seconds() + HEARING_SECONDS; os_seconds() < end;
         os_sleep(POLL_SECONDS))
        if (!flag_at(pid, pending))
            return true;
    os_process_poke(pid, pending, &(int32_t){0}, sizeof(int32_t));
    return false;
}

/* Before glibc 2.34, the loader's functions are in a library of their own. */
static uint64_t system_function(const OsProcess *process, const char *name)
{
    static const char *const LIBRARIES[] = {"/libc.so.", "/libc-2.", "/libdl.so.", "/libdl-2."};
    uint64_t function = 0;
    for (size_t i = 0; i < COUNT_OF(LIBRARIES) && !function; i++) {
        OsModule library = os_process_module(process, LIBRARIES[i]);
        function = os_module_symbol(&library, name);
        free(library.path);
    }
    return function;
}

static const char *call_loader(const Entrance *entrance, const OsModule *core, const char *library)
{
    const OsProcess *process = &entrance->process;
    const uint64_t open = system_function(process, "dlopen"),
                   find = system_function(process, "dlsym"),
                   find_errno = system_function(process, "__errno_location");
    if (!open || !find || !find_errno)
        return "its C library is not glibc, or has been replaced since it started";
    const char *obstacle;
    OsCaller *caller = os_caller_stop(process, core, &obstacle);
    if (!caller)
        return obstacle;
    const uint64_t errno_place = os_caller_call(caller, find_errno, 0, 0);
    const int32_t saved_errno = (int32_t)word_at(process->pid, errno_place);
    const uint64_t handle = os_caller_call(caller, open, os_caller_text(caller, library), BIND_NOW);
    const uint64_t enter =
        handle ? os_caller_call(caller, find, handle, os_caller_text(caller, ENTERING_SYMBOL)) : 0;
    const uint64_t answer =
        os_caller_call(caller, enter, os_caller_text(caller, entrance->invitation), 0);
    os_process_poke(process->pid, errno_place, &saved_errno, sizeof saved_errno);
    os_caller_release(caller);
    if (!enter)
        return "it could not load the probe, which needs a /tmp that allows code";
    return (int)answer == ENTERING_OCCUPIED ? "another soak is in it"
           : (int)answer == ENTERING_BEGUN  ? NULL
                                            : "it has no room for one more thread";
}

static const char *load(const Entrance *entrance, const OsModule *core, const char *library)
{
    const OsPid pid = entrance->process.pid;
    const uint64_t runtime = os_module_symbol(core, "_PyRuntime");
    DebugOffsets offsets;
    if (!runtime || !os_process_peek(pid, runtime, &offsets, sizeof offsets))
        return "its Python does not export its symbols, or has been replaced since it started";
    if (memcmp(offsets.cookie, "xdebugpy", sizeof offsets.cookie) == 0 &&
        offsets.version >> 16 == REMOTE_VERSION && (uint8_t)offsets.version == FINAL_RELEASE) {
        const uint64_t interpreter = word_at(pid, runtime + offsets.first_interpreter);
        if (offsets.is_free_threaded)
            return "its Python is a free-threaded build";
        if (!flag_at(pid, interpreter + offsets.is_enabled))
            return "its Python has remote debugging switched off";
        if (execute_remotely(entrance, &offsets, interpreter, library))
            return NULL;
    }
    return call_loader(entrance, core, library);
}

/* The library of an earlier visit is still there, and is used again. */
static const char *enter(const Entrance *entrance)
{
    const OsProcess *process = &entrance->process;
    const char *file = TRACKER_FILE;
    OsModule core = os_process_module(process, RUNTIMES[RUNTIME_PYTHON].library),
             table = os_process_module(process, "." NATIVE_TABLE_KIND);
    core = core.path ? core : os_process_module(process, NULL);
    char *library = os_process_deleted_library(process, file);
    library = library ? library : os_path_within(entrance->probes, file);
    const bool is_occupied = table.path && string_ends(table.path, "." NATIVE_TABLE_KIND);
    const char *obstacle = is_occupied ? "another soak is in it" : load(entrance, &core, library);
    free(library);
    free(table.path);
    free(core.path);
    return obstacle;
}

const Attacher PYTHON_ATTACHER = {
    "soak has its main thread load a library, which pauses it for a few milliseconds.", "",
    .dumps = true, enter};
