/* The Lua API's tensors. A script holds only an id, so Lua's collector never frees a tensor. */
#include "base/memory.h"
#include "harness/worker/worker.h"

Tensor *tensors_check(lua_State *lua, int index)
{
    const int64_t *id = luaL_checkudata(lua, index, TENSOR_TYPE);
    Tensor *tensor = handles_find(&worker_of(lua)->engine.handles, *id);
    if (!tensor)
        luaL_error(lua, "this tensor was disposed of; to keep one, return it from nn.tidy");
    return tensor;
}

Tensor *tensors_check_item(lua_State *lua, int list, size_t place)
{
    lua_rawgeti(lua, list, (lua_Integer)place + 1);
    if (!luaL_testudata(lua, -1, TENSOR_TYPE))
        luaL_error(lua, "item %d of the list is not a tensor", (int)place + 1);
    Tensor *tensor = tensors_check(lua, -1);
    lua_pop(lua, 1);
    return tensor;
}

int tensors_push(lua_State *lua, const Tensor *tensor)
{
    if (!tensor)
        return device_raise(lua);
    *(int64_t *)lua_newuserdatauv(lua, sizeof(int64_t), 0) = tensor->id;
    luaL_setmetatable(lua, TENSOR_TYPE);
    return 1;
}

/* An op may give its input back. Disposing of the result must not dispose of that too. */
Tensor *tensors_pass_out(Engine *engine, Scope *scope, Tensor *tensor)
{
    while (tensor && !scope_keep(engine, scope, tensor))
        tensor = op_reshape(tensor, tensor->dimensions);
    return tensor;
}

int tensors_push_result(lua_State *lua, Engine *engine, Scope scope, Tensor *result)
{
    result = tensors_pass_out(engine, &scope, result);
    scope_end(engine, scope);
    return tensors_push(lua, result);
}

Dimensions tensors_check_axes(lua_State *lua, int first)
{
    Dimensions dimensions = {0};
    const int last = lua_gettop(lua);
    if (last < first || last - first >= TENSOR_MOST_AXES)
        luaL_error(lua, "a tensor has from 1 to %d axes", TENSOR_MOST_AXES);
    for (int i = first; i <= last; i++) {
        const lua_Integer length = luaL_checkinteger(lua, i);
        luaL_argcheck(lua, length > 0, i, "an axis is at least 1 long");
        dimensions.axes[dimensions.rank++] = (size_t)length;
    }
    return dimensions;
}

static int uniform(lua_State *lua)
{
    return tensors_push(lua, tensor_uniform(device_engine(lua), tensors_check_axes(lua, 1), 0, 1));
}

static int zeros(lua_State *lua)
{
    return tensors_push(lua, tensor_filled(device_engine(lua), tensors_check_axes(lua, 1), 0));
}

static int from_values(lua_State *lua)
{
    luaL_checktype(lua, 1, LUA_TTABLE);
    const Dimensions dimensions = tensors_check_axes(lua, 2);
    const size_t count = lua_rawlen(lua, 1);
    luaL_argcheck(lua, count == dimensions_count(dimensions), 1, "the values must fill the axes");
    float *values = lua_newuserdatauv(lua, count * sizeof *values, 0);
    for (size_t i = 0; i < count; i++) {
        luaL_argcheck(lua, lua_rawgeti(lua, 1, (lua_Integer)i + 1) == LUA_TNUMBER, 1,
                      "not numbers");
        values[i] = (float)lua_tonumber(lua, -1);
        lua_pop(lua, 1);
    }
    return tensors_push(lua, tensor_from(device_engine(lua), dimensions, values));
}

static int to_values(lua_State *lua)
{
    const Tensor *tensor = tensors_check(lua, 1);
    float *values = lua_newuserdatauv(lua, tensor->count * sizeof *values, 0);
    if (!tensor_read(tensor, values))
        return device_raise(lua);
    lua_createtable(lua, (int)tensor->count, 0);
    for (size_t i = 0; i < tensor->count; i++) {
        lua_pushnumber(lua, values[i]);
        lua_rawseti(lua, -2, (lua_Integer)i + 1);
    }
    return 1;
}

static int shape(lua_State *lua)
{
    const Dimensions dimensions = tensors_check(lua, 1)->dimensions;
    for (size_t i = 0; i < dimensions.rank; i++)
        lua_pushinteger(lua, (lua_Integer)dimensions.axes[i]);
    return (int)dimensions.rank;
}

static int item(lua_State *lua)
{
    const Tensor *tensor = tensors_check(lua, 1);
    if (tensor->count != 1)
        return luaL_error(lua, "item needs one number, and this tensor is %s. Use values",
                          tensor_shape(tensor).text);
    float value;
    if (!tensor_read(tensor, &value))
        return device_raise(lua);
    lua_pushnumber(lua, value);
    return 1;
}

/* Pushes a list of the tensors among the stack's values from `first` on, also inside tables. */
static lua_Integer list_tensors(lua_State *lua, int first)
{
    const int last = lua_gettop(lua), found = last + 1, seen = last + 2, queue = last + 3;
    luaL_checkstack(lua, 8, NULL);
    lua_newtable(lua), lua_newtable(lua), lua_newtable(lua);
    lua_Integer queued = 0, count = 0;
    for (int i = first; i <= last; i++)
        lua_pushvalue(lua, i), lua_rawseti(lua, queue, ++queued);
    for (lua_Integer i = 1; i <= queued; i++, lua_settop(lua, queue)) {
        if (lua_rawgeti(lua, queue, i) != LUA_TTABLE) {
            if (luaL_testudata(lua, -1, TENSOR_TYPE))
                lua_rawseti(lua, found, ++count);
        } else if (lua_rawgetp(lua, seen, lua_topointer(lua, -1)) == LUA_TNIL) {
            lua_pushboolean(lua, true), lua_rawsetp(lua, seen, lua_topointer(lua, queue + 1));
            while (lua_next(lua, queue + 1)) /* the nil on top is the first key */
                lua_rawseti(lua, queue, ++queued);
        }
    }
    lua_settop(lua, found);
    return count;
}

static int64_t listed_id(lua_State *lua, lua_Integer place)
{
    lua_rawgeti(lua, -1, place);
    const int64_t id = *(int64_t *)lua_touserdata(lua, -1);
    lua_pop(lua, 1);
    return id;
}

static int dispose(lua_State *lua)
{
    engine_dispose(&worker_of(lua)->engine, *(int64_t *)luaL_checkudata(lua, 1, TENSOR_TYPE));
    return 0;
}

static int dispose_all(lua_State *lua)
{
    for (lua_Integer i = list_tensors(lua, 1); i > 0; i--)
        engine_dispose(&worker_of(lua)->engine, listed_id(lua, i));
    return 0;
}

/* Calls the first argument with the others, and leaves its results, or its error. */
static bool call_protected(lua_State *lua)
{
    return lua_pcall(lua, lua_gettop(lua) - 1, LUA_MULTRET, 0) == LUA_OK;
}

static int tidy(lua_State *lua)
{
    luaL_checktype(lua, 1, LUA_TFUNCTION);
    Engine *engine = &worker_of(lua)->engine;
    Scope scope = scope_begin(engine);
    const bool ok = call_protected(lua);
    const int results = lua_gettop(lua);
    luaL_checkstack(lua, 2, NULL);
    for (int i = 1; ok && i <= results; i++) {
        const int64_t *id = luaL_testudata(lua, i, TENSOR_TYPE);
        if (id)
            scope_keep(engine, &scope, handles_find(&engine->handles, *id));
        if (!lua_istable(lua, i)) /* a list for each call would slow a tight loop */
            continue;
        lua_pushvalue(lua, i);
        for (lua_Integer j = list_tensors(lua, results + 1); j > 0; j--)
            scope_keep(engine, &scope, handles_find(&engine->handles, listed_id(lua, j)));
        lua_settop(lua, results);
    }
    scope_end(engine, scope);
    return ok ? results : lua_error(lua);
}

static int without_gradients(lua_State *lua)
{
    luaL_checktype(lua, 1, LUA_TFUNCTION);
    Engine *engine = &worker_of(lua)->engine;
    const bool before = engine->without_gradients;
    engine->without_gradients = true;
    const bool ok = call_protected(lua);
    engine->without_gradients = before;
    return ok ? lua_gettop(lua) : lua_error(lua);
}

void tensors_register(lua_State *lua)
{
    static const luaL_Reg METHODS[] = {
        {"values", to_values}, {"item", item}, {"shape", shape}, {"dispose", dispose}, {NULL, NULL},
    };
    static const luaL_Reg FUNCTIONS[] = {
        {"uniform", uniform},
        {"zeros", zeros},
        {"tensor", from_values},
        {"dispose", dispose_all},
        {"tidy", tidy},
        {"no_grad", without_gradients},
        {NULL, NULL},
    };
    luaL_newmetatable(lua, TENSOR_TYPE);
    luaL_setfuncs(lua, METHODS, 0);
    lua_pushvalue(lua, -1);
    lua_setfield(lua, -2, "__index");
    lua_pop(lua, 1);
    luaL_setfuncs(lua, FUNCTIONS, 0);
}
