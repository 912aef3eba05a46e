/* Which loaded file an address belongs to. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

typedef struct {
    uintptr_t start, end;
    uintptr_t bias;              /* an address in memory, less the same in the file */
    const uint8_t *eh_frame_hdr; /* or NULL */
    const char *path;            /* as the loader has it: "" for the program itself */
} Module;

typedef enum { MODULE_FOUND, MODULE_NONE, MODULE_NOT_ASKED } ModuleAnswer;

static inline bool module_holds(const Module *module, const void *address)
{
    return (uintptr_t)address >= module->start && (uintptr_t)address < module->end;
}

void modules_start(void);
/* The address must be in use, as a return address on this thread's stack is. Call it with no lock
 * held: before glibc 2.35 it takes the loader's, under which the loader calls free. */
bool modules_find(const void *address, Module *module);
/* The same, but it tells "no module" from a loader that cannot be asked, as around a fork. */
ModuleAnswer modules_ask(const void *address, Module *module);
/* If so, modules_find may be called under a lock, and fails only where there is no module. */
bool modules_need_no_lock(void);
void modules_note_thread(void);  /* the process is about to start one */
bool modules_have_threads(void); /* it has ever started one */
