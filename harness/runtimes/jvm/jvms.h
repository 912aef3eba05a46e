/* The JVMs of a tree, and what they publish about their heaps with no probe in them. */
#pragma once

#include "harness/tree/tree.h"

/* A process with enough threads to be a JVM. */
typedef struct {
    OsPid pid;
    uint64_t started;
    size_t member; /* its place in the tree, at the latest read */
    OsHandle file; /* OS_NO_HANDLE until it turns out to be one */
    double first_look, next_look;
    double full_collections; /* that have been dealt with; NAN before the first read */

    bool is_read;       /* the rest is of the latest read */
    bool has_collected; /* since the one before, so `live_bytes` is new */
    double size_bytes;
    double live_bytes; /* NAN until a full collection has been seen */
} Jvm;

/* Starts as {0}. */
typedef struct {
    Jvm *items;
    size_t count;
} Jvms;

void jvms_read(Jvms *jvms, const Tree *tree, double now);
void jvms_close(Jvms *jvms);
