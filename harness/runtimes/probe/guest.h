/* What the preloaded tracker offers to a runtime, or to that runtime's probe, in the same process.
 * Look up TRACKER_SYMBOL; it is not there unless the tracker is. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

#include "harness/runtimes/probe/table.h"

#define TRACKER_SYMBOL "soak_tracker"

/* Takes the next frame outwards. False once it has no room for more. */
typedef bool FrameSink(void *stack, const ProbeFrame *frame);

/* Tells the calling thread's frames in the runtime's language, if it has any. It is called from
 * inside malloc, mmap or pthread_create, by any thread, in any state. */
typedef void FrameSource(FrameSink *sink, void *stack);

typedef struct {
    /* `in_runtime` is the address of any function of the runtime. The source's frames take the
     * place of that module's. A process has one source: the first. */
    void (*set_frame_source)(FrameSource *source, const void *in_runtime);
    /* Raises TableHeader's `forcing`. */
    void (*mark_forcing)(void);
    /* For a FrameSource: whether generated code called a library, and that made this call with no
     * help from the runtime, libc or the loader. If so, the thread holds none of their locks. */
    bool (*is_straight_from_generated_code)(void);
    /* The mappings that this module makes are a heap whose probe tells what is in it. */
    void (*ignore_mappings)(const void *in_runtime);
    /* Counts a block from malloc as if the caller had just allocated it, and returns it. */
    void *(*reuse_block)(void *block, size_t size);
} Tracker;
