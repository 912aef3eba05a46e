/* The one way from a plan and a recording to an analysis. Pure: no I/O and no clock. It sees only
 * measurements: never a run's name or expectation, nor where its recording came from. */
#pragma once

#include "base/record/run.h"

/* What the probes have seen, for `analyse` to keep. A smaller rise is believed of a stack if the
 * series that it would explain grows too. */
typedef struct {
    Sites (*find_sites)(void *context, const GrowingSeries *growing);
    Holders (*find_holders)(void *context, const HolderQuestion *question); /* or NULL */
    void *context;
} Insight;

/* The recording has its samples. `insight` may be NULL. */
Analysis analyse(const Plan *plan, const Recording *recording, const Insight *insight);

/* Replaces the run's analysis. A stored run has no probes' tables, so it keeps its sites and
 * holders. */
void analyse_again(Run *run);
