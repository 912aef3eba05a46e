/* The Lua API's device: back end, faults, sessions and memory figures. */
#include <stdlib.h>
#include <string.h>

#include "base/units.h"
#include "harness/worker/worker.h"
#include "os/file.h"
#include "os/missing.h"
#include "os/self.h"

bool device_load(const char *name, const Backend **backend, Error *error)
{
    *backend = &CPU_BACKEND;
    if (strcmp(name, "cpu") == 0)
        return true;
    if (os_lacks(OS_FEATURE_CUDA))
        return error_input(error, "%s", os_lacks(OS_FEATURE_CUDA));
    char *path = os_install_path("soak-cuda.so");
    const bool built = os_file_facts(path).kind != OS_ABSENT;
    Error cause = {.message = "soak-cuda.so has no back end"};
    *backend = os_library_find(os_library_open(path, &cause), "CUDA_BACKEND");
    free(path);
    if (!built)
        return error_input(error,
                           "soak was built without CUDA; build it where nvcc is on the PATH");
    return *backend ||
           error_input(error, "the CUDA Toolkit's libraries do not load: %s", cause.message);
}

int device_raise(lua_State *lua)
{
    Worker *worker = worker_of(lua);
    worker->out_of_memory = worker->engine.error.kind == ERROR_MEMORY;
    return luaL_error(lua, "%s", worker->engine.error.message);
}

Engine *device_engine(lua_State *lua)
{
    Worker *worker = worker_of(lua);
    Engine *engine = &worker->engine;
    if (worker->device_open)
        return engine;
    char description[200];
    size_t memory_bytes;
    if (!engine->device.backend->open(description, sizeof description, &memory_bytes,
                                      &engine->error))
        device_raise(lua);
    if (memory_bytes < engine->device.capacity)
        engine->device.capacity = memory_bytes;
    worker->device_open = true;
    progress_note(worker, "kernel", description);
    return engine;
}

static int open_device(lua_State *lua)
{
    device_engine(lua);
    return 0;
}

static int reset_device(lua_State *lua)
{
    Worker *worker = worker_of(lua);
    device_reclaim(&worker->engine.device);
    if (device_use(&worker->engine.device).reserved_bytes)
        return luaL_error(lua, "the device cannot be reset while tensors or pools hold its memory");
    if (worker->device_open)
        worker->engine.device.backend->close();
    worker->device_open = false;
    return 0;
}

/* Returns the capacity in words. */
static int set_capacity(lua_State *lua)
{
    const lua_Integer bytes = luaL_checkinteger(lua, 1);
    luaL_argcheck(lua, bytes > 0, 1, "a capacity is more than 0");
    worker_of(lua)->engine.device.capacity = (size_t)bytes;
    lua_pushstring(lua, units_size((double)bytes).text);
    return 1;
}

static int set_fault(lua_State *lua)
{
    worker_of(lua)->engine.faults[luaL_checkinteger(lua, 1) - 1] = true;
    return 0;
}

static int advance_ids(lua_State *lua)
{
    Engine *engine = &worker_of(lua)->engine;
    const int64_t wanted = luaL_checkinteger(lua, 1);
    worker_of(lua)->reports_ids = true;
    if (wanted > engine->ids_issued)
        engine->ids_issued = wanted;
    return 0;
}

static void set_figure(lua_State *lua, const char *name, size_t value)
{
    lua_pushinteger(lua, (lua_Integer)value);
    lua_setfield(lua, -2, name);
}

static int memory(lua_State *lua)
{
    const Engine *engine = &worker_of(lua)->engine;
    const DeviceUse use = device_use(&engine->device);
    lua_createtable(lua, 0, 4);
    set_figure(lua, "in_use_bytes", use.in_use_bytes);
    set_figure(lua, "reserved_bytes", use.reserved_bytes);
    set_figure(lua, "tensors", engine->handles.count);
    set_figure(lua, "ids", (size_t)engine->ids_issued);
    return 1;
}

static int open_allocator(lua_State *lua)
{
    const AllocatorKind *kind = ALLOCATOR_KINDS[luaL_checkinteger(lua, 1) - 1];
    Allocator *allocator = allocator_open(&device_engine(lua)->device, kind);
    allocator->release_threshold = (size_t)luaL_optinteger(lua, 2, -1);
    allocator->preallocates = lua_toboolean(lua, 3);
    lua_pushlightuserdata(lua, allocator);
    return 1;
}

static int close_allocator(lua_State *lua)
{
    allocator_close_when_empty(lua_touserdata(lua, 1));
    return 0;
}

/* Returns the session and the allocator that were current. */
static int enter_session(lua_State *lua)
{
    Engine *engine = &worker_of(lua)->engine;
    lua_pushinteger(lua, engine->session);
    lua_pushlightuserdata(lua, engine->allocator);
    engine->session = luaL_checkinteger(lua, 1);
    engine->allocator = lua_touserdata(lua, 2);
    return 2;
}

static int dispose_session(lua_State *lua)
{
    engine_dispose_session(&worker_of(lua)->engine, luaL_checkinteger(lua, 1));
    return 0;
}

static void append_name(lua_State *lua, const char *name)
{
    lua_pushstring(lua, name);
    lua_rawseti(lua, -2, (lua_Integer)lua_rawlen(lua, -2) + 1);
}

static void list_names(lua_State *lua, const char *field, const char *const *names)
{
    lua_newtable(lua);
    while (*names)
        append_name(lua, *names++);
    lua_setfield(lua, -2, field);
}

void device_register(lua_State *lua)
{
    static const luaL_Reg FUNCTIONS[] = {
        {"open_device", open_device},
        {"reset_device", reset_device},
        {"set_capacity", set_capacity},
        {"set_fault", set_fault},
        {"advance_ids", advance_ids},
        {"memory", memory},
        {"open_allocator", open_allocator},
        {"close_allocator", close_allocator},
        {"enter_session", enter_session},
        {"dispose_session", dispose_session},
        {NULL, NULL},
    };
    luaL_setfuncs(lua, FUNCTIONS, 0);
    lua_pushstring(lua, worker_of(lua)->device_name);
    lua_setfield(lua, -2, "device");
    list_names(lua, "activations", ACTIVATION_NAMES);
    list_names(lua, "losses", OBJECTIVE_NAMES);
    lua_newtable(lua);
    for (size_t i = 0; i < FAULT_COUNT; i++)
        append_name(lua, FAULT_NAMES[i]);
    lua_setfield(lua, -2, "faults");
    lua_newtable(lua);
    for (size_t i = 0; ALLOCATOR_KINDS[i]; i++)
        append_name(lua, ALLOCATOR_KINDS[i]->name);
    lua_setfield(lua, -2, "allocators");
}
