#include "base/record/ending.h"

#include "base/memory.h"

const char *const ENDED_NAMES[ENDED_COUNT] = {
    NULL,           "running",    "completed",     "duration", "verdict",
    "memory-limit", "oom-killed", "out-of-memory", "failed",   "interrupted",
    "lost",         "imported",   "skipped"};

const char *const FAILURE_NAMES[FAILURE_COUNT] = {NULL,    "daemon", "load",    "setup",
                                                  "guard", "epoch",  "prepare", "port",
                                                  "ready", "gone",   "member"};

const ExitStatus *exit_status_of(double code)
{
    static const ExitStatus STATUSES[] = {
        {0x80000003, "STATUS_BREAKPOINT"},
        {0xC0000005, "STATUS_ACCESS_VIOLATION"},
        {0xC0000017, "STATUS_NO_MEMORY", true},
        {0xC000001D, "STATUS_ILLEGAL_INSTRUCTION"},
        {0xC0000094, "STATUS_INTEGER_DIVIDE_BY_ZERO"},
        {0xC00000FD, "STATUS_STACK_OVERFLOW"},
        {0xC000012D, "STATUS_COMMITMENT_LIMIT", true},
        {0xC0000135, "STATUS_DLL_NOT_FOUND"},
        {0xC000013A, "STATUS_CONTROL_C_EXIT"},
        {0xC00001AD, "STATUS_FATAL_MEMORY_EXHAUSTION", true},
        {0xC0000374, "STATUS_HEAP_CORRUPTION"},
        {0xC0000409, "STATUS_STACK_BUFFER_OVERRUN, which abort() gives too"},
        {0xE0000008, "Chromium's out of memory", true},
    };
    for (size_t i = 0; i < COUNT_OF(STATUSES); i++)
        if (STATUSES[i].code == code)
            return &STATUSES[i];
    return NULL;
}
