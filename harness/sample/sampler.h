/* A process tree in, one sample out. Times are the run's age in seconds. */
#pragma once

#include "harness/sample/blame.h"
#include "harness/sample/census.h"
#include "harness/sample/exits.h"
#include "harness/sample/footprint.h"
#include "harness/sample/gpu_counters.h"
#include "harness/sample/groups.h"
#include "harness/sample/heaps.h"
#include "harness/sample/nvml.h"
#include "harness/sample/unmapped.h"
#include "os/machine.h"

typedef struct {
    double values[SERIES_COUNT]; /* NAN where it could not be measured, or was not due */
    Gauges gauges;
    double bounded_bytes; /* what counts towards the ceiling, or NAN */
    double glanced_bytes; /* what a glance would have seen */
    double machine_shared_bytes;
    double cost_seconds; /* of the reads that every sample makes */
} Sample;

Sample sample_empty(void);

/* Stray memory is the machine's shared memory that is not known to be the tree's. */
typedef enum {
    CENSUS_DESCRIPTORS,
    CENSUS_THREADS,
    CENSUS_MAPPINGS,
    CENSUS_STRAY,
    CENSUS_KINDS
} CensusKind;

/* Of shared memory that is not the tree's for certain, less is not worth a warning. */
enum { LEAST_STRAY_BYTES = 8 << 20 };

typedef struct {
    double at, cpu_seconds;
} CpuMark;

typedef struct {
    Tree tree;
    double now;
    Footprint footprint;
    Budget *budgets; /* one for each source */
    Blame blame;
    Heaps heaps;
    Groups groups;
    Exits exits;
    Unmapped unmapped;
    Census censuses[CENSUS_KINDS];
    double base_stray_bytes;
    const OsContainer *container; /* or NULL, as it becomes once it is seen to be shared */
    bool container_is_named;      /* by the user, so it counts whoever is in it */
    Runtime runtime;              /* of the process that has had the most memory */
    double runtime_bytes;         /* which was this much when it was last asked */
    OsRuntime runtime_files;      /* of that process */
    Nvml *nvml;                   /* or NULL; the sampler closes it */
    OsGpuCounters *gpu_counters;  /* the same */
    bool counters_attribute;      /* they have named a process of the tree */
    bool uses_gpu;                /* a process has loaded NVIDIA's driver library */
    double driver_due;
    double cpu_seconds, cpu_counter; /* used since it began; and the tree's own count */
    CpuMark cpu_marks[2];
} Sampler;

void sampler_open(Sampler *sampler, OsPid guard);
void sampler_attach(Sampler *sampler, const Roster *roots); /* in place of that */
void sampler_close(Sampler *sampler);

/* False if no process is left to measure. An `urgent` sample makes the costly reads too. */
bool sampler_take(Sampler *sampler, double now, bool urgent, Sample *sample);
/* Only what the ceiling is held against. It leaves no trace in what is known of the processes. */
Sample sampler_weigh(Sampler *sampler, double now, bool urgent);
/* How many more the process with the most may open: the limit is for each process. */
double sampler_spare_descriptors(const Sampler *sampler);
