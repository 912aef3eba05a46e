/* The Lua API's models. api.lua has checked the tables that arrive here. */
#include <string.h>

#include "base/memory.h"
#include "harness/worker/worker.h"

static const char MODEL[] = "model";

static Model *check_model(lua_State *lua, int index)
{
    Model *model = *(Model **)luaL_checkudata(lua, index, MODEL);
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
    layer.ids = (size_t)number_field(lua, -1, "ids");
    layer.rate = (float)number_field(lua, -1, "rate");
    lua_getfield(lua, -1, "sequences");
    layer.gives_sequences = lua_toboolean(lua, -1);
    lua_pop(lua, 1);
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

static Optimizer read_optimizer(lua_State *lua, int table)
{
    luaL_checktype(lua, table, LUA_TTABLE);
    return (Optimizer){
        .rule = (Rule)choice_field(lua, table, "rule", RULE_NAMES),
        .rate = number_field(lua, table, "rate"),
        .mean_decay = number_field(lua, table, "mean_decay"),
        .square_decay = number_field(lua, table, "square_decay"),
        .id = (int64_t)number_field(lua, table, "id"),
    };
}

static int compile(lua_State *lua)
{
    Model *model = check_model(lua, 1);
    model->optimizer = read_optimizer(lua, 2);
    model->objective = (Objective)luaL_checkoption(lua, 3, NULL, OBJECTIVE_NAMES);
    return 0;
}

static Tensor *check_trainable(lua_State *lua, int index)
{
    Tensor *weights = luaL_testudata(lua, index, TENSOR_TYPE) ? tensors_check(lua, index) : NULL;
    if (!weights || !weights->wants_gradient || weights->node.backward)
        luaL_error(lua, "an optimizer's step takes models, and tensors from t:trainable(). "
                        "Pass a list through table.unpack");
    return weights;
}

/* optimizer:step(model or weights, ...). */
static int step(lua_State *lua)
{
    Optimizer optimizer = read_optimizer(lua, 1);
    for (int i = 2; i <= MAX_OF(lua_gettop(lua), 2); i++) {
        const bool ok = luaL_testudata(lua, i, MODEL)
                            ? model_update(check_model(lua, i), &optimizer)
                            : optimizer_apply(&optimizer, check_trainable(lua, i));
        if (!ok)
            return device_raise(lua);
    }
    return 0;
}

static int fit(lua_State *lua)
{
    Model *model = check_model(lua, 1);
    Tensor *x = tensors_check(lua, 2), *y = tensors_check(lua, 3);
    const lua_Integer batch_rows = luaL_optinteger(lua, 4, 32);
    luaL_argcheck(lua, batch_rows > 0, 4, "a batch has at least one row");
    if (model->engine->without_gradients)
        return luaL_error(lua, "fit needs gradients, so it cannot run inside nn.no_grad");
    double loss;
    if (!model_fit(model, x, y, (size_t)batch_rows, lua_toboolean(lua, 5), &loss))
        return device_raise(lua);
    lua_pushnumber(lua, loss);
    return 1;
}

/* A place for each tensor of the state that the model carries, filled from argument 3 if given. */
static Tensor **check_state(lua_State *lua, size_t count)
{
    lua_settop(lua, 3);
    const bool is_given = !lua_isnil(lua, 3);
    if (is_given && (!lua_istable(lua, 3) || lua_rawlen(lua, 3) != count))
        luaL_error(lua, "this model's state is a list of %d tensors, as it was returned",
                   (int)count);
    Tensor **state = lua_newuserdatauv(lua, count * sizeof(Tensor *), 0);
    for (size_t i = 0; i < count; i++)
        state[i] = is_given ? tensors_check_item(lua, 3, i) : NULL;
    return state;
}

/* (model, x, state) gives the output. If a state was passed, even nil, it gives the next one too:
 * a script that asks for none would not dispose of it. */
static int pass_through(lua_State *lua, bool is_training)
{
    Model *model = check_model(lua, 1);
    Tensor *x = tensors_check(lua, 2);
    const bool carries = lua_gettop(lua) >= 3;
    const size_t count = carries ? model_states(model) : 0;
    Tensor **state = carries ? check_state(lua, count) : NULL;
    Engine *engine = model->engine;
    const bool before = engine->without_gradients;
    engine->without_gradients |= !is_training;
    Scope scope = scope_begin(engine);
    Tensor *y =
        tensors_pass_out(engine, &scope, model_forward(model, x, (Pass){is_training, state}));
    for (size_t i = 0; y && i < count; i++)
        state[i] = tensors_pass_out(engine, &scope, state[i]);
    scope_end(engine, scope);
    engine->without_gradients = before;

    tensors_push(lua, y);
    if (!carries)
        return 1;
    lua_createtable(lua, (int)count, 0);
    for (size_t i = 0; i < count; i++) {
        tensors_push(lua, state[i]);
        lua_rawseti(lua, -2, (lua_Integer)i + 1);
    }
    return 2;
}

static int forward(lua_State *lua)
{
    return pass_through(lua, true);
}

static int predict(lua_State *lua)
{
    return pass_through(lua, false);
}

static int graph_bytes(lua_State *lua)
{
    lua_pushinteger(lua, (lua_Integer)check_model(lua, 1)->graph_bytes);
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
        {"fit", fit},         {"forward", forward},
        {"predict", predict}, {"graph_bytes", graph_bytes},
        {"dispose", dispose}, {"__gc", dispose},
        {NULL, NULL},
    };
    static const luaL_Reg FUNCTIONS[] = {
        {"sequential", sequential}, {"compile", compile}, {"step", step}, {NULL, NULL}};
    luaL_newmetatable(lua, MODEL);
    luaL_setfuncs(lua, METHODS, 0);
    lua_pushvalue(lua, -1);
    lua_setfield(lua, -2, "__index");
    lua_setfield(lua, -2, "Model");
    luaL_setfuncs(lua, FUNCTIONS, 0);
}
