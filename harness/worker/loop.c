/* The epoch loop, and the progress lines that tell the harness about it. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "engine/spares.h"
#include "harness/worker/worker.h"
#include "os/os.h"

/* A sample carries the latest step that was reported, so this bounds the error of an onset. */
static const double REPORT_SECONDS = 0.005;
static const double ACK_WAIT_SECONDS = 30;

void progress_open(Worker *worker)
{
    worker->progress = os_channel_connect(getenv("SOAK_PROGRESS"), true);
    worker->acks = os_channel_connect(getenv("SOAK_ACK"), false);
}

static void send_line(const Worker *worker, const char *text)
{
    char line[OS_LONGEST_LINE];
    size_t length = 0;
    for (; text[length] && length + 1 < sizeof line; length++)
        line[length] = (char)(text[length] == '\n' ? ' ' : text[length]);
    line[length++] = '\n';
    if (worker->progress != OS_NO_HANDLE && !os_channel_send(worker->progress, line, length))
        perror("soak-worker: cannot report progress");
}

void progress_note(const Worker *worker, const char *key, const char *text)
{
    char line[OS_LONGEST_LINE];
    snprintf(line, sizeof line, "note.%s=%s", key, text);
    send_line(worker, line);
}

static void send_figures(const Worker *worker, lua_Integer step, double loss)
{
    const DeviceUse use = device_use(&worker->engine.device);
    char ids[48] = "", score[48] = "", line[256];
    if (worker->reports_ids)
        snprintf(ids, sizeof ids, " tensor_ids_total=%lld", (long long)worker->engine.ids_issued);
    if (isfinite(loss))
        snprintf(score, sizeof score, " loss=%.9g", loss);
    snprintf(line, sizeof line, "step=%lld in_use_bytes=%zu reserved_bytes=%zu%s%s", step,
             use.in_use_bytes, use.reserved_bytes, ids, score);
    send_line(worker, line);
}

static int send(lua_State *lua)
{
    send_line(worker_of(lua), luaL_checkstring(lua, 1));
    return 0;
}

/* Marks a phase, and waits until the harness has sampled it. */
static int phase(lua_State *lua)
{
    const Worker *worker = worker_of(lua);
    const DeviceUse use = device_use(&worker->engine.device);
    lua_gc(lua, LUA_GCCOLLECT);
    spares_free();
    os_heap_trim();
    char line[256];
    while (os_read(worker->acks, line, sizeof line) > 0) /* those that were meant for a child */
        continue;
    snprintf(line, sizeof line, "in_use_bytes=%zu reserved_bytes=%zu phase=%.100s",
             use.in_use_bytes, use.reserved_bytes, luaL_checkstring(lua, 1));
    send_line(worker, line);
    if (worker->acks != OS_NO_HANDLE && os_wait(&(OsWait){worker->acks}, 1, ACK_WAIT_SECONDS))
        os_read(worker->acks, line, sizeof line);
    return 0;
}

/* loop(hook, state, epochs, seconds, on_error) calls hook(state, 1), hook(state, 2) and so on. */
static int loop(lua_State *lua)
{
    const Worker *worker = worker_of(lua);
    lua_Integer epochs = luaL_checkinteger(lua, 3);
    const double deadline =
        lua_isnumber(lua, 4) ? os_seconds() + lua_tonumber(lua, 4) : (double)INFINITY;
    double next_report = 0;
    send_line(worker, "stage=epochs");
    for (lua_Integer epoch = 1; epoch <= epochs; epoch++) {
        lua_pushvalue(lua, 1);
        lua_pushvalue(lua, 2);
        lua_pushinteger(lua, epoch);
        const bool ok = lua_pcall(lua, 2, 1, 5) == LUA_OK;
        if (!ok) {
            send_figures(worker, epoch - 1, NAN);
            return lua_error(lua);
        }
        const double time = os_seconds();
        epochs = time < deadline ? epochs : epoch;
        if (time >= next_report || epoch == epochs) {
            const bool has_loss = lua_type(lua, -1) == LUA_TNUMBER;
            send_figures(worker, epoch, has_loss ? lua_tonumber(lua, -1) : (double)NAN);
            next_report = time + REPORT_SECONDS;
        }
        lua_pop(lua, 1);
    }
    return 0;
}

static int sleep_seconds(lua_State *lua)
{
    os_sleep(luaL_checknumber(lua, 1));
    return 0;
}

/* Returns nothing in the child. The parent waits for it, and gets its exit code. Only the one that
 * is running has the channels open, so that the parent gets no answer meant for the child. */
static int fork_and_wait(lua_State *lua)
{
    Worker *worker = worker_of(lua);
    os_close(&worker->progress);
    os_close(&worker->acks);
    Exit exit;
    const OsFork outcome = os_fork_and_wait(&exit);
    progress_open(worker);
    if (outcome == OS_FORK_IS_CHILD)
        return 0;
    if (outcome == OS_FORK_FAILED)
        return luaL_error(lua, "cannot start a child process");
    lua_pushinteger(lua, (lua_Integer)(exit.signal > 0 ? 128 + exit.signal : exit.code));
    return 1;
}

static int ran_out_of_memory(lua_State *lua)
{
    const Worker *worker = worker_of(lua);
    const char *message = lua_tostring(lua, 1), *refusal = worker->engine.error.message;
    const bool refused = worker->out_of_memory && message && strstr(message, refusal);
    lua_pushstring(lua, refused ? refusal : NULL);
    return 1;
}

void loop_register(lua_State *lua)
{
    static const luaL_Reg FUNCTIONS[] = {
        {"send", send},
        {"phase", phase},
        {"loop", loop},
        {"sleep", sleep_seconds},
        {"fork", fork_and_wait},
        {"refusal_in", ran_out_of_memory},
        {NULL, NULL},
    };
    luaL_setfuncs(lua, FUNCTIONS, 0);
}
