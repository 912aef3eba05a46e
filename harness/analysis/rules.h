/* What the rest of a run makes of each series' own trend. The rules read only the evidence, and
 * never each other's results. */
#pragma once

#include "harness/analysis/evidence.h"

/* A finding for each series. The caller frees them. */
Finding *rules_decide(const Evidence *evidence, const Sites *sites);

/* Gives the finding this rule's verdict, and takes back the figures that it does not bear out. */
void rules_overrule(Finding *finding, VerdictRule rule);
