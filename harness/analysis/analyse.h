/* The one way from a plan and a recording to an analysis. Pure: no I/O and no clock. It sees only
 * measurements: never a run's name or expectation, nor where its recording came from. */
#pragma once

#include "base/record/run.h"

/* Gives the stacks that grow, for `analyse` to keep. A smaller rise is believed of a stack if the
 * series that it would explain grows too. */
typedef struct {
    Sites (*find)(void *context, const GrowingSeries *growing);
    void *context;
} SiteSource;

/* The recording has its samples. `sites` may be NULL. */
Analysis analyse(const Plan *plan, const Recording *recording, const SiteSource *sites);

/* Replaces the run's analysis. A stored run has no probes' tables, so it keeps its sites. */
void analyse_again(Run *run);
