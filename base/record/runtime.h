/* What a workload runs on. Each runtime is one row, and code that treats runtimes differently reads
 * the row's fields. */
#pragma once

#include <stdbool.h>

typedef enum {
    RUNTIME_UNKNOWN,
    RUNTIME_NATIVE,
    RUNTIME_PYTHON,
    RUNTIME_NODE,
    RUNTIME_JVM,
    RUNTIME_GO,
    RUNTIME_DOTNET,
    RUNTIME_BUN,
    RUNTIME_DENO,
    RUNTIME_RUBY,
    RUNTIME_COUNT
} Runtime;

typedef struct {
    const char *name;        /* as the database, the JSON and --runtime spell it; NULL if unknown */
    bool has_collector;      /* garbage stays in its heap until a collection */
    double young_bytes;      /* that its collector may add to the heap while it warms up */
    bool commits_ahead;      /* it commits its heap at once, and may take hours to touch it */
    bool has_heap_probe;     /* or a poller */
    bool can_be_entered;     /* while it runs, on Linux */
    const char *probe_needs; /* a clause on where its probe cannot be loaded, if there is one */
    double dead_share; /* of a collected heap that may be garbage, where no probe forced that */
    const char *library, *programs[4]; /* its signs on Linux: part of a mapped path, and patterns */
} RuntimeKind;

extern const RuntimeKind RUNTIMES[RUNTIME_COUNT];

Runtime runtime_named(const char *name); /* RUNTIME_UNKNOWN if there is none of that name */
