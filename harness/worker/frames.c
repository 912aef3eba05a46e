/* Tells the tracker which line of a scenario is running. */
#include <string.h>

#include "engine/spares.h"
#include "harness/runtimes/probe/guest.h"
#include "harness/worker/worker.h"
#include "os/self.h"

/* Only for the thread that runs it, and not while Lua allocates: it may be moving its own stack. */
static _Thread_local lua_State *readable;
static lua_Alloc allocate;

static void *allocate_unread(void *context, void *block, size_t former_size, size_t size)
{
    lua_State *lua = readable;
    readable = NULL;
    block = allocate(context, block, former_size, size);
    readable = lua;
    return block;
}

static void tell_frames(FrameSink *sink, void *stack)
{
    lua_Debug call;
    for (int level = 0; readable && lua_getstack(readable, level, &call); level++) {
        lua_getinfo(readable, "Sln", &call);
        const bool is_in_file = call.source[0] == '@';
        const ProbeFrame frame = {TABLE_LUA, is_in_file ? TABLE_USERS : TABLE_RUNTIMES,
                                  call.name || is_in_file ? call.name : "(soak)",
                                  is_in_file ? call.source + 1 : NULL,
                                  .place = call.currentline > 0 ? (uint32_t)call.currentline : 0};
        if (!sink(stack, &frame))
            break;
    }
}

void frames_offer(lua_State *lua)
{
    Error unused;
    const Tracker *tracker = os_library_find(os_library_open(NULL, &unused), TRACKER_SYMBOL);
    readable = tracker ? lua : NULL;
    if (!readable)
        return;
    spares_tell_profiler(tracker->reuse_block);
    void *context;
    allocate = lua_getallocf(lua, &context);
    lua_setallocf(lua, allocate_unread, context);
    tracker->set_frame_source(tell_frames, lua_getstack);
}
