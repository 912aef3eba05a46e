/* The launcher decides, for each program that a workload starts, whether a probe goes into it. So a
 * probe outlives a start script that replaces its variables, and never enters a program that it
 * would break.
 *
 * With no flag it is soak-launch.so, and is passed on only to shells, their like and Node.js. Under
 * --heap and --sites it is part of the tracker, and is passed on to every program that can load it.
 */
#pragma once

#include <limits.h>
#include <stdatomic.h>
#include <stdbool.h>

#define EXPORTED __attribute__((visibility("default")))

typedef struct {
    bool is_on, is_light;
    atomic_bool is_confined; /* by seccomp, which may punish any system call of ours */
    char library[PATH_MAX];  /* its own path. The other probes lie beside it */
    char tables[PATH_MAX], sites[8], heap[8]; /* the harness's variables, which may be hidden */
} Launcher;

extern Launcher launcher;

/* `path` gets that of a file beside the launcher. False if this process cannot read it. */
bool launcher_find(const char *name, char path[PATH_MAX]);
/* Tells the harness why this process has no probe for its runtime. */
void launcher_stand_aside(const char *clause);
