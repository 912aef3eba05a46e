/* The Lua API's operations on tensors. Each checks its arguments first, since an error leaves the
 * function at once, and then computes in a scope, so that the script gets only the result. */
#include "base/memory.h"
#include "engine/graph.h"
#include "harness/worker/worker.h"

/* One C function serves several Lua names. Its upvalue is the `choice` in the name's row. */
static int choice_of(lua_State *lua)
{
    return (int)lua_tointeger(lua, lua_upvalueindex(1));
}

static size_t check_axis(lua_State *lua, int index, const Tensor *x)
{
    const lua_Integer axis = luaL_checkinteger(lua, index);
    if (axis < 1 || axis > (lua_Integer)x->dimensions.rank)
        luaL_error(lua, "a tensor of %s has no axis %I. Axes count from 1", tensor_shape(x).text,
                   axis);
    return (size_t)axis - 1;
}

/* Either operand may be a number. */
static int binary(lua_State *lua)
{
    const int number = lua_type(lua, 1) == LUA_TNUMBER   ? 1
                       : lua_type(lua, 2) == LUA_TNUMBER ? 2
                                                         : 0;
    Tensor *a = tensors_check(lua, number == 1 ? 2 : 1), *b = number ? a : tensors_check(lua, 2);
    Engine *engine = a->engine;
    const Scope scope = scope_begin(engine);
    if (number)
        *(number == 1 ? &a : &b) =
            tensor_filled(engine, b->dimensions, (float)lua_tonumber(lua, number));
    return tensors_push_result(lua, engine, scope, op_broadcast((Operator)choice_of(lua), a, b));
}

static int negate(lua_State *lua)
{
    Tensor *x = tensors_check(lua, 1);
    const Scope scope = scope_begin(x->engine);
    return tensors_push_result(lua, x->engine, scope,
                               op_multiply(x, tensor_filled(x->engine, x->dimensions, -1)));
}

static int unary(lua_State *lua)
{
    Tensor *x = tensors_check(lua, 1);
    return tensors_push(lua, op_elementwise((Operator)choice_of(lua), x, x));
}

static int activate(lua_State *lua)
{
    return tensors_push(lua, op_activate(tensors_check(lua, 1), (Activation)choice_of(lua)));
}

static int softmax(lua_State *lua)
{
    Tensor *x = tensors_check(lua, 1);
    const Scope scope = scope_begin(x->engine);
    return tensors_push_result(lua, x->engine, scope, op_softmax(x));
}

static int dropout(lua_State *lua)
{
    Tensor *x = tensors_check(lua, 1);
    const float rate = (float)luaL_checknumber(lua, 2);
    luaL_argcheck(lua, rate >= 0 && rate < 1, 2, "a rate is from 0 to under 1");
    const Scope scope = scope_begin(x->engine);
    return tensors_push_result(lua, x->engine, scope, op_dropout(x, rate));
}

static int product(lua_State *lua)
{
    return tensors_push(lua, op_product(tensors_check(lua, 1), tensors_check(lua, 2)));
}

enum { SUM, MEAN, MAX };

/* Along the given axis, or else along each in turn. */
static int reduce(lua_State *lua)
{
    static Tensor *(*const REDUCTIONS[])(Tensor *, size_t) = {
        [SUM] = op_sum, [MEAN] = op_mean, [MAX] = op_max};
    Tensor *x = tensors_check(lua, 1);
    const bool all = lua_isnoneornil(lua, 2);
    const size_t first = all ? 0 : check_axis(lua, 2, x),
                 end = all ? x->dimensions.rank : first + 1;
    Engine *engine = x->engine;
    const Scope scope = scope_begin(engine);
    for (size_t axis = first; axis < end; axis++)
        x = REDUCTIONS[choice_of(lua)](x, axis);
    return tensors_push_result(lua, engine, scope, x);
}

static int reshape(lua_State *lua)
{
    return tensors_push(lua, op_reshape(tensors_check(lua, 1), tensors_check_axes(lua, 2)));
}

static int transpose(lua_State *lua)
{
    return tensors_push(lua, op_transpose(tensors_check(lua, 1)));
}

static int slice(lua_State *lua)
{
    Tensor *x = tensors_check(lua, 1);
    const size_t axis = check_axis(lua, 2, x);
    const lua_Integer first = luaL_checkinteger(lua, 3), last = luaL_optinteger(lua, 4, first);
    if (first < 1 || last < first)
        return luaL_error(lua, "a slice cannot run from %I to %I. Places count from 1", first,
                          last);
    return tensors_push(lua, op_slice(x, axis, (size_t)first - 1, (size_t)(last - first) + 1));
}

static int join(lua_State *lua)
{
    luaL_checktype(lua, 1, LUA_TTABLE);
    const size_t count = lua_rawlen(lua, 1);
    luaL_argcheck(lua, count > 0, 1, "the list is empty");
    lua_settop(lua, 2);
    Tensor **parts = lua_newuserdatauv(lua, count * sizeof(Tensor *), 0);
    for (size_t i = 0; i < count; i++)
        parts[i] = tensors_check_item(lua, 1, i);
    const size_t axis = check_axis(lua, 2, parts[0]);
    Engine *engine = parts[0]->engine;
    const Scope scope = scope_begin(engine);
    return tensors_push_result(lua, engine, scope, op_join(parts, count, axis));
}

static int objective(lua_State *lua)
{
    Tensor *got = tensors_check(lua, 1), *want = tensors_check(lua, 2);
    const Scope scope = scope_begin(got->engine);
    return tensors_push_result(lua, got->engine, scope,
                               op_objective((Objective)choice_of(lua), got, want));
}

static int detach(lua_State *lua)
{
    return tensors_push(lua, tensor_detach(tensors_check(lua, 1)));
}

/* A copy, so that an optimizer changes no data that another tensor shares. */
static int trainable(lua_State *lua)
{
    Tensor *weights = tensor_detach(tensors_check(lua, 1));
    if (weights)
        weights->wants_gradient = true;
    return tensors_push(lua, weights);
}

static int backward(lua_State *lua)
{
    Tensor *loss = tensors_check(lua, 1);
    size_t bytes;
    const Scope scope = scope_begin(loss->engine);
    const bool ok = graph_backward(loss, &bytes);
    scope_end(loss->engine, scope);
    return ok ? 0 : device_raise(lua);
}

static int gradient(lua_State *lua)
{
    const Tensor *x = tensors_check(lua, 1);
    if (!x->has_gradient)
        return lua_pushnil(lua), 1;
    return tensors_push(lua, tensor_detach(x->gradient));
}

static void set_function(lua_State *lua, const char *name, lua_CFunction function, int choice)
{
    lua_pushinteger(lua, choice);
    lua_pushcclosure(lua, function, 1);
    lua_setfield(lua, -2, name);
}

void operations_register(lua_State *lua)
{
    static const struct {
        const char *name;
        lua_CFunction function;
        int choice;
    } METHODS[] = {
        {"__add", binary, OPERATOR_ADD},
        {"__sub", binary, OPERATOR_SUBTRACT},
        {"__mul", binary, OPERATOR_MULTIPLY},
        {"__div", binary, OPERATOR_DIVIDE},
        {"__pow", binary, OPERATOR_POWER},
        {"maximum", binary, OPERATOR_MAXIMUM},
        {"__unm", negate},
        {"exp", unary, OPERATOR_EXP},
        {"log", unary, OPERATOR_LOG},
        {"sqrt", unary, OPERATOR_SQRT},
        {"abs", unary, OPERATOR_ABS},
        {"relu", activate, ACTIVATION_RELU},
        {"sigmoid", activate, ACTIVATION_SIGMOID},
        {"tanh", activate, ACTIVATION_TANH},
        {"softmax", softmax},
        {"dropout", dropout},
        {"matmul", product},
        {"sum", reduce, SUM},
        {"mean", reduce, MEAN},
        {"max", reduce, MAX},
        {"reshape", reshape},
        {"transpose", transpose},
        {"slice", slice},
        {"detach", detach},
        {"trainable", trainable},
        {"backward", backward},
        {"grad", gradient},
    };
    luaL_getmetatable(lua, TENSOR_TYPE);
    for (size_t i = 0; i < COUNT_OF(METHODS); i++)
        set_function(lua, METHODS[i].name, METHODS[i].function, METHODS[i].choice);
    lua_pop(lua, 1);
    set_function(lua, "join", join, 0);
    for (int i = 0; OBJECTIVE_NAMES[i]; i++)
        set_function(lua, OBJECTIVE_NAMES[i], objective, i);
}
