/* Reads runs that were recorded in an earlier format as today's. The file is left as it is. */
#pragma once

#include "base/record/run.h"

/* Format 1 kept in notes what later formats have columns for. */
void upgrade_notes(Run *run);

/* Format 2 showed the same two notes, and made them up as a run was read. */
void upgrade_restore_notes(Recording *recording);

/* Format 2 kept parts of the plan and the analysis among its notices. False if the notice is an
 * event as it stands. */
bool upgrade_notice(Run *run, const char *kind, Event notice);

/* Format 2 had a rule for each kind of break. */
VerdictRule upgrade_rule_named(const char *name);

/* Formats 1 and 2 did not say which probes were asked for, so the command and the findings must. */
void upgrade_probes(Run *run);
