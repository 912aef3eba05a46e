/* Joins a thread's native frames to those that its runtime tells. */
#include <string.h>
#include <sys/auxv.h>

#include "harness/runtimes/native/probe/modules.h"
#include "harness/runtimes/native/probe/room.h"
#include "harness/runtimes/native/probe/unwind.h"

enum { MOST_NATIVE = 40, RUNTIME_CALLS_KEPT = 2, LONGEST_DETOUR = 5 };

static FrameSource *_Atomic frame_source;
static uintptr_t runtime_module, libc_module;
static PER_THREAD bool is_straight;

void stack_set_frame_source(FrameSource *source, const void *in_runtime)
{
    Module module;
    if (frame_source)
        return;
    runtime_module = modules_find(in_runtime, &module) ? module.start : 0;
    libc_module = modules_find(getauxval, &module) ? module.start : 0;
    frame_source = source;
}

static bool add_frame(void *context, const ProbeFrame *frame)
{
    TableStack *stack = context;
    if (stack->depth == TABLE_MOST_FRAMES)
        return false;
    Writer *writer = process_lock();
    stack->frames[stack->depth++] =
        (TableFrame){writer ? writer_name(writer, frame) : 0, frame->place};
    process_unlock();
    return stack->depth < TABLE_MOST_FRAMES;
}

static bool is_runtimes(const NativeFrame *frame)
{
    return !frame->module || frame->module == runtime_module;
}

/* How many native frames come before the runtime's own take over. An extension may allocate by way
 * of the runtime, so the first few can be the runtime's and still have an extension behind them. */
static size_t count_inner_frames(const NativeFrame *frames, size_t count)
{
    size_t inner = 0;
    while (inner < count && inner < LONGEST_DETOUR && is_runtimes(&frames[inner]))
        inner++;
    if (inner == count || is_runtimes(&frames[inner]))
        return count < RUNTIME_CALLS_KEPT ? count : RUNTIME_CALLS_KEPT;
    while (inner < count && !is_runtimes(&frames[inner]))
        inner++;
    return inner;
}

/* Whether generated code called a library that allocated, with no frame of the runtime, the C
 * library or the loader between. */
static bool comes_straight(const NativeFrame *frames, size_t count)
{
    size_t at = 0;
    while (at < count && !is_runtimes(&frames[at]) && frames[at].module != libc_module &&
           frames[at].module != getauxval(AT_BASE))
        at++;
    return runtime_module && libc_module && at > 0 && at < count && !frames[at].module;
}

bool stack_is_straight_from_generated_code(void)
{
    return is_straight;
}

/* A thread may have lent its state in the runtime to another, and those frames do not stand still.
 */
static bool may_be_in_runtime(const NativeFrame *frames, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (is_runtimes(&frames[i]))
            return true;
    return !count || count == MOST_NATIVE;
}

void stack_capture(TableStack *stack, TableStackKind kind, void *caller)
{
    NativeFrame native[MOST_NATIVE];
    const size_t count = caller ? unwind(caller, native, MOST_NATIVE) : 0;
    const size_t inner = count_inner_frames(native, count);
    stack->kind = (uint16_t)kind;
    stack->what = 0;
    stack->depth = (uint16_t)inner;
    FrameSource *source = room_is_borrowed() ? NULL : frame_source;
    is_straight = source && comes_straight(native, count);
    if (source && may_be_in_runtime(native, count)) {
        process_hold_signals();
        source(add_frame, stack);
        process_release_signals();
    }
    const bool has_runtime_frames = stack->depth > inner;
    const size_t kept = has_runtime_frames ? inner : count;
    stack->depth = has_runtime_frames ? stack->depth : (uint16_t)count;
    for (size_t i = 0; i < kept; i++)
        stack->frames[i] = native[i].frame;
}
