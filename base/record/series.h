/* A series is one quantity that a run measures. It is described once, when it is made, and nothing
 * later derives meaning from its name. */
#pragma once

#include "base/record/finding.h"
#include "base/units.h"

typedef enum {
    OWNER_WORKLOAD, /* reported by the workload, so soak cannot check it */
    OWNER_TREE,     /* all of its processes together */
    OWNER_MACHINE,  /* other programs add to it too */
    OWNER_PROBE,    /* read inside its processes, and not at the moment of the sample */
    OWNER_GROUP,    /* some of its processes */
    OWNER_COUNT
} SeriesOwner;

typedef enum {
    ROLE_SHOWN,
    ROLE_DECIDES,  /* it is judged, and has a say in the run's verdict */
    ROLE_EXPLAINS, /* it is judged, but has no say */
    ROLE_COUNTS,   /* it only ever rises, and is watched for wrapping */
    ROLE_DRAINS,   /* free memory: it decides, and its fall is the growth */
    ROLE_BOUNDS,   /* a heap with its garbage: it decides, but a rise only raises doubt */
    ROLE_COUNT
} SeriesRole;

/* What a series runs out of. */
typedef enum {
    LIMIT_NONE,
    LIMIT_MEMORY,
    LIMIT_COMMIT,
    LIMIT_DESCRIPTORS,
    LIMIT_MAPPINGS,
    LIMIT_GPU,
    LIMIT_COUNT
} SeriesLimit;

/* A new built-in series is a row here, and a read that fills in its value: see
 * harness/sample/sampler.c. The columns are those of SeriesKind. */
/* clang-format off */
#define EACH_BUILT_IN_SERIES(X) \
    X(SERIES_RSS, "rss", UNIT_BYTES, OWNER_TREE, ROLE_DECIDES, LIMIT_MEMORY, \
      "resident memory", "Resident memory; Working Set on Windows") \
    X(SERIES_PRIVATE, "private", UNIT_BYTES, OWNER_TREE, ROLE_DECIDES, LIMIT_MEMORY, \
      "private memory", "Anonymous memory, each page counted once") \
    X(SERIES_COMMIT, "commit", UNIT_BYTES, OWNER_TREE, ROLE_DECIDES, LIMIT_COMMIT, \
      "committed memory", "Private writable memory, touched or not") \
    X(SERIES_SHARED, "shared", UNIT_BYTES, OWNER_TREE, ROLE_DECIDES, LIMIT_MEMORY, \
      "shared memory", "Shared memory, mapped or held in files and segments") \
    X(SERIES_FDS, "fds", UNIT_COUNT, OWNER_TREE, ROLE_DECIDES, LIMIT_DESCRIPTORS, \
      "the descriptor count", "Open file descriptors") \
    X(SERIES_THREADS, "threads", UNIT_COUNT, OWNER_TREE, ROLE_DECIDES, LIMIT_NONE, \
      "the thread count", "Threads") \
    X(SERIES_MAPS, "maps", UNIT_COUNT, OWNER_TREE, ROLE_DECIDES, LIMIT_MAPPINGS, \
      "the mapping count", "Memory mappings") \
    X(SERIES_PROCESSES, "processes", UNIT_COUNT, OWNER_TREE, ROLE_DECIDES, LIMIT_NONE, \
      "the process count", "Processes in the tree") \
    X(SERIES_CPU, "cpu", UNIT_PERCENT, OWNER_TREE, ROLE_SHOWN, LIMIT_NONE, \
      "CPU use", "Percent of one core") \
    X(SERIES_GPU, "gpu", UNIT_BYTES, OWNER_TREE, ROLE_DECIDES, LIMIT_GPU, \
      "GPU memory", "The tree's device memory, over all GPUs") \
    X(SERIES_GPU_UTIL, "gpu_util", UNIT_PERCENT, OWNER_MACHINE, ROLE_SHOWN, LIMIT_NONE, \
      "GPU load", "Load, in percent of one GPU") \
    X(SERIES_GPU_DEVICE, "gpu_whole_device", UNIT_BYTES, OWNER_MACHINE, ROLE_DECIDES, LIMIT_GPU, \
      "the whole GPU's memory", \
      "Every user's device memory, where the driver cannot tell whose it is") \
    X(SERIES_CGROUP, "cgroup_bytes", UNIT_BYTES, OWNER_WORKLOAD, ROLE_EXPLAINS, LIMIT_NONE, \
      "the cgroup's memory", "All that the tree's own cgroup is charged for, file cache included") \
    X(SERIES_LIVE_HEAP, "live_heap_bytes", UNIT_BYTES, OWNER_WORKLOAD, ROLE_DECIDES, LIMIT_NONE, \
      "the live heap", "Bytes in live objects, after a collection") \
    X(SERIES_HEAP_SIZE, "heap_size_bytes", UNIT_BYTES, OWNER_WORKLOAD, ROLE_EXPLAINS, LIMIT_NONE, \
      "the heap's size", "What the heap takes from the system, with its garbage and free space") \
    X(SERIES_CLASSES, "class_bytes", UNIT_BYTES, OWNER_WORKLOAD, ROLE_EXPLAINS, LIMIT_NONE, \
      "class metadata", "What a runtime keeps about its loaded classes, outside its heap") \
    X(SERIES_GOROUTINES, "goroutines", UNIT_COUNT, OWNER_WORKLOAD, ROLE_DECIDES, LIMIT_NONE, \
      "the goroutine count", "Goroutines that have not ended") \
    X(SERIES_TORCH_LIVE, "torch_allocated_bytes", UNIT_BYTES, OWNER_WORKLOAD, ROLE_DECIDES, \
      LIMIT_NONE, "the GPU memory in PyTorch's tensors", "PyTorch's live tensors on all GPUs") \
    X(SERIES_TORCH_POOL, "torch_reserved_bytes", UNIT_BYTES, OWNER_WORKLOAD, ROLE_DECIDES, \
      LIMIT_NONE, "PyTorch's GPU pool", "What PyTorch holds on all GPUs, with its cache") \
    X(SERIES_TFJS_BYTES, "tfjs_bytes", UNIT_BYTES, OWNER_WORKLOAD, ROLE_DECIDES, LIMIT_NONE, \
      "the data in TensorFlow.js's tensors", "Bytes in TensorFlow.js's undisposed tensors") \
    X(SERIES_TFJS_TENSORS, "tfjs_tensors", UNIT_COUNT, OWNER_WORKLOAD, ROLE_EXPLAINS, LIMIT_NONE, \
      "TensorFlow.js's tensor count", "TensorFlow.js's undisposed tensors") \
    X(SERIES_TFJS_IDS, "tfjs_ids_total", UNIT_COUNT, OWNER_WORKLOAD, ROLE_COUNTS, LIMIT_NONE, \
      NULL, "The newest tensor id of tfjs-node's binding, counted on past its wrap") \
    X(SERIES_TFJS_EPOCHS, "tfjs_epochs", UNIT_COUNT, OWNER_WORKLOAD, ROLE_SHOWN, LIMIT_NONE, \
      NULL, "The epochs that tfjs-node has trained for") \
    X(SERIES_IN_USE, "in_use_bytes", UNIT_BYTES, OWNER_WORKLOAD, ROLE_DECIDES, LIMIT_NONE, \
      NULL, "What the workload says that it is using, of the memory that it holds") \
    X(SERIES_RESERVED, "reserved_bytes", UNIT_BYTES, OWNER_WORKLOAD, ROLE_DECIDES, LIMIT_NONE, \
      NULL, "What the workload's pools have taken, whether it is in use or not") \
    X(SERIES_LOSS, "loss", UNIT_NUMBER, OWNER_WORKLOAD, ROLE_SHOWN, LIMIT_NONE, \
      NULL, "The training loss that the workload reports")
/* clang-format on */

#define SERIES_ID(id, ...) id,
typedef enum { EACH_BUILT_IN_SERIES(SERIES_ID) SERIES_COUNT, SERIES_OTHER = SERIES_COUNT } SeriesId;

typedef struct {
    SeriesId id;
    const char *name;
    Unit unit;
    SeriesOwner owner;
    SeriesRole role;
    SeriesLimit limit;
    const char *noun; /* as the subject of a sentence; or NULL to use the name */
    const char *meaning;
} SeriesKind;

extern const SeriesKind BUILT_IN_SERIES[SERIES_COUNT];
extern const char *const OWNER_NAMES[OWNER_COUNT];
extern const char *const ROLE_NAMES[ROLE_COUNT];

/* What a name means where a user, a workload or a log brings it in. The kind borrows the name. */
SeriesKind series_kind_of(const char *name);

/* Whether a workload may report a series of this name. soak measures the others. */
bool series_may_be_reported(const char *name);

/* A series of one run. It owns its text. */
typedef struct {
    SeriesId id;
    char *name;
    Unit unit;
    SeriesOwner owner;
    SeriesRole role;
    char *process;   /* the process in which it grows fastest, or NULL; a group's own name */
    double restarts; /* in a group; else NAN */
    double limit;    /* the most that it can reach, or NAN */
    bool is_trimmed; /* the system takes pages from it and lets it refill, as from a Working Set */
    bool may_overcount; /* its counter can rise while nothing more is held */
} Series;

Series series_new(const SeriesKind *kind);
/* What Windows calls a built-in series: in a sentence, and beside its name. Where it has no word of
 * its own, these give the usual noun and NULL. */
const char *series_windows_noun(SeriesId id);
const char *series_windows_label(SeriesId id);

/* Whether its readings come from inside the workload: from its own reports, or from a probe. */
static inline bool series_is_self_reported(const Series *series)
{
    return series->owner == OWNER_WORKLOAD || series->owner == OWNER_PROBE;
}

/* A group's name comes from a command line, so it is kept out of CSV columns and dashboards' names.
 */
static inline bool series_is_exported(const Series *series)
{
    return series->owner != OWNER_GROUP;
}

static inline bool role_is_judged(SeriesRole role)
{
    return role != ROLE_SHOWN && role != ROLE_COUNTS;
}

static inline bool series_is_process_memory(const Series *series)
{
    return series->id == SERIES_RSS || series->id == SERIES_PRIVATE || series->id == SERIES_COMMIT;
}
