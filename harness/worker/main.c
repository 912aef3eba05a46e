/* soak-worker runs one variant of a scenario. The harness starts it:
 *
 *   soak-worker describe FILE
 *   soak-worker probe DEVICE
 *   soak-worker run DEVICE SEED FILE VARIANT EPOCHS [OPTION=VALUE]...
 */
#include <jansson.h>
#include <lualib.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#ifdef __x86_64__
#include <pmmintrin.h>
#endif

#include "base/controls.h"
#include "base/embed.h"
#include "base/text.h"
#include "base/units.h"
#include "harness/worker/worker.h"
#include "os/self.h"

EMBED(API_SCRIPT, "harness/worker/api.lua");
EMBED(SCENARIO_SCRIPT, "harness/worker/scenario.lua");

/* A table is an array if it has a first element. scenario.lua lets no deep table through. */
static json_t *to_json(lua_State *lua) // NOLINT(misc-no-recursion)
{
    if (lua_type(lua, -1) == LUA_TBOOLEAN)
        return json_boolean(lua_toboolean(lua, -1));
    if (!lua_istable(lua, -1)) {
        const char *text = lua_tostring(lua, -1);
        char *clean = string_clean(text, strlen(text));
        json_t *string = json_string(clean);
        free(clean);
        return string;
    }
    json_t *json = lua_rawlen(lua, -1) ? json_array() : json_object();
    for (lua_Integer i = 1; json_is_array(json) && i <= luaL_len(lua, -1); i++) {
        lua_rawgeti(lua, -1, i);
        json_array_append_new(json, to_json(lua));
        lua_pop(lua, 1);
    }
    for (lua_pushnil(lua); lua_next(lua, -2); lua_pop(lua, 1))
        if (lua_type(lua, -2) == LUA_TSTRING && json_is_object(json))
            json_object_set_new(json, lua_tostring(lua, -2), to_json(lua));
    return json;
}

static int print_json(lua_State *lua)
{
    json_t *json = to_json(lua);
    json_dumpf(json, stdout, JSON_SORT_KEYS);
    json_decref(json);
    return 0;
}

/* suggest(typed, names) gives " Did you mean 'x'?" or the choices. */
static int suggest(lua_State *lua)
{
    Suggestion suggestion = {.typed = luaL_checkstring(lua, 1)};
    for (lua_Integer i = 1; lua_rawgeti(lua, 2, i) == LUA_TSTRING; i++, lua_pop(lua, 1))
        suggestion_offer(&suggestion, lua_tostring(lua, -1));
    Error advice = {0};
    suggestion_give(&suggestion, &advice);
    lua_pushstring(lua, advice.message);
    return 1;
}

/* read_amount(text, is_size) gives a number, or nil. */
static int read_amount(lua_State *lua)
{
    const char *text = luaL_checkstring(lua, 1);
    double amount;
    Error error;
    if (!(lua_toboolean(lua, 2) ? units_read_size : units_read_count)(text, &amount, &error))
        return 0;
    lua_pushinteger(lua, (lua_Integer)fmin(amount, 0x1p62));
    return 1;
}

/* Sets native.controls: the kind of each, by its field's name. */
static void controls_register(lua_State *lua)
{
    lua_newtable(lua);
#define CONTROL_FIELD(field, flag, argument, kind, help)                                           \
    lua_pushstring(lua, #kind), lua_setfield(lua, -2, #field);
    EACH_CONTROL(CONTROL_FIELD)
    lua_setfield(lua, -2, "controls");
}

static bool load(lua_State *lua, const char *script, const char *name)
{
    return luaL_loadbuffer(lua, script, strlen(script), name) == LUA_OK;
}

/* api.lua gets the native functions, and scenario.lua gets them and then the arguments. */
static int run_scripts(Worker *worker, const char *mode, int count, char **arguments)
{
    static const luaL_Reg FUNCTIONS[] = {{"print_json", print_json},
                                         {"suggest", suggest},
                                         {"read_amount", read_amount},
                                         {NULL, NULL}};
    lua_State *lua = luaL_newstate();
    frames_offer(lua);
    *(Worker **)lua_getextraspace(lua) = worker;
    luaL_openlibs(lua);
    luaL_checkstack(lua, count + 8, NULL);
    luaL_newlib(lua, FUNCTIONS);
    controls_register(lua);
    device_register(lua);
    tensors_register(lua);
    operations_register(lua);
    models_register(lua);
    loop_register(lua);

    bool ok = load(lua, API_SCRIPT, "=soak");
    lua_pushvalue(lua, 1);
    ok = ok && lua_pcall(lua, 1, 0, 0) == LUA_OK && load(lua, SCENARIO_SCRIPT, "=soak");
    if (ok) {
        lua_pushvalue(lua, 1);
        lua_pushstring(lua, mode);
        for (int i = 0; i < count; i++)
            lua_pushstring(lua, arguments[i]);
        ok = lua_pcall(lua, count + 2, 1, 0) == LUA_OK;
    }
    const int status = ok ? (int)lua_tointeger(lua, -1) : 1;
    if (!ok)
        fprintf(stderr, "%s\n", luaL_tolstring(lua, -1, NULL));
    frames_offer(NULL);
    lua_close(lua);
    return status;
}

static void tune_process(void)
{
    os_heap_keep_freed();
    os_print_promptly();
#ifdef __x86_64__
    /* Running averages decay into denormals late in a run, which are many times slower. */
    _mm_setcsr(_mm_getcsr() | _MM_FLUSH_ZERO_ON | _MM_DENORMALS_ZERO_ON);
#endif
}

int main(int argc, char **argv)
{
    os_self_prepare();
    const bool describe = argc == 3 && strcmp(argv[1], "describe") == 0;
    const bool probe = argc == 3 && strcmp(argv[1], "probe") == 0;
    const bool run = argc >= 7 && strcmp(argv[1], "run") == 0;
    if (!describe && !probe && !run) {
        fputs("soak-worker is started by soak. Try: soak run handle-wrap --quick\n", stderr);
        return 2;
    }
    Worker worker = {
        .device_name = describe ? "cpu" : argv[2], .progress = OS_NO_HANDLE, .acks = OS_NO_HANDLE};
    const Backend *backend;
    Error error;
    char description[200];
    size_t memory_bytes;
    if (!device_load(worker.device_name, &backend, &error) ||
        (probe && !backend->open(description, sizeof description, &memory_bytes, &error))) {
        fprintf(stderr, "%s\n", error.message);
        return 2;
    }
    if (probe)
        return puts(description) < 0;

    tune_process();
    if (run && !os_fork_is_catching_up())
        progress_open(&worker);
    engine_open(&worker.engine, backend, run ? strtoull(argv[3], NULL, 10) : 0);
    const int first = run ? 3 : 2;
    const int status = run_scripts(&worker, argv[1], argc - first, argv + first);
    engine_close(&worker.engine);
    return status;
}
