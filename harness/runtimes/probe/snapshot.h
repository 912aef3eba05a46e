/* How the harness gets a snapshot of a heap from a probe. All goes by files beside the probe's
 * table. For the table PID.KIND, their names are .PID.KIND and one of these endings.
 * node/probe/snapshots.cjs follows the same steps. */
#pragma once

#include <stdint.h>

/* By the harness: something grows here, so the process should wait before it exits. It then makes
 * SNAPSHOT_ENDING, and answers requests until this file is taken away. */
#define SNAPSHOT_WANTED ".wanted"
#define SNAPSHOT_ENDING ".ending"
/* By the harness. The probe then makes the next four, with the answer last, and the harness removes
 * all. */
#define SNAPSHOT_REQUEST ".request"
#define SNAPSHOT_TAKEN ".taken"
#define SNAPSHOT_SAMPLES ".samples"
#define SNAPSHOT_DUMP ".hprof" /* in any runtime's own format. A JVM takes no other ending */
/* One line: the program's pause in microseconds, or a clause that says what went wrong. */
#define SNAPSHOT_ANSWER ".answer"

/* A process that is ending waits the first of these for a request, and the second in all. */
enum { SNAPSHOT_ENDING_SECONDS = 10, SNAPSHOT_LONGEST_SECONDS = 120 };

#define NO_OBJECT UINT32_MAX

/* One of the live samples behind the table's totals. */
typedef struct {
    uint64_t stack;     /* its TableStack's hash, or 0 */
    uint32_t object;    /* its place in the dump, or NO_OBJECT */
    uint32_t own_bytes; /* of the allocation itself, or 0 */
    float bytes;        /* that it stands for */
    float age_seconds;  /* or NAN */
} SnapshotSample;

_Static_assert(sizeof(SnapshotSample) == 24, "a script writes this layout too");

typedef enum {
    EDGE_FIELD,  /* it has a name in the source */
    EDGE_ITEM,   /* an index or a key, which is data */
    EDGE_HIDDEN, /* inside the runtime's own structures. A path does not show it */
    EDGE_FAINT,  /* hidden too, and only followed to what nothing else leads to */
} EdgeKind;

/* The search starts from each rank in turn. */
typedef enum {
    RANK_GLOBAL,    /* modules and classes */
    RANK_LOCAL,     /* the frames of running threads */
    RANK_SUSPENDED, /* those of coroutines. Of several with one name, none is a root */
    RANK_RUNTIME,
    RANK_NATIVE,  /* what only native code refers to */
    RANK_GARBAGE, /* what nothing refers to */
    RANK_COUNT
} RootRank;

/* A probe that walks its heap itself dumps it as these records. Objects are numbered from 0, in
 * the order of their records. Names are numbered from 1, and all come before RECORD_END. */
typedef enum {
    RECORD_OBJECT = 1, /* name: its type's */
    RECORD_ITEMS,      /* of `object`; number: how many */
    RECORD_EDGE, /* from `object`; variety: an EdgeKind; name; number: the object that it is to */
    RECORD_ROOT, /* `object`; variety: a RootRank; name */
    RECORD_NAME, /* name; number: of its bytes, which follow. A field with none is an item */
    RECORD_END,
} RecordKind;

typedef struct {
    uint16_t kind, variety;
    uint32_t object, name, number;
} SnapshotRecord;
