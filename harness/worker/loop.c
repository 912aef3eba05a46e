/* The epoch loop, and the progress lines that tell the harness about it. */
#include <fcntl.h>
#include <limits.h>
#include <malloc.h>
#include <math.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "harness/worker/worker.h"

/* A sample carries the latest step that was reported, so this bounds the error of an onset. */
static const double REPORT_SECONDS = 0.005;
enum { ACK_WAIT_MS = 30000 };

static double now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + (double)time.tv_nsec * 1e-9;
}

static int open_fifo(const char *variable, int flags)
{
    const char *path = getenv(variable);
    return path ? open(path, flags | O_CLOEXEC) : -1;
}

void progress_open(Worker *worker)
{
    worker->progress_fd = open_fifo("SOAK_PROGRESS", O_WRONLY | O_APPEND);
    worker->ack_fd = open_fifo("SOAK_ACK", O_RDONLY | O_NONBLOCK);
}

static void send_line(const Worker *worker, const char *text)
{
    char line[PIPE_BUF];
    size_t length = 0;
    for (; text[length] && length + 1 < sizeof line; length++)
        line[length] = (char)(text[length] == '\n' ? ' ' : text[length]);
    line[length++] = '\n';
    if (worker->progress_fd >= 0 && write(worker->progress_fd, line, length) < 0)
        perror("soak-worker: cannot report progress");
}

void progress_note(const Worker *worker, const char *key, const char *text)
{
    char line[PIPE_BUF];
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
    malloc_trim(0);
    char line[256];
    snprintf(line, sizeof line, "in_use_bytes=%zu reserved_bytes=%zu phase=%.100s",
             use.in_use_bytes, use.reserved_bytes, luaL_checkstring(lua, 1));
    send_line(worker, line);
    struct pollfd ack = {.fd = worker->ack_fd, .events = POLLIN};
    if (ack.fd >= 0 && poll(&ack, 1, ACK_WAIT_MS) > 0)
        lua_pushboolean(lua, read(ack.fd, line, sizeof line) > 0);
    return 0;
}

/* loop(hook, state, epochs, seconds) calls hook(state, 1), hook(state, 2) and so on. */
static int loop(lua_State *lua)
{
    const Worker *worker = worker_of(lua);
    lua_Integer epochs = luaL_checkinteger(lua, 3);
    const double deadline = lua_isnumber(lua, 4) ? now() + lua_tonumber(lua, 4) : (double)INFINITY;
    double next_report = 0;
    for (lua_Integer epoch = 1; epoch <= epochs; epoch++) {
        lua_pushvalue(lua, 1);
        lua_pushvalue(lua, 2);
        lua_pushinteger(lua, epoch);
        const bool ok = lua_pcall(lua, 2, 1, 0) == LUA_OK;
        if (!ok) {
            send_figures(worker, epoch - 1, NAN);
            return lua_error(lua);
        }
        const double time = now();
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
    const double seconds = fmin(fmax(luaL_checknumber(lua, 1), 0), 1e9);
    nanosleep(&(struct timespec){(time_t)seconds, (long)(fmod(seconds, 1) * 1e9)}, NULL);
    return 0;
}

/* Returns nothing in the child. The parent waits for it, and gets its exit code. */
static int fork_and_wait(lua_State *lua)
{
    fflush(NULL);
    const pid_t child = fork();
    int status = 0;
    if (child == 0)
        return 0;
    if (child < 0 || waitpid(child, &status, 0) < 0)
        return luaL_error(lua, "cannot start a child process");
    lua_pushinteger(lua, WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status));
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
