/* A heap's dump, read through a buffer. A workload wrote it, so it may end early or hold anything.
 */
#pragma once

#include "harness/holders/heap_map.h"
#include "os/file.h"

typedef struct {
    OsHandle file; /* borrowed */
    char root[32]; /* what comes before a path in it, if its process may be in a container */
    uint64_t size, next_offset;
    const uint8_t *at, *end;
    bool is_short; /* a read went past its end */
    uint8_t buffer[1 << 16];
} Dump;

Dump *dump_open(OsHandle file); /* the caller frees it */
bool dump_refill(Dump *dump);
uint64_t dump_offset(const Dump *dump);
void dump_seek(Dump *dump, uint64_t offset);
void dump_skip(Dump *dump, uint64_t bytes);
void dump_read(Dump *dump, void *bytes, size_t size); /* zeros past the end */
/* From anywhere, without moving. It is cut to fit, and ends in a NUL. */
void dump_peek_text(const Dump *dump, uint64_t offset, size_t length, char *text, size_t size);

static inline uint8_t dump_byte(Dump *dump) /* 0 past the end */
{
    return dump->at < dump->end || dump_refill(dump) ? *dump->at++ : 0;
}

/* How one language's heap is dumped. */
typedef struct {
    size_t snapshots; /* 1, or MOST_SNAPSHOTS if its samples cannot be placed on objects */
    /* What a snapshot needs, for each byte of live objects. */
    double memory_factor, disk_factor, pause_seconds_a_gibibyte;
    bool needs_waking; /* the probe has no thread, so it hears no request while the program rests */
    /* Fills in the graph, which already has the probe's samples. False if the dump is not whole. */
    bool (*read)(Dump *dump, Graph *graph);
    const HolderSign *signs;
} DumpKind;

extern const DumpKind PYTHON_DUMP, JAVASCRIPT_DUMP, JAVA_DUMP;
