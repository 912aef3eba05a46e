/* How much of a run's growth, or of what it retained, each site and each holder explains. */
#pragma once

#include "base/record/analysis.h"
#include "base/record/recording.h"

/* The bytes a second that holders would explain, if they explained all. */
double shares_growth(const Analysis *analysis, const Recording *recording);
/* Also drops the sites that explain next to nothing, unless a holder has them. */
void shares_give(Analysis *analysis, const Recording *recording, double retained_bytes);

/* Moves the sites of this kind ahead of the others. */
void shares_put_first(Analysis *analysis, SiteKind kind);
