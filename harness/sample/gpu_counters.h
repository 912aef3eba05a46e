/* GPU memory by the system's counters, where the driver cannot tell whose it is. */
#pragma once

#include "harness/tree/tree.h"
#include "os/gpu.h"

/* Sets gpu_whole_device, by which a rise is confirmed; and gpu, once the tree has had any, which
 * `*has_had_any` remembers. Each member gets its own gpu. */
void gpu_counters_sample(OsGpuCounters *counters, bool *has_had_any, Tree *tree,
                         double values[SERIES_COUNT]);
