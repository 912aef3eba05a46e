/* The machine and the container that a workload runs in. What is unknown is NAN. */
#pragma once

#include <limits.h>
#include <sys/types.h>

#include "base/pairs.h"

/* The folder of a process's memory cgroup, v1 or v2; empty if there is none. */
typedef struct {
    char path[PATH_MAX];
} Cgroup;

/* $SOAK_CGROUP overrides what /proc says, for a cgroup mounted in an unusual place. */
Cgroup cgroup_of(pid_t pid);
double cgroup_memory_limit(const Cgroup *cgroup); /* the least along its ancestors */
/* How many processes the kernel has killed for memory: in the cgroup, else on the machine. */
double cgroup_oom_kills(const Cgroup *cgroup);

double machine_memory(void);
double machine_available_memory(void);
double machine_commit_limit(void); /* only where the kernel enforces one */
double machine_map_limit(void);

/* Adds the host's name, its CPU, memory and system. */
void machine_describe(Pairs *environment);
