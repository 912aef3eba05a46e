#include "base/record/analysis.h"

#include "base/memory.h"
#include "base/text.h"

const char *const CAUSE_NAMES[CAUSE_COUNT] = {
    NULL,        "live-heap",   "native",   "fragmentation", "copy-on-write",
    "threads",   "descriptors", "mappings", "shared-memory", "gpu",
    "untouched", "classes",     "tensors",  "unknown"};

#define SHORTFALL_NAME(id, name, outcome) name,
#define SHORTFALL_OUTCOME(id, name, outcome) outcome,
const char *const SHORTFALL_NAMES[SHORTFALL_COUNT] = {EACH_SHORTFALL(SHORTFALL_NAME)};
const Outcome SHORTFALL_OUTCOMES[SHORTFALL_COUNT] = {EACH_SHORTFALL(SHORTFALL_OUTCOME)};

Analysis analysis_copy(const Analysis *analysis)
{
    Analysis copy = *analysis;
    copy.findings = NULL, copy.finding_count = 0;
    for (size_t i = 0; i < analysis->finding_count; i++)
        APPEND(copy.findings, copy.finding_count, analysis->findings[i]);
    copy.sites = sites_copy(&analysis->sites);
    copy.holders = holders_copy(&analysis->holders);
    copy.life_fates = string_copy(analysis->life_fates);
    return copy;
}

void analysis_free(Analysis *analysis)
{
    free(analysis->findings);
    sites_free(&analysis->sites);
    holders_free(&analysis->holders);
    free(analysis->life_fates);
    *analysis = (Analysis){0};
}
