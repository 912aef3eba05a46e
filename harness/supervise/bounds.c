#include "harness/supervise/bounds.h"

#include <math.h>

/* Of the container's limit or the available memory, where the user gave no ceiling. */
static const double SAFE_SHARE = 0.9;
/* A workload that has been asked to stop is killed once it is this far over its ceiling. */
static const double OVERSHOOT = 1.1, OVERSHOOT_BYTES = MIB(32);
/* Shares of the machine: with so little left, a workload of that size is much to blame. */
static const double SCARCE_SHARE = 0.04, BLAMED_SHARE = 0.1;

Bounds bounds_of(Run *run, const OsContainer *container, bool started_by_soak, double gpu_bytes)
{
    Bounds bounds = {run->plan.ceiling, os_machine_memory(), started_by_soak, container};
    const double container_bytes = os_container_memory_limit(container);
    if (isnan(bounds.ceiling) && started_by_soak)
        bounds.ceiling = SAFE_SHARE * fmin(container_bytes, os_machine_room());

    const double limits[LIMIT_COUNT] = {
        [LIMIT_NONE] = NAN,
        [LIMIT_MEMORY] = fmin(run->plan.ceiling, fmin(container_bytes, bounds.machine_bytes)),
        [LIMIT_COMMIT] =
            fmin(os_machine_commit_limit(), os_trims_processes() ? run->plan.ceiling : (double)NAN),
        [LIMIT_DESCRIPTORS] = NAN, /* each process has its own, so it changes with the tree */
        [LIMIT_MAPPINGS] = os_machine_mapping_limit(),
        [LIMIT_GPU] = gpu_bytes,
    };
    for (SeriesId id = 0; id < SERIES_COUNT; id++)
        recording_series(&run->recording, id)->limit = limits[BUILT_IN_SERIES[id].limit];
    return bounds;
}

TriggerKind bounds_judge(const Bounds *bounds, double bytes)
{
    if (bytes > OVERSHOOT * bounds->ceiling + OVERSHOOT_BYTES)
        return TRIGGER_FAR_OVER_CEILING;
    const bool endangers_machine =
        bounds->started_by_soak && bytes > BLAMED_SHARE * bounds->machine_bytes &&
        os_machine_available_memory() < SCARCE_SHARE * bounds->machine_bytes;
    return bytes >= bounds->ceiling || endangers_machine ? TRIGGER_AT_CEILING : TRIGGER_TICK;
}

double bounds_room(const Bounds *bounds, double bytes)
{
    const double below_ceiling = bytes >= bounds->ceiling
                                     ? ((OVERSHOOT - 1) * bounds->ceiling + OVERSHOOT_BYTES) / 2
                                     : bounds->ceiling - bytes,
                 in_container = os_container_memory_limit(bounds->container) -
                                os_container_used_bytes(bounds->container);
    return fmax(fmin(below_ceiling, SAFE_SHARE * fmin(in_container, os_machine_available_memory())),
                0);
}
