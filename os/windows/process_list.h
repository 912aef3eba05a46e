/* All processes, as the kernel lists them to anyone. Only here are parents and thread counts, and
 * the counters of a process that may not be opened. A list takes milliseconds to make, so one is
 * shared for a moment. */
#pragma once

#include "os/windows/calls.h"

typedef struct {
    OsPid pid, parent; /* the parent is 0 once it has ended */
    uint64_t started;
    uint32_t threads, handles;
    double cpu_seconds, working_set, private_working_set, private_bytes;
    char name[64]; /* python.exe */
} Listed;

bool process_list_find(OsPid pid, Listed *listed);
/* Those with this parent, or all for 0. */
void process_list_each(OsPid parent, OsPidVisitor *visit, void *context);

uint64_t process_started(HANDLE handle); /* in ticks since 1601, or 0 */
/* Opens that very process, and not a later one with its pid. NULL on failure. */
HANDLE process_open(const OsProcess *process, DWORD access);
