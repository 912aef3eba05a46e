/* soak-worker's state, shared by its parts. Lua finds it in the state's extra space. */
#pragma once

#include <lauxlib.h>
#include <lua.h>

#include "engine/model.h"
#include "os/stream.h"

_Static_assert(LUA_VERSION_NUM >= 504, "soak needs Lua 5.4, and this is " LUA_VERSION);

#define TENSOR_TYPE "tensor"

typedef struct {
    Engine engine;
    const char *device_name;
    bool device_open;
    bool reports_ids;   /* the scenario has shown that it cares about the id counter */
    bool out_of_memory; /* the latest engine error was an allocator's refusal */
    OsHandle progress, acks;
} Worker;

static inline Worker *worker_of(lua_State *lua)
{
    return *(Worker **)lua_getextraspace(lua);
}

/* device.c */
bool device_load(const char *name, const Backend **backend, Error *error);
/* Opens the device at its first use, so that a process can fork before it has a GPU context. */
Engine *device_engine(lua_State *lua);
/* Raises the engine's error at the script's line. */
int device_raise(lua_State *lua);

/* Each adds its functions to the table on top of the stack. */
void device_register(lua_State *lua);
void tensors_register(lua_State *lua);
void operations_register(lua_State *lua);
void models_register(lua_State *lua);
void loop_register(lua_State *lua);

/* frames.c: under --sites, has the tracker name this state's lines. NULL takes that back. */
void frames_offer(lua_State *lua);

/* tensors.c */
Tensor *tensors_check(lua_State *lua, int index);
Tensor *tensors_check_item(lua_State *lua, int list, size_t place); /* from 0 */
int tensors_push(lua_State *lua, const Tensor *tensor);             /* raises on NULL */
/* Ends the scope in which `result` was computed, and pushes that alone. */
int tensors_push_result(lua_State *lua, Engine *engine, Scope scope, Tensor *result);
/* Passes `tensor` out of the scope, under an id that nothing else has. */
Tensor *tensors_pass_out(Engine *engine, Scope *scope, Tensor *tensor);
/* The axes that are given from the argument `first` on. */
Dimensions tensors_check_axes(lua_State *lua, int first);

/* loop.c: the progress protocol. These do nothing unless a harness is listening. */
void progress_open(Worker *worker);
void progress_note(const Worker *worker, const char *key, const char *text);
