/* Walks the calling thread's native stack. It needs no frame pointers, and reads no memory that it
 * has not shown to be there. */
#pragma once

#include "harness/runtimes/native/probe/tracker.h"

typedef struct {
    TableFrame frame;
    uintptr_t module; /* its module's start; 0 for generated code, which ends the walk */
} NativeFrame;

void unwind_start(void);
/* With no lock held. Gives the frames from the return address `caller` outwards: at least that one.
 */
size_t unwind(void *caller, NativeFrame *frames, size_t most);
/* A library has been unloaded, so another may come to have its addresses. With the lock held. */
void unwind_forget(void);
