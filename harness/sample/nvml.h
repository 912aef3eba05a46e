/* GPU memory and load, from NVIDIA's driver if there is one. */
#pragma once

#include "harness/tree/tree.h"

typedef struct Nvml Nvml;

Nvml *nvml_open(Error *error); /* NULL, with the reason, if it cannot be used */
void nvml_close(Nvml *nvml);

double nvml_capacity(const Nvml *nvml); /* bytes, over all devices */
bool nvml_attributes(const Nvml *nvml); /* whether it has given gpu; false for NULL */
/* Sets gpu_util, and either gpu or, until the driver has once named a process of the tree,
 * gpu_whole_device. What the driver fails to report is left alone. Each member gets its own gpu. */
void nvml_sample(Nvml *nvml, Tree *tree, double values[SERIES_COUNT]);
