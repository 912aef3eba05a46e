/* Finds Python, decides whether the probe can work in it, and starts the probe's parts. */
#include <dlfcn.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "harness/runtimes/python/probe/layouts.h"
#include "harness/runtimes/python/probe/python.h"

static atomic_bool is_found;

static void on_python_exit(void)
{
    interpreter.has_ended = true;
    if (interpreter.opened_library)
        dlclose(interpreter.opened_library);
}

/* If so, the probe stands aside. */
static bool uses_mimalloc(void)
{
    const char *allocator = python._PyMem_GetCurrentAllocatorName();
    const bool uses = allocator && strstr(allocator, "mimalloc");
    if (uses)
        python_stand_aside("its Python takes objects from mimalloc. Unset PYTHONMALLOC");
    return uses;
}

/* Called once, under the GIL, when Python has settled on its allocators. */
static void on_first_memory(bool has_arenas)
{
    python.Py_AtExit(on_python_exit);
    if (!has_arenas && uses_mimalloc())
        return;
    objects_start(has_arenas);
    imports_start();
}

/* Without the small objects, malloc's figures would call a leaking heap flat. */
static Heap read_heap(void)
{
    static Heap latest;
    if (python_is_running())
        latest = arenas_read();
    Writer *writer = process_lock();
    if (writer && probe_options.sites)
        writer_gauge(writer, GAUGE_OF_OBJECTS, latest.live_bytes);
    process_unlock();
    return interpreter.is_understood ? latest : (Heap){NAN, NAN};
}

static bool find_symbols(void *library)
{
    bool has_all = true;
#define FIND_OBJECT(name) has_all = (python.name = dlsym(library, #name)) && has_all;
#define FIND_FUNCTION(result, name, ...) FIND_OBJECT(name)
    EACH_PYTHON_FUNCTION(FIND_FUNCTION)
    EACH_PYTHON_OBJECT(FIND_OBJECT)
    return has_all;
}

/* Free-threaded builds, and those that trace references, give every object a longer head. */
static bool has_usual_objects(void)
{
    const size_t code_bytes = layout->since_3_11.instructions;
    return sizeof(Object) == OBJECT_BYTES &&
           FIELD(size_t, python.PyBaseObject_Type, TYPE_BASIC_SIZE) == OBJECT_BYTES &&
           (!code_bytes || FIELD(size_t, python.PyCode_Type, TYPE_BASIC_SIZE) == code_bytes);
}

/* The end of a clause about this Python, or NULL. */
static const char *obstacle_in(void *library, const char *version, bool is_late)
{
    const long minor = strncmp(version, "3.", 2) == 0 ? strtol(version + 2, NULL, 10) : 0;
    if (minor < OLDEST_MINOR || minor > NEWEST_MINOR)
        return "is not one of 3.9 to 3.14";
    layout = &LAYOUTS[minor - OLDEST_MINOR];
    heap_layout = &HEAP_LAYOUTS[minor - OLDEST_MINOR];
    interpreter.minor = (int)minor;
    if (!find_symbols(library))
        return "does not export all of its functions";
    if (python.Py_IsInitialized() && !is_late)
        return "was running before the probe found it";
    return has_usual_objects() ? NULL : "is a free-threaded, 32-bit or other special build";
}

static void tick(void)
{
    imports_tick();
    snapshots_tick();
}

static bool understand(void *library, const char *(*get_version)(void), bool is_late)
{
    if (process_lock()) /* a forked child has no table until then */
        process_set_language(TABLE_PYTHON);
    process_unlock();
    heap_set_source(read_heap);
    const char *version = get_version(), *obstacle = obstacle_in(library, version, is_late);
    if (obstacle) {
        char trouble[160];
        snprintf(trouble, sizeof trouble, "its Python, %.*s, %s%s", (int)strcspn(version, " "),
                 version, obstacle, is_late ? "" : ", so only native frames are seen");
        process_trouble(trouble);
    }
    interpreter.is_understood = !obstacle;
    return !obstacle;
}

static void start(void *library, const char *(*get_version)(void))
{
    if (!understand(library, get_version, false))
        return;
    torch_start();
    arenas_start(layout->arena_bytes, on_first_memory);
    snapshots_start(library);
    sampling_set_tick(tick);
    stack_set_frame_source(frames_report, get_version);
}

bool python_enter(void)
{
    const char *(*get_version)(void) = dlsym(RTLD_DEFAULT, "Py_GetVersion");
    if (!get_version)
        process_trouble("its Python is a library that it keeps to itself");
    return get_version && understand(RTLD_DEFAULT, get_version, true);
}

void python_settle_in(void)
{
    const bool has_arenas = arenas_ask_python();
    if (uses_mimalloc() || !probe_options.sites)
        return;
    if (!atomic_exchange(&is_found, true))
        snapshots_start(RTLD_DEFAULT);
    snapshots_begin();
    stack_set_frame_source(frames_report, python.Py_IsInitialized);
    objects_start(has_arenas);
}

bool python_may_start(void)
{
    return !is_found ||
           (interpreter.is_understood && interpreter.opened_library && interpreter.has_ended);
}

void python_start(void)
{
    const char *(*get_version)(void) = dlsym(RTLD_DEFAULT, "Py_GetVersion");
    is_found = get_version != NULL;
    if (get_version && python_is_probed())
        start(RTLD_DEFAULT, get_version);
}

void python_start_in(void *library)
{
    const char *(*get_version)(void) = dlsym(library, "Py_GetVersion");
    if (get_version && !atomic_exchange(&is_found, true)) {
        interpreter.opened_library = library;
        start(library, get_version);
        if (interpreter.is_understood)
            return;
    } else if (get_version && interpreter.opened_library && interpreter.has_ended) {
        python_stand_aside(SECOND_START);
    }
    dlclose(library);
}
