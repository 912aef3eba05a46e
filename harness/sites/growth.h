/* Which of a process's stacks grow, or stay after a teardown. */
#pragma once

#include "base/record/site.h"
#include "harness/analysis/trend/trend.h"
#include "harness/sites/history.h"

typedef struct {
    const SiteHistory *history;
    const StackSeries *series;
    Site site;    /* with no frames yet */
    bool is_rest; /* of its series, once the lines of a package that are sites are taken out */
} Candidate;

typedef struct {
    Candidate *items;
    size_t count;
} Candidates;

typedef struct {
    TrendLimits limits;    /* those of private memory */
    GrowingSeries growing; /* what is known to grow; nothing, before the run is judged */
} GrowthQuestion;

/* Adds them to the candidates. */
void growth_find(const SiteHistory *history, const GrowthQuestion *question,
                 Candidates *candidates);
