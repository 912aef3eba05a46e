/* The file through which a probe shows the harness what it sees in its process. The probe only
 * writes it, and the harness only reads it, and trusts none of it.
 *
 * It is $SOAK_PROBES/PID.KIND, where KIND is the probe's own choice, so a process may have several.
 * It is sparse, and may end early: what is missing reads as zero. Numbers are in the machine's own
 * order. node/probe/table.cjs writes the same layout. */
#pragma once

#include <stdint.h>

#define PROBES_FOLDER_VARIABLE "SOAK_PROBES"
#define PROBES_SITES_VARIABLE "SOAK_PROBE_SITES" /* 1 under --sites */
#define PROBES_HEAP_VARIABLE "SOAK_PROBE_HEAP"   /* 1 under --heap, and "light" with no flag */
#define NATIVE_TABLE_KIND "native"

/* The harness asks all probes for something by making an empty file of its name in that folder. A
 * probe does as it is asked once, and within its limits on pauses. */
#define REQUEST_FOR_READING ".read-now" /* of the live heap, if the next is still far off */

/* These gauges are no series. */
#define GAUGE_OF_HEAP_LIMIT "heap_limit_bytes" /* the most that the runtime lets its heap hold */
#define GAUGE_OF_GAP "partial"                 /* 1 if the reading leaves out a thread's heap */
#define GAUGE_OF_OBJECTS "object_bytes" /* the part of the live heap that a dump would have */
#define GAUGE_OF_START_UP "starting"    /* 1 until the program's opening imports are over */

enum {
    TABLE_VERSION = 1, /* raise it with any change to the layout */
    TABLE_MOST_GAUGES = 16,
    TABLE_MOST_STACKS = 16384,
    TABLE_MOST_FRAMES = 126,
    TABLE_NAME_BYTES = 1 << 21,
    TABLE_LONGEST_NAME = 1024, /* with its two bytes and three NULs */
};

typedef enum {
    TABLE_NATIVE = 1,
    TABLE_PYTHON,
    TABLE_JAVASCRIPT,
    TABLE_JAVA,
    TABLE_LUA,
    TABLE_GO,
} TableLanguage;

/* Whose code a frame is, if the probe knows better than its path tells. */
typedef enum { TABLE_BY_PATH, TABLE_RUNTIMES, TABLE_PACKAGES, TABLE_USERS } TableOrigin;

typedef enum {
    TABLE_BLOCKS,  /* from malloc or mmap */
    TABLE_OBJECTS, /* in a runtime's own heap */
    TABLE_THREADS, /* that run, or have ended and were never joined; the bytes are their stacks' */
    TABLE_DEVICE,  /* a GPU's memory */
    TABLE_TENSORS, /* a framework's, until they are disposed of; other kinds may have their memory
                    */
} TableStackKind;

/* A reading of the series with this name. The tree's is the sum of its processes'. */
typedef struct {
    char name[40];
    double value; /* NAN once it can no longer be told */
} TableGauge;

typedef struct {
    uint32_t language;     /* of the process; 0 until the header is ready */
    uint32_t is_collected; /* its gauges and totals are only true just after a collection */
    uint32_t readings;    /* raised after each new set of gauges, and of totals if `is_collected` */
    uint32_t stack_count; /* raised only once the entry is complete */
    uint32_t dropped;     /* samples for which there was no room */
    /* In the native table, and set by the process's other probe: raised before each collection that
     * it forces, and again once that collection's finalizers have had their time. */
    uint32_t forcing;
    double forced_count, forced_seconds;
    double stopping_pause_seconds; /* the one after which it gave up forcing, or 0 */
    char trouble[332]; /* why the probe, or a part of it, is off: a clause with no full stop */
    uint32_t version;
    TableGauge gauges[TABLE_MOST_GAUGES];
} TableHeader;

/* A stack's place may be given to another once it holds nothing. Its hash then changes. */
typedef struct {
    uint64_t hash;
    double live_bytes, variance; /* an unbiased estimate, and how far off it may be */
    double live_samples;
    double freed_by_forcing, freed_otherwise; /* bytes in all, once collections are forced */
    double freed_unseen; /* an estimate of the bytes in all that were freed without a hook */
    uint64_t unused;
} TableTotal;

/* A name is an offset into `names`, where it has a byte for its TableLanguage, one for its
 * TableOrigin, and then its function, file and module, each ending in a NUL. 0 is no name. A
 * native frame with no function has, for a file, its module's build ID in hexadecimal. */
typedef struct {
    uint32_t name;
    uint32_t place; /* the line; in native code, the return address as the module's file has it */
} TableFrame;

typedef struct {
    TableFrame frames[TABLE_MOST_FRAMES]; /* the innermost first */
    uint16_t depth, kind;
    uint32_t what; /* a name whose function is the class of the objects, or 0 */
    uint64_t hash; /* written first and read last, so a stack that changes in mid-read is noticed */
} TableStack;

typedef struct {
    TableHeader header;
    _Alignas(4096) TableTotal totals[TABLE_MOST_STACKS];
    _Alignas(65536) char names[TABLE_NAME_BYTES];
    TableStack stacks[TABLE_MOST_STACKS];
} Table;

_Static_assert(sizeof(TableHeader) == 1152 && sizeof(TableTotal) == 64 &&
                   sizeof(TableStack) == 1024,
               "a script writes this layout too");

/* A frame as a probe tells it. Any of the texts may be NULL. */
typedef struct {
    TableLanguage language;
    TableOrigin origin;
    const char *function, *file, *module;
    uint32_t place;
} ProbeFrame;
