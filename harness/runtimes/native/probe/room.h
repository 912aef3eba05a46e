/* A sample takes a few kilobytes of stack. A coroutine, or a thread near the end of its own stack,
 * may not have them, so the work is then done on a stack of the tracker's. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

void room_start(void);
/* With the guard set. The work is left undone if every spare stack is in use. */
void room_run(void (*work)(void *context), void *context);
/* A runtime may check the stack pointer, so its frames are asked for only on the thread's own. */
bool room_is_borrowed(void);

/* For the unwinder. */
bool room_is_readable(uintptr_t address, size_t bytes); /* a system call for each page */
bool room_is_own_stack(uintptr_t address);
bool room_is_spare(uintptr_t address);
