/* Gets the probes into a workload, by its environment alone. */
#pragma once

#include "base/pairs.h"
#include "base/record/plan.h"
#include "base/text.h"
#include "harness/runtimes/runtimes.h"
#include "os/scratch.h"

bool probe_is_left_out(const Probe *probe); /* on this system */
bool probe_is_installed(const Probe *probe);

typedef struct {
    const Strings *words;  /* of the command */
    const char *directory; /* or NULL */
    Pairs *environment;    /* what it gets beside soak's own */
} Workload;

/* Returns the folder in which the probes' tables will appear, for the caller to free, or NULL. Then
 * `obstacle` is a clause that says why. */
char *inject_probes(const Plan *plan, Workload workload, const OsScratch *scratch,
                    const char **obstacle);
/* Puts them in the folder: those that go in with no flag, and with `is_asked` all. */
void inject_bring_probes(const OsScratch *scratch, bool is_asked);
