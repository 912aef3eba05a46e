/* The Lua API's models. api.lua has checked the tables that arrive here. */
#include <string.h>

#include "harness/worker/worker.h"

static const char MODEL[] = "model";

static Model *check_model(lua_State *lua)
{
    Model *model = *(Model **)luaL_checkudata(lua, 1, MODEL);
    if (!model)
        luaL_error(lua, "this model was disposed of");
    return model;
}

static double number_field(lua_State *lua, int table, const char *name)
{
    lua_getfield(lua, table, name);
    const double number = lua_tonumber(lua, -1);
    lua_pop(lua, 1);
    return number;
}

static int choice_field(lua_State *lua, int table, const char *name, const char *const *choices)
{
    lua_getfield(lua, table, name);
    const int choice = luaL_checkoption(lua, -1, choices[0], choices);
    lua_pop(lua, 1);
    return choice;
}

static Layer read_layer(lua_State *lua)
{
    Layer layer = {.kind = LAYER_KINDS, .units = (size_t)number_field(lua, -1, "units")};
    layer.activation = (Activation)choice_field(lua, -1, "activation", ACTIVATION_NAMES);
    lua_getfield(lua, -1, "kind");
    while (layer.kind[1].name && strcmp(layer.kind->name, luaL_checkstring(lua, -1)) != 0)
        layer.kind++;
    lua_pop(lua, 1);
    return layer;
}

static int sequential(lua_State *lua)
{
    const size_t count = lua_rawlen(lua, 1);
    Layer *layers = lua_newuserdatauv(lua, count * sizeof *layers, 0);
    for (size_t i = 0; i < count; i++) {
        lua_rawgeti(lua, 1, (lua_Integer)i + 1);
        layers[i] = read_layer(lua);
        lua_pop(lua, 1);
    }
    Engine *engine = device_engine(lua);
    Model **model = lua_newuserdatauv(lua, sizeof(Model *), 0);
    *model = model_new(engine, layers, count);
    luaL_setmetatable(lua, MODEL);
    return 1;
}

static int compile(lua_State *lua)
{
    Model *model = check_model(lua);
    model->optimizer = (Optimizer){
        .rule = (Rule)choice_field(lua, 2, "rule", RULE_NAMES),
        .rate = number_field(lua, 2, "rate"),
        .mean_decay = number_field(lua, 2, "mean_decay"),
        .square_decay = number_field(lua, 2, "square_decay"),
    };
    model->loss = (Loss)luaL_checkoption(lua, 3, NULL, LOSS_NAMES);
    return 0;
}

static int fit(lua_State *lua)
{
    Model *model = check_model(lua);
    Tensor *x = tensors_check(lua, 2), *y = tensors_check(lua, 3);
    const lua_Integer batch_rows = luaL_optinteger(lua, 4, 32);
    luaL_argcheck(lua, batch_rows > 0, 4, "a batch has at least one row");
    double loss;
    if (!model_fit(model, x, y, (size_t)batch_rows, lua_toboolean(lua, 5), &loss))
        return device_raise(lua);
    lua_pushnumber(lua, loss);
    return 1;
}

static int predict(lua_State *lua)
{
    Model *model = check_model(lua);
    Tensor *x = tensors_check(lua, 2);
    const Scope scope = scope_begin(model->engine);
    const Tensor *y = model_predict(model, x);
    scope_end(model->engine, scope, y);
    return tensors_push(lua, y);
}

static int graph_bytes(lua_State *lua)
{
    lua_pushinteger(lua, (lua_Integer)check_model(lua)->graph_bytes);
    return 1;
}

static int dispose(lua_State *lua)
{
    Model **model = luaL_checkudata(lua, 1, MODEL);
    model_release(*model);
    *model = NULL;
    return 0;
}

void models_register(lua_State *lua)
{
    static const luaL_Reg METHODS[] = {
        {"fit", fit},         {"predict", predict}, {"graph_bytes", graph_bytes},
        {"dispose", dispose}, {"__gc", dispose},    {NULL, NULL},
    };
    static const luaL_Reg FUNCTIONS[] = {
        {"sequential", sequential}, {"compile", compile}, {NULL, NULL}};
    luaL_newmetatable(lua, MODEL);
    luaL_setfuncs(lua, METHODS, 0);
    lua_pushvalue(lua, -1);
    lua_setfield(lua, -2, "__index");
    lua_setfield(lua, -2, "Model");
    luaL_setfuncs(lua, FUNCTIONS, 0);
}
