/* Where Go's runtime keeps what soak reads, from the program's symbols and debugging information.
 */
#pragma once

#include "os/process.h"

/* Addresses in the process, each 0 if that version of Go lacks it. */
typedef struct {
    OsPid pid;
    char *program; /* a path that leads to it */
    uint64_t bias;
    uint64_t live_bytes, size_bytes, pause_nanoseconds, last_collection; /* 64 bits each */
    uint64_t collections, growth_percent;                                /* 32 bits each */
    uint64_t sampling_rate, buckets, goroutines;
    uint64_t goroutine_state, goroutine_start; /* offsets in a goroutine's record */
} GoLayout;

/* NULL, or a clause that says why the program cannot be read. Free the layout either way. */
const char *go_layout_find(GoLayout *layout, const OsProcess *process);
void go_layout_free(GoLayout *layout);

uint64_t go_word(const GoLayout *layout, uint64_t address); /* 0 if it cannot be read */
